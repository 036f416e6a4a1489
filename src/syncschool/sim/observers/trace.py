"""Record everything that happens in a run, for pictures and for the rules of exercises."""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from ...errors import LimitError
from ..ir.ops import Space
from ..ir.site import Action, Site
from ..machine.state import Location, Machine, Region, Thread, Touch, Values, Write


class Event(NamedTuple):
    """One thing that one thread did.

    kind             name                       other fields
    start, end       (of a block)               index is its SM
    read, write      the variable               space, offset, size, index, value; stale on a read
    update           the variable (an atomic)   the same; value is (before, after)
    arrive, leave    the barrier or primitive   those that leave together share a time; before a barrier,
                                                index is its number and size its thread count; after a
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


class Recorder:
    def __init__(self, machine: Machine, most: int, declares_floats: Callable[[str], bool]) -> None:
        self._machine, self._most, self._declares_floats = machine, most, declares_floats
        self._events: list[Event] = []
        self._stale_at = 0
        self._hoisted: dict[tuple[Thread, Site], int] = {}  # where each is among the events
        self._late: list[tuple[int, Region, Write]] = []
        self._floats: set[Region] = set()
        on = machine.on
        on.allocated.append(self._watch)
        on.started.append(lambda t: self._add("start", t, index=t.block.slot[1]))
        on.finished.append(lambda t: self._add("end", t, index=t.block.slot[1]))
        on.exited.append(lambda t: self._add("exit", t))
        on.slept.append(lambda t, site: self._add("sleep", t, site))
        on.fenced.append(self._fence)
        on.arrived.append(self._arrive)
        on.left_barrier.append(self._leave)
        on.left_primitive.append(self._leave)
        on.missed.append(self._miss)
        on.kept.append(self._keep)
        on.awaited.append(self._finish_copy)

    def events(self) -> list[Event]:
        """An update that landed late stands where it was issued, with the values that it met."""
        for n, region, write in self._late:
            if write.old:
                old, new = (self._decode(write.site, region, data) for data in (write.old, write.new))
                self._events[n] = self._events[n]._replace(value=(old, new), source=write.source)
        return self._events

    def _add(self, kind: str, t: Thread, site: Site | None = None, **details: Any) -> None:
        if len(self._events) >= self._most:
            raise LimitError(
                f"A trace holds at most {self._most:,} events. "
                "Look for an endless loop, trace a smaller launch, or raise SYNCSCHOOL_MAX_EVENTS."
            )
        lines = site.lines if site else ()
        self._events.append(Event(self._machine.time, kind, t.block.rank, t.rank, lines, **details))

    def _watch(self, region: Region) -> None:
        if region.space in (Space.SHARED, Space.GLOBAL):
            region.on_read += (self._read,)
            region.on_write += (self._write,)
        if region.space == Space.SHARED and self._declares_floats(region.name):
            self._floats.add(region)

    def _fence(self, t: Thread, site: Site) -> None:
        scope = site.scope.name.lower()
        self._add("fence", t, site, name=scope, scope=scope, order=site.order.value)

    def _arrive(self, t: Thread, number: int, count: int) -> None:
        offered = t.offer[0] if t.site.action == Action.SHUFFLE else None
        self._add("arrive", t, t.site, name=t.site.action.value, index=number, size=count, value=offered)

    def _leave(self, threads: list[Thread]) -> None:
        for t in threads:
            shuffles = t.site.action == Action.SHUFFLE
            fetched = {"peer": 32 * t.warp.rank + t.result[2], "value": t.result[0]} if shuffles else {}
            self._add("leave", t, t.site, name=t.site.action.value, **fetched)

    def _miss(self, t: Thread, site: Site, location: Location, data: bytes, missed: Write | None) -> None:
        self._stale_at = self._machine.time if missed else 0

    def _keep(self, t: Thread, site: Site) -> None:
        if (n := self._hoisted.pop((t, site), None)) is not None:
            self._events[n] = self._events[n]._replace(discarded=False)

    def _read(
        self, t: Thread, site: Site, region: Region, offset: int, values: Values, source: Write | None
    ) -> None:
        if site.hoisted:
            self._hoisted[t, site] = len(self._events)
        seen = source.time if source and site.order and source.site.order else 0
        self._access(t, site, region, offset, self._decode(site, region, site.layout.pack(*values)), seen)

    def _write(
        self, t: Thread, site: Site, region: Region, offset: int, old: Values, new: Values, own: Write | None
    ) -> None:
        value = self._decode(site, region, site.layout.pack(*new))
        if own and site.action == Action.UPDATE:
            value = self._decode(site, region, site.layout.pack(*old)), value
            self._late += [] if own.old else [(len(self._events), region, own)]
        self._access(t, site, region, offset, value, own.source if own else 0)

    def _finish_copy(self, t: Thread, touch: Touch) -> None:
        site, region, offset, _ = touch
        if site.action == Action.WRITE:
            self._access(
                t, site, region, offset, self._decode(site, region, region.data[offset : offset + site.size])
            )

    def _access(
        self, t: Thread, site: Site, region: Region, offset: int, value: Any, source: int = 0
    ) -> None:
        name, index = region.element(offset, site.element_size)
        self._add(
            site.action.value, t, site, name=name, space=region.space.value, offset=offset, size=site.size,
            index=index, value=value, peer=region.owner if region.space == Space.SHARED else None,
            stale=self._stale_at == self._machine.time, atomic=site.signals,
            extent=region.size if region.dtype is None else 0, order=site.order.value,
            scope=site.scope.name.lower() if site.order else "", source=source, reduction=site.reduction,
            discarded=site.hoisted,
        )  # fmt: skip

    def _decode(self, site: Site, region: Region, data: bytes | bytearray | memoryview) -> Any:
        if site.type in ("f32", "f64"):
            self._floats.add(region)
        return decode(site, region, bytes(data), region in self._floats)


def decode(site: Site, region: Region, data: bytes, holds_floats: bool = False) -> Any:
    """The values as a person would read them. The compiler often moves floats as plain bits."""
    size, values = site.element_size, site.layout.unpack(data)
    is_small_integer = size < 4 or all(value >> (8 * size - 9) == 0 for value in values)
    is_float_array = region.dtype is not None and region.dtype.str[1:] == f"f{size}"
    floats = is_float_array or ((holds_floats or site.type in ("f32", "f64")) and not is_small_integer)
    code = {2: "e", 4: "f", 8: "d"}[size] if floats else site.layout.format[1].lower()
    decoded = struct.unpack(f"<{len(values)}{code}", data)
    return decoded if len(values) > 1 else decoded[0]
