"""An mbarrier is a 64-bit word: the arrivals still due, those due in each phase, and the phase."""

from typing import NamedTuple

from ..ir.site import Site
from . import memory, order
from .state import Region, Thread, Values

_FIELD = 20


class State(NamedTuple):
    phase: int
    expected: int
    pending: int

    @classmethod
    def of(cls, word: int) -> "State":
        return cls(word >> 2 * _FIELD, (word >> _FIELD) % 2**_FIELD, word % 2**_FIELD)

    @property
    def word(self) -> int:
        return (
            self.phase << 2 * _FIELD | self.expected % 2**_FIELD << _FIELD | self.pending % 2**_FIELD
        ) % 2**64

    def __str__(self) -> str:
        return f"in phase {self.phase}, with {self.pending} of {self.expected} arrivals pending"


def after_arrival(space: str, old: Values, counts: Values) -> Values:
    phase, expected, pending = State.of(old[0])
    is_last = pending == counts[0]
    return (State(phase + is_last, expected, expected if is_last else pending - counts[0]).word,)


def mbarrier_init(t: Thread, site: Site, region: Region, address: int, count: int) -> None:
    memory.store(t, site, region, address, State(0, count, count).word)


def mbarrier_arrive(t: Thread, site: Site, region: Region, address: int, count: int) -> Values:
    old = memory.update(t, site, region, address, count)
    location = region.locations.get((address & region.mask) - region.start)
    if location and State.of(old[0]).pending == count:
        location.phase_message = location.writes[-1].message
    return old


def mbarrier_test(t: Thread, site: Site, region: Region, address: int, token: int, is_parity: bool) -> bool:
    """Only a wait that succeeds acquires, and only the arrivals of the phases that are complete."""
    phase = token if is_parity else State.of(token).phase
    is_over = (State.of(memory.load(t, site, region, address)[0]).phase ^ phase) & 1 == 1
    if is_over and (location := region.locations.get((address & region.mask) - region.start)):
        order.observe(t, site, location, location.phase_message)
    return is_over
