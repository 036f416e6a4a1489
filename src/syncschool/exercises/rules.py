"""Ready-made rules, so that one thread doing all the work does not pass for cooperation."""

from collections import Counter
from collections.abc import Callable

from ..checker import Event, Trace
from .model import Case, Rule

_PRIMITIVES = {"barrier": "block barrier", "__syncwarp": "`__syncwarp`"}


def busiest(trace: Trace, weight: Callable[[Event], int]) -> int:
    """The largest total that any one thread's events come to."""
    totals: Counter[tuple[int, int]] = Counter()
    for event in trace.events:
        totals[event.block, event.thread] += weight(event)
    return max(totals.values(), default=0)


def _at_most(limit: int | Callable[[Case], int], text: str, weight: Callable[[Event], int]) -> Rule:
    return Rule(
        text, lambda trace, case: busiest(trace, weight) <= (limit(case) if callable(limit) else limit)
    )


def reads_at_most(variable: str, limit: int | Callable[[Case], int], text: str = "") -> Rule:
    """No thread reads more than so many elements of an array. A computed limit needs its own text."""

    def elements(event: Event) -> int:
        if event.kind != "read" or event.name != variable:
            return 0
        return len(event.value) if isinstance(event.value, tuple) else 1

    amount = "one element" if limit == 1 else f"{limit} elements"
    return _at_most(limit, text or f"No thread may read more than {amount} of `{variable}`.", elements)


def calls_at_most(primitive: str, limit: int | Callable[[Case], int], text: str = "") -> Rule:
    """A limit for each thread on "barrier", "__syncwarp", "shuffle", "vote" or "cluster barrier"."""
    name = _PRIMITIVES.get(primitive, primitive)
    default = f"A thread may pass at most {limit} {name}{'s' * (limit != 1)}." if limit else f"Use no {name}."
    return _at_most(limit, text or default, lambda event: event.kind == "arrive" and event.name == primitive)


def accesses_at_most(limit: int | Callable[[Case], int], text: str = "") -> Rule:
    """A limit for each thread on reads, writes and atomics in shared and global memory together."""
    default = f"No thread may make more than {limit} memory accesses, counting shared memory."
    return _at_most(limit, text or default, lambda event: bool(event.space))


def never(text: str, matches: Callable[[Event], bool]) -> Rule:
    return Rule(text, lambda trace, case: not any(map(matches, trace.events)))


NO_SHARED_MEMORY = never("Use no shared memory.", lambda event: event.space == "shared")
NO_ATOMICS = never("Use no atomics.", lambda event: event.kind == "update")
