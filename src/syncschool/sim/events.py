"""The record of one simulated run, from which pictures are drawn."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..diagnostics.report import Finding, Report
from ..launch import Dim3, Launch, Limits


class Event(NamedTuple):
    """One thing that one thread did.

    kind             name                       other fields
    start, end       (of a block)               index is its SM
    read, write      the variable               space, offset, size, index, value; stale on a read
    update           the variable (an atomic)   the same; value is (before, after)
    arrive, leave    the barrier or primitive   those that leave together share a time; after a
                                                shuffle, peer is the thread read and value what came;
                                                before one, value is what was offered (both as bits)
    fence            its scope
    sleep, exit
    """

    time: int
    kind: str
    block: int  # ranks: x + y * Dx + z * Dx * Dy
    thread: int
    lines: tuple[int, ...]  # innermost first
    name: str = ""
    space: str = ""  # "shared" or "global"
    offset: int = 0  # in bytes from the start of the variable
    size: int = 0
    index: int = 0  # type: ignore[assignment]  # the element, as the kernel counts
    value: Any = None  # a tuple for a vector access
    peer: int | None = None  # for shared memory, the block that owns it
    stale: bool = False
    atomic: bool = False  # includes the volatile read that a loop polls
    extent: int = 0  # the bytes of the whole variable, unless it is an argument
    order: str = ""  # "" if plain; else volatile, relaxed, acquire, release, acq_rel, or for a fence sc
    scope: str = ""  # of a fence or of an access that is not plain: block, cluster or device
    source: int = 0  # for a read or update that is not plain, the time of the like write that it saw, or 0
    reduction: bool = False  # an update by `red`, which returns nothing
    discarded: bool = False  # a read that the compiler hoisted above its guard, and whose value it dropped


@dataclass(frozen=True, repr=False)
class Trace:
    kernel: str
    source: list[str]
    launch: Launch
    gpu: Limits
    schedule: str
    seed: int
    events: list[Event]
    args: tuple[Any, ...]  # copies of the arguments, as the run left them
    report: Report
    races: list[tuple[int, int]]  # the times of every racing pair, where the report has one for each fault
    cluster: Dim3
    parameters: list[str]  # the author's name for each PTX parameter; a Numba array takes several
    variables: dict[str, bytes]  # __device__ variables, as the run left them
    further_seeds: tuple[int, ...] = ()  # runs with weak memory that could end otherwise than this one
    stale_read: Finding | None = None  # the likeliest cause, if this run's results are wrong

    def __repr__(self) -> str:
        return f"<Trace of {self.kernel}: {len(self.events):,} events, {self.schedule}, seed {self.seed}>"
