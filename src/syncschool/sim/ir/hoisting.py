"""Find loads that the compiler may have moved above the test that guards them.

For `t == 0 ? s[0] : 0` every thread loads, and a `selp` drops the value. For `last && failed` an `and` of
predicates does, and a load that a loop makes only on some laps may be made once before it. Such a read
happened in the source only if its value gets past those gates.
"""

from dataclasses import dataclass, field
from functools import cached_property

from .flow import Flow, closure
from .ops import Op
from .values import Values

_MOST_STEPS = 16  # instructions that a value is followed through; any further one counts as a use


@dataclass(eq=False)
class Hoisted:
    load: Op
    steps: list[Op] = field(default_factory=list)  # that carry the value, in order
    gates: set[Op] = field(default_factory=set)  # those of them that can drop it
    gated: set[str] = field(default_factory=set)  # registers that it reaches only through a gate
    ungated: set[str] = field(default_factory=set)
    leaves_at: set[Op] = field(default_factory=set)  # steps whose gated result is put to some other use
    used_at: set[Op] = field(default_factory=set)  # instructions in a later loop that use it ungated


def hoisted(load: Op, flow: Flow, values: Values) -> Hoisted | None:
    """The way from a plain load to where its value is kept or dropped; None if it is always kept."""
    if not load.is_load or load.order or load.guard:
        return None
    return _Search(load, flow, values).result()


class _Search:
    def __init__(self, load: Op, flow: Flow, values: Values) -> None:
        self.load, self.flow, self.values = load, flow, values
        self.path = Hoisted(load, ungated=set(load.results))

    def result(self) -> Hoisted | None:
        path, values = self.path, self.values
        if not self._has_own_registers(self.load):
            return None
        pending = {op for name in path.ungated for op in values.uses[name]}
        while pending:
            op = min(pending, key=lambda op: (self.flow.place.get(op.block, 0), op.index))
            pending.remove(op)
            reads = {*op.sources, (op.guard or "").lstrip("!")}
            if self._can_carry(op):
                pending.update(user for name in self._carry(op) for user in values.uses[name])
            elif path.ungated.isdisjoint(reads):
                path.leaves_at.update(values.definitions[name][0] for name in path.gated & reads)
            elif self._is_on_some_laps(op) and self._nothing_orders(op):
                path.used_at.add(op)
            else:
                return None
        return path if path.leaves_at or path.used_at else None

    def _has_own_registers(self, op: Op) -> bool:
        return all(len(self.values.definitions[name]) == 1 for name in op.results)

    def _can_carry(self, op: Op) -> bool:
        simple = op.is_pure and not op.guard and op not in self.path.steps
        simple = simple and (self._has_own_registers(op) or self._is_gate(op))
        return simple and len(self.path.steps) < _MOST_STEPS and self._nothing_orders(op)

    def _carry(self, op: Op) -> list[str]:
        """Add a step, and return the registers in which the value goes on."""
        path = self.path
        path.steps.append(op)
        if self._is_gate(op):
            path.gates.add(op)
        if not self._has_own_registers(op):  # as in sum = keep ? sum + s[0] : sum
            path.leaves_at.add(op)
            return []
        is_gated = op in path.gates or path.ungated.isdisjoint(op.sources)
        (path.gated if is_gated else path.ungated).update(op.results)
        return op.results

    def _is_gate(self, op: Op) -> bool:
        carried = [name in self.path.gated or name in self.path.ungated for name in op.sources]
        if op.opcode == "selp":
            return not carried[2]
        if op.name in ("and.pred", "or.pred") and not all(carried):
            # In a[0] && b[0] each operand can decide alone. The first read happened.
            return not self._comes_from_later_load(op.sources[carried.index(False)])
        return False

    def _comes_from_later_load(self, register: str) -> bool:
        def later(name: str) -> list[Op]:
            return [op for op in self.values.definitions[name] if op.index > self.load.index]

        ops = closure(later(register), lambda op: (each for name in op.sources for each in later(name)))
        return any(op.is_load and op.block == self.load.block for op in ops)

    def _is_on_some_laps(self, op: Op) -> bool:
        loops = self.flow.loops.items()
        return any(
            op.block in loop and self.load.block not in loop and op.block not in edge for edge, loop in loops
        )

    def _nothing_orders(self, op: Op) -> bool:
        """No compiler moves a load past a barrier, a fence or an atomic."""
        if op.block == self.load.block and op.index > self.load.index:
            return not any(each.may_order for each in self.flow.ops[self.load.index + 1 : op.index])
        return op not in self._past_an_order

    @cached_property
    def _past_an_order(self) -> set[Op]:
        found: set[Op] = set()
        for first in self.flow.after(self.load, lambda op: op.may_order or op is self.load):
            if first.may_order and first not in found:
                found.update(self.flow.after(first, lambda op: op is self.load))
        return found
