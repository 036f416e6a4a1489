"""Barriers and warp primitives."""

from collections.abc import Callable

from ....ptx import Instruction
from ...ir.site import BLOCKED
from ...isa import atomics
from ...machine import warps
from ..operands import Unsupported
from .base import Base, Lines, members_of

_BARRIER_VOTES: dict[str, Callable] = {"popc": sum, "and": all, "or": any}


class Meetings(Base):
    def _bar_(self, instruction: Instruction) -> Lines:
        parts, operands = instruction.parts, list(instruction.operands)
        if "warp" in parts:
            yield from self._meet(instruction, "__syncwarp", warps.syncwarp, "None")
            return
        if "cluster" in parts:
            site = self.new_site(instruction, "cluster barrier", releases="relaxed" not in parts)
            yield f"cluster_{'arrive' if 'arrive' in parts else 'wait'}(t, s{site.pc})"
            yield from [f"yield {BLOCKED}"] * ("arrive" not in parts)
            return
        site, target, vote = self.new_site(instruction, "barrier"), None, ""
        if "red" in parts:
            site.combine = _BARRIER_VOTES[parts[parts.index("red") + 1]]
            target, predicate = operands.pop(0), operands.pop()
            vote = f", {self.read(predicate, 'pred')}"
            yield from self.guard_use(instruction, "votes with the result", predicate)
        numbers, waits = ", ".join(self.read(each, "u32") for each in operands), "arrive" not in parts
        if len(operands) == 1:
            yield f"block_barrier(t, s{site.pc}, {numbers}{vote})"
        else:
            yield f"named_barrier(t, s{site.pc}, {numbers}, {waits}{vote})"
        yield from [f"yield {BLOCKED}"] * waits
        if target:
            yield self.write(target, parts[-1], "t.result")
            yield from self.pass_on(target, "None")

    _barrier_ = _bar_

    def _meet(
        self, instruction: Instruction, action: str, meaning: warps.Meaning | None, offer: str
    ) -> Lines:
        if meaning is None or "sync" not in instruction.parts:
            raise Unsupported
        *operands, members = instruction.operands
        site = self.new_site(instruction, action, type=instruction.name, combine=meaning)
        yield from self.guard_use(instruction, "uses the result as a mask", members)
        reason = self.operands.undefined(*operands[1:]) if self.tracking else "None"
        yield f"meet(t, s{site.pc}, {self.read(members, 'b32')}, {offer}, {reason})"
        yield f"yield {BLOCKED}"
        for target in operands[:1]:
            yield from self.pass_on(members_of(target)[0], "t.undefined")
            yield from self.pass_on(members_of(target)[1:], "None")

    def _shfl_(self, instruction: Instruction) -> Lines:
        target, *sources = instruction.operands[:4]
        mode = next(part for part in instruction.parts if part in ("up", "down", "bfly", "idx"))
        offer = ", ".join(self.read(source, "b32") for source in sources)
        yield from self._meet(instruction, "shuffle", warps.shuffle(mode), f"({offer})")
        yield from self._write_all(target, ["b32", "pred", "b32"], "t.result")

    def _vote_(self, instruction: Instruction) -> Lines:
        target, source = instruction.operands[:2]
        meaning = next((warps.VOTES[part] for part in instruction.parts if part in warps.VOTES), None)
        yield from self._meet(instruction, "vote", meaning, self.read(source, "pred"))
        yield self.write(target, instruction.parts[-1], "t.result")

    def _match_(self, instruction: Instruction) -> Lines:
        (target, source, _), mode = instruction.operands, "all" if "all" in instruction.parts else "any"
        yield from self._meet(
            instruction, "match", warps.MATCHES[mode], self.read(source, instruction.parts[-1])
        )
        yield from self._write_all(target, ["b32", "pred"], "t.result" if mode == "all" else "t.result, 0")

    def _redux_(self, instruction: Instruction) -> Lines:
        (target, source, _), kind = instruction.operands, instruction.parts[-1]
        operation = atomics.arithmetic(".".join(part for part in instruction.parts[1:] if part != "sync"))
        meaning = warps.redux(operation) if operation else None
        yield from self._meet(instruction, "warp reduction", meaning, self.read(source, kind))
        yield self.write(target, kind, "t.result")

    def _elect_(self, instruction: Instruction) -> Lines:
        yield from self._meet(instruction, "vote", warps.ELECT, "None")
        yield from self._write_all(instruction.operands[0], ["u32", "pred"], "t.result, t.result == t.lane")

    def _activemask_(self, instruction: Instruction) -> Lines:
        site = self.new_site(instruction, "activemask")
        yield from (f"yield {site.pc}", f"active_mask(t, s{site.pc})", f"yield {BLOCKED}")
        yield self.write(instruction.operands[0], "b32", "t.result")
        yield from self.pass_on(instruction.operands[0], "None")
