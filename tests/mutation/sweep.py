"""Judge every mutant: PYTHONPATH=tests python -m mutation.sweep [EXERCISE ...]

Each must fail by running, unless equivalent.toml lists it. One that is listed must pass.
"""

import argparse
import os
import sys
import tempfile
import time
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from enum import Enum
from pathlib import Path

from syncschool import compiler
from syncschool.exercises import find, judge

from .mutants import Mutant, all_mutants


class Fate(Enum):
    KILLED = "killed"
    EQUIVALENT = "equivalent"
    SURVIVED = "passed, and not listed as equivalent"
    STALE = "listed as equivalent, but failed"
    NOT_RUN = "did not compile, or was not checked"

    @property
    def is_fine(self) -> bool:
        return self in (Fate.KILLED, Fate.EQUIVALENT)


def equivalents() -> dict[tuple[str, str], str]:
    """The reason for each, by exercise and name."""
    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8"))
    return {
        (exercise, name): group["reason"]
        for exercise in groups
        for group in groups[exercise]
        for name in group["mutants"]
    }


def unknown_equivalents() -> list[tuple[str, str]]:
    return sorted(equivalents().keys() - {(mutant.exercise, mutant.name) for mutant in all_mutants()})


def fate_of(mutant: Mutant) -> tuple[Fate, str]:
    verdict, listed = judge(find(mutant.exercise), mutant.code), mutant[:2] in equivalents()
    if not verdict.passed and not verdict.case:
        return Fate.NOT_RUN, f"{verdict.summary}\n{verdict.details}"
    if verdict.passed:
        return Fate.EQUIVALENT if listed else Fate.SURVIVED, ""
    return Fate.STALE if listed else Fate.KILLED, verdict.summary


def _start_worker(scratch: str) -> None:
    compiler.precompiled_headers = Path(tempfile.mkdtemp(dir=scratch))


def _in_worker(mutant: Mutant) -> tuple[Fate, str]:
    assert compiler.precompiled_headers
    for old in sorted(compiler.precompiled_headers.glob("*.pch"), key=os.path.getmtime)[:-2]:
        old.unlink()
    return fate_of(mutant)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*", type=find, help="default: all")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    parser.add_argument("--verbose", action="store_true", help="show what killed each mutant")
    options, begun = parser.parse_args(), time.monotonic()
    mutants = [
        each for each in all_mutants() if find(each.exercise) in options.exercises or not options.exercises
    ]
    counts: Counter[Fate] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SYNCSCHOOL_DEVICE="sim", SYNCSCHOOL_CACHE=scratch)
        with ProcessPoolExecutor(options.jobs, initializer=_start_worker, initargs=(scratch,)) as pool:
            for mutant, (fate, why) in zip(mutants, pool.map(_in_worker, mutants), strict=True):
                counts[fate] += 1
                if options.verbose or not fate.is_fine:
                    print(f"{mutant.exercise}, {mutant.name}: {fate.value}. {why}", flush=True)
    unknown = unknown_equivalents()
    for exercise, name in unknown:
        print(f"{exercise}, {name}: listed as equivalent, but there is no such mutant.")
    totals = "; ".join(f"{counts[fate]} {fate.value}" for fate in Fate if counts[fate])
    print(f"{len(mutants)} mutants in {time.monotonic() - begun:.0f} s: {totals}.")
    return int(bool(unknown) or not all(fate.is_fine for fate in counts))


if __name__ == "__main__":
    sys.exit(main())
