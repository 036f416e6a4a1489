"""Barriers across a block, across some of its warps, and across a cluster.

A thread that waits calls one of these and then yields BLOCKED. The last to come wakes everyone, itself
included.
"""

from ..ir.ops import Scope
from ..ir.site import Site
from . import order
from .clocks import EMPTY, NO_LANES
from .state import Barrier, Block, Stamp, Thread, Warp


def _come(t: Thread, site: Site, vote: bool | None, number: int, count: int) -> None:
    t.site, t.pc, t.offer = site, site.pc, vote
    t.machine.time += 1
    for listener in t.machine.on.arrived:
        listener(t, number, count)


def block_barrier(t: Thread, site: Site, number: int, vote: bool | None = None) -> None:
    t.site, t.pc, t.offer = site, site.pc, vote
    if t.machine.on.arrived:
        _come(t, site, vote, number, 0)
    block = t.block
    barrier = block.barriers[number]
    barrier.waiting.append(t)
    if barrier.count:
        _count_in(barrier, t)
        _open_if_full(block, number, t.warp)
    elif len(barrier.waiting) == block.live:
        _open_for_block(block, number)


def counted_barrier(
    t: Thread, site: Site, number: int, count: int, waits: bool, vote: bool | None = None
) -> None:
    """bar.sync and bar.arrive with a thread count. Each whole warp that comes counts as 32."""
    _come(t, site, vote, number, count)
    barrier = t.block.barriers[number]
    for each in (t,) if barrier.count else (t, *barrier.waiting):
        _count_in(barrier, each)
    barrier.count = count
    if waits:
        barrier.waiting.append(t)
    else:
        t.machine.time += 1
        barrier.arrived[t] = order.stamp(t)
    _open_if_full(t.block, number, t.warp)


def _count_in(barrier: Barrier, t: Thread) -> None:
    barrier.lanes[t.warp] = barrier.lanes.get(t.warp, 0) | 1 << t.lane


def _open_for_block(block: Block, number: int) -> None:
    threads = block.barriers.pop(number).waiting
    machine = threads[0].machine
    machine.time += 1
    if machine.keeps_order:
        order.sync_block(block, threads)
    _wake(threads)


def _open_if_full(block: Block, number: int, latest: Warp) -> None:
    barrier = block.barriers[number]
    if latest.live & ~barrier.lanes.get(latest, 0):
        return
    whole = {warp for warp, mask in barrier.lanes.items() if not warp.live & ~mask}
    if not whole or 32 * len(whole) < barrier.count:
        return
    barrier.lanes = {warp: mask for warp, mask in barrier.lanes.items() if warp not in whole}
    if len(barrier.waiting) == block.live and not barrier.arrived:
        return _open_for_block(block, number)
    leaving = [t for t in barrier.waiting if t.warp in whole]
    barrier.waiting = [t for t in barrier.waiting if t.warp not in whole]
    stamps = {t: barrier.arrived.pop(t) for t in list(barrier.arrived) if t.warp in whole}
    if not barrier.waiting and not barrier.arrived:
        del block.barriers[number]
    if leaving:
        leaving[0].machine.time += 1
        if leaving[0].machine.keeps_order:
            order.sync_warps(stamps | {t: order.stamp(t) for t in leaving}, leaving)
        _wake(leaving)


def cluster_arrive(t: Thread, site: Site) -> None:
    """A relaxed arrival passes on only what a fence before it has released."""
    t.site = site
    for listener in t.machine.on.signed_in:
        listener(t)
    t.machine.time += 1
    stamp = order.stamp(t) if site.releases else Stamp(0, order.released_by(t, Scope.CLUSTER), NO_LANES, 0)
    t.block.cluster.barrier.arrived[t] = stamp
    _open_cluster_if_full(t)


def cluster_wait(t: Thread, site: Site) -> None:
    _come(t, site, None, 0, 0)
    cluster = t.block.cluster
    if t in cluster.passed:
        t.machine.time += 1
        order.acquire([t], cluster.passed.pop(t))
        _wake([t])
    else:
        cluster.barrier.waiting.append(t)


def _open_cluster_if_full(latest: Thread) -> None:
    machine, cluster = latest.machine, latest.block.cluster
    barrier, live = cluster.barrier, sum(block.live for block in cluster.blocks)
    if not len(barrier.arrived) >= live > 0 or sum(t.warp.live >> t.lane & 1 for t in barrier.arrived) < live:
        return
    machine.time += 1
    clock = order.pool(barrier.arrived) if machine.keeps_order else EMPTY
    cluster.passed.update(dict.fromkeys(barrier.arrived.keys() - barrier.waiting, clock))
    cluster.barrier = Barrier()
    if barrier.waiting:
        order.acquire(barrier.waiting, clock)
        _wake(barrier.waiting)


def _wake(threads: list[Thread]) -> None:
    first = threads[0]
    if first.offer is not None:  # __syncthreads_count and its kin
        result = first.site.combine([bool(t.offer) for t in threads])
        for t in threads:
            t.result = result
    for t in threads:
        t.warp.ready.append(t)
    for listener in first.machine.on.left_barrier:
        listener(threads)


def on_exit(t: Thread) -> None:
    """A barrier waits only for threads that have not exited, so an exit can open one."""
    block = t.block
    for number, barrier in list(block.barriers.items()):
        if barrier.count:
            _open_if_full(block, number, t.warp)
        elif len(barrier.waiting) == block.live:
            _open_for_block(block, number)
    if block.cluster.barrier.arrived:
        _open_cluster_if_full(t)
