"""Barriers across a block, across some of its warps, and across a cluster.

A thread calls one of these and then yields BLOCKED. The last to come wakes everyone, itself included.
"""

from ...diagnostics import explain
from ...diagnostics.report import Stop
from ..ir.site import CLUSTER, Site
from . import order
from .state import Block, Meeting, Thread, Warp


def _come(t: Thread, site: Site, offer: object = None, number: int = 0, count: int = 0) -> None:
    t.site, t.pc, t.offer = site, site.pc, offer
    if t.machine.events is not None:
        _record_arrival(t, site, number, count)


def _record_arrival(t: Thread, site: Site, number: int, count: int) -> None:
    t.machine.time += 1
    t.machine.record("arrive", t, site, name=site.action, index=number, size=count)


def _release(t: Thread) -> order.Release | None:
    t.machine.time += 1  # so that the thread's latest access is in the past
    return order.snapshot(t) if t.machine.checking else None


def _wake(threads: list[Thread]) -> None:
    for t in threads:
        t.warp.ready.append(t)
    if threads and threads[0].machine.events is not None:
        for t in threads:
            t.machine.record("leave", t, t.site, name=t.site.action)


def _reduce(threads: list[Thread]) -> None:
    """__syncthreads_count and its kin."""
    if threads and threads[0].offer is not None:
        result = threads[0].site.combine([bool(t.offer) for t in threads])
        for t in threads:
            t.result = result


def block_barrier(t: Thread, site: Site, number: int, vote: bool | None = None) -> None:
    t.site, t.pc, t.offer = site, site.pc, vote  # _come, spelled out: nothing is called more often than this
    if t.machine.events is not None:
        _record_arrival(t, site, number, 0)
    block = t.block
    waiting = block.waiting[number]
    waiting.append(t)
    if site is not waiting[0].site and site.origin != waiting[0].site.origin:
        raise Stop(explain.different_barriers(waiting[0], t))
    if len(waiting) == block.live:
        _open_block(block, number)


def _open_block(block: Block, number: int) -> None:
    threads = block.waiting.pop(number)
    first = threads[0]
    machine = first.machine
    machine.time += 1
    if machine.checking:
        order.sync_block(block, threads)
        if len(threads) < machine.launch.threads:
            split = any(warp.live not in (0, warp.present) for warp in block.warps)
            # Later barriers lack the same threads for the same reason.
            lines = block.first_missed = block.first_missed or first.site.lines
            machine.findings.add(("exit", lines, split), lambda: explain.early_exit(first, split))
    _reduce(threads)
    _wake(threads)


def named_barrier(
    t: Thread, site: Site, number: int, count: int, waits: bool, vote: bool | None = None
) -> None:
    """bar.sync and bar.arrive with a thread count. Each whole warp that comes counts as 32."""
    _come(t, site, vote, number, count)
    meeting = t.block.meetings.setdefault(number, Meeting())
    meeting.arrived[t] = _release(t)
    if waits:
        meeting.waiting.append(t)
    meeting.count = count
    _open_named_if_full(meeting, t.warp)


def _open_named_if_full(meeting: Meeting, latest: Warp) -> None:
    def has_come(warp: Warp) -> bool:
        return all(t in meeting.arrived for t in warp.threads if warp.live >> t.lane & 1)

    if meeting.arrived and has_come(latest):
        whole = frozenset(filter(has_come, {t.warp for t in meeting.arrived}))
        if 32 * len(whole) >= meeting.count:
            _open(meeting, [t for t in meeting.arrived if t.warp in whole], whole)
            meeting.passed.clear()


def cluster_arrive(t: Thread, site: Site) -> None:
    meeting = t.block.cluster.meeting
    meeting.arrived[t] = _release(t) if site.releases else None
    _open_cluster_if_full(t.block)


def cluster_wait(t: Thread, site: Site) -> None:
    _come(t, site)
    meeting = t.block.cluster.meeting
    if t in meeting.passed:
        t.machine.time += 1
        order.learn(t, meeting.passed.pop(t))
        _wake([t])
    else:
        meeting.waiting.append(t)


def _open_cluster_if_full(block: Block) -> None:
    meeting, live = block.cluster.meeting, sum(each.live for each in block.cluster.blocks)
    if len(meeting.arrived) >= live > 0 and sum(t.warp.live >> t.lane & 1 for t in meeting.arrived) == live:
        _open(meeting, list(meeting.arrived), None)


def _open(meeting: Meeting, present: list[Thread], participants: object) -> None:
    machine = present[0].machine
    machine.time += 1
    releases: dict[Block, list[order.Release]] = {}
    for t in present:
        if release := meeting.arrived.pop(t):
            releases.setdefault(t.block, []).append(release)
    log = meeting.logs.setdefault(participants, order.Log(CLUSTER))
    for block, each in releases.items():
        order.append(log, block, order.merge(each), machine.time)
    news = {log: len(log.implied)} if log.implied else {}
    meeting.passed.update(dict.fromkeys(present, news))
    leaving = [t for t in meeting.waiting if t in meeting.passed]
    meeting.waiting = [t for t in meeting.waiting if t not in meeting.passed]
    for t in leaving:
        order.learn(t, meeting.passed.pop(t))
    _reduce(leaving)
    _wake(leaving)


def on_exit(t: Thread) -> None:
    """A barrier waits only for threads that have not exited, so an exit can open one."""
    block = t.block
    for number in [n for n, waiting in block.waiting.items() if len(waiting) == block.live]:
        _open_block(block, number)
    for meeting in block.meetings.values():
        _open_named_if_full(meeting, t.warp)
    if block.cluster.meeting.arrived:
        _open_cluster_if_full(block)
