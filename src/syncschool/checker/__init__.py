"""The three uses of the simulator, and what they return: results, a report, or a trace."""

from ..diagnostics.report import Finding, Report
from ..sim.job import Job
from ..sim.machine.schedules import SCHEDULES
from ..sim.observers.trace import Event
from .checking import check, refusal
from .executing import execute
from .tracing import Trace, seed_of, trace

__all__ = [
    "SCHEDULES", "Event", "Finding", "Job", "Report", "Trace",
    "check", "execute", "refusal", "seed_of", "trace",
]  # fmt: skip
