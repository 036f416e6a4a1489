"""Decide whether an answer passes: clean under the checker, right, and done as the task asks."""

import inspect
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import device, gpu
from ..arguments import copy_all
from ..checker import SCHEDULES, Finding, Trace
from ..errors import Error
from ..kernel import Kernel
from .answers import kernel_of, values_of
from .model import Arrays, Case, Exercise, Prediction, Task

MAX_STEPS = 400_000  # far more than any exercise needs, and soon used up by an endless loop
_TOLERANCE = {2: 1e-2, 4: 1e-4, 8: 1e-10}  # by the size of a float, relative to the largest value


@dataclass
class Verdict:
    passed: bool
    summary: str  # one line
    details: str = ""  # preformatted
    finding: Finding | None = None
    trace: Trace | None = None  # of the smallest failing case, or of a passing one


def judge(task: Task, code: str, use_gpu: bool = False) -> Verdict:
    """Judge in the simulator. With `use_gpu`, a passing answer must then be right on the GPU too."""
    try:
        if isinstance(task, Prediction):
            return _judge_prediction(task, code)
        assert isinstance(task, Exercise)
        return _judge_kernel(task, kernel_of(task, code), zlib.crc32(code.strip().encode()), use_gpu)
    except Error as error:
        summary, _, details = str(error).partition("\n")
        return Verdict(False, summary, details.strip("\n"))


def _judge_prediction(task: Prediction, code: str) -> Verdict:
    given, truth = values_of(code), task.truth()
    if missing := [name for name in truth if given.get(name, ...) is ...]:
        return Verdict(False, f"Still to answer: {', '.join(missing)}.")
    if wrong := [name for name in truth if _plain(given[name]) != _plain(truth[name])]:
        return Verdict(
            False, f"{len(truth) - len(wrong)} of {len(truth)} right. Look again at {', '.join(wrong)}."
        )
    return Verdict(True, "The kernels agree with every prediction.")


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(each) for each in value]
    return value.strip().lower() if isinstance(value, str) else value


def _judge_kernel(task: Exercise, kernel: Kernel, seed: int, use_gpu: bool) -> Verdict:
    # First on inputs drawn from the answer's text, so that a failure repeats. Then on fresh ones.
    fresh = np.random.default_rng()
    trials = [(case, range(len(SCHEDULES))) for case in task.cases(np.random.default_rng(seed))]
    fresh_cases = list(task.cases(fresh))
    shown = None
    for case, seeds in trials + [(case, [int(fresh.integers(2**20))]) for case in fresh_cases]:
        verdicts = []
        for each in seeds:
            verdicts.append(_simulate(task, kernel, case, each))
            if verdicts[-1].finding:
                break
        # A finding explains more than wrong numbers do, whichever schedule showed it.
        if failures := [verdict for verdict in verdicts if not verdict.passed]:
            return failures[-1] if failures[-1].finding else failures[0]
        shown = shown or verdicts[0].trace
    summary = (
        f"Right on {len(trials)} launches with random inputs, and clean under {len(SCHEDULES)} schedules."
    )
    if use_gpu and device.on_gpu() and not _needs_newer_card(kernel, fresh_cases[0]):
        for case in fresh_cases:
            args = copy_all(list(case.args.values()))
            for _ in range(case.launches):
                kernel(case.grid, case.block, args, case.shared_mem, case.cooperative)
            if problem := _mismatch(task, case, args):
                return Verdict(False, f"The simulator passes it, but on the GPU, with {case}: {problem}.")
        summary += f" Right on the {gpu.name()} too."
    return Verdict(True, summary, trace=shown)


def _needs_newer_card(kernel: Kernel, case: Case) -> bool:
    return device.limits().compute_capability < 90 and "cluster" in kernel.ptx(list(case.args.values()))


def _simulate(task: Exercise, kernel: Kernel, case: Case, seed: int) -> Verdict:
    args, launch = tuple(case.args.values()), (case.shared_mem, case.cooperative, seed)
    for _ in range(case.launches):
        trace = kernel.trace(case.grid, case.block, args, *launch, gpu=case.gpu, max_steps=MAX_STEPS)
        args = trace.args
        # Warnings count too: an answer should be right by the rules, not by the habits of today's GPUs.
        for finding in trace.report.findings:
            if finding.severity == "error" or finding.kind == "race":
                opening = "With" if _mismatch(task, case, args) else "The numbers came out right, but with"
                return Verdict(
                    False, f"{opening} {case} the checker finds: {finding.title}.", "", finding, trace
                )
    if problem := _mismatch(task, case, args):
        again = f", launched {case.launches} times" if case.launches > 1 else ""
        return Verdict(False, f"With {case}{again}: {problem}.", _inputs(task, case), trace=trace)
    for rule in task.rules:
        if not rule.holds(trace, case):
            return Verdict(
                False, f"The numbers are right, but with {case} it breaks a rule: {rule.text}", trace=trace
            )
    return Verdict(True, "", trace=trace)


def _spec_inputs(task: Exercise, case: Case) -> Arrays:
    offered = {"blocks": int(np.prod(case.grid)), "threads": int(np.prod(case.block)), **case.args}
    names = inspect.signature(task.spec).parameters
    return {name: np.copy(offered[name]) if np.ndim(offered[name]) else offered[name] for name in names}


def _mismatch(task: Exercise, case: Case, args: tuple[Any, ...]) -> str | None:
    """The first difference between the results and the specification, if there is one."""
    results = task.normalise(dict(zip(case.args, args, strict=True)))
    for name, value in task.spec(**_spec_inputs(task, case)).items():
        got = np.asarray(results[name])
        if np.size(value) != got.size:
            return f"{name} has {got.size} elements, and should have {np.size(value)}"
        expected = np.reshape(value, got.shape)
        slack = (
            _TOLERANCE[got.itemsize] * max(1, np.abs(expected).max(initial=0)) if got.dtype.kind == "f" else 0
        )
        wrong = np.argwhere(~np.isclose(got, expected, rtol=0, atol=slack))
        if len(wrong):
            at = tuple(wrong[0])
            shown = [
                f"{array[at]:.6g}" if got.dtype.kind == "f" else f"{array[at]:.0f}"
                for array in (got, expected)
            ]
            return (
                f"{name}[{', '.join(map(str, at))}] is {shown[0]}, and should be {shown[1]}"
                + f" ({len(wrong)} of {got.size} are wrong)" * (got.size > 1)
            )
    return None


def _inputs(task: Exercise, case: Case) -> str:
    with np.printoptions(threshold=40, edgeitems=4, precision=3, linewidth=100, suppress=True):
        return "\n".join(
            f"{name} = {value}" for name, value in _spec_inputs(task, case).items() if np.ndim(value)
        )
