"""Warp primitives: the lanes named in a mask meet, and exchange values or order memory."""

import random
from collections.abc import Callable
from functools import reduce
from itertools import groupby, permutations
from typing import Any

from ...diagnostics import explain
from ...diagnostics.report import Stop
from ..ir.site import Site
from ..observers import undefined
from . import order
from .state import Thread, Warp, mask_of

# A primitive's meaning: given the lanes that met, set each one's result.
Meaning = Callable[[list[Thread]], None]


def meet(t: Thread, site: Site, mask: int, offer: Any = None, is_undefined: Any = None) -> None:
    """Come to a primitive. The caller then yields BLOCKED, and finds t.result when it is woken."""
    t.site, t.pc, t.offer, t.undefined = site, site.pc, offer, is_undefined
    if not mask >> t.lane & 1:
        raise Stop(explain.caller_not_in_mask(t, mask))
    if t.machine.events is not None:
        t.machine.time += 1
        t.machine.record("arrive", t, site, name=site.action, value=offer[0] if _shuffles(t) else None)
    warp, key = t.warp, (site.type, mask)
    waiting = warp.waiting.setdefault(key, [])
    if t.machine.checking and (warp.mispaired or (waiting and site is not waiting[0].site)):
        _check_pairing(t, waiting)
    waiting.append(t)
    if len(waiting) == (mask & warp.live).bit_count():
        _complete(warp, warp.waiting.pop(key))


def _check_pairing(t: Thread, waiting: list[Thread]) -> None:
    """Lanes may meet from the two arms of a branch. But not if one goes on to make the other's call too."""
    warp = t.warp
    if warp.mispaired and t is warp.mispaired[0] and t.site.origin == warp.mispaired[3].origin:
        raise Stop(explain.out_of_step(*warp.mispaired))
    for early, late in permutations([t, *waiting[:1]], 2):
        if not warp.mispaired and _skips(late, early.site) and not _skips(early, late.site):
            warp.mispaired = early, early.site, late, late.site


def _skips(t: Thread, site: Site) -> bool:
    return any(site.origin in turn.skips for turn in t.turns)


def on_exit(warp: Warp) -> None:
    """A primitive waits only for lanes that have not exited."""
    for key in [key for key, waiting in warp.waiting.items() if mask_of(waiting) == key[1] & warp.live]:
        _complete(warp, warp.waiting.pop(key))


def _complete(warp: Warp, threads: list[Thread]) -> None:
    machine = threads[0].machine
    machine.time += 1
    threads[0].site.combine(threads)
    warp.ready += threads
    if machine.events is not None:
        for t in threads:
            fetched = {"peer": 32 * warp.rank + t.result[2], "value": t.result[0]} if _shuffles(t) else {}
            machine.record("leave", t, t.site, name=t.site.action, **fetched)


def _shuffles(t: Thread) -> bool:
    return t.site.action == "shuffle"


def syncwarp(threads: list[Thread]) -> None:
    """The only primitive that orders memory."""
    if threads[0].machine.checking:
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
        offers = {t.lane: (t.offer[0], t.undefined) for t in threads}
        for t in threads:
            _, b, c = t.offer
            segment = c >> 8 & 31
            bound = (t.lane & segment) | (c & 31 & ~segment)
            source = source_lane(t.lane, b & 31, segment)
            in_range = source >= bound if mode == "up" else source <= bound
            source = source if in_range else t.lane
            value, t.undefined = offers.get(source) or (0, _from_absent_lane(t, source))
            t.result = value, in_range, source

    source_lane = _SOURCE_LANES[mode]
    return exchange


def _from_absent_lane(t: Thread, lane: int) -> undefined.Undefined | None:
    if not t.machine.checking:
        return None
    site, live, time = t.site, t.warp.live, t.machine.time
    return undefined.arises(t, site, lambda: explain.absent_lane(t, site, lane, live, time))


def _pooled(result: Callable[[list[Thread]], Any]) -> Meaning:
    """A primitive that gives every lane the same answer."""

    def combine(threads: list[Thread]) -> None:
        value, spoilt = result(threads), next((t.undefined for t in threads if t.undefined), None)
        for t in threads:
            t.result, t.undefined = value, spoilt

    return combine


def _all_same(threads: list[Thread]) -> bool:
    return len({t.offer for t in threads}) == 1


def _match_any(threads: list[Thread]) -> None:
    for t in threads:
        t.result = mask_of([other for other in threads if other.offer == t.offer])


def _ballot(threads: list[Thread]) -> None:
    votes, unsure = mask_of([t for t in threads if t.offer]), [t for t in threads if t.undefined]
    spoilt = unsure[0].undefined._replace(bits=mask_of(unsure)) if unsure else None
    for t in threads:
        t.result, t.undefined = votes, spoilt


VOTES = {
    "all": _pooled(lambda threads: all(t.offer for t in threads)),
    "any": _pooled(lambda threads: any(t.offer for t in threads)),
    "uni": _pooled(_all_same),
    "ballot": _ballot,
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
