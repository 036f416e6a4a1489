"""What the translation of every instruction needs: its operands, its results, and what is undefined."""

from collections.abc import Callable, Iterator

from ....ptx import Instruction, Operand
from ...ir.flow import Flow, names
from ...ir.site import Site
from ..operands import Operands

Lines = Iterator[str]


class Base:
    def __init__(self, operands: Operands, flow: Flow, new_site: Callable[..., Site], tracking: bool) -> None:
        self.operands, self.flow, self.new_site, self.tracking = operands, flow, new_site, tracking
        self.read, self.write = operands.read, operands.write

    def guard_use(self, instruction: Instruction, how: str, *operands: Operand | None) -> Lines:
        """Report it if one of the operands is undefined."""
        if self.tracking and (reason := self.operands.undefined(*operands)) != "None":
            yield f"if {reason}: used(t, s{self.new_site(instruction, 'use').pc}, {reason}, {how!r})"

    def pass_on(self, results: Operand, reason: str) -> Lines:
        """Mark the results as undefined, or not, for the given reason."""
        registers = [name for name in names([results]) if name in self.operands.types]
        if self.tracking and registers:
            yield " = ".join([*(f"u{self.operands.variable[name]}" for name in registers), reason])

    def _write_all(self, results: Operand, kinds: list[str], values: str) -> Lines:
        """Spread a tuple over the registers of {a, b} or a|b."""
        members = members_of(results)
        yield f"{''.join(f'v{n}, ' for n in range(len(kinds)))}= {values}"
        for n, (member, kind) in enumerate(zip(members, kinds, strict=False)):
            yield self.write(member, kind, f"v{n}")


def members_of(operand: Operand) -> list[str]:
    return operand if isinstance(operand, list) else [str(operand)]


def space_of(instruction: Instruction) -> str:
    """The state space that the instruction names; "" for a generic address."""
    spaces = (part.partition("::")[0] for part in instruction.parts)
    return next((space for space in spaces if space in ("global", "const", "shared", "local", "param")), "")
