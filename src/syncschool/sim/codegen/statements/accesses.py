"""Loads, stores, atomics, fences and asynchronous copies."""

import re
import struct
from dataclasses import replace
from typing import Any

from ....ptx import Address, Instruction, Operand, width
from ...ir.flow import names
from ...ir.site import DEVICE, SCOPES, Site
from ...isa import atomics
from ...machine.regions import GLOBAL_SHIFT, SHARED_SHIFT
from ..operands import Unsupported, mask
from .base import Base, Lines, members_of, space_of

_TYPE = re.compile(r"[usbf](8|16|32|64)|b?f16(x2)?")
# The region that the address `a` points into, for each state space.
_REGIONS = {
    "global": f"heap[a >> {GLOBAL_SHIFT}]",
    "const": f"heap[a >> {GLOBAL_SHIFT}]",
    "shared": f"shared.get(a >> {SHARED_SHIFT}) or in_cluster(t, {{site}}, a)",
    "local": "on_stack(t, a)",
    "param": "find(t, {site}, a)",
    "": "find(t, {site}, a)",
}
_ORDERINGS = {"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", *SCOPES}
_CACHE_HINTS = re.compile(r"ca|cg|cs|lu|cv|wb|wt|nc|noftz|L1::\w+|L2::(\d+B|evict\w+)")


class Accesses(Base):
    def _access(
        self, instruction: Instruction, action: str, address: Operand, **more: Any
    ) -> tuple[Site, list]:
        """The site of a memory access, and the statements that find its address `a` and `region`."""
        parts, space = instruction.parts[1:], space_of(instruction)
        kind = next((part for part in parts if _TYPE.fullmatch(part)), None)
        count = next((int(part[1]) for part in parts if part in ("v2", "v4")), 1)
        known = {kind, "v2", "v4", *_ORDERINGS, *atomics.OPERATIONS}
        if kind is None or not isinstance(address, Address):
            raise Unsupported
        if any(
            p not in known and p.partition("::")[0] != space and not _CACHE_HINTS.fullmatch(p) for p in parts
        ):
            raise Unsupported
        layout = struct.Struct("<" + {8: "B", 16: "H", 32: "I", 64: "Q"}[width(kind)] * count)
        more["atomic"] = more.get("atomic") or bool({"relaxed", "acquire", "release"} & set(parts))
        site = self.new_site(
            instruction,
            action,
            type=kind,
            size=layout.size,
            layout=layout,
            volatile="volatile" in parts,
            rewrite=self.flow.rewrites.get(id(instruction)),
            scope=_scope(instruction),
            order=next(
                (p for p in parts if p in _ORDERINGS - {"weak", *SCOPES}), "relaxed" * (action == "update")
            ),
            reduction=instruction.opcode == "red",
            acquires=bool({"acquire", "acq_rel"} & set(parts)),
            releases=bool({"release", "acq_rel"} & set(parts)),
            **more,
        )
        lines = [*self.guard_use(instruction, "uses the result in an address", address)]
        lines += [f"yield {site.pc}"] * (space in ("global", "shared", ""))
        lines += [f"a = {self.read(address, 'u64')}" + " & 0xFFFFFFFF" * (space == "shared")]
        return site, [*lines, f"region = {_REGIONS[space].format(site=f's{site.pc}')}"]

    def take(self, targets: Operand, kind: str, values: str, reasons: str = "t.undefined") -> Lines:
        """Put the bits that came from memory into registers."""
        members = members_of(targets)
        yield from self._write_all(targets, [_bits(kind)] * len(members), values)
        for n, member in enumerate(members):
            yield from self.pass_on(member, f"{reasons} and {reasons}[{n}]" if reasons else "None")

    def _ld_(self, instruction: Instruction) -> Lines:
        targets, address, *extra = instruction.operands
        results = set(names([targets]))
        polls = "volatile" in instruction.parts and instruction.places in self.flow.polls
        atomic = polls or bool(results & self.flow.guesses)
        decides = bool(results & self.flow.deciding)
        site, lines = self._access(
            instruction, "read", address, atomic=atomic, observes=True, decides=decides
        )
        if extra:
            raise Unsupported
        yield from lines
        yield from self.take(targets, site.type, f"load(t, s{site.pc}, region, a)")

    _ldu_ = _ld_

    def _st_(self, instruction: Instruction) -> Lines:
        address, sources, *extra = instruction.operands
        site, lines = self._access(instruction, "write", address)
        if extra:
            raise Unsupported
        yield from lines
        values = ", ".join(self.read(source, _bits(site.type)) for source in members_of(sources))
        yield f"store(t, s{site.pc}, region, a, {values})"
        if self.tracking:
            reasons = ", ".join(self.operands.undefined(source) for source in members_of(sources))
            yield f"if {self.operands.undefined(sources)}:"
            yield f" store_undefined(t, s{site.pc}, region, a, {reasons})"

    def _atom_(self, instruction: Instruction) -> Lines:
        targets, (address, *sources) = (
            (instruction.operands[0], instruction.operands[1:])
            if instruction.opcode == "atom"
            else ([], instruction.operands)
        )
        results = set(names([targets]))
        # An atom can acquire even if its result is unused. A red never does.
        observes = bool(results & self.flow.read) or bool(
            results and {"acquire", "acq_rel"} & set(instruction.parts)
        )
        decides = bool(results & self.flow.deciding)
        site, lines = self._access(
            instruction, "update", address, atomic=True, observes=observes, decides=decides
        )
        operation = next((part for part in instruction.parts if part in atomics.OPERATIONS), "")
        combine = atomics.update(operation, site.type)
        if combine is None or len(sources) != 1 + (operation == "cas"):
            raise Unsupported
        site.combine, site.swaps = combine, operation in ("cas", "exch")
        yield from self.guard_use(instruction, "stores the result", *sources)
        yield from lines
        values = ", ".join(
            self.read(each, _bits(site.type)) for source in sources for each in members_of(source)
        )
        call = f"update(t, s{site.pc}, region, a, {values})"
        yield from self.take(targets, site.type, call) if targets else [call]

    _red_ = _atom_

    def _cp_(self, instruction: Instruction) -> Lines:
        parts, operands = instruction.parts, instruction.operands
        if parts[2] == "commit_group":
            yield "commit(t)"
        elif parts[2] in ("wait_group", "wait_all"):
            yield f"await_copies(t, {self.read(operands[0], 'u32') if operands else None})"
        elif parts[2] in ("ca", "cg") and len(operands) <= 4 and "L2::cache_hint" not in parts:
            kind = {"4": "b32", "8": "v2.b32", "16": "v4.b32"}[str(operands[2])]
            byte, _ = self._access(replace(instruction, name="ld.global.b8"), "read", operands[1])
            read, finds_source = self._access(
                replace(instruction, name=f"ld.global.{kind}"), "read", operands[1]
            )
            write, finds_target = self._access(
                replace(instruction, name=f"st.shared.{kind}"), "write", operands[0]
            )
            count = self.read(operands[-1], "u32")
            if self.operands.types.get(str(operands[-1])) == "pred":  # whether to ignore the source
                count = f"0 if {count} else {read.size}"
            yield from (*finds_source, "source = region, a", *finds_target)
            yield f"copy_async(t, (s{read.pc}, s{byte.pc}, *source), (s{write.pc}, region, a), {count})"
        else:
            raise Unsupported

    def _fence_(self, instruction: Instruction) -> Lines:
        parts = set(instruction.parts[1:])
        if parts - {"sc", *_ORDERINGS}:
            raise Unsupported
        ordering: dict[str, Any] = {"acquires": "release" not in parts, "releases": "acquire" not in parts}
        named = "sc" if instruction.opcode == "membar" else next(iter(parts - set(SCOPES)), "acq_rel")
        ordering["order"] = named
        yield f"fence(t, s{self.new_site(instruction, 'fence', scope=_scope(instruction), **ordering).pc})"

    _membar_ = _fence_

    def _mbarrier_(self, instruction: Instruction) -> Lines:
        """The barrier's word is updated with release, and polled with acquire."""
        (_, operation, *rest), operands = instruction.parts, instruction.operands
        scope = [] if "cluster" in rest else ["cta"]

        def access(name: str, action: str, address: Operand, **more: Any) -> tuple[Site, list]:
            ordering = [] if action == "write" or "relaxed" in rest else [name]
            parts = ["ld", *ordering, *scope, *(part for part in rest if part != "parity")]
            return self._access(replace(instruction, name=".".join(parts)), action, address, **more)

        if operation == "init":
            site, lines = access("", "write", operands[0])
            word = f"{self.read(operands[1], 'u32')} * {1 + (1 << atomics.EXPECTED_SHIFT)}"
            yield from (*lines, f"store(t, s{site.pc}, region, a, {word})")
        elif operation == "arrive":
            site, lines = access("release", "update", operands[1], combine=atomics.mbarrier_arrive)
            count = self.read(operands[2], "u32") if operands[2:] else "1"
            yield from lines
            yield from self.take(operands[0], "b64", f"update(t, s{site.pc}, region, a, {count})", "")
        elif operation in ("try_wait", "test_wait"):
            site, lines = access("acquire", "read", operands[1], observes=True, decides=True)
            phase = self.read(operands[2], "u64") + f" >> {atomics.PHASE_SHIFT}" * ("parity" not in rest)
            now = f"load(t, s{site.pc}, region, a)[0] >> {atomics.PHASE_SHIFT}"
            yield from (*lines, self.write(operands[0], "pred", f"({now} ^ {phase}) & 1 == 1"))
            yield from self.pass_on(operands[0], "None")
        elif operation != "inval":
            raise Unsupported


def _bits(kind: str) -> str:
    """The integer type that carries a value of this type to or from memory."""
    return kind if kind[0] == "s" else f"b{mask(kind).bit_length()}"


def _scope(instruction: Instruction) -> int:
    return next((SCOPES[part] for part in instruction.parts if part in SCOPES), DEVICE)
