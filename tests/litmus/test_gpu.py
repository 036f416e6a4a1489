"""A real GPU shows nothing that the axioms or the simulator forbid.

To see how often each weak outcome came: pytest tests/litmus/test_gpu.py -s
"""

import pytest

from syncschool import gpu

from . import stress
from .axioms import allowed, interleaved
from .kernels import is_reported
from .shapes import NEAR_MISSES, ORDERS


@pytest.mark.gpu
@pytest.mark.parametrize("order", ORDERS | NEAR_MISSES)
def test_the_gpu_shows_nothing_that_is_forbidden(order):
    print(f"\n{gpu.name()}")
    forbidden, unreported, varied = [], [], set()
    tests = [test for test in stress.runnable() if test.order == order]
    for test in tests:
        found = stress.outcomes(test)
        print(stress.summary(test, found))
        assert found.total() > 1_000_000 or gpu.limits().sms < 100
        forbidden += [(str(test), outcome) for outcome in found.keys() - allowed(test)]
        weak = found.keys() - interleaved(test)
        unreported += [(str(test), outcome) for outcome in weak if not is_reported(test, outcome)]
        if len(found) > 1:
            varied.add(test.shape)
    assert varied == {test.shape for test in tests}, "the threads of a trial never overlap"
    assert not forbidden
    assert not unreported
