"""Run one launch in the simulator under one schedule, on a private copy of its memory."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..arguments import Array, host_buffers
from ..diagnostics.report import Finding, Findings, Stop
from .codegen.translate import translate
from .events import Event
from .ir.layout import FIRST_PARAMETER, GRID_COUNTER, Layout
from .job import Job
from .limits import MemoryBudget, limit
from .machine.grid import Grid
from .machine.regions import Region, RegionMap, address_of
from .machine.scheduler import Scheduler
from .machine.schedules import for_seed
from .machine.state import Machine
from .observers.races import NeedsHistory, Shadow
from .observers.undefined import NeedsTracking


class Run:
    def __init__(self, job: Job, seed: int, checking: bool, tracing: bool = False) -> None:
        job.require_fit()
        self.job, self.seed, self.schedule = job, seed, for_seed(seed)
        self.stopped_by: Finding | None = None
        with _no_garbage_collection():
            while True:
                try:
                    self._execute(checking, tracing)
                    break
                except NeedsTracking:
                    job.tracking = True
                except NeedsHistory as need:
                    job.rewritten |= {n for n, region in self.machine.heap.items() if region is need.region}
        self.findings = [*self.machine.findings.values(), *filter(None, [self.stopped_by])]
        for finding in self.findings:
            finding.seed, finding.schedule = seed, self.schedule.name

    def _execute(self, checking: bool, tracing: bool) -> None:
        job, schedule, budget = self.job, self.schedule, MemoryBudget()
        self.code = translate(job.program, job.tracking)
        variables = sum(variable.size for variable in self.code.layout.variables.values())
        budget.require(2 * variables, f"Two copies of {variables:,} bytes of __device__ variables")
        heap, parameters = self._load(self.code.layout)
        events: list[Event] | None = [] if tracing else None
        self.machine = Machine(
            job.program, job.launch, heap, Findings(), self.code.scopes,
            checking, job.tracking, schedule.stale_reads, budget,
            events, limit("SYNCSCHOOL_MAX_EVENTS"), limit("SYNCSCHOOL_MAX_OUTPUT"),
        )  # fmt: skip
        grid = Grid(self.machine, self.code, parameters, job.gpu, schedule.backwards)
        scheduler = Scheduler(
            self.machine, grid, schedule, self.seed, job.max_steps or limit("SYNCSCHOOL_MAX_STEPS")
        )
        try:
            scheduler.run()
        except Stop as stop:
            self.stopped_by = stop.finding
        finally:
            for region in heap.values():  # the history is most of a run's memory, and holds cycles
                region.shadow, region.logs = None, {}
        self.steps = scheduler.steps

    def _load(self, layout: Layout) -> tuple[RegionMap, list[bytes]]:
        job, names = self.job, self.job.program.parameter_names
        heap = RegionMap({GRID_COUNTER: Region("(grid barrier)", "global", bytearray(16))})
        parameters = [value if isinstance(value, bytes) else b"" for value in job.arguments]
        for window, buffer in enumerate(host_buffers(job.arguments), layout.first_array):
            first: Array = job.arguments[min(buffer.offsets)]
            heap[window] = Region(
                names[min(buffer.offsets)],
                "global",
                bytearray(buffer.gather(job.arguments).data),
                dtype=first.dtype.str if first.dtype.kind in "biuf" else "",
                views=tuple((offset, names[number]) for number, offset in buffer.offsets.items()),
                padding=_padding(first.dtype) if first.dtype.names and len(buffer.offsets) == 1 else b"",
            )
            for number, offset in buffer.offsets.items():
                parameters[number] = (address_of("global", window) + offset).to_bytes(8, "little")
        for number, value in enumerate(parameters):
            heap[FIRST_PARAMETER + number] = Region(names[number], "const", bytearray(value))
        for window, variable in layout.variables.items():
            data = bytearray(job.variables.get(variable.name, layout.initial[window]))
            data += bytes(variable.size - len(data))
            heap[window] = Region(job.program.variable_name(variable.name), variable.space, data)
        for window in job.rewritten:
            heap[window].shadow = Shadow()
        return heap, parameters

    def write_back(self) -> None:
        """Copy the results into the job's arrays and variables."""
        job, layout, heap = self.job, self.code.layout, self.machine.heap
        for window, buffer in enumerate(host_buffers(job.arguments), layout.first_array):
            buffer.scatter(np.frombuffer(heap[window].data, np.uint8), job.arguments)
        job.variables.update({v.name: bytes(heap[window].data) for window, v in layout.variables.items()})


def _padding(record: np.dtype) -> bytes:
    """255 for each byte of a record that belongs to no field, and 0 for the others."""
    element, mask = record.base, bytearray(b"\xff" * record.base.itemsize)
    if element.fields is None:
        return bytes(record.itemsize)
    for kind, offset, *_ in element.fields.values():
        mask[offset : offset + kind.itemsize] = _padding(kind)
    return bytes(mask) * math.prod(record.shape)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A run keeps millions of small records alive; scanning them again and again would dominate it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
