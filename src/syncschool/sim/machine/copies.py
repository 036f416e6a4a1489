"""cp.async: copies from global to shared memory that land at some time before their thread waits for them.

A copy is stored when it starts and again when it is awaited, so that it races with any access in between.
Until then its bytes are undefined. A thread's `copies` holds the stores still due, and None after each group.
"""

from ...diagnostics import explain
from ..ir.site import Site
from ..observers import undefined
from . import memory
from .regions import Region
from .state import Thread


def copy_async(
    t: Thread, source: tuple[Site, Site, Region, int], target: tuple[Site, Region, int], count: int
) -> None:
    """Read `count` bytes, at once if that is all of them; the rest are zero."""
    (whole, byte, array, start), (site, region, address) = source, target
    if count >= site.size:
        values = memory.load(t, whole, array, start)
    else:
        data = bytes(memory.load(t, byte, array, start + n)[0] for n in range(count))
        values = site.layout.unpack(data.ljust(site.size, b"\0"))
    memory.store(t, *target, *values)
    if region.written:
        offset = (address & region.mask) - region.start
        reason = undefined.arises(t, site, lambda: explain.copy_in_flight(t, site, region, offset))
        memory.spoil(region, offset, site.size, reason)
        t.copies += ((*target, *values),)


def commit(t: Thread) -> None:
    t.copies += (None,) * t.machine.checking


def await_copies(t: Thread, groups_left: int | None) -> None:
    """Finish all but the latest few groups; or, given None, every copy."""
    ends = [0, *(n + 1 for n, copy in enumerate(t.copies) if copy is None)]
    end = len(t.copies) if groups_left is None else ends[max(len(ends) - 1 - groups_left, 0)]
    due, t.copies = t.copies[:end], t.copies[end:]
    for copy in filter(None, due):
        memory.store(t, *copy)
