"""The simulator shows what the axioms allow, and nothing that they forbid.

A check that finds nothing tries hundreds of schedules, so those are sampled unless LITMUS=all is set, as it
is by `make test-long`.
"""

import os
from itertools import product

import pytest

from .axioms import allowed
from .kernels import VALUES, assert_failed, check, is_reported, run
from .shapes import ORDERS, PLACES, SCOPES, SHAPES, TESTS, Litmus

MORE_SEEDS = (*range(-16, -12), *range(-8, 0), *range(4, 12))  # the negative ones have weak memory
EVERYTHING = os.environ.get("LITMUS") == "all"
# Each shape at each order, at the narrowest scope that holds its threads. The places take turns.
SAMPLE = {
    Litmus(shape, order, SCOPES[(m + n) % 3], PLACES[(m + n) % 3])
    for m, shape in enumerate(SHAPES)
    for n, order in enumerate(ORDERS)
}


def each(tests):
    """The tests of one order share a compile, so they go to one worker."""
    grouped = [pytest.param(t, id=str(t), marks=pytest.mark.xdist_group(f"litmus {t.order}")) for t in tests]
    return pytest.mark.parametrize("test", grouped)


@each(test for test in TESTS if test.weak in allowed(test))
def test_one_check_reports_an_allowed_weak_outcome(test):
    assert is_reported(test, test.weak)


@each(test for test in TESTS if EVERYTHING or test.races or test in SAMPLE)
def test_a_check_reports_no_forbidden_outcome(test):
    report = check(test, set(product(range(VALUES), repeat=len(test.weak))) - allowed(test))
    assert not assert_failed(report), str(report)
    assert {finding.kind for finding in report.findings} == ({"race"} if test.races else set()), str(report)


@each(test for test in TESTS if EVERYTHING or test.weak not in allowed(test))
def test_no_other_seed_shows_a_forbidden_outcome(test):
    shown = {run(test, seed): seed for seed in MORE_SEEDS}
    assert not {outcome: seed for outcome, seed in shown.items() if outcome not in allowed(test)}
