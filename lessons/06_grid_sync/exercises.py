from collections import Counter

import numpy as np

from syncschool import Kernel, Limits, pictures
from syncschool.exercises import Case, Exercise, Prediction
from syncschool.exercises.inputs import INT_MAX, INT_MIN, addends, blank, ints, placed, zeros
from syncschool.exercises.rules import (
    GRID_BARRIER,
    NO_GRID_SYNC,
    Rule,
    grid_barriers,
    idlest,
    is_read,
    is_write,
    reads_at_most,
)

SMALL = Limits(sms=3, blocks_per_sm=8, threads_per_sm=1024, shared_per_sm=64 * 1024)
TINY = Limits(sms=2, blocks_per_sm=2)
SHAPES = {"a": (256, 0), "b": (32, 0), "c": (384, 0), "d": (128, 20)}  # threads, and KB of shared memory


def largest_launches():
    idle = Kernel("__global__ void idle() {}", "idle")

    def largest(threads, kb):
        blocks = 1
        while idle.check(blocks + 1, threads, (), 1024 * kb, cooperative=True, gpu=SMALL).ok:
            blocks += 1
        return blocks

    return {name: largest(*shape) for name, shape in SHAPES.items()}


def between_blocks(trace):
    return pictures.dataflow(trace, block=None)


def subtract_smallest(x):
    return {"x": x - x.min()}


def subtract_smallest_cases(rng):
    def case(blocks, threads, x, place, gpu=None, large=False):
        x = placed(x[None], [place], largest=False)[0]
        args = {"x": x, "n": x.size, "smallest": np.full(1, INT_MAX, np.int32)}
        return Case(blocks, threads, args, cooperative=True, gpu=gpu, large=large)

    yield case(2, 4, ints(rng, 8, 1, 999), 6, TINY)
    yield case(3, 8, ints(rng, 5, 100, 999), 4, TINY)
    yield case(1, 1, ints(rng, 1), 0)
    yield case(1, 3, ints(rng, 200, INT_MIN, -1), -1)
    yield case(2, 5, np.full(7, INT_MAX, np.int32), 0)
    yield case(2, 24, ints(rng, 100, -(10**9), 10**9), 47)
    yield case(2, 33, ints(rng, 66, INT_MAX - 10**6, INT_MAX), -1)
    yield case(4, 32, ints(rng, 300, 0, INT_MAX), 0, TINY)
    yield case(2, 96, ints(rng, 193, -(10**6), 10**6), 191)
    yield case(35, 2, ints(rng, 70, 5, 10**6), -1)
    yield case(2, 1024, ints(rng, 2049, 5, 10**9), 2047, large=True)


def twice_its_share(case):
    return 2 * -(-case.args["n"] // (case.grid * case.block))


def two_shifts(x):
    a = 2 * x + 1
    b = a + np.roll(a, -1)
    return {"x": b * b[::-1]}


def two_shifts_cases(rng):
    for blocks, threads in [(2, 4), (3, 40), (1, 1), (1, 7), (2, 1), (7, 3), (2, 32), (2, 1024)]:
        n = blocks * threads
        x = ints(rng, n, 1, 29) if n == 8 else ints(rng, n, -11_000, 11_000)
        args = {"x": x, "a": blank(n, np.int32), "b": blank(n, np.int32)}
        yield Case(blocks, threads, args, cooperative=True, large=threads > 256)


def waits_twice(trace, case):
    """At a barrier of the answer's own, every block changes a counter, and the last to come may do more."""
    changes = Counter(
        e.block
        for e in trace.events
        if e.kind == "update" and e.extent and e.space == "global" and is_write(e) and e.name != GRID_BARRIER
    )
    own = min(changes[block] for block in range(case.blocks)) if case.blocks > 3 else 0
    return grid_barriers(trace) + own <= 2


def grid_scan(x):
    return {"x": np.cumsum(x)}


def grid_scan_cases(rng):
    yield Case(2, 4, {"x": ints(rng, 8, 1, 9)})
    for blocks, threads, n in [
        (3, 16, 37),
        (1, 1, 1),
        (2, 1, 2),
        (1, 40, 33),
        (5, 3, 5),
        (17, 1, 17),
        (2, 33, 66),
    ]:
        yield Case(blocks, threads, {"x": addends(rng, n, n)})
    yield Case(2, 130, {"x": addends(rng, 259, 259)}, large=True)
    yield Case(3, 1024, {"x": addends(rng, 2051, 2051)}, huge=True)


def round_the_ring(x, rounds, threads):
    for _ in range(rounds):
        x = np.roll(x, -threads - 1) + 1
    return {"x": x}


def round_the_ring_cases(rng):
    shapes = [(2, 2, 1), (3, 4, 3), (4, 40, 2), (1, 1, 2), (1, 33, 2), (2, 3, 0), (7, 1, 5), (35, 1, 2)]
    for blocks, threads, rounds in [*shapes, (3, 2, 70), (2, 300, 1)]:
        n = blocks * threads
        args = {
            "x": ints(rng, n, 1, 999) if n == 4 else addends(rng, n, 2),
            "rounds": rounds,
            "count": zeros(1, np.uint32),
        }
        yield Case(blocks, threads, args, cooperative=True, large=n * rounds > 400)
    # Among so many barriers, some block is very late for one.
    args = {"x": addends(rng, 192, 2), "rounds": 45, "count": zeros(1, np.uint32)}
    yield Case(8, 24, args, cooperative=True, large=True, schedule="random")


def takes_in_every_round(trace, case):
    """A thread that is alone has nobody to take from."""
    takes = idlest(trace, lambda event: is_read(event) and not event.atomic)
    return case.args["x"].size == 1 or takes >= case.args["rounds"]


EXERCISES = [
    Prediction(
        name="predict_residency",
        title="How many fit?",
        task="""
            A GPU has 3 SMs. Each has places for 8 blocks, 1,024 threads and 64 KB of shared memory, and registers to
            spare. For each kind of block, what is the largest grid that a cooperative launch accepts?
            """,
        truth=largest_launches,
        hints=[
            "For one SM, work out what each of the three limits allows, and take the least.",
            "A block cannot be split between SMs, so round down before you multiply by 3.",
        ],
        explanation="""
            Threads limit `a` to 4 an SM. In `b` there are threads for 32 blocks, but places for 8. In `c` two blocks leave
            256 threads unused on each SM, and those leftovers cannot be pooled. In `d` shared memory runs out at 3.
            """,
    ),
    Exercise(
        name="subtract_smallest",
        title="Two phases, one launch",
        sort="write",
        task="""
            Subtract the smallest of `n` numbers from all of them. The launch is cooperative, so there may be far fewer
            threads than numbers, or more. `*smallest` starts as the largest `int`, ready for `atomicMin`.
            """,
        spec=subtract_smallest,
        cases=subtract_smallest_cases,
        rules=[reads_at_most("x", twice_its_share, "No thread may read more than twice its share of `x`.")],
        picture=between_blocks,
        hints=[
            "Each thread takes `i = grid.thread_rank()`, then `i + grid.size()`, and so on. Do that twice: to look, and to subtract.",
            "`*smallest` is final only when every thread of every block has made its `atomicMin`.",
            "Threads have different numbers of laps, so the barrier goes between the loops, and inside neither.",
        ],
        explanation="""
            The last-block pattern would not do, because *every* block needs the result. After the barrier nobody writes
            `*smallest`, so a plain read is safe. A thread with no numbers at all must still come to the barrier.
            """,
    ),
    Exercise(
        name="two_shifts",
        title="A microsecond each",
        sort="trim",
        task="This kernel is correct, but it makes the whole grid wait five times. Keep only the barriers that protect something.",
        spec=two_shifts,
        cases=two_shifts_cases,
        rules=[
            Rule("The grid may wait at most twice.", waits_twice),
            reads_at_most("x", 1),
        ],
        picture=between_blocks,
        hints=[
            "The rule of lesson 02 holds: look for a write on one side, and another thread's access to that cell on the other.",
            "Only one thread ever touches `x[i]`. Who reads `a[i]`, and who reads `b[i]`?",
        ],
        explanation="""
            `a` and `b` each pass from one thread to another, so each needs a barrier between its write and its read. It is
            tempting to make the first a `__syncthreads()`, since the next thread is nearly always in the same block. The
            last thread of each block is the exception.
            """,
    ),
    Exercise(
        name="grid_scan",
        title="A running total across blocks",
        sort="write",
        task="""
            In Numba, turn `x` into its running total where it stands. Use the method of lesson 02: with `gap` = 1, 2, 4 and
            so on, each element gains the one `gap` places below it. There are at least as many threads as numbers.
            """,
        spec=grid_scan,
        cases=grid_scan_cases,
        rules=[reads_at_most("x", 14)],
        picture=between_blocks,
        hints=[
            "Each step reads cells that the same step changes, so read into a variable first, and store later.",
            "Read, `grid.sync()`, store, `grid.sync()`. Guard the work with `gap <= i < x.size`, and never the barrier.",
        ],
        explanation="""
            It is the block's scan with a larger group, and at two grid barriers a step it is a dear one. A fast scan lets
            each block scan its own stretch with cheap barriers, and sends only the blocks' totals across the grid.
            """,
    ),
    Exercise(
        name="round_the_ring",
        title="A barrier that works once",
        sort="fix",
        task="""
            In each round every thread takes a number from the next block along, and adds one. All the blocks are resident.
            The author's barrier passed its test, which called it once. Mend `wait_for_all`.
            """,
        spec=round_the_ring,
        cases=round_the_ring_cases,
        rules=[
            NO_GRID_SYNC,
            reads_at_most("x", 3),
            Rule("Do not skip rounds.", takes_in_every_round),
        ],
        picture=between_blocks,
        hints=[
            "The last ticket wraps the counter to 0, and the others wait to see that. For how long does it stay 0?",
            "A quick block takes its ticket for the next barrier before a slow one has looked. Wait for something that stays true.",
            "Let the counter only go up, and work out from the ticket which multiple of `gridDim.x` to wait for.",
        ],
        explanation="""
            The self-resetting counter of lesson 05 was safe because nobody waited for it. Here the zero can come and go
            between two looks, and then the slow block waits for ever, and the rest wait for it. "At least `goal`" cannot be
            missed. The test must be `<` and not `!=` for the same reason: the counter may already have moved on.
            """,
    ),
]
