"""The three uses of the simulator: get a kernel's results, check it, or trace it."""

import sys
from typing import Any

from ..diagnostics import explain
from ..diagnostics.report import Finding, Report
from ..errors import KernelError, LaunchError
from ..program import Program
from ..sim.events import Trace
from ..sim.job import Job
from ..sim.machine.schedules import SCHEDULES, for_seed
from ..sim.run import Run

_LONG_RUN = 250_000  # steps, past which further schedules are tried only if they can tell something new
_LARGE_LAUNCH = 16_384  # threads


def execute(job: Job) -> None:
    """Behave as a GPU usually does: warps in lockstep, and races unnoticed."""
    run = Run(job, seed=0, checking=False)
    output, most = run.machine.output.getvalue(), run.machine.max_output
    cut = f"\n[Only the first {most:,} characters are shown. Raise SYNCSCHOOL_MAX_OUTPUT for more.]\n"
    sys.stdout.write(output[:most] + cut * (len(output) > most))
    if run.stopped_by:
        raise KernelError(f"{job.program.name} could not finish.\n\n{run.stopped_by.message}")
    run.write_back()


def check(job: Job, seed: int) -> Report:
    """Try each kind of schedule once, on consecutive seeds."""
    try:
        job.require_fit()
    except LaunchError as error:
        return refusal(job.program, error, job.launch.cooperative)
    findings: list[Finding] = []
    tried = []
    seeds = list(range(seed, seed + len(SCHEDULES)))
    if job.threads >= _LARGE_LAUNCH:
        # Its first run may be its only one, and lockstep, which changes thread at every step, is slow.
        seeds.sort(key=lambda each: for_seed(each).name == "lockstep")
    for each in seeds:
        run = Run(job, each, checking=True)
        findings += run.findings
        tried.append((run.schedule.name, each))
        has_error = any(finding.severity == "error" for finding in findings)
        if run.steps > _LONG_RUN and (has_error or not run.code.depends_on_order):
            break
        del run
    return Report(job.program.name, _tidy(findings), tried)


def refusal(program: Program, error: LaunchError, cooperative: bool = False) -> Report:
    """The report on a launch that cannot start."""
    return Report(program.name, [explain.bad_launch(program, str(error), cooperative)], [])


def trace(job: Job, seed: int, args: tuple[Any, ...]) -> Trace:
    run = Run(job, seed, checking=True, tracing=True)
    run.write_back()
    program, name = job.program, run.schedule.name
    report = Report(program.name, _tidy(run.findings), [(name, seed)])
    return Trace(
        program.name, program.source, job.launch, job.gpu, name, seed,
        run.machine.events or [], args, report, run.machine.races, program.cluster,
        program.parameter_names, job.variables,
    )  # fmt: skip


def seed_of(schedule: str, seed: int) -> int:
    """The first seed, from the given one on, that picks the named schedule."""
    names = [each.name for each in SCHEDULES]
    if schedule not in names:
        raise LaunchError(f"There is no schedule called {schedule!r}. Choose from {', '.join(names)}.")
    return seed + (names.index(schedule) - seed) % len(names)


def _tidy(findings: list[Finding]) -> list[Finding]:
    """Keep one finding for each fault, and drop those that only follow from another."""
    distinct: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.merit[:1], reverse=True):
        place = finding.lines if finding.kind == "race" else finding.quotes[:1] and finding.quotes[0].line
        key = finding.kind, finding.variable, str(place)
        if key not in distinct or (finding.severity, distinct[key].severity) == ("error", "warning"):
            distinct[key] = finding
    raced = {(f.variable, line) for f in findings if f.kind == "race" for line in f.lines}
    kept = [
        finding
        for finding in distinct.values()
        if finding.kind != "uninitialized-read" or (finding.variable, finding.quotes[0].line) not in raced
    ]
    later = {"race": 1, "uninitialized-read": 2}  # each is often an effect of what comes before it
    return sorted(kept, key=lambda finding: (finding.severity, later.get(finding.kind, 0), finding.lines))
