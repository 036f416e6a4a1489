"""Mutants of a solution: each drops or weakens one barrier, fence, order, scope or mask, or cuts one loop."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from syncschool.exercises import Exercise, catalogue
from syncschool.exercises.answers import without_comments

LAPS = (1, 2, 4, 8)  # to which a loop is cut, if its count depends on the launch
WARP = 32  # and to this, if it goes through the blocks
_MASKS = ("0x0000ffff", "0x7fffffff", "0xfffffffe")

# What to look for, and each thing to put in its place.
_CPP = {
    r"__syncthreads\(\)": ["", "__syncwarp(__activemask())", "__threadfence()"],
    r"__syncthreads_or\((\w+)\)": [
        r"\1",
        r"(__syncthreads(), \1)",
        r"(__syncthreads(), __any_sync(__activemask(), \1))",
        r"__syncthreads_and(\1)",
    ],
    r"__syncwarp\(\)": [
        "",
        "__threadfence_block()",
        "__syncwarp(__activemask())",
        *(f"__syncwarp({mask})" for mask in _MASKS),
    ],
    r"(?:grid|cluster)\.sync\(\)": [
        "",
        "__syncthreads()",
        "__threadfence(), __syncthreads(), __threadfence()",
    ],
    r"(cluster)\.sync\(\)": ["__cluster_barrier_arrive_relaxed(), __cluster_barrier_wait()"],
    r"__threadfence\(\)": ["", "__threadfence_block()"],
    r"(?<=memory_order_)acq_rel": ["acquire", "release", "relaxed"],
    r"(?<=memory_order_)(?:acquire|release)": ["relaxed"],
    r"thread_scope_device": ["thread_scope_block"],
    r"\b(atomic[A-Z][A-Za-z]+)(?=\()": [r"\1_block", r"plain_\1"],
    r"\bvolatile ": [""],
    r"0xffffffff": [*_MASKS, "__activemask()"],
    r"tiled_partition<8>": ["tiled_partition<4>"],
    r"tiled_partition<32>": ["tiled_partition<16>"],
}
_NUMBA = {
    r"cuda\.syncthreads\(\)": ["pass", "cuda.syncwarp()", "cuda.threadfence()"],
    r"grid\.sync\(\)": ["pass", "cuda.syncthreads()", "cuda.threadfence(); cuda.syncthreads()"],
    r"0xFFFFFFFF": [*_MASKS, "cuda.activemask()"],
}
_PLAIN_ATOMICS = """\
#define PLAIN(name, value) template <class T, class... U> __device__ T plain_atomic##name(T* p, U... u) { \\
    T old = *(volatile T*)p, a[] = {T(u)...}; *(volatile T*)p = value; return old; }
PLAIN(Add, old + a[0]) PLAIN(Min, min(old, a[0])) PLAIN(Inc, old >= a[0] ? 0 : old + 1)
PLAIN(Exch, a[0]) PLAIN(CAS, old == a[0] ? a[1] : old)
"""


class Mutant(NamedTuple):
    exercise: str
    name: str  # the place and the change; it has no line number, so that it outlives other edits
    code: str


class _Change(NamedTuple):
    place: str
    what: str
    code: str


def all_mutants() -> list[Mutant]:
    return [mutant for task in catalogue() if isinstance(task, Exercise) for mutant in mutants_of(task)]


def mutants_of(task: Exercise) -> list[Mutant]:
    code = without_comments(task.code("solution"), task.language)
    if task.language == "c++":
        changes = [*_replaced(code, _CPP), *_calls_dropped(code), *_cpp_loops_cut(code)]
    else:
        changes = [*_replaced(code, _NUMBA), *_python_loops_cut(code)]
    seen: Counter[tuple[str, str]] = Counter()
    mutants = []
    for place, what, text in changes:
        seen[place, what] += 1
        prelude = _PLAIN_ATOMICS if "plain_atomic" in text else ""
        mutants.append(Mutant(task.name, f"{place} #{seen[place, what]}: {what}", prelude + text))
    return mutants


def _replaced(code: str, table: dict[str, list[str]]) -> Iterator[_Change]:
    for pattern, replacements in table.items():
        for match in re.finditer(pattern, code):
            for new in map(match.expand, replacements):
                what = "dropped" if new in ("", "pass") else new
                yield _Change(match[0].strip(), what, code[: match.start()] + new + code[match.end() :])


def _calls_dropped(code: str) -> Iterator[_Change]:
    """A solution's own functions that return nothing are its barriers, locks and flags."""
    for name in re.findall(r"__device__ void (\w+)", code):
        for call in re.finditer(rf"(?m)^ +{name}\(.*\);", code):
            yield _Change(f"{name}()", "dropped", code[: call.start()] + ";" + code[call.end() :])


def _cpp_loops_cut(code: str) -> Iterator[_Change]:
    for loop in re.finditer(r"\b(for|while) \(", code):
        end = _closing(code, loop.end())
        head = code[loop.end() : end]
        first, test, step = head.split(";") if loop[1] == "for" else ("", head, "")
        for laps in _cuts(_fixed_count(first, test, step), test):
            cut = f"if (int laps = 0; true) for ({first}; laps++ < {laps} && ({test}); {step})"
            yield _Change(
                f"{loop[1]} ({head})", f"cut to {laps}", code[: loop.start()] + cut + code[end + 1 :]
            )


def _closing(code: str, start: int) -> int:
    depth = 1
    for position in range(start, len(code)):
        depth += {"(": 1, ")": -1}.get(code[position], 0)
        if not depth:
            return position
    raise ValueError("A bracket is not closed.")


def _fixed_count(first: str, test: str, step: str) -> int | None:
    """The laps of a loop whose head holds only numbers and its own variable."""
    start = re.fullmatch(r"int (\w+) = (\d+)", first)
    if not start or set(re.findall(r"[A-Za-z_]\w*", test + step)) != {start[1]}:
        return None
    step = re.sub(r"\+\+(\w+)", r"\1 += 1", step.strip()).replace("/=", "//=")
    variables, laps = {start[1]: int(start[2])}, 0
    while eval(test, {}, variables):
        exec(step, {}, variables)
        laps += 1
    return laps


def _cuts(fixed_count: int | None, test: str) -> list[int]:
    if fixed_count:
        return sorted({1, fixed_count - 1})
    return [*LAPS, WARP] if "gridDim" in test else [*LAPS]


def _python_loops_cut(code: str) -> Iterator[_Change]:
    lines = code.split("\n")
    for loop in ast.walk(ast.parse(code)):
        if isinstance(loop, ast.For | ast.While):
            above, head, below = lines[: loop.lineno - 1], lines[loop.lineno - 1], lines[loop.lineno :]
            outer, inner = " " * loop.col_offset, " " * loop.body[0].col_offset
            fixed = isinstance(loop, ast.For) and isinstance(loop.iter, ast.Tuple) and len(loop.iter.elts)
            for laps in _cuts(fixed or None, head):
                cut = [f"{outer}laps = 0", head, f"{inner}laps += 1", f"{inner}if laps > {laps}: break"]
                yield _Change(head.strip(" :"), f"cut to {laps}", "\n".join([*above, *cut, *below]))
