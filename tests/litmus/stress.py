"""Litmus tests on a real GPU: thousands at once, beside blocks that keep memory busy."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from syncschool import Kernel, gpu

from .axioms import allowed
from .kernels import VALUES, body, count_reads, name, outcome_of, with_header
from .shapes import TESTS, Litmus, Outcome, written_twice

ROLES = 4  # threads in a team, which is as many as a shape has at most. Also blocks a cluster, warps a block
ROUNDS = 16  # trials that a team makes in a launch, each on locations of its own
LAUNCHES = 12
SCRATCH = 1 << 22  # words that the other blocks keep busy

# A team meets before each trial so that its accesses overlap. The wait gives up, and orders nothing.
_STRESSED = """
extern "C" __global__ void {attribute}{name}(
    const int* tasks, unsigned teams, unsigned stride, unsigned salt, unsigned* xs, unsigned* ys,
    unsigned* results, unsigned* arrivals, volatile unsigned* scratch) {{
  const unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  const int task = tasks[me];
  unsigned random = (me / 32 + salt) * 2654435761u;
  if (task < 0) {{
    for (int lap = 0; lap < 24 * {rounds}; ++lap) {{
      random = random * 1664525u + 1013904223u;
      const unsigned at = ((random >> 8) % (salt % 2 ? 64 : {scratch}) * 32 + me % 32 * stride) % {scratch};
      scratch[at] = scratch[at ^ 1024] + 1;
    }}
    return;
  }}
  const unsigned role = task % {roles};
  if (role >= {threads}) return;
  #pragma unroll 1
  for (unsigned round = 0; round < {rounds}; ++round) {{
    const size_t trial = round * teams + task / {roles};
    unsigned *x = xs + trial * stride, *y = ys + trial * stride, *seen = results + trial * 4;
    atomicAdd(arrivals + trial, 1);
    for (int lap = 0; lap < 64 && atomicAdd(arrivals + trial, 0) < {threads}; ++lap) {{}}
    random = random * 1664525u + 1013904223u;
    for (unsigned lap = salt % 3 ? random >> 30 : 0; lap; --lap)
      scratch[(random >> 4) * lap % {scratch}] = lap;
{body}
  }}
}}
"""


class Layout(NamedTuple):
    tasks: object  # on the GPU. For each thread: its team times ROLES plus its role, or -1 if it makes stress
    teams: int
    stride: int  # words from one trial's location to the next's
    together: bool  # y is the word after x


def runnable() -> list[Litmus]:
    has_clusters = gpu.limits().compute_capability >= 90
    return [test for test in TESTS if has_clusters or "cluster" not in (test.scope, test.place)]


@cache
def _source(order: str) -> str:
    attribute = f"__cluster_dims__({ROLES}, 1, 1) " if gpu.limits().compute_capability >= 90 else ""
    constants = {"attribute": attribute, "roles": ROLES, "rounds": ROUNDS, "scratch": SCRATCH}
    kernels = (
        _STRESSED.format(name=name(test), threads=test.threads, body=body(test), **constants)
        for test in runnable()
        if test.order == order
    )
    return with_header(dict.fromkeys(kernels))


@cache
def _layout(place: str, launch: int) -> Layout:
    import cupy

    random = np.random.default_rng(launch)
    clusters = ROLES * max(gpu.limits().sms // ROLES, 4)
    threads = np.arange(clusters * ROLES * ROLES * 32).reshape(clusters, ROLES, ROLES, 32)
    working = random.permutation(threads)[: clusters // (1, 2, 4)[launch % 3] // ROLES * ROLES]
    if place == "apart":
        teams = np.moveaxis(working.reshape(ROLES, -1), 0, -1)
    elif place == "cluster":
        teams = np.moveaxis(working, 1, -1)
    else:  # now and then, the lanes of one warp
        teams = np.moveaxis(working, 2, -1) if launch % 5 else working
    teams = teams.reshape(-1, ROLES)[:, random.permutation(ROLES)]
    tasks = np.full(threads.size, -1, np.int32)
    tasks[teams.ravel()] = np.arange(teams.size)
    return Layout(cupy.asarray(tasks), len(teams), (2, 8, 33, 64)[launch % 4], together=launch % 7 == 6)


def outcomes(test: Litmus) -> Counter[Outcome]:
    """How often the GPU gave each outcome."""
    import cupy

    kernel, found = Kernel(_source(test.order), name(test)), Counter()
    scratch = cupy.zeros(SCRATCH, np.uint32)
    for launch in range(LAUNCHES):
        tasks, teams, stride, together = _layout(test.place, launch)
        trials = teams * ROUNDS
        memory = cupy.zeros(2 * trials * stride, np.uint32)
        xs, ys = memory, memory[1 if together else trials * stride :]
        results, arrivals = cupy.zeros((trials, 4), np.uint32), cupy.zeros(trials, np.uint32)
        arguments = tasks, teams, stride, launch, xs, ys, results, arrivals, scratch
        kernel(tasks.size // (ROLES * 32), ROLES * 32, arguments)
        parts = [results[:, n] for n in range(count_reads(test))]
        parts += [
            {"x": xs, "y": ys}[each][: trials * stride : stride] for each in written_twice(test.operations)
        ]
        assert int(cupy.stack(parts).max()) < VALUES, "a value that nobody wrote"
        tally = cupy.bincount(sum(part * VALUES**place for place, part in enumerate(parts))).get()
        found.update({outcome_of(test, int(number)): int(tally[number]) for number in tally.nonzero()[0]})
    return found


def summary(test: Litmus, found: Counter[Outcome]) -> str:
    verdict = "allowed" if test.weak in allowed(test) else "forbidden"
    return (
        f"{test!s:<44} {verdict:<9} {found[test.weak]:>9,} weak in {found.total():,}, {len(found)} outcomes"
    )
