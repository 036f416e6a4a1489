"""Litmus tests: a shape, at an order and a scope, with its threads in a place."""

from itertools import product
from typing import NamedTuple

Outcome = tuple[int, ...]  # what each read returns, in the order written; then each twice-written location

# Threads are parted by a bar. Wx1 writes 1 to x, and Rx reads x, which starts at 0.
# Beside each shape is its weak outcome, which no interleaving of the threads gives.
SHAPES: dict[str, tuple[str, Outcome]] = {
    "MP": ("Wx1 Wy1 | Ry Rx", (1, 0)),
    "SB": ("Wx1 Ry | Wy1 Rx", (0, 0)),
    "WRC": ("Wx1 | Rx Wy1 | Ry Rx", (1, 1, 0)),
    "IRIW": ("Wx1 | Wy1 | Rx Ry | Ry Rx", (1, 0, 1, 0)),
    "2+2W": ("Wx1 Wy2 | Wy1 Wx2", (1, 1)),
    "CoRR": ("Wx1 | Rx Rx", (1, 0)),
    "CoWR": ("Wx1 Rx | Wx2", (2, 1)),
    "CoRW": ("Rx Wx1 | Wx2", (2, 2)),
    "CoWW": ("Wx1 Wx2 | Rx Rx", (2, 1, 2)),
}
SCOPES = ("cta", "cluster", "gpu", "sys")
PLACES = (
    "block",
    "cluster",
    "apart",
)  # in each, the scope at the same index is the first to hold all threads


class Order(NamedTuple):
    write: str = "relaxed"
    read: str = "relaxed"
    fence: str = ""  # between the two accesses of a thread
    wide_accesses: bool = False  # the scope is the fence's alone, so that a narrow one makes no race


ORDERS = {
    "relaxed": Order(),
    "release_acquire": Order("release", "acquire"),
    "acq_rel_fences": Order(fence="acq_rel"),
    "sc_fences": Order(fence="sc"),
    "seq_cst": Order("seq_cst", "seq_cst"),
}
NEAR_MISSES = {
    "release_only": Order(write="release"),
    "acquire_only": Order(read="acquire"),
    "narrow_acq_rel_fences": Order(fence="acq_rel", wide_accesses=True),
    "narrow_sc_fences": Order(fence="sc", wide_accesses=True),
}


class Operation(NamedTuple):
    thread: int
    kind: str  # W, R or F
    order: str
    scope: str
    location: str = ""
    value: int = 0


class Litmus(NamedTuple):
    shape: str
    order: str
    scope: str
    place: str

    def __str__(self) -> str:
        return "-".join(self)

    @property
    def weak(self) -> Outcome:
        return SHAPES[self.shape][1]

    @property
    def threads(self) -> int:
        return SHAPES[self.shape][0].count("|") + 1

    @property
    def operations(self) -> tuple[Operation, ...]:
        order, found = (ORDERS | NEAR_MISSES)[self.order], []
        scope = "gpu" if order.wide_accesses else self.scope
        for thread, text in enumerate(SHAPES[self.shape][0].split("|")):
            for step, (kind, location, *value) in enumerate(text.split()):
                if step and order.fence:
                    found.append(Operation(thread, "F", order.fence, self.scope))
                how = order.write if kind == "W" else order.read
                found.append(Operation(thread, kind, how, scope, location, *map(int, value)))
        return tuple(found)

    def reaches(self, scope: str) -> bool:
        return SCOPES.index(scope) >= PLACES.index(self.place)

    @property
    def races(self) -> bool:
        return not all(self.reaches(each.scope) for each in self.operations if each.kind != "F")


def written_twice(operations) -> list[str]:
    written = [each.location for each in operations if each.kind == "W"]
    return sorted({location for location in written if written.count(location) > 1})


TESTS = [Litmus(*each) for each in product(SHAPES, ORDERS, SCOPES, PLACES)] + [
    Litmus(shape, order, scope, place)
    for shape, order, place in product(("MP", "SB", "WRC", "IRIW", "2+2W"), NEAR_MISSES, PLACES)
    for scope in (("cta", "cluster") if NEAR_MISSES[order].wide_accesses else ("gpu",))
]
