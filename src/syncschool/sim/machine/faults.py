"""What the machine cannot go on from. These hold facts; diagnostics/ has the words."""

from dataclasses import dataclass

from ..ir.site import Site
from .state import Block, Region, Thread


class Fault(Exception):
    pass


@dataclass
class AtSite(Fault):
    thread: Thread
    site: Site


@dataclass
class BadAddress(AtSite):
    region: Region
    address: int


@dataclass
class AbsentBlock(AtSite):
    """An access to the shared memory of a block that has exited or not started."""

    owner: Block


@dataclass
class NotInMask(AtSite):
    mask: int


@dataclass
class FailedAssertion(AtSite):
    condition: str


class Trap(AtSite):
    pass


class StackOverflow(AtSite):
    pass


class EndlessLoop(AtSite):
    pass


@dataclass
class Stuck(Fault):
    """No thread can go on; or, given the budget of steps that they used up, perhaps none can."""

    blocks: list[Block]
    sites: list[Site]
    unstarted: list[int]
    budget: int = 0
