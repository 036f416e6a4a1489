import numpy as np

from syncschool.exercises import Case, Exercise
from syncschool.exercises.inputs import addends, blank, floats, ints, whole_floats
from syncschool.exercises.rules import (
    NO_ATOMICS,
    Rule,
    accesses_at_most,
    block_barriers_at_most,
    busiest,
    is_write,
    reads_at_most,
    touched,
)


def smooth(x, rounds):
    for _ in range(rounds):
        x = (np.roll(x, 1) + x + np.roll(x, -1)) / 3
    return {"x": x}


def smooth_cases(rng):
    yield Case(1, 8, {"x": whole_floats(rng, 8, 0, 99), "rounds": 2})
    for threads, rounds, size in [
        (45, 3, 1),
        (5, 0, 1),
        (1, 2, 1),
        (2, 1, 1),
        (33, 4, 1e30),
        (128, 1, 1e-30),
    ]:
        yield Case(1, threads, {"x": floats(rng, threads, -size, size), "rounds": rounds})
    yield Case(1, 127, {"x": floats(rng, 127), "rounds": 5})
    yield Case(1, 40, {"x": np.sort(floats(rng, 40)), "rounds": 131}, large=True)


def one_number_each(trace, case):
    """Leaves room for two buffers and for copying between them, and none for a walk round the ring."""
    stored = touched(trace, case, "x", is_write).values()
    most = busiest(trace, lambda event: bool(event.space) and not event.atomic)
    return all(len(cells) == 1 for cells in stored) and most <= 10 * case.args["rounds"] + 8


def subtract_first(x):
    return {"x": x - x[:, :1]}


def subtract_first_cases(rng):
    yield Case(1, 8, {"x": whole_floats(rng, (1, 5), 1, 99), "length": 5})
    shapes = [
        (2, 64, 50, 1),
        (3, 96, 33, 1e30),
        (4, 2, 1, 1),
        (9, 33, 32, 1e-30),
        (2, 70, 3, 1),
        (2, 1024, 1023, 1),
    ]
    for rows, threads, length, size in shapes:
        x = floats(rng, (rows, length), -size, size)
        x[:, 0] = rng.uniform(size / 2, size, rows) * np.resize([-1, 1], rows)
        x[2:3, 0] = 0
        yield Case(rows, threads, {"x": x, "length": length}, large=threads > 256)


def two_rotations(x):
    once = x + np.roll(x, -1)
    return {"y": once * np.roll(once, -2)}


def two_rotations_cases(rng):
    yield Case(1, 8, {"x": ints(rng, 8, 1, 29), "y": blank(8, np.int32)})
    for threads in (50, 1, 2, 3, 32, 33, 127, 128):
        yield Case(1, threads, {"x": ints(rng, threads, -23_000, 23_000), "y": blank(threads, np.int32)})


def running_total(x):
    return {"totals": np.cumsum(x)}


def running_total_cases(rng):
    yield Case(1, 8, {"x": ints(rng, 8, 1, 9), "totals": blank(8, np.int32)})
    for threads in (13, 1, 2, 3, 32, 33, 65, 100, 129, 255, 256):
        args = {"x": addends(rng, threads, threads), "totals": blank(threads, np.int32)}
        yield Case(1, threads, args, large=threads in (65, 129, 255))


EXERCISES = [
    Exercise(
        name="smooth",
        title="A buffer in a loop",
        sort="fix",
        task="One block smooths a ring of up to 128 numbers: in each round, each becomes the mean of itself and its neighbours.",
        spec=smooth,
        cases=smooth_cases,
        rules=[Rule("Each thread looks after one number.", one_number_each)],
        rounding=1e-4,
        hints=[
            "Follow `s[1]` round the loop. Who reads it in one round, and who writes it in the next?",
            "One barrier keeps the reads after the writes. What keeps the next writes after the reads?",
        ],
        explanation="""
            A quick thread could store its next value while a neighbour had still to read the present one. A second
            barrier after the reads stops that. Two buffers used in turn would do as well, with one barrier a round.
            """,
    ),
    Exercise(
        name="subtract_first",
        title="A barrier in a branch",
        sort="fix",
        task="Each block subtracts the first element of its row from the whole row. A block has more threads than a row has elements.",
        spec=subtract_first,
        cases=subtract_first_cases,
        rules=[reads_at_most("x", 2)],
        hints=[
            "Which threads reach the barrier? Removing it is no cure: what does it protect?",
            "Close the `if` before the barrier, and open another after it.",
        ],
        explanation="""
            The barrier is needed, so that `first` is stored before it is read, and every thread must reach it. So the
            guard is split in two, round the work on either side. Returning early only disguises the same fault.
            """,
    ),
    Exercise(
        name="two_rotations",
        title="Five barriers, too many",
        sort="trim",
        task="This kernel is correct, but its author put a barrier after every line. Delete the ones that protect nothing.",
        spec=two_rotations,
        cases=two_rotations_cases,
        rules=[block_barriers_at_most(2), reads_at_most("x", 1)],
        hints=[
            "For each barrier, look for a write on one side and another thread's access to the same cell on the other.",
            "`a` and `b` are different arrays, and neither is written twice. A thread's own accesses need no barrier.",
        ],
        explanation="""
            Only two pairs need keeping apart: the writes and reads of `a`, and the writes and reads of `b`. Nothing is
            overwritten, so there is no write after a read to guard. Had the second step reused `a`, the barrier
            between the two steps would have had to stay.
            """,
    ),
    Exercise(
        name="running_total",
        title="A running total",
        sort="write",
        task="""
            One block of any size up to 256 turns `x` into its running total, which is called a *scan*. The method: with
            `gap` = 1, 2, 4 and so on, each thread adds to its own total the total of the thread `gap` places below it,
            if there is one.
            """,
        spec=running_total,
        cases=running_total_cases,
        rules=[accesses_at_most(50), NO_ATOMICS],
        hints=[
            "Start from the loop of `butterfly`. The gap grows, and the partner is `t - gap`.",
            "Every cell is both read and overwritten in each step, so `s[t] += s[t - gap]` races whatever barriers go round it.",
            "Store, barrier, read if `t >= gap`, barrier. Both barriers stay outside the `if`.",
        ],
        explanation="""
            After the step with a given gap, each thread holds the sum of the 2·gap elements that end at its own. Unlike
            the tree, a step reads cells that the same step changes. So the total stays in a register, and the read
            and the next store have a barrier between them.
            """,
    ),
]
