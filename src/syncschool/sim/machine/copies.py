"""cp.async: a copy from global to shared memory is in flight, at both ends, until its thread awaits it."""

from ..ir.site import Site
from . import memory
from .state import Region, Thread, Touch


def copy_async(
    t: Thread, source: tuple[Site, Site, Region, int], target: tuple[Site, Region, int], count: int
) -> None:
    """Read `count` bytes, at once if that is all of them; the rest are zero."""
    (whole, byte, array, start), site = source, target[0]
    data = b""
    for reader, address in (
        [(whole, start)] if count >= site.size else [(byte, start + n) for n in range(count)]
    ):
        data += reader.layout.pack(*memory.load(t, reader, array, address))
        _set_off(t, reader, array, address)
    memory.store(t, *target, *site.layout.unpack(data.ljust(site.size, b"\0")))
    _set_off(t, *target)


def _set_off(t: Thread, site: Site, region: Region, address: int) -> None:
    if t.machine.on.awaited:
        t.copies += (Touch(site, region, (address & region.mask) - region.start, t.machine.time),)


def commit(t: Thread) -> None:
    if t.machine.on.awaited:
        t.copies += (None,)


def await_copies(t: Thread, groups_left: int | None) -> None:
    """Finish all but the latest few groups; or, given None, every copy."""
    ends = [0, *(n + 1 for n, copy in enumerate(t.copies) if copy is None)]
    end = len(t.copies) if groups_left is None else ends[max(len(ends) - 1 - groups_left, 0)]
    due, t.copies = t.copies[:end], t.copies[end:]
    for touch in filter(None, due):
        t.machine.time += 1
        for listener in t.machine.on.awaited:
            listener(t, touch)
