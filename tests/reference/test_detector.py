"""The reference detector on traces small enough to judge by eye."""

import pytest

from syncschool.checker import Event

from .detector import Detector

A, B, C = (0, 0), (0, 1), (0, 32)  # of one block
NEAR, FAR, FARTHER = (1, 0), (2, 0), (4, 0)  # blocks come in clusters of two


def access(kind, who, name, how="", *, saw=0, offset=0, size=4, **more):
    """`how` is an order and a scope. `saw` counts steps from 1."""
    order, _, scope = how.partition(" ")
    fields = {"order": order, "scope": scope or ("device" if order else ""), "source": saw, **more}
    return [Event(0, kind, *who, (), name, "global", offset, size, **fields)]


def fence(who, how):
    return access("fence", who, "", how)


def meet(kind, name, *threads):
    return [Event(0, kind, *who, (), name) for who in threads]


def barrier(*threads, name="barrier"):
    """Two steps."""
    return [meet("arrive", name, *threads), meet("leave", name, *threads)]


def detector(*steps):
    return Detector([e._replace(time=time) for time, step in enumerate(steps, 1) for e in step], 2)


def racy(*steps):
    judge = detector(*steps)
    return {judge.at[first].name for first, _ in judge.races()}


WRITE = access("write", A, "data")


def read(who):
    return access("read", who, "data")


def test_a_race_needs_a_write_and_a_common_byte():
    assert detector(WRITE, access("read", B, "data", offset=3, size=1)).races() == {(1, 2)}
    assert not racy(WRITE, access("write", B, "data", offset=4))
    assert not racy(read(A), read(B))
    assert not racy(WRITE, read(A))
    assert not racy(WRITE, access("read", B, "data", discarded=True))


def test_each_block_has_its_own_shared_memory():
    def write(who, owner):
        return [access("write", who, "s")[0]._replace(space="shared", peer=owner)]

    assert not racy(write(A, 0), write(NEAR, 1))
    assert racy(write(A, 0), write(NEAR, 0))


@pytest.mark.parametrize("name", ["barrier", "__syncwarp", "cluster barrier"])
def test_a_barrier_orders_those_that_take_part(name):
    assert not racy(WRITE, *barrier(A, B, name=name), read(B))
    assert racy(WRITE, meet("exit", "", A), *barrier(B, name=name), read(B))
    assert racy(*barrier(A, B, name=name), WRITE, read(B))


def test_a_shuffle_orders_nothing():
    assert racy(WRITE, *barrier(A, B, name="shuffle"), read(B))


def test_arriving_orders_one_way():
    assert not racy(WRITE, meet("arrive", "barrier", A), *barrier(C), read(C))
    assert racy(read(C), meet("arrive", "barrier", A), *barrier(C), WRITE)


@pytest.mark.parametrize(
    ("release", "acquire", "reader", "expected"),
    [
        ("release", "acquire", FAR, set()),
        ("relaxed", "acquire", FAR, {"data"}),
        ("release", "relaxed", FAR, {"data"}),
        ("release block", "acquire block", C, set()),
        ("release block", "acquire", NEAR, {"data", "flag"}),
        ("release cluster", "acquire cluster", NEAR, set()),
        ("release", "acquire cluster", FAR, {"data", "flag"}),
    ],
)
def test_release_and_acquire(release, acquire, reader, expected):
    signal = access("write", A, "flag", release), access("read", reader, "flag", acquire, saw=2)
    assert racy(WRITE, *signal, read(reader)) == expected


@pytest.mark.parametrize(
    ("first", "second", "ordered"),
    [
        ("release", "acquire", True),
        ("sc", "acq_rel", True),
        ("acquire", "sc", False),
        ("sc", "release", False),
        ("sc block", "sc", False),
    ],
)
def test_fences(first, second, ordered):
    signal = access("write", A, "flag", "relaxed"), access("read", FAR, "flag", "relaxed", saw=3)
    assert bool(racy(WRITE, fence(A, first), *signal, fence(FAR, second), read(FAR))) != ordered


def test_sc_fences_alone_order_nothing():
    assert racy(WRITE, fence(A, "sc"), fence(B, "sc"), read(B))


@pytest.mark.parametrize(("order", "expected"), [("sc", set()), ("acq_rel", {"data"})])
def test_only_an_sc_fence_reaches_across_a_barrier(order, expected):
    signal = access("write", B, "flag", "relaxed"), access("read", FAR, "flag", "acquire", saw=5)
    assert racy(WRITE, fence(A, order), *barrier(A, B), *signal, read(FAR)) == expected
    signal = access("write", FAR, "flag", "release"), access("read", B, "flag", "relaxed", saw=2)
    assert racy(read(FAR), *signal, *barrier(A, B), fence(A, order), WRITE) == expected


@pytest.mark.parametrize(
    ("kind", "who", "ordered"), [("update", FARTHER, True), ("write", FARTHER, False), ("write", A, True)]
)
def test_an_update_or_the_same_thread_carries_a_release_on(kind, who, ordered):
    signal = access("write", A, "flag", "release"), access(kind, who, "flag", "relaxed", saw=2)
    assert bool(racy(WRITE, *signal, access("read", FAR, "flag", "acquire", saw=3), read(FAR))) != ordered


@pytest.mark.parametrize("reduction", [False, True])
def test_a_reduction_acquires_nothing(reduction):
    update = access("update", FAR, "flag", "relaxed", saw=2, reduction=reduction)
    steps = WRITE, access("write", A, "flag", "release"), update, fence(FAR, "acq_rel"), read(FAR)
    assert bool(racy(*steps)) == reduction


def test_atomics_of_two_sizes_neither_race_nor_synchronise():
    signal = access("write", A, "flag", "release"), access("read", FAR, "flag", "acquire", saw=2, size=8)
    assert racy(WRITE, *signal, read(FAR)) == {"data"}


def test_a_write_that_was_observed_precedes_what_follows():
    writes = access("write", A, "data", "relaxed"), access("write", NEAR, "data", "relaxed")
    late = detector(*writes, access("read", FAR, "data", "relaxed", saw=2), read(FAR))
    assert late.races() == late.races(late.may_precede) == set()
    assert late.races(late.surely_precedes) == {(1, 4)}
    assert detector(*writes, access("read", FAR, "data", "relaxed", saw=1), read(FAR)).races() == {(2, 4)}
