import numpy as np

from syncschool import pictures
from syncschool.exercises import Case, Exercise
from syncschool.exercises.inputs import (
    HUGE,
    INT_MAX,
    INT_MIN,
    blank,
    floats,
    ints,
    placed,
    ranges,
    whole_floats,
)
from syncschool.exercises.rules import (
    NO_ATOMICS,
    NO_SHARED_MEMORY,
    accesses_at_most,
    block_barriers_at_most,
    reads_at_most,
)


def subtract_mean(x):
    rows = x.reshape(-1, 8)
    return {"x": rows - rows.mean(axis=1, keepdims=True)}


def subtract_mean_cases(rng):
    yield Case(1, 16, {"x": whole_floats(rng, 16, 0, 99)})
    for blocks, threads, size in [(2, 40, 1), (9, 8, 1e30), (3, 24, 1e-30), (3, 128, 1000), (2, 1024, 1)]:
        yield Case(blocks, threads, {"x": floats(rng, blocks * threads, -size, size)}, large=threads > 256)


def pack_evens(x, packed):
    evens = [row[row % 2 == 0] for row in x]
    for cells, row in zip(packed, evens, strict=True):
        cells[: len(row)] = row
    return {"packed": packed, "counts": [len(row) for row in evens]}


def pack_evens_cases(rng):
    def case(x, packed):
        return Case(1, x.size, {"x": x, "packed": packed, "counts": blank(len(x), np.int32)})

    yield case(ints(rng, (1, 32), -99, 99), np.full((1, 32), -1, np.int32))
    lanes = np.arange(32)
    keepers = np.array([lanes < 0, lanes >= 0, lanes == 0, lanes == 31, lanes > 0, lanes < 31, lanes >= 16])
    x = np.where(keepers, ints(rng, keepers.shape) & ~1, ints(rng, keepers.shape) | 1)
    for rows in [x[:1], x, np.resize(np.int32([0, -1, 0, INT_MIN, INT_MAX]), (3, 32)), ints(rng, (32, 32))]:
        yield case(rows, ints(rng, rows.shape))


def block_arg_max(x):
    return {"index": np.abs(x).argmax()}  # the first of equals


def block_arg_max_cases(rng):
    def case(threads, x, large=False):
        return Case(1, threads, {"x": x, "n": x.size, "index": blank(1, np.int32)}, large=large)

    def peaks(n, *places, size=1.0):
        """Equal magnitudes at these places, the first negative. Before them stands one a shade smaller."""
        x = floats(rng, n, -size / 2, size / 2)
        x[places[0] // 2] = np.nextafter(np.float32(size), np.float32(0))
        x[list(places)] = np.resize([-size, size], len(places))
        return x

    x = whole_floats(rng, 64, -5, 5)
    x[rng.choice(np.arange(21, 64), 6, replace=False)] = rng.choice([-9, 9])
    yield case(64, x)
    yield case(64, peaks(37, 36))
    yield case(32, peaks(1, 0))
    yield case(32, -peaks(32, 31, size=1e-30))
    yield case(64, np.zeros(40, np.float32))
    yield case(96, peaks(70, 0, 69, size=HUGE))
    yield case(96, -peaks(96, 31, 32, 64))
    yield case(96, peaks(96, 95, size=0.5))
    yield case(128, peaks(128, 33, 34, 48, 64))
    yield case(256, peaks(3, 2))
    yield case(256, peaks(250, 100, 129, 249), large=True)
    yield case(544, peaks(530, 529), large=True)
    yield case(1024, peaks(1024, 1023), large=True)


def block_range(x):
    return {"spread": x.max(axis=1) - x.min(axis=1)}


def block_range_cases(rng):
    def case(x, large=False):
        return Case(len(x), x.shape[1], {"x": x, "spread": blank(len(x))}, large=large)

    yield case(whole_floats(rng, (1, 64), 100, 998))
    for shape, span in zip([(2, 96), (3, 32), (1, 64), (1, 160)], ranges(), strict=True):
        yield case(placed(placed(floats(rng, shape, *span), [-1, 0]), [0, -1], largest=False))
    yield case(np.full((1, 32), 7, np.float32))
    yield case(placed(placed(floats(rng, (1, 1024)), [-1]), [-33], largest=False), large=True)


EXERCISES = [
    Exercise(
        name="subtract_mean",
        title="Everyone needs the answer",
        sort="write",
        task="From each run of 8 numbers, subtract the mean of that run. There is a thread for every number.",
        spec=subtract_mean,
        cases=subtract_mean_cases,
        rules=[reads_at_most("x", 2), NO_SHARED_MEMORY],
        rounding=1e-5,
        picture=lambda trace: pictures.dataflow(trace, threads=range(16)),
        hints=[
            "Make a tile of 8 with `cg::tiled_partition<8>(cg::this_thread_block())`.",
            "All eight threads need the sum. Which shuffle gives it to all of them?",
        ],
        explanation="""
            `cg::reduce`, or a loop of `shfl_xor`, leaves the sum in every member. With `shfl_down` only rank 0 has it,
            and you would need one more call, `tile.shfl(sum, 0)`, to hand it round.
            """,
    ),
    Exercise(
        name="pack_evens",
        title="Counting the votes below you",
        sort="write",
        task="""
            Each warp of the block moves the even numbers among its 32 to the front of its own 32 cells of `packed`,
            keeping their order, and stores how many there were. Leave the other cells as they are.
            """,
        spec=pack_evens,
        cases=pack_evens_cases,
        rules=[reads_at_most("x", 1), NO_ATOMICS, NO_SHARED_MEMORY],
        picture=lambda trace: pictures.heatmap(
            {"x": trace.args[0], "packed": np.where(trace.args[1] == -1, 0, trace.args[1])}
        ),
        hints=[
            "A thread's slot is the number of lower lanes that also keep their number. One ballot tells it that.",
            "`(1u << lane) - 1` has a bit for each lower lane. Combine it with the votes, and count with `__popc`.",
            "All 32 lanes must take part in the ballot, so it goes before the `if`.",
        ],
        explanation="""
            The ballot gives every lane the whole warp's answers, and masking off its own bit and those above leaves
            the keepers ahead of it. Unlike slots from `coalesced_threads`, these do not depend on which lanes happen
            to arrive together, so the order is kept.
            """,
    ),
    Exercise(
        name="block_arg_max",
        title="A pivot search",
        sort="write",
        task="""
            One block of whole warps finds the index of the largest of `n` magnitudes, and of equal ones the first. It has
            at least `n` threads. `warp_best` is written for you; use it at both levels. (`Best{-1, 0}` makes a pair.) This is the first piece of LU factorisation.
            """,
        spec=block_arg_max,
        cases=block_arg_max_cases,
        rules=[accesses_at_most(8), block_barriers_at_most(1), NO_ATOMICS],
        hints=[
            "Follow `add_block`: reduce each warp, store one pair a warp, barrier, reduce those in warp 0.",
            "In the second round, lanes with no warp to stand for need a pair that loses to everything: `NONE`.",
        ],
        explanation="""
            It is the two-level pattern with a different operation. The neutral value has a magnitude of -1, so that it
            loses even to a zero. Lanes beyond the number of warps must not read `of_warp`, which nobody wrote there.
            """,
    ),
    Exercise(
        name="block_range",
        title="Two reductions, one buffer",
        sort="fix",
        task="""
            Each block finds the largest of its row minus the smallest, by calling one Numba device function twice.
            Either call alone would be correct.
            """,
        spec=block_range,
        cases=block_range_cases,
        rules=[reads_at_most("x", 1)],
        hints=[
            "What does a quick warp do to `partial` just after it leaves the first call?",
            "It is the write after a read of lesson 02, hidden by a function call.",
        ],
        explanation="""
            A warp that has finished the first call can store into `partial` for the second while another warp still
            reads it. A barrier between the calls, or at the end of the function, mends it. Libraries such as CUB leave
            that barrier to the caller, so that a single call does not pay for it.
            """,
    ),
]
