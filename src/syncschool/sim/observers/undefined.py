"""Values with no meaning: memory that nobody wrote, and what a shuffle fetches from an absent lane.

Correct kernels often fetch such a value and discard it. So it is a fault only when it reaches memory,
an address or a branch; what nobody wrote may also be copied within shared and local memory. It is
followed bit by bit, for the sake of padding and bit-fields. That is slow, so a run starts over with
tracking on when it meets the first one.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...diagnostics.report import Finding
from ...diagnostics.words import quote, who
from ..ir.site import Site
from ..machine.state import Thread


class NeedsTracking(Exception):
    pass


class Undefined(NamedTuple):
    site: Site  # where it came from
    describe: Callable[[], Finding]
    bits: int = -1  # those of the value that are undefined


def whole(value: Undefined) -> Undefined:
    """After arithmetic, one undefined bit may have reached all the others."""
    return value if value.bits == -1 else value._replace(bits=-1)


def through(move: Callable[..., int], *operands: tuple[int, int, Undefined | None]) -> Undefined | None:
    """Follow undefined bits through an instruction that only moves or masks them.

    Each operand is a value, the mask of its type, and what is undefined in it. The instruction is tried
    with those bits all clear and all set, and the result is undefined where the two differ.
    """
    clear = move(*(value & ~u.bits if u else value for value, _, u in operands))
    full = move(*((value | u.bits) & mask if u else value for value, mask, u in operands))
    return next(u for *_, u in operands if u)._replace(bits=clear ^ full) if clear != full else None


def arises(t: Thread, site: Site, describe: Callable[[], Finding]) -> Undefined:
    if not t.machine.tracking:
        raise NeedsTracking
    return Undefined(site, describe)


def used(t: Thread, site: Site, value: Undefined, how: str) -> None:
    def describe() -> Finding:
        finding = value.describe()
        finding.quotes += quote(t, site, f"{who(t)} {how}")
        return finding

    t.machine.findings.add(("undefined", value.site.lines), describe)
