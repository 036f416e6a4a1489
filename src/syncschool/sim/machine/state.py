"""The simulated GPU while a kernel runs: its threads, warps, blocks and clusters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass, field
from io import StringIO
from typing import TYPE_CHECKING, Any

from ...diagnostics.report import Findings
from ...errors import LimitError
from ...launch import Dim3, Launch
from ...program import Program
from ..events import Event
from ..ir.site import Site
from ..limits import MemoryBudget

if TYPE_CHECKING:
    from .order import Knowledge, Log, Release
    from .regions import Region, RegionMap

NEVER: tuple[int, ...] = (0,) * 32
NOTHING: dict = {}  # knowledge is replaced, never changed, so one empty map serves every thread


@dataclass(slots=True, eq=False)
class Machine:
    program: Program
    launch: Launch
    heap: RegionMap
    findings: Findings
    scopes: tuple[int, ...]  # those that the kernel uses
    checking: bool  # look for races and undefined values
    tracking: bool  # follow each undefined value to where it is used
    stale_reads: bool
    budget: MemoryBudget
    events: list[Event] | None
    max_events: int
    max_output: int
    time: int = 1  # ticks at every access and synchronisation
    changes: int = 0  # writes that altered memory
    output: StringIO = field(default_factory=StringIO)  # of printf
    races: list[tuple[int, int]] = field(default_factory=list)  # kept only for a trace

    def record(self, kind: str, t: Thread, site: Site | None = None, **details: Any) -> None:
        """Add an event to the trace, at the present time."""
        if self.events is not None:
            if len(self.events) >= self.max_events:
                raise LimitError(
                    f"A trace holds at most {self.max_events:,} events. "
                    "Look for an endless loop, trace a smaller launch, or raise SYNCSCHOOL_MAX_EVENTS."
                )
            lines = site.lines if site else ()
            self.events.append(Event(self.time, kind, t.block.rank, t.rank, lines, **details))


@dataclass(slots=True, eq=False)
class Meeting:
    """A barrier that threads can arrive at without waiting, or that only some of a block attend."""

    arrived: dict[Thread, Release | None] = field(default_factory=dict)
    waiting: list[Thread] = field(default_factory=list)
    logs: dict[object, Log] = field(default_factory=dict)  # one for each set of participants
    passed: dict[Thread, Knowledge] = field(default_factory=dict)  # released before they came to wait
    count: int = 0  # the threads that a named barrier expects


@dataclass(slots=True, eq=False)
class Cluster:
    index: Dim3
    blocks: list[Block] = field(default_factory=list)
    meeting: Meeting = field(default_factory=Meeting)


@dataclass(slots=True, eq=False)
class Block:
    rank: int
    index: Dim3
    cluster: Cluster
    cluster_rank: int
    slot: tuple[int, int]  # which place on which SM
    shared: RegionMap
    live: int  # threads that have not exited
    warps: list[Warp] = field(default_factory=list)
    started: bool = False
    waiting: dict[int, list[Thread]] = field(default_factory=lambda: defaultdict(list))  # by barrier number
    meetings: dict[int, Meeting] = field(default_factory=dict)

    # Ordering: see order.py
    barrier_time: int = 0
    known: Knowledge = field(default_factory=dict)
    horizons: dict[Block, int] = field(default_factory=dict)  # a cache, for what `known` covers
    has_news: bool = False  # a thread has fenced or heard something since the last barrier
    published: dict[Log, list[tuple[int, int, Release]]] = field(default_factory=dict)

    # Only for explaining faults
    first_missed: tuple[int, ...] = ()  # the lines of the first barrier that some threads exited before
    signalled_at: int = 0
    listened: bool = False
    used_narrow_scope: bool = False


@dataclass(slots=True, eq=False)
class Warp:
    rank: int
    present: int  # masks of lanes: those launched,
    live: int  # and those that have not exited
    threads: list[Thread] = field(default_factory=list)
    ready: list[Thread] = field(default_factory=list)
    aside: list[Thread] = field(default_factory=list)
    waiting: dict[tuple[str, int], list[Thread]] = field(default_factory=dict)  # by primitive and mask
    converging: list[Thread] = field(default_factory=list)  # at an activemask
    # A lane, its call, another lane that skipped that call, and the call that it answered from
    mispaired: tuple[Thread, Site, Thread, Site] | None = None
    parted_at: Site | None = None  # the last activemask that saw only some of the live lanes


class Thread:
    __slots__ = (
        "machine", "block", "warp", "rank", "lane", "index", "steps", "pc", "site", "offer", "result",
        "undefined", "stack", "lane_times", "known", "heard", "fenced", "polled", "turns", "copies",
    )  # fmt: skip

    steps: Generator[int, None, None]
    site: Site  # the barrier or primitive that it last came to,
    offer: Any  # what it brought there,
    result: Any  # and what it takes away
    undefined: Any  # why that result, or each value just loaded, is undefined

    def __init__(self, machine: Machine, block: Block, warp: Warp, rank: int, index: Dim3) -> None:
        self.machine = machine
        self.block = block
        self.warp = warp
        self.rank = rank
        self.lane = rank & 31
        self.index = index
        self.pc = 0
        self.stack: tuple[Region, ...] = ()
        self.polled: tuple[Site, Region, int] | None = None
        self.turns: tuple[Site, ...] = ()  # branches taken that skip a barrier or a warp primitive
        self.copies: tuple = ()  # see copies.py
        # Ordering: see order.py
        self.lane_times = NEVER
        self.known: Knowledge = NOTHING
        self.heard: Knowledge = NOTHING
        self.fenced: dict[int, Release] = NOTHING


def lanes_of(mask: int) -> list[int]:
    return [lane for lane in range(32) if mask >> lane & 1]


def mask_of(threads: list[Thread]) -> int:
    return sum(1 << t.lane for t in threads)
