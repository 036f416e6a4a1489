"""What the LU exercises share: their specification, their matrices and a rule."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from ..checker import Trace
from .model import Case, Rule
from .rules import accesses, elements


def panel(rng: np.random.Generator, m: int, pivots: Sequence[int], ties: bool = False) -> np.ndarray:
    """An m x len(pivots) matrix for which LAPACK picks these pivots, however a right answer rounds.

    Each pivot wins clearly. With `ties`, every row below it is as large, and all the arithmetic is exact.
    """
    n = len(pivots)
    if ties:
        lower, upper = rng.choice([-0.5, 0, 0.5], (m, n)), rng.integers(-3, 4, (n, n)).astype(float)
        diagonal = rng.choice([1.0, 2.0, 4.0], n)
    else:
        lower, upper, diagonal = rng.uniform(-0.9, 0.9, (m, n)), rng.uniform(-1, 1, (n, n)), 1 + rng.random(n)
    np.fill_diagonal(upper, diagonal * rng.choice([-1, 1], n))
    rows = np.arange(m)  # which row stands at each position
    for j, p in enumerate(pivots):
        if ties:
            lower[rows[p + 1 :], j] = rng.choice([-1, 1], m - p - 1)
        rows[[j, p]] = rows[[p, j]]
        lower[rows[j], j:] = np.eye(1, n - j)
    return (lower @ np.triu(upper)).astype(np.float32)


def column_panels(rng: np.random.Generator) -> list[tuple[int, np.ndarray, bool]]:
    """For kernels with a block for each column: threads, a matrix stored by columns, and Case.large."""
    singular = panel(rng, 6, [3, 5, 2], ties=True)
    singular[:, 1] = 0
    panels = [
        (32, panel(rng, 5, [3, 4]), False),
        (64, panel(rng, 40, [39, 1, 33]), False),
        (32, panel(rng, 4, [1, 3, 3, 3]), False),
        (32, panel(rng, 1, [0]), False),
        (32, panel(rng, 32, [20, 9, 31], ties=True), False),
        (32, singular, False),
        (288, panel(rng, 288, [287, 40]) * np.float32(1e-20), True),
        (32, panel(rng, 12, [11, 1, 7, 11, 5, 9, 8, 10, 9, 11]), True),
    ]
    return [(threads, np.asfortranarray(matrix), large) for threads, matrix, large in panels]


def _keeps_to_its_row(trace: Trace, case: Case) -> bool:
    matrix = case.args["matrix"]
    m, n = matrix.shape
    swapped = {*range(n), *scipy.linalg.lapack.sgetrf(matrix)[1]}  # a swap may go through the matrix
    return all(
        index % m == event.thread or index % m in swapped
        for event in accesses(trace, "matrix")
        for index in elements(event, case)
    )


def own_row(text: str) -> Rule:
    """Thread t touches row t of a matrix that is stored by columns, and the rows that trade places."""
    return Rule(text, _keeps_to_its_row)
