"""A compiled kernel, with what is needed to speak of it in its author's words."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from . import ptx


def _no_padding(parameter: int) -> bytes:
    return b""


@dataclass(eq=False)
class Program:
    name: str
    text: str  # the PTX
    module: ptx.Module
    entry: ptx.Function
    file: str  # the author's file, as the line information names it
    source: list[str]  # its lines
    parameter_names: list[str]  # one for each PTX parameter
    variable_names: dict[str, str] = field(default_factory=dict)  # where demangling cannot tell
    is_numba: bool = False
    variable_shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of Numba's shared arrays
    # For a PTX parameter's number: one element of what it points to, with the bits set that belong to no
    # field. Empty if there are none, or if they cannot be found. The first call may cost a compile.
    padding: Callable[[int], bytes] = _no_padding
    record_paddings: Callable[[], list[bytes]] = list  # the same for each struct in the source that has any

    def lines(self, places: tuple[ptx.Place, ...]) -> tuple[int, ...]:
        """The author's lines among an instruction's places: the innermost, then its call sites."""
        own = (p.line for p in places if p.line and self.module.files.get(p.file) == self.file)
        return tuple(dict.fromkeys(own))

    def source_line(self, line: int) -> str:
        return self.source[line - 1].strip() if 0 < line <= len(self.source) else ""

    def variable_name(self, symbol: str) -> str:
        return self.variable_names.get(symbol) or unmangled_variable(symbol)

    @cached_property
    def functions(self) -> list[ptx.Function]:
        return self.module.reached_from(self.entry)

    @cached_property
    def code(self) -> str:
        """The PTX of the kernel and of the functions that it calls."""
        return "\n".join(function.text for function in self.functions)

    @cached_property
    def static_shared(self) -> int:
        inner = re.findall(r"\.shared\s[^;]*;", self.code)
        outer = [v for v in self.module.variables.values() if v.space == "shared" and v.name in self.code]
        return sum(v.size for v in [*ptx.parse("".join(inner)).variables.values(), *outer])

    @cached_property
    def local_bytes(self) -> int:
        """The local arrays of one thread, in the function that has the most."""
        own = (re.findall(r"\.local\s[^;]*;", function.text) for function in self.functions)
        return max(sum(v.size for v in ptx.parse("".join(each)).variables.values()) for each in own)

    @cached_property
    def constant_bytes(self) -> int:
        return sum(v.size for v in self.module.variables.values() if v.space == "const")

    @cached_property
    def cluster(self) -> tuple[int, int, int]:
        x, y, z = (*self.entry.directives.get("reqnctapercluster", ()), 1, 1, 1)[:3]
        return x, y, z

    @cached_property
    def syncs_grid(self) -> bool:
        """grid.sync() finds its counter through %envreg, and traps if the launch gave it none."""
        return "%envreg" in self.code and "trap;" in self.code


def mangled_names(symbol: str) -> list[str]:
    """The identifiers in a mangled C++ symbol, in order. Each follows its length."""
    names, position = [], 0
    while length := re.compile(r"L[a-z]n?\d+E|[ST]\w?_|_\d+$|(\d+)").search(symbol, position):
        position = length.end() + int(length[1] or 0)
        if length[1]:
            names.append(symbol[length.end() : position])
    return names


def unmangled_variable(symbol: str) -> str:
    return mangled_names(symbol)[-1] if symbol.startswith("_Z") and mangled_names(symbol) else symbol
