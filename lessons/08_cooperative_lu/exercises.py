import numpy as np
import scipy.linalg

from syncschool import pictures
from syncschool.exercises import Case, Exercise
from syncschool.exercises.inputs import HUGE, blank, floats, whole_floats, zeros
from syncschool.exercises.panels import column_panels, own_row, panel
from syncschool.exercises.rules import (
    Rule,
    busiest,
    grid_barriers,
    is_atomic,
    is_read,
    reads_at_most,
    touched,
)


def one_grid_barrier_a_column(trace, case):
    return grid_barriers(trace) <= case.args["matrix"].shape[1] and not any(map(is_atomic, trace.events))


ONE_BARRIER = Rule("Use one grid barrier a column, and no atomics.", one_grid_barrier_a_column)


def board_traffic(trace):
    return pictures.dataflow(trace, "board", block=None)


def factored(matrix):
    lu, pivots = scipy.linalg.lu_factor(matrix)
    return {"matrix": lu, "pivots": pivots}


def fewer_grid_barriers_cases(rng):
    for threads, matrix, large in column_panels(rng):
        m, n = matrix.shape
        args = {"matrix": matrix, "m": m, "n": n, "pivots": blank(n, np.int32), "info": zeros()}
        yield Case(n, threads, args, cooperative=True, large=large)


def column_winners(matrix):
    return {"winners": np.abs(matrix).argmax(axis=0)}  # the first of equals


def column_winners_cases(rng):
    def case(blocks, threads, matrix, **size):
        m, n = matrix.shape
        args = {
            "matrix": matrix,
            "m": m,
            "n": n,
            "winners": blank(n, np.int32),
            "board": blank((2, blocks, 2), np.int32),
        }
        return Case(blocks, threads, args, cooperative=True, **size)

    def peaks(m, *columns, size=1.0):
        """In each column, equal magnitudes in the rows given. Row 0 has one a shade smaller."""
        matrix = floats(rng, (m, len(columns)), -size / 2, size / 2)
        matrix[0] = np.nextafter(np.float32(size), np.float32(0))
        for j, rows in enumerate(columns):
            matrix[rows, j] = np.resize([-size, size], len(rows))
        return matrix

    yield case(2, 32, whole_floats(rng, (50, 3), -20, 20))
    yield case(3, 64, peaks(150, [149], [0], [63, 64, 128], [70, 100, 149]))
    yield case(1, 32, peaks(3, [2], [1, 2], size=HUGE))
    yield case(1, 32, peaks(1, [0]))
    yield case(3, 32, peaks(5, [4], [0], [2], size=1e-30))  # two blocks have no rows
    yield case(2, 32, np.zeros((64, 2), np.float32))
    yield case(2, 32, peaks(33, *[[32 - 3 * (j % 11)] for j in range(34)]), large=True)
    yield case(1, 320, peaks(320, [319], [300, 319]), large=True)
    yield case(34, 32, peaks(1060, [1059], [40, 1030]), large=True)
    yield case(2, 1024, peaks(2048, [2047], [1023, 1024]), huge=True)


def reads_own_row(trace, case):
    """A thread with no row may look at the first or the last."""
    m, n = case.args["matrix"].shape
    for (block, thread), cells in touched(trace, case, "matrix", is_read).items():
        rank = block * case.threads + thread
        if not {cell // n for cell in cells} <= ({rank} if rank < m else {0, m - 1}):
            return False
    return True


def my_lu_cases(rng):
    def case(blocks, threads, matrix, **size):
        args = {
            "matrix": matrix,
            "m": len(matrix),
            "pivots": blank(4, np.int32),
            "board": blank((2, blocks, 6), np.int32),
        }
        return Case(blocks, threads, args, cooperative=True, **size)

    yield case(2, 32, panel(rng, 40, [35, 7, 39, 20]))
    yield case(1, 32, panel(rng, 4, [1, 3, 3, 3]))
    yield case(3, 32, panel(rng, 5, [0, 1, 2, 3]) * np.float32(1e-20))  # two blocks have no rows
    yield case(2, 32, panel(rng, 33, [32, 1, 32, 5]))  # the second block runs out of rows
    yield case(2, 32, panel(rng, 64, [60, 40, 10, 33], ties=True))
    yield case(3, 64, panel(rng, 150, [140, 70, 5, 64], ties=True), large=True)
    yield case(1, 288, panel(rng, 288, [287, 287, 2, 100]) * np.float32(1e20), large=True)
    yield case(34, 32, panel(rng, 1060, [1059, 500, 1024, 3]), huge=True)
    yield case(2, 1024, panel(rng, 2048, [2047, 1023, 1024, 3]), huge=True)


def stores_few_rows(trace, case):
    """Leaves room for a bid, a swap and an update in every step, and none for working on everyone's rows."""
    return busiest(trace, lambda event: event.kind == "write") <= 128


EXERCISES = [
    Exercise(
        name="fewer_grid_barriers",
        title="An anxious port",
        sort="trim",
        task="Someone ported the column kernel by putting a grid barrier wherever they were unsure. It is correct, and slow.",
        spec=factored,
        cases=fewer_grid_barriers_cases,
        rules=[
            ONE_BARRIER,
            own_row("Keep a thread to a row."),
        ],
        rounding=1e-4,
        picture=pictures.blocks_on_sms,
        hints=[
            "What does one block write that another reads? Only what `lead` stores: a column of multipliers, and a pivot.",
            "`load_column` and `store_column` touch only the block's own column. Who else reads that, and when for the last time?",
        ],
        explanation="""
            The barrier between `lead` and `follow` keeps the reads of column `j` after its writes. Nothing overwrites that
            column until its block's final store, and by then the next step's barrier has kept the readers ahead. The last
            column is never read at all, since no column lies to its right.
            """,
    ),
    Exercise(
        name="column_winners",
        title="A search across the grid",
        sort="write",
        task="""
            For each column in turn, find the row of largest magnitude. A thread owns a row, and `board` has room for two
            candidates a block. `block_best` gives every thread its block's best, and `better(a, b)` picks between two.
            """,
        spec=column_winners,
        cases=column_winners_cases,
        rules=[
            ONE_BARRIER,
            Rule("Each thread reads only its own row.", reads_own_row),
        ],
        picture=board_traffic,
        hints=[
            "One thread of each block posts `best`. Then a grid barrier. Then one thread of the grid compares the posts.",
            "While that thread reads the posts for column `j`, another block may post for `j + 1`. Use `board + j % 2 * gridDim.x`.",
        ],
        explanation="""
            A half of the board is written again two columns later, and the barrier of the column between keeps its readers
            ahead of that. The grid barrier is a block barrier too, which is what lets `block_best` reuse its shared memory.
            """,
    ),
    Exercise(
        name="my_lu",
        title="Your own cooperative LU",
        sort="write",
        task="""
            Factor a panel of four columns, with a row in each thread's registers. This is the kernel that the course has been
            leading to. The last exercise was its search; now post the whole row with the bid, and eliminate. Of equal
            candidates, `better` picks the first row, as LAPACK does.
            """,
        spec=factored,
        cases=my_lu_cases,
        rules=[
            ONE_BARRIER,
            reads_at_most("matrix", 4),
            Rule("Each thread works on its own row.", stores_few_rows),
        ],
        rounding=1e-4,
        picture=board_traffic,
        hints=[
            "The thread that posts is the one whose `position` equals `block_best(mine).row`. If that is `NO_ROW`, the block has no rows left, and thread 0 should post that.",
            "After the barrier, *every* thread goes through the bids and keeps the best. Call its row `p`. The row at position `p` moves to `j`, and the one at `j` to `p`.",
            "Rows now below `j` do `row[j] /= pivot[j]`, and then `row[k] -= row[j] * pivot[k]` for each later `k`.",
        ],
        explanation="""
            There are two barriers a column. The one inside `block_best` keeps the reads of the warps' candidates after their
            writes. The grid barrier keeps the reads of the bids after their writes, and with two boards in turn it also keeps
            them ahead of the next writes. A thread stores to a row that another thread loaded, and those two are ordered as
            well, by every grid barrier in between.
            """,
    ),
]
