"""Threads that give way before a strong read, so that weak memory has something to show."""

from ..ir.ops import Space
from ..ir.site import Action, Site
from . import fence_order
from .state import Region, Straggler, Thread

_LONGEST, _QUIET = 4096, 32  # rounds that a straggler waits in all, and while no thread exits


def gives_way(t: Thread, site: Site, region: Region, address: int) -> bool:
    if not (
        _straggles(t, site, region) if t.machine.lag.has_straggler else _hopes_for_news(t, region, address)
    ):
        return False
    t.pc = site.pc
    t.machine.delays += 1
    return True


def _hopes_for_news(t: Thread, region: Region, address: int) -> bool:
    """A flag that is read only once shows nothing unless it has been raised by then."""
    if t.patience is None:
        t.patience = t.machine.random.choice(t.machine.lag.patience)
    if not t.patience or t.has_chosen:
        return False
    location = region.locations.get((address & region.mask) - region.start)
    writes = (*location.writes[-1:], *location.in_flight) if location else ()
    if not all(fence_order.visible(t, each.thread, each.time) for each in writes):
        return False
    t.patience -= 1
    return True


def _straggles(t: Thread, site: Site, region: Region) -> bool:
    """If the last to take a ticket is also the last to fence, that fence does for an acquire."""
    machine = t.machine
    if (
        not machine.straggler
        and t.block.unplaced
        and site.action == Action.UPDATE
        and region.space == Space.GLOBAL
    ):
        fence_order.place(t.block)
        machine.straggler = Straggler(t, _LONGEST)
    straggler = machine.straggler
    if not straggler or straggler.thread is not t or not straggler.rounds_left:
        return False
    straggler.quiet_rounds = straggler.quiet_rounds + 1 if straggler.exits == machine.exits else 0
    straggler.exits = machine.exits
    straggler.rounds_left = straggler.rounds_left - 1 if straggler.quiet_rounds < _QUIET else 0
    return True
