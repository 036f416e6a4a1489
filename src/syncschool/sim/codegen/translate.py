"""Translate a kernel's PTX into one Python generator function, which each thread then runs.

The generator yields just before every access to shared or global memory, at every barrier and warp
primitive, and at every lap of a loop. Between two yields a thread touches only its own registers,
so these are the only points where the order of threads can matter.
"""

import re
import struct
from collections.abc import Callable, Generator, Iterable
from functools import lru_cache
from typing import Any

from ...diagnostics.words import numbered
from ...errors import UnsupportedError
from ...launch import Limits
from ...program import Program
from ...ptx import Address, Function, Instruction, Place, width
from .. import isa
from ..ir.flow import Flow, names
from ..ir.layout import Layout
from ..ir.site import ASIDE, DEVICE, DONE, Site
from ..machine import barriers, copies, memory, order, regions, runtime, warps
from ..machine.state import Machine, Thread
from ..observers import undefined
from .operands import Operands, Unsupported
from .statements import Lines, Statements

_FAN_OUT = 6  # of the tree of ifs that finds a basic block
_LIBRARY = {"vprintf": "vprintf", "__assertfail": "assert_fail"}
_CALLED_BY_KERNELS: list[Callable] = [
    memory.load, memory.store, memory.update, memory.find, memory.in_cluster, memory.store_undefined,
    regions.push, regions.on_stack, regions.in_block, regions.owner_of, order.fence,
    undefined.used, undefined.whole, undefined.through, copies.copy_async, copies.commit, copies.await_copies,
    barriers.block_barrier, barriers.named_barrier, barriers.cluster_arrive, barriers.cluster_wait,
    warps.meet, warps.active_mask,
    runtime.vprintf, runtime.assert_fail, runtime.trap, runtime.sleep, runtime.tick,
]  # fmt: skip


class Code:
    def __init__(self, program: Program, tracking: bool) -> None:
        self.program, self.tracking = program, tracking
        self.layout = Layout(program)
        self.sites = [Site(0, (), "start")]
        self.parameter_reads: list[tuple[int, int, str]] = []  # parameter, offset and format
        self.definitions: list[str] = []
        self.in_progress: dict[str, str] = {}
        self.entry = _FunctionTranslator(self, program.entry, ()).translate()
        self.scopes = tuple(sorted({DEVICE, *(site.scope for site in self.sites)}))
        self._compiled = compile("\n".join(self.definitions), f"<{program.name}>", "exec")

    @property
    def depends_on_order(self) -> bool:
        """Without these, one run that is free of races has the same outcome as every other."""
        return any(site.observes and (site.atomic or site.volatile) or site.action == "activemask"
                   for site in self.sites) or self.program.cluster != (1, 1, 1)  # fmt: skip

    def instantiate(
        self, machine: Machine, parameters: list[bytes], gpu: Limits
    ) -> Callable[[Thread], Generator[int, None, None]]:
        namespace: dict[str, Any] = {
            **isa.NAMESPACE,
            **{function.__name__: function for function in _CALLED_BY_KERNELS},
            **{f"s{site.pc}": site for site in self.sites},
            **{
                f"parameter{n}": struct.unpack_from(code, parameters[which], offset)
                for n, (which, offset, code) in enumerate(self.parameter_reads)
            },
            **{"heap": machine.heap, "launch": machine.launch, "program": self.program, "gpu": gpu},
        }
        exec(self._compiled, namespace)
        return namespace[self.entry]


@lru_cache(maxsize=64)
def translate(program: Program, tracking: bool) -> Code:
    try:
        return Code(program, tracking)
    except (LookupError, ValueError, RuntimeError, SyntaxError) as error:
        # NVRTC copies an asm statement into the PTX unread, and only a GPU's assembler would reject it.
        lines = [n for n, line in enumerate(program.source, 1) if re.search(r"\b_*asm_*\b", line)]
        if not lines:
            raise
        raise UnsupportedError(
            f"The simulator cannot read an asm statement of {program.name}. "
            f"Check the operands and labels on {numbered('line', lines)}."
        ) from error


def _indent(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


class _FunctionTranslator:
    """Translates a function afresh for each call, so that its sites know the line that called them."""

    def __init__(self, code: Code, function: Function, callers: tuple[Place, ...]) -> None:
        self.code, self.function, self.callers = code, function, callers
        self.body = function.body
        self.flow = Flow(self.body)
        self.operands = Operands(self.body.registers, self._address_of)
        self.statements = Statements(self.operands, self.flow, self._new_site, code.tracking)
        passed = [] if function.is_kernel else [*function.parameters, *function.results]
        self.arguments = {variable.name: f"passed{n}" for n, variable in enumerate(passed)}
        self.on_stack = dict(self.arguments)

    def translate(self) -> str:
        """Add the definition to the code, and return its name."""
        name = self.code.in_progress[self.function.name] = f"function{len(self.code.sites)}"
        self.code.sites.append(Site(len(self.code.sites), self.code.program.lines(self.callers), "call"))
        prologue = list(self._prologue())
        blocks = [list(self._block(number)) for number in self.flow.place]
        header = f"def {name}({', '.join(['t', *self.arguments.values()])}):"
        loop = ["while True:", *_indent(self._dispatch(blocks, 0)), "yield"]
        self.code.definitions.append("\n".join([header, *_indent([*prologue, *loop])]))
        del self.code.in_progress[self.function.name]
        return name

    def _prologue(self) -> Lines:
        yield "shared, stack = t.block.shared, t.stack"
        unset = [
            variable for name, variable in self.operands.variable.items() if name in self.flow.read_unset
        ]
        yield " = ".join(["pc", "carry", *unset, "0"])
        if self.code.tracking and unset:
            yield " = ".join([*(f"u{variable}" for variable in unset), "None"])
        size = 0
        for n, variable in enumerate(self.body.variables.values()):
            if variable.space == "local":
                self.on_stack[variable.name] = f"local{n}"
                yield f"local{n} = push(t, 'local', {variable.size})"
            elif variable.space == "param":  # of the calls that this function makes
                self.on_stack[variable.name] = f"(frame + {size})"
                size += -(-variable.size // 16) * 16
        if size:
            yield f"frame = push(t, 'arguments', {size})"

    def _dispatch(self, blocks: list[list[str]], first: int) -> Lines:
        """Python has no goto. A jump sets pc; a forward one falls through the tests, a backward one loops."""
        stride = -(-len(blocks) // _FAN_OUT)
        for start in range(0, len(blocks), stride):
            part = blocks[start : start + stride]
            yield f"if pc < {first + start + len(part)}:"
            yield from _indent(part[0] if len(part) == 1 else self._dispatch(part, first + start))

    def _block(self, number: int) -> Lines:
        block = self.flow.blocks[number]
        if number + 1 == len(self.flow.blocks):
            yield from self._return()
            return
        for instruction in block:
            try:
                lines = list(self._instruction(instruction, number))
            except Unsupported:
                raise UnsupportedError(self._refusal(instruction)) from None
            jumps = instruction.opcode in ("bra", "brx")
            if instruction.guard:
                yield from self.statements.guard_use(instruction, "branches on the result", instruction.guard)
                lines = [f"if {self.operands.read(instruction.guard, 'pred')}:", *_indent(lines)]
                lines += ["else:", *_indent(self._jump(instruction, number, number + 1))] if jumps else []
            yield from lines
        if not jumps and self.flow.successors(number):
            yield from self._jump(block[-1], number, number + 1)

    def _instruction(self, instruction: Instruction, block: int) -> Iterable[str]:
        operands = instruction.operands
        match instruction.opcode:
            case "bra":
                return self._jump(instruction, block, self.flow.block_of[str(operands[0])])
            case "brx":
                targets = tuple(
                    self.flow.place[self.flow.block_of[label]]
                    for label in self.body.jump_tables[str(operands[1])]
                )
                lap = f"yield {self._new_site(instruction, 'loop').pc}"
                return [f"pc = {targets}[{self.operands.read(operands[0], 'u32')}]", lap, "continue"]
            case "ret":
                return self._return()
            case "exit":
                return [f"yield {DONE}"]
            case "call":
                return self._call(instruction)
            case "trap" | "brkpt":
                return [f"trap(t, s{self._new_site(instruction, 'trap').pc})"]
            case "nanosleep":
                return [f"sleep(t, s{self._new_site(instruction, 'sleep').pc})", f"yield {ASIDE}"]
            case "ld" if "param" in instruction.parts and self._kernel_parameter(instruction) is not None:
                return self._read_parameter(instruction)
        return self.statements.of(instruction)

    def _jump(self, instruction: Instruction, source: int, target: int) -> Lines:
        if self.function.is_kernel and (skips := self.flow.skipped(source, target)):
            yield f"t.turns += (s{self._new_site(instruction, 'branch', skips=skips).pc},)"
        backward = self.flow.place[target] <= self.flow.place[source]
        if (source, target) in self.flow.polling_edges:
            yield from (f"t.pc = {self._new_site(instruction, 'loop').pc}", f"yield {ASIDE}")
        elif backward:
            yield f"yield {self._new_site(instruction, 'loop').pc}"
        yield f"pc = {self.flow.place[target]}"
        yield from ["continue"] * backward

    def _return(self) -> list[str]:
        return ["return"] if self.function.is_kernel else ["t.stack = stack", "return"]

    def _call(self, instruction: Instruction) -> Lines:
        operands = list(instruction.operands)
        results = operands.pop(0) if isinstance(operands[0], list) else []
        callee = str(operands[0])
        function = self.code.program.module.functions.get(callee)
        if function is None and callee not in _LIBRARY:
            raise Unsupported
        passed = "".join(f", {self.operands.read(name, 'u64')}" for name in names([*operands[1:2], results]))
        if function is None:
            yield f"{_LIBRARY[callee]}(t, s{self._new_site(instruction, 'read').pc}{passed})"
            return
        callers = instruction.places + self.callers
        name = (
            self.code.in_progress.get(callee) or _FunctionTranslator(self.code, function, callers).translate()
        )
        yield f"t.pc = {self._new_site(instruction, 'call').pc}"
        yield f"yield from {name}(t{passed})"

    def _kernel_parameter(self, instruction: Instruction) -> int | None:
        bases = [parameter.name for parameter in self.function.parameters if self.function.is_kernel]
        base = next(names(instruction.operands[1:]))
        return bases.index(base) if base in bases else None

    def _read_parameter(self, instruction: Instruction) -> Lines:
        """Parameters are the same for every thread, so they are unpacked once for the launch."""
        (targets, address), kind = instruction.operands, instruction.parts[-1]
        which = self._kernel_parameter(instruction)
        assert isinstance(address, Address) and which is not None
        code = {8: "B", 16: "H", 32: "I", 64: "Q"}[width(kind)] * len(list(names([targets])))
        self.code.parameter_reads.append((which, address.offset, f"<{code}"))
        return self.statements.take(targets, kind, f"parameter{len(self.code.parameter_reads) - 1}", "")

    def _address_of(self, symbol: str) -> str | None:
        if symbol.startswith("%reserved_smem_offset_"):
            return str(self.code.layout.reserved())
        if symbol in self.on_stack:
            return self.on_stack[symbol]
        address = self.code.layout.address(symbol, self.body.variables)
        return None if address is None else f"({address})"

    def _new_site(self, instruction: Instruction, action: str, **details: Any) -> Site:
        places = instruction.places + self.callers
        site = Site(len(self.code.sites), self.code.program.lines(places), action, places, **details)
        self.code.sites.append(site)
        return site

    def _refusal(self, instruction: Instruction) -> str:
        program = self.code.program
        what = f"the instruction {instruction.name}"
        if instruction.opcode == "call":
            callee = next(operand for operand in instruction.operands if isinstance(operand, str))
            what = "calls through a pointer" if callee.startswith("%") else f"the function {callee}"
        lines = program.lines(instruction.places + self.callers)
        quoted = "".join(f"\n{line:>4} |  {program.source_line(line)}" for line in lines)
        where = f", on line {lines[0]}" if lines else ""
        return f"The simulator does not support {what}{where}.{quoted}\n PTX |  {instruction.text}"
