"""Happens-before: which earlier accesses a thread can rely on. This follows PTX ISA chapter 8.

There are no vector clocks. A thread is ordered after an access when
- its block has passed a barrier since (one time a block), or
- it has synchronised with that lane of its own warp since (32 times, shared between lanes), or
- it has acquired a release that covers the access.

A fence takes a Release: a snapshot of the three. A later atomic or volatile write publishes it, by
appending it to a Log on that address. A read of the address hears how long the log is, and a fence
turns what was heard into what is known. So knowledge is a small map from logs to lengths.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..ir.site import BLOCK, CLUSTER, DEVICE, Site
from .regions import Region
from .state import NEVER, NOTHING, Block, Thread


@dataclass(slots=True, eq=False)
class Log:
    scope: int
    author: Thread | None = None  # if only one thread has published here
    implied: list["Knowledge"] = field(default_factory=list)  # what its publishers knew, up to each entry


Knowledge = dict[Log, int]


class Release(NamedTuple):
    """Accesses of one block: all before a time, and those of some warps' lanes before theirs."""

    before: int
    lanes: dict[int, tuple[int, ...]]
    known: Knowledge


def ordered(t: Thread, other: Thread, time: int) -> bool:
    """Whether what `other` did at `time` happens before what `t` does now."""
    if other.block is t.block and (
        time < t.block.barrier_time
        or other is t
        or (other.warp is t.warp and time < t.lane_times[other.lane])
    ):
        return True
    if not t.known:
        return False
    horizon = t.block.horizons.get(other.block)
    if horizon is None:
        horizon = t.block.horizons[other.block] = _horizon(t.block.known, other.block)
    return time < horizon or covers(t.known, other, time)


def _horizon(known: Knowledge, block: Block) -> int:
    """A time before which every access of the block is covered. This settles most questions at once."""
    logs = [(block.published[log], known[log]) for log in block.published.keys() & known.keys()]
    latest = (entries[n - 1] for entries, length in logs if (n := bisect_left(entries, (length,))))
    return max((release.before for _, _, release in latest), default=0)


def ordered_for_block(block: Block, other: Thread, time: int) -> bool:
    """Whether it happens before what any thread of the block does now."""
    return (other.block is block and time < block.barrier_time) or covers(block.known, other, time)


def covers(known: Knowledge, other: Thread, time: int) -> bool:
    published = other.block.published
    for log in known if len(known) < len(published) else published:
        if log in known and log in published:
            entries = published[log]
            for n in reversed(range(bisect_left(entries, (known[log],)))):
                _, published_at, release = entries[n]
                if published_at <= time:
                    break
                if time < release.before or time < release.lanes.get(other.warp.rank, NEVER)[other.lane]:
                    return True
    return False


def join(a: Knowledge, b: Knowledge) -> Knowledge:
    if a is b or not a:
        return b
    news = {log: length for log, length in b.items() if length > a.get(log, 0)}
    return a | news if news else a


def join_all(maps: Iterable[Knowledge]) -> Knowledge:
    result = NOTHING
    for each in {id(each): each for each in maps}.values():
        result = join(result, each)
    return result


def merge(releases: Iterable[Release]) -> Release:
    """One release that covers all that several threads of a block cover."""
    distinct = list({id(release): release for release in releases}.values())
    if len(distinct) == 1:
        return distinct[0]
    by_warp: dict[int, list[tuple[int, ...]]] = {}
    for release in distinct:
        for warp, times in release.lanes.items():
            by_warp.setdefault(warp, []).append(times)
    lanes = {warp: tuple(map(max, zip(*times, strict=True))) for warp, times in by_warp.items()}
    return Release(max(r.before for r in distinct), lanes, join_all(r.known for r in distinct))


def snapshot(t: Thread) -> Release:
    """Everything that happens before the thread's present instruction."""
    times = (*t.lane_times[: t.lane], t.machine.time, *t.lane_times[t.lane + 1 :])
    return Release(t.block.barrier_time, {t.warp.rank: times}, t.known)


def learn(t: Thread, heard: Knowledge) -> None:
    for log, length in heard.items():
        if length > t.known.get(log, 0):
            t.known = join(t.known, log.implied[length - 1]) | {log: length}
            t.block.has_news = True


def fence(t: Thread, site: Site) -> None:
    machine = t.machine
    machine.time += 1
    scope = ("block", "cluster", "device")[site.scope]
    machine.record("fence", t, site, name=scope, scope=scope, order=site.order)
    if not machine.checking:
        return
    if site.acquires:
        learn(t, {log: length for log, length in t.heard.items() if log.scope <= site.scope})
        t.heard = {log: length for log, length in t.heard.items() if log.scope > site.scope} or NOTHING
    if site.releases:
        t.fenced = t.fenced | dict.fromkeys(range(site.scope + 1), snapshot(t))
    t.block.has_news = True
    t.block.used_narrow_scope |= site.scope < DEVICE


def append(log: Log, block: Block, release: Release, time: int) -> None:
    entries = block.published.setdefault(log, [])
    if not entries or entries[-1][2] is not release:
        entries.append((len(log.implied), time, release))
        log.implied.append(join(log.implied[-1] if log.implied else NOTHING, release.known))


def _audiences(t: Thread, site: Site) -> list[tuple[int, object]]:
    """An address has a log for each block, one for each cluster and one for the device."""
    groups = {BLOCK: t.block, CLUSTER: t.block.cluster, DEVICE: None}
    return [(scope, groups[scope]) for scope in t.machine.scopes if scope <= site.scope]


def hear(t: Thread, site: Site, region: Region, offset: int) -> None:
    """An atomic or volatile read collects what was published at its address."""
    t.block.listened = True
    t.block.used_narrow_scope |= site.scope < DEVICE and region.space == "global"
    if logs := region.logs.get(offset):
        news = {logs[group]: len(logs[group].implied) for _, group in _audiences(t, site) if group in logs}
        if site.acquires:
            learn(t, news)
        else:
            t.heard = join(t.heard, news)
            t.block.has_news = True


def publish(t: Thread, site: Site, region: Region, offset: int) -> None:
    """An atomic or volatile write. An update passes on what was published before it; a store does not."""
    t.block.signalled_at = t.machine.time
    t.block.used_narrow_scope |= site.scope < DEVICE and region.space == "global"
    if site.action == "write" and any(log.author is not t for log in region.logs.get(offset, {}).values()):
        del region.logs[offset]
    own = snapshot(t) if site.releases else None
    if own or t.fenced:
        for scope, group in _audiences(t, site):
            if release := own or t.fenced.get(scope):
                log = region.logs.setdefault(offset, {}).setdefault(group, Log(scope, t))
                log.author = t if log.author is t else None
                append(log, t.block, release, t.machine.time)


def share(threads: list[Thread]) -> None:
    """Threads that synchronise pool what they know, have heard and have fenced.

    The last two let one thread of a block take a ticket for all: __threadfence is sequentially
    consistent, so a barrier may stand between the fence and the ticket, on either side.
    """
    known, heard = join_all(t.known for t in threads), join_all(t.heard for t in threads)
    fences = list({id(t.fenced): t.fenced for t in threads if t.fenced}.values())
    scopes = {scope for fenced in fences for scope in fenced}
    fenced = {scope: merge(each[scope] for each in fences if scope in each) for scope in scopes}
    for t in threads:
        t.known, t.heard, t.fenced = known, heard, fenced


def sync_block(block: Block, threads: list[Thread]) -> None:
    block.barrier_time = threads[0].machine.time
    if block.has_news:
        share(threads)
        block.known, block.horizons, block.has_news = threads[0].known, {}, False


def sync_lanes(threads: list[Thread]) -> None:
    first = threads[0]
    now = first.machine.time
    if len(threads) == first.warp.live.bit_count():
        times = [now] * 32
    else:
        times = list(map(max, zip(*{t.lane_times for t in threads}, strict=True)))
        for t in threads:
            times[t.lane] = now
    shared = tuple(times)
    for t in threads:
        t.lane_times = shared
    if first.block.has_news:
        share(threads)
