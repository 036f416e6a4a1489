"""The total order of fence.sc (8.9.3), which limits how stale a read can be.

It is kept apart from happens-before, under a key of its own in each clock, because it excuses no race:
another run may put the fences the other way round. A fence of device scope takes its place as late as it
can, when its block next touches global memory. One that nothing follows thus orders nothing.
"""

from ..ir.ops import Scope
from ..ir.site import Site
from .clocks import EMPTY, Clock, join
from .order import covers, ordered, snapshot
from .state import Block, Thread

_VIEW = -2


def visible(t: Thread, other: Thread, time: int) -> bool:
    """Whether what `other` did at `time` precedes what `t` does now, in this run's causality order."""
    return (
        ordered(t, other, time)
        or (_VIEW in t.clock and covers(t.clock[_VIEW], other, time))
        or (bool(t.block.view) and covers(t.block.view, other, time))
    )


def view(t: Thread) -> Clock:
    """What the thread sees only thanks to the order of fences, in the form that a release passes on."""
    seen = join(t.clock.get(_VIEW, EMPTY), t.block.view)
    return {_VIEW: seen} if seen else EMPTY


def enter(t: Thread, site: Site) -> None:
    block, cluster, own = t.block, t.block.cluster, dict(snapshot(t))
    earlier = join(join(block.fence_order, block.view), own.pop(_VIEW, EMPTY))
    block.fence_order = join(earlier, own)
    in_cluster = len(cluster.blocks) > 1
    if in_cluster and site.scope >= Scope.CLUSTER:
        block.fence_order = cluster.fence_order = join(cluster.fence_order, block.fence_order)
    t.clock = join(t.clock, {_VIEW: block.fence_order})
    if site.scope == Scope.DEVICE or block.unplaced:
        block.has_met_since &= bool(block.unplaced)
        block.unplaced.append(t)
    if in_cluster and block.unplaced:  # its blocks can meet without touching global memory
        place(block)
        cluster.fence_order = block.fence_order


def place(block: Block) -> None:
    threads, block.unplaced = block.unplaced, []
    machine = threads[0].machine
    block.fence_order = machine.fence_order = join(machine.fence_order, block.fence_order)
    if block.has_met_since:  # any of its threads may be ordered after those fences by now
        block.view = block.fence_order
    else:
        for t in threads:
            t.clock = join(t.clock, {_VIEW: block.fence_order})
