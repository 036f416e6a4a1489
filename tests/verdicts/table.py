"""A compact way to say what the checker must make of a small kernel. The verdicts are model-labelled."""

from dataclasses import dataclass

import numpy as np
import pytest

from syncschool import Kernel

ATOMIC = "#include <cuda/atomic>\nusing namespace cuda;\nusing ref = atomic_ref<int, thread_scope_device>;\n"


@dataclass
class Case:
    """The body of k(int* x, int* o, int* in). x and o are zeros, `in` counts up, and t and b are the indices."""

    expect: str  # "clean", or the first finding's kind, with "warning " before it if it is one
    grid: int
    block: int | tuple
    body: str
    says: str = ""  # phrases of the first finding, between bars
    before: str = ""
    shared_mem: int = 0

    def source(self):
        head = "__global__ void k(int* x, int* o, int* in) {\nconst int t = threadIdx.x, b = blockIdx.x;"
        return f"{self.before}\n{head}\n{self.body}\n}}"

    def check(self, source=None, idle_blocks=0):
        args = np.zeros(512, np.int32), np.zeros(512, np.int32), np.arange(512, dtype=np.int32)
        return Kernel(source or self.source(), "k").check(
            self.grid + idle_blocks, self.block, args, self.shared_mem
        )

    def hold(self, report):
        first = report.findings[0] if report.findings else None
        found = "clean" if not first else f"warning {first.kind}" if report.ok else first.kind
        assert found == self.expect, str(report)
        for phrase in filter(None, self.says.split("|")):
            assert phrase in " ".join(first.message.split()), str(report)


def each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)
