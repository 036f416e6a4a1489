"""Warp primitives: the lanes named in a mask meet, and exchange values or order memory."""

import random
from collections.abc import Callable
from functools import reduce
from itertools import groupby
from typing import Any

from ..ir.site import Site
from . import order
from .faults import NotInMask
from .state import Thread, Warp, mask_of

# A primitive's meaning: given the lanes that met, set each one's result.
Meaning = Callable[[list[Thread]], None]


def meet(t: Thread, site: Site, mask: int, offer: Any = None) -> None:
    """Come to a primitive. The caller then yields BLOCKED, and finds t.result when it is woken."""
    t.site, t.pc, t.offer = site, site.pc, offer
    if not mask >> t.lane & 1:
        raise NotInMask(t, site, mask)
    t.machine.time += 1
    for listener in t.machine.on.arrived:
        listener(t, 0, 0)
    warp, key = t.warp, (site.operation, mask)
    waiting = warp.waiting.setdefault(key, [])
    waiting.append(t)
    if len(waiting) == (mask & warp.live).bit_count():
        _complete(warp, warp.waiting.pop(key))


def on_exit(warp: Warp) -> None:
    """A primitive waits only for lanes that have not exited."""
    for key in [key for key, waiting in warp.waiting.items() if mask_of(waiting) == key[1] & warp.live]:
        _complete(warp, warp.waiting.pop(key))


def _complete(warp: Warp, threads: list[Thread]) -> None:
    machine = threads[0].machine
    machine.time += 1
    threads[0].site.combine(threads)
    warp.ready += threads
    for listener in machine.on.left_primitive:
        listener(threads)


def syncwarp(threads: list[Thread]) -> None:
    """The only primitive that orders memory."""
    if threads[0].machine.keeps_order:
        order.sync_lanes(threads)


# The lane to read, from the caller's lane, the operand b and the mask of the segment's bits.
_SOURCE_LANES: dict[str, Callable[[int, int, int], int]] = {
    "up": lambda lane, b, segment: lane - b,
    "down": lambda lane, b, segment: lane + b,
    "bfly": lambda lane, b, segment: lane ^ b,
    "idx": lambda lane, b, segment: (lane & segment) | (b & ~segment),
}


def shuffle(mode: str) -> Meaning:
    def exchange(threads: list[Thread]) -> None:
        offers = {t.lane: t.offer[0] for t in threads}
        for t in threads:
            _, b, c = t.offer
            segment = c >> 8 & 31
            bound = (t.lane & segment) | (c & 31 & ~segment)
            source = source_lane(t.lane, b & 31, segment)
            in_range = source >= bound if mode == "up" else source <= bound
            source = source if in_range else t.lane
            t.result = offers.get(source, 0), in_range, source

    source_lane = _SOURCE_LANES[mode]
    return exchange


def _pooled(result: Callable[[list[Thread]], Any]) -> Meaning:
    """A primitive that gives every lane the same answer."""

    def combine(threads: list[Thread]) -> None:
        value = result(threads)
        for t in threads:
            t.result = value

    return combine


def _all_same(threads: list[Thread]) -> bool:
    return len({t.offer for t in threads}) == 1


def _match_any(threads: list[Thread]) -> None:
    for t in threads:
        t.result = mask_of([other for other in threads if other.offer == t.offer])


VOTES = {
    "all": _pooled(lambda threads: all(t.offer for t in threads)),
    "any": _pooled(lambda threads: any(t.offer for t in threads)),
    "uni": _pooled(_all_same),
    "ballot": _pooled(lambda threads: mask_of([t for t in threads if t.offer])),
}
MATCHES = {
    "any": _match_any,
    "all": _pooled(lambda threads: (mask_of(threads), True) if _all_same(threads) else (0, False)),
}


ELECT = _pooled(lambda threads: min(t.lane for t in threads))


def redux(operation: Callable[..., int]) -> Meaning:
    return _pooled(lambda threads: reduce(operation, (t.offer for t in threads)))


def active_mask(t: Thread, site: Site) -> None:
    """Ask who else is here. The scheduler answers, through `converge`."""
    t.site, t.pc = site, site.pc
    t.warp.converging.append(t)


def converge(warp: Warp, splitter: random.Random | None) -> None:
    """Lanes that reached an activemask together see each other, unless the schedule parts them."""
    threads, warp.converging = warp.converging, []
    piece = {t: (t.pc, splitter.randrange(3) if splitter else 0) for t in threads}
    for _, members in groupby(sorted(threads, key=piece.__getitem__), piece.__getitem__):
        group = list(members)
        if mask_of(group) != warp.live:
            warp.parted_at = group[0].site
        for t in group:
            t.result = mask_of(group)
        warp.ready += group
