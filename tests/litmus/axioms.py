"""The outcomes that chapter 8 of the PTX ISA allows, found by trying every execution against its axioms.

The shapes have no read-modify-write and no dependency, so 8.10.3 and 8.10.4 exclude nothing.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations, product

from .shapes import Litmus, Operation, Outcome, written_twice

Relation = set[tuple[int, int]]  # between operations, by index
INITIAL = -1  # 8.2.6: the write that precedes all others


def then(first: Relation, second: Relation) -> Relation:
    return {(a, d) for a, b in first for c, d in second if b == c}


def closure(relation: Relation) -> Relation:
    after: dict[int, set[int]] = {}
    for a, b in relation:
        after.setdefault(a, set()).add(b)
    for middle, beyond in after.items():
        for reached in after.values():
            if middle in reached:
                reached |= beyond
    return {(a, b) for a, reached in after.items() for b in reached}


def is_acyclic(relation: Relation) -> bool:
    return all(a != b for a, b in closure(relation))


def as_ptx(operations: Iterable[Operation]) -> Iterator[Operation]:
    """PTX has no seq_cst access. This is what the compiler makes of one."""
    for each in operations:
        if each.order == "seq_cst":
            yield Operation(each.thread, "F", "sc", each.scope)
            each = each._replace(order="acquire" if each.kind == "R" else "relaxed")
        yield each


def allowed(test: Litmus) -> frozenset[Outcome]:
    """Every thread is as far from one as from another, so a scope holds either all of them or just one."""
    scoped = (each._replace(scope="all" if test.reaches(each.scope) else "one") for each in test.operations)
    return _allowed(tuple(as_ptx(scoped)))


@cache
def _allowed(ops: tuple[Operation, ...]) -> frozenset[Outcome]:
    reads, writes, fences = ([i for i, op in enumerate(ops) if op.kind == kind] for kind in "RWF")
    pairs = set(permutations(range(len(ops)), 2))
    program = {(a, b) for a, b in pairs if a < b and ops[a].thread == ops[b].thread}  # 8.9.1
    overlap = {(a, b) for a, b in pairs if ops[a].location and ops[a].location == ops[b].location}
    strong = {  # 8.7
        (a, b) for a, b in pairs if ops[a].thread == ops[b].thread or ops[a].scope == ops[b].scope == "all"
    }

    def patterns(accesses: list[int], order: str, beside: Relation) -> Relation:
        """8.8: from the operation that orders to the strong access. They may be one."""
        ends = [i for i, op in enumerate(ops) if op.order in (order, "acq_rel", "sc")]
        return {
            (end, access)
            for end, access in product(ends, accesses)
            if end == access or ((end, access) in beside and (end in fences or (end, access) in overlap))
        }

    releases = patterns(writes, "release", program)
    acquires = {(b, a) for a, b in patterns(reads, "acquire", {(b, a) for a, b in program})}
    fence_orders = {  # 8.9.3
        frozenset(strong.intersection(combinations(sequence, 2)))
        for sequence in permutations(i for i in fences if ops[i].order == "sc")
        if not program.intersection(combinations(reversed(sequence), 2))
    }
    # 8.9.6: no location has three writes, so there is nothing for transitivity to add.
    choices = [
        [{(a, b)}, {(b, a)}, *([] if (a, b) in strong else [set()])]
        for a, b in combinations(writes, 2)
        if (a, b) in overlap
    ]
    coherence_orders = [set().union(*choice) for choice in product(*choices)]

    def is_consistent(source: dict[int, int], coherence: Relation, fence_order: frozenset) -> bool:
        reads_from = {(w, r) for r, w in source.items() if w != INITIAL}
        missed = {  # 8.9.7 (3)
            (r, w)
            for r, w in product(reads, writes)
            if (r, w) in overlap and (source[r] == INITIAL or (source[r], w) in coherence)
        }
        observation = reads_from & strong  # 8.9.2
        synchronises = then(then(releases, observation), acquires) & strong | fence_order  # 8.9.4
        base = closure(program | synchronises)  # 8.9.5
        causality = base | then(observation, base)
        return (
            all(pair in coherence for pair in causality & overlap if set(pair) <= set(writes))  # 8.10.1
            and not any((b, a) in causality for a, b in fence_order)  # 8.10.2
            and is_acyclic(program & overlap | (reads_from | coherence | missed) & strong)  # 8.10.5
            and not any((b, a) in causality for a, b in reads_from | missed)  # 8.10.6
        )

    found = set()
    for sources in product(*([INITIAL, *(w for w in writes if (w, r) in overlap)] for r in reads)):
        source = dict(zip(reads, sources, strict=True))
        seen = tuple(0 if w == INITIAL else ops[w].value for w in sources)
        for coherence in coherence_orders:
            if any(is_consistent(source, coherence, order) for order in fence_orders):
                last = [ops[w] for w in writes if not any(a == w for a, _ in coherence)]
                finals = ([op.value for op in last if op.location == name] for name in written_twice(ops))
                found |= {seen + final for final in product(*finals)}
    return frozenset(found)


def interleaved(test: Litmus) -> set[Outcome]:
    """The outcomes of sequential consistency."""
    ops, found = [each for each in test.operations if each.kind != "F"], set()
    for turns in set(permutations(each.thread for each in ops)):
        waiting, memory, seen = list(enumerate(ops)), {"x": 0, "y": 0}, {}
        for thread in turns:
            index, op = next(each for each in waiting if each[1].thread == thread)
            waiting.remove((index, op))
            if op.kind == "W":
                memory[op.location] = op.value
            else:
                seen[index] = memory[op.location]
        found.add((*(seen[index] for index in sorted(seen)), *(memory[name] for name in written_twice(ops))))
    return found
