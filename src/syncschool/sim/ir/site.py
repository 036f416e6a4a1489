"""A site is one instruction at which threads can affect each other, with what is known of it in advance."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field

# Scopes, narrowest first.
BLOCK, CLUSTER, DEVICE = range(3)
SCOPES = {"cta": BLOCK, "cluster": CLUSTER, "gpu": DEVICE, "gl": DEVICE, "sys": DEVICE}

# What a thread's generator yields in place of a site's number.
BLOCKED = -1  # it waits at a barrier or a warp primitive, and will be woken
ASIDE = -2  # it is polling or asleep, so others should go first
DONE = -3


@dataclass(slots=True, eq=False)
class Site:
    pc: int  # sites are numbered in program order
    lines: tuple[int, ...]  # of the author's source, innermost first
    action: str  # "read", "write", "update", or the name of a primitive
    origin: object = None  # equal for all the copies that the compiler makes of one call in the source

    # Memory accesses
    type: str = ""
    size: int = 0  # of the whole access, in bytes
    layout: struct.Struct = field(default=struct.Struct(""))  # its elements, as unsigned integers
    volatile: bool = False
    atomic: bool = False  # includes the volatile read that a loop polls
    observes: bool = False  # an atomic read, or an update whose result is used
    decides: bool = False  # the value read decides a branch
    swaps: bool = False  # an exchange or a compare-and-swap
    rewrite: object = None  # equal for the load and the store of one `x += ...`

    # Atomics, fences and barriers
    order: str = ""
    reduction: bool = False
    scope: int = DEVICE
    acquires: bool = False
    releases: bool = False

    # One way out of a branch: the origins of the barriers and warp primitives that it leaves behind
    skips: frozenset = frozenset()

    # What an atomic update or a collective computes
    combine: Callable = field(default=lambda *values: None)
