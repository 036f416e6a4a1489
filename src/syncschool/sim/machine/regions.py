"""The address space. Each array or variable sits alone in a wide window, so an overrun hits nothing.

bits 40 and up   1: shared memory   2: the thread's stack   16 and up: one global array each
shared           bits 19-26 pick the variable; bits 27-31 are 0, or 1 + the rank of a block in the cluster
stack            bits 24-39 pick the frame
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..observers.races import Shadow
    from ..observers.undefined import Undefined
    from .order import Log
    from .state import Thread

GLOBAL_SHIFT, SHARED_SHIFT, PEER_SHIFT, STACK_SHIFT = 40, 19, 27, 24
SHARED_WINDOW, STACK_WINDOW, FIRST_GLOBAL = 1, 2, 16
SHARED_SLOTS = 1 << (PEER_SHIFT - SHARED_SHIFT)
_MOST_FRAMES = 256  # a call takes one or two, and every step must pass through them all
_SHIFTS = {"shared": SHARED_SHIFT, "local": STACK_SHIFT}


@dataclass(slots=True, eq=False)
class Region:
    name: str
    space: str  # "global", "const", "shared" or "local"; "" for nowhere
    data: bytearray
    written: bytearray | None = None  # a flag a byte, where memory starts undefined
    shadow: Shadow | None = None  # earlier accesses, where races are looked for
    owner: int = 0  # the block, for shared memory
    dtype: str = ""  # of the argument, in NumPy's notation
    holds_floats: bool = False  # some instruction has treated it so
    views: tuple[tuple[int, str], ...] = ()  # where overlapping arguments start, and their names
    padding: bytes = b""  # of an array of records: 255 for each byte of one that is in no field
    logs: dict[int, dict[object, Log]] = field(default_factory=dict)  # what was published, by offset
    copied: dict[int, Undefined] = field(default_factory=dict)  # why a byte stored here is undefined
    strong_writes: dict[tuple[int, int], int] = field(default_factory=dict)  # their times, for a trace
    was_read: bool = False  # while it had no shadow
    view: memoryview = field(init=False)  # of the data, and quicker to assign to
    mask: int = field(init=False)
    start: int = field(init=False)  # of the data, within the window

    def __post_init__(self) -> None:
        shift = _SHIFTS.get(self.space, GLOBAL_SHIFT)
        self.mask, self.start = (1 << shift) - 1, 1 << (shift - 2)
        self.view = memoryview(self.data)

    def element(self, offset: int, size: int) -> tuple[str, int]:
        """The name and index by which the kernel knows the bytes at an offset."""
        start, name = max((view for view in self.views if view[0] <= offset), default=(0, self.name))
        return name, (offset - start) // (int(self.dtype[2:]) if self.dtype else size)


NOWHERE = Region("", "", bytearray())


class RegionMap(dict[int, Region]):
    __slots__ = ()

    def __missing__(self, window: int) -> Region:
        return NOWHERE


def address_of(space: str, window: int) -> int:
    shift = _SHIFTS.get(space, GLOBAL_SHIFT)
    return (window << shift) + (1 << (shift - 2))


def push(t: Thread, name: str, size: int) -> int:
    """Put a frame on the thread's stack and return its address."""
    if len(t.stack) >= _MOST_FRAMES:
        raise RecursionError
    t.stack += (Region(name, "local", bytearray(size), bytearray(size) if t.machine.checking else None),)
    return (STACK_WINDOW << GLOBAL_SHIFT) + address_of("local", len(t.stack) - 1)


def on_stack(t: Thread, address: int) -> Region:
    frame = (address - (STACK_WINDOW << GLOBAL_SHIFT)) >> STACK_SHIFT
    return t.stack[frame] if 0 <= frame < len(t.stack) else NOWHERE


def in_block(address: int, rank: int) -> int:
    """The address of the same shared variable in another block of the cluster."""
    return (address & ~(31 << PEER_SHIFT)) | (min(rank + 1, 31) << PEER_SHIFT)


def owner_of(t: Thread, address: int) -> int:
    """The rank in the cluster of the block whose shared memory this is."""
    peer = address >> PEER_SHIFT & 31
    return peer - 1 if peer else t.block.cluster_rank
