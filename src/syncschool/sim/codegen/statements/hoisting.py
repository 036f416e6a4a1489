"""Tell the machine when the value of a hoisted load gets past its guard. ir/hoisting.py finds the way."""

from ...ir.hoisting import Hoisted
from ...ir.ops import Op
from .base import Base, Lines


class Hoisting(Base):
    """hN holds the site of load N until its value is kept, and hN_rM whether register M carries the value."""

    def hoisting_flags(self) -> list[str]:
        paths = self.function.hoisted.values()
        flags = [self._flag(path, name) for path in paths for name in sorted(path.gated)]
        return [*(f"h{path.load.index}" for path in paths), *flags]

    def before_use(self, op: Op) -> Lines:
        for path in self.function.hoisted_through.get(op, ()):
            load = f"h{path.load.index}"
            carries = "True" if op in path.used_at else self._carries(path, op)
            if gated := [self._flag(path, name) for name in op.results if name in path.gated]:
                yield " = ".join([*gated, carries])
            if op in path.used_at or op in path.leaves_at:
                yield f"if {load} and ({carries}): {load} = keep(t, {load})"

    def _flag(self, path: Hoisted, register: str) -> str:
        if register in path.gated:
            return f"h{path.load.index}_{self.operands.variable[register]}"
        return str(register in path.ungated)

    def _carries(self, path: Hoisted, op: Op) -> str:
        flags = [self._flag(path, name) for name in op.sources]
        if op not in path.gates:
            return " or ".join(flags)
        if op.opcode == "selp":
            return f"{flags[0]} if {self.read(op.operands[3], 'pred')} else {flags[1]}"
        other = flags.index("False")
        lets_pass = self.read(op.operands[1 + other], "pred")
        return f"{flags[1 - other]} and {'' if op.opcode == 'and' else 'not '}{lets_pass}"
