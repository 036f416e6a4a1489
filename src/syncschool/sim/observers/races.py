"""Find pairs of accesses to the same bytes, one of them a write, that nothing orders.

Two atomics never race if their scopes cover both threads. PTX would say the same of volatile
accesses. This course does so only where the volatile word is a flag: see `_is_signal`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...diagnostics import explain_races
from ..ir.site import BLOCK, CLUSTER
from ..machine.order import covers, ordered, ordered_for_block
from ..machine.regions import Region
from ..machine.state import Block, Thread

# The thread, the time and the site. A write adds its offset and the bytes that it replaced.
Access = tuple


class Crowd(dict[Thread, Access]):
    """The latest access to one cell by each of several threads."""

    __slots__ = ("behind",)

    def __init__(self, accesses: Iterable[Access] = ()) -> None:
        super().__init__((access[0], access) for access in accesses)
        self.behind: tuple[Block, ...] = ()  # blocks known to be ordered after all of these

    def add(self, access: Access) -> None:
        self[access[0]] = access
        self.behind = ()

    def unordered(self, t: Thread) -> Iterator[Access]:
        if t.block in self.behind:
            return
        settled = True
        for access in self.values():
            if not ordered_for_block(t.block, access[0], access[1]):
                settled = False
                if not ordered(t, access[0], access[1]):
                    yield access
        if settled:
            self.behind += (t.block,)


@dataclass(slots=True)
class Atomics:
    reads: Crowd = field(default_factory=Crowd)
    writes: Crowd = field(default_factory=Crowd)
    last_write: Access | None = None


@dataclass(slots=True)
class Shadow:
    """The history of a region, in cells as large as its smallest access so far."""

    grain: int = 16
    writes: dict[int, Access] = field(default_factory=dict)
    reads: dict[int, Access | Crowd] = field(default_factory=dict)  # since the last write
    atomics: dict[int, Atomics] = field(default_factory=dict)  # likewise

    def cells(self, offset: int, size: int) -> range:
        if size < self.grain:
            parts, self.grain = range(0, self.grain, size), size
            self.writes = {cell + n: write for cell, write in self.writes.items() for n in parts}
            self.reads = {
                cell + n: Crowd(reads.values()) if isinstance(reads, Crowd) else reads
                for cell, reads in self.reads.items()
                for n in parts
            }
            self.atomics = {
                cell + n: Atomics(Crowd(old.reads.values()), Crowd(old.writes.values()), old.last_write)
                for cell, old in self.atomics.items()
                for n in parts
            }
        return range(offset, offset + size, self.grain)


class NeedsHistory(Exception):
    """The run must start over, and record the reads of this region from the first."""

    def __init__(self, region: Region) -> None:
        self.region = region


def first_write(region: Region) -> Shadow | None:
    """Global memory gets its shadow only now. Most of it is only ever read, and reads alone cannot race."""
    if region.space == "global":
        if region.was_read:
            raise NeedsHistory(region)
        region.shadow = Shadow()
    return region.shadow


def note_read(access: Access, region: Region, shadow: Shadow, offset: int) -> Access | None:
    """Record a plain or volatile read, and return the write that it races with, if any."""
    t, _, site = access
    raced = None
    for cell in (offset,) if site.size == shadow.grain else shadow.cells(offset, site.size):
        write = shadow.writes.get(cell)
        if (
            write
            and write[0] is not t
            and not ordered(t, write[0], write[1])
            and _conflict(write, access, region, shadow, cell)
        ):
            raced = write
        if cell in shadow.atomics and not site.volatile:
            _against_atomics(access, region, shadow, cell)
        reads = shadow.reads.get(cell)
        if reads is None:
            shadow.reads[cell] = access
        elif not isinstance(reads, tuple):
            reads.add(access)
        elif reads[0] is t or (reads[0].block is t.block and reads[1] < t.block.barrier_time):
            shadow.reads[cell] = access
        else:
            shadow.reads[cell] = Crowd((reads, access))
    return raced


def note_write(access: Access, region: Region, shadow: Shadow, offset: int) -> None:
    """Record a plain or volatile write."""
    t, site = access[0], access[2]
    for cell in (offset,) if site.size == shadow.grain else shadow.cells(offset, site.size):
        write = shadow.writes.get(cell)
        if write and write[0] is not t and not ordered(t, write[0], write[1]):
            _conflict(write, access, region, shadow, cell)
        if reads := shadow.reads.pop(cell, None):
            for read in (reads,) if isinstance(reads, tuple) else reads.values():
                if read[0] is not t and not ordered(t, read[0], read[1]):
                    _conflict(read, access, region, shadow, cell)
        if cell in shadow.atomics and not site.volatile:
            _against_atomics(access, region, shadow, cell)
            del shadow.atomics[cell]
        shadow.writes[cell] = access


def note_atomic(access: Access, region: Region, shadow: Shadow, offset: int) -> None:
    t, _, site = access
    for cell in shadow.cells(offset, site.size):
        atomics = shadow.atomics.get(cell) or shadow.atomics.setdefault(cell, Atomics())
        write, last = shadow.writes.get(cell), atomics.last_write
        if write and not write[2].volatile and not ordered(t, write[0], write[1]):
            _conflict(write, access, region, shadow, cell)
        if last and _out_of_scope(last, access) and not ordered(t, last[0], last[1]):
            _report(last, access, region, cell)
        if site.action == "read":
            atomics.reads.add(access)
            continue
        if reads := shadow.reads.get(cell):
            crowd = reads if isinstance(reads, Crowd) else Crowd((reads,))
            if read := next((read for read in crowd.unordered(t) if not read[2].volatile), None):
                _report(read, access, region, cell)
        atomics.writes.add(access)
        atomics.last_write = access


def _against_atomics(access: Access, region: Region, shadow: Shadow, cell: int) -> None:
    t, atomics, seen = access[0], shadow.atomics[cell], None
    for write in atomics.writes.unordered(t):
        seen = _last_observed(t, atomics) if seen is None else seen
        if write[1] > seen:
            return _report(write, access, region, cell)
    if access[2].action == "write" and (read := next(atomics.reads.unordered(t), None)):
        _report(read, access, region, cell)


def _last_observed(t: Thread, atomics: Atomics) -> int:
    """Reading a word atomically orders the writes that made its value, though nothing else.

    That is why the last block may reset the ticket counter with a plain store.
    """
    accesses = (*atomics.reads.values(), *atomics.writes.values())
    return max((time for who, time, site in accesses if site.observes and ordered(t, who, time)), default=0)


def _out_of_scope(first: Access, second: Access) -> bool:
    scope, a, b = min(first[2].scope, second[2].scope), first[0].block, second[0].block
    return (scope == BLOCK and a is not b) or (scope == CLUSTER and a.cluster is not b.cluster)


def _is_signal(first: Access, second: Access, region: Region, shadow: Shadow, cell: int) -> bool:
    """Whether two volatile accesses use their word as a flag, and not to pass data."""
    if first[2].action == second[2].action:
        offset, replaced = second[3:]
        return cell in shadow.atomics or region.data[offset : offset + len(replaced)] == replaced
    read, write = (first, second) if first[2].action == "read" else (second, first)
    return read[2].decides and bool(write[0].fenced)


def _conflict(first: Access, second: Access, region: Region, shadow: Shadow, cell: int) -> bool:
    """Report an unordered pair, unless it is an accepted use of volatile."""
    if first[2].volatile:
        if second[2].volatile and _is_signal(first, second, region, shadow, cell):
            return False
        atomics = shadow.atomics.get(cell)
        if atomics and first[2].action == "write" and first[1] < _last_observed(second[0], atomics):
            return False
    _report(first, second, region, cell)
    return True


def _report(first: Access, second: Access, region: Region, cell: int) -> None:
    t, site = second[0], second[2]
    if t.machine.events is not None:
        t.machine.races.append((first[1], second[1]))
    lacks_only_fence = covers(t.heard, first[0], first[1])
    # A volatile access or an atomic read goes to memory, so on today's GPUs that fence makes no difference.
    mild = lacks_only_fence and (site.volatile or (site.atomic and site.action == "read"))
    key = ("race", region.name, mild, frozenset((first[2].lines, site.lines)))
    # The pair that is furthest apart shows how wide the missing synchronisation must be.
    other = first[0]
    merit = (other.block is not t.block) + (other.warp is not t.warp), -min(other.rank, t.rank)
    t.machine.findings.add(
        key, lambda: explain_races.race(first, second, region, cell, lacks_only_fence, mild), merit
    )
