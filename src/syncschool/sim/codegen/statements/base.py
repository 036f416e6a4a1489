"""What the translation of every instruction needs: its operands, its results, and what is undefined."""

from collections.abc import Callable, Iterator

from ....ptx import Operand
from ...ir.function import Function
from ...ir.ops import Op, names
from ...ir.site import Action, Site
from ..operands import Operands

Lines = Iterator[str]


class Base:
    def __init__(
        self, operands: Operands, function: Function, new_site: Callable[..., Site], tracking: bool
    ) -> None:
        self.operands, self.function, self.new_site, self.tracking = operands, function, new_site, tracking
        self.read, self.write = operands.read, operands.write

    def guard_use(self, op: Op, how: str, *operands: Operand | None) -> Lines:
        """Report it if one of the operands is undefined."""
        if self.tracking and (reason := self.operands.undefined(*operands)) != "None":
            yield f"if {reason}: used(t, s{self.new_site(op, Action.CONTROL).pc}, {reason}, {how!r})"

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
