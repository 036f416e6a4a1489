import numpy as np
import scipy.linalg

from syncschool import pictures
from syncschool.exercises import Case, Exercise
from syncschool.exercises.inputs import blank, floats, zeros
from syncschool.exercises.panels import column_panels, own_row
from syncschool.exercises.rules import NO_ATOMICS, Rule, accesses, grid_barriers, is_read, reads_at_most


def lead_column(column, j):
    p = j + np.abs(column[j:]).argmax()
    column[[j, p]] = column[[p, j]]
    column[j + 1 :] /= column[j]
    return {"column": column, "pivot_row": p}


def lead_column_cases(rng):
    def case(threads, column, j, large=False):
        column[:j] *= 100  # already finished, and so no candidates
        args = {"column": np.float32(column), "m": len(column), "j": j, "pivot_row": blank(1, np.int32)}
        return Case(1, threads, args, large=large)

    yield case(32, np.array([2, -3, 1, -6, 5, 4]) * rng.integers(1, 9), 0)
    shapes = [
        (32, 9, 3, [8], 1),
        (64, 50, 7, [40], -1),
        (32, 1, 0, [0], -1),
        (32, 32, 4, [4], 1e-30),  # already in place
        (64, 64, 31, [32], -1e30),
        (96, 70, 69, [69], 1),
        (96, 90, 33, [35, 36, 64], -1),  # of equals, the first
        (128, 5, 0, [1], 1),
        (1024, 1024, 300, [1023], 1),
    ]
    for threads, m, j, largest, size in shapes:
        column = floats(rng, m, -0.9, 0.9) * size
        column[largest] = np.resize([size, -size], len(largest))
        yield case(threads, column, j, large=threads > 256)


def factored(matrix):
    lu, pivots = scipy.linalg.lu_factor(matrix)
    return {"matrix": lu, "pivots": pivots}


def panels(signals):
    def cases(rng):
        for threads, matrix, large in column_panels(rng):
            m, n = matrix.shape
            results = {"pivots": blank(n, np.int32), "info": zeros()}
            args = {
                "matrix": matrix,
                "m": m,
                "first": 0,
                "n": n,
                **results,
                signals: zeros(n if signals == "flags" else 1),
            }
            yield Case(n, threads, args, cooperative=True, large=large)

    return cases


def waits_through(signals):
    """Every block but the first needs the first's column, so it has something to wait for."""

    def holds(trace, case):
        waiting = {event.block for event in accesses(trace, signals) if is_read(event)}
        return waiting >= set(range(1, case.blocks)) and not grid_barriers(trace)

    return holds


EXERCISES = [
    Exercise(
        name="lead_column",
        title="Search, swap, scale",
        sort="write",
        task="""
            One block takes step `j` in a column of `m` numbers, with thread `t` holding row `t`. The search is written. Swap
            rows `j` and `p`, divide the rows below `j` by the pivot, and store the column and `p`.
            """,
        spec=lead_column,
        cases=lead_column_cases,
        rules=[reads_at_most("column", 1), NO_ATOMICS],
        hints=[
            "Threads `j` and `p` each put their value in a shared variable, and then each takes the other's.",
            "Every thread below `j` needs the pivot, which is the value going up. One barrier serves for both purposes.",
            "`j` and `p` may be the same row. Write two separate `if` statements for the stores, with no `else`.",
        ],
        explanation="""
            Two values cross between threads, so there is one write-then-read pair to order, and one barrier. The row that
            comes down to `p` must be scaled like any other, so the division follows the swap.
            """,
    ),
    Exercise(
        name="one_counter",
        title="One counter for all the flags",
        sort="write",
        task="""
            Steps finish in order, so one word can stand for all the flags: `*done` is the number of steps that are ready. Write
            the two functions, with the `cuda::atomic_ref` of lesson 05. It has `store(value, order)` and `load(order)`.
            """,
        spec=factored,
        cases=panels("done"),
        rules=[
            Rule(
                "Only thread 0 of a block touches `done`.",
                lambda trace, case: {event.thread for event in accesses(trace, "done")} <= {0},
            ),
            Rule("The blocks wait for each other through `done`.", waits_through("done")),
        ],
        rounding=1e-4,
        picture=lambda trace: pictures.dataflow(trace, "done", block=None),
        hints=[
            "`memory_order_release` on the store replaces the writer's fence, and `memory_order_acquire` on the load replaces the reader's. The barriers stay.",
            "A slow block may look after the count has moved on. Wait while it is *less than* `steps`, not while it differs.",
        ],
        explanation="""
            The chain is the same as with flags: barrier, release; acquire, barrier. A slow block that sees a later count is
            still ordered after the step it wanted, since that later leader had itself acquired the step. Waiting for equality
            can miss the value altogether, and hang.
            """,
    ),
    Exercise(
        name="my_panel",
        title="The whole panel",
        sort="write",
        task="""
            Put it together. Block `c` owns column `c`, and thread `t` holds row `t` in `mine[0]`. `lead` is the lesson's. Write
            the rest of the loop yourself: the flag on both sides, and the follower's swap and update. Call `swap_rows`
            and `a.pivot_row(j)` freely, but try it without `follow`.
            """,
        spec=factored,
        cases=panels("flags"),
        rules=[
            own_row("Each thread works on its own row."),
            Rule("The blocks wait for each other through `flags`.", waits_through("flags")),
        ],
        rounding=1e-4,
        picture=lambda trace: pictures.dataflow(trace, "flags", block=None),
        hints=[
            "Leader: barrier, then thread 0 fences and sets `flags[j]`. Follower: thread 0 spins and fences, then a barrier.",
            "`float u = swap_rows(mine, j, a.pivot_row(j));` makes the swap and returns this column's entry in the pivot row.",
            "All followers swap. Only those right of column `j` update, and only in rows below `j`: `mine[0] -= a(t, j) * u`.",
        ],
        explanation="""
            Columns left of `j` hold finished multipliers, which move with their rows and are otherwise left alone. The barrier
            after the flag does double duty: it spreads thread 0's acquire to the block, and it keeps one swap's reads of shared
            memory ahead of the next swap's writes.
            """,
    ),
]
