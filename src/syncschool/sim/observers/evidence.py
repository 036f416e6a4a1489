"""What an observer hands on. It holds facts; diagnostics/ has the words."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ..ir.site import Site
from ..machine.state import Thread


class Access(NamedTuple):
    thread: Thread
    time: int
    site: Site


class Evidence:
    is_fatal = False  # nothing that the run does afterwards means anything

    @property
    def key(self) -> Hashable:
        """Equal for the repeats of one fault."""
        return type(self).__name__

    @property
    def rank(self) -> tuple[int, ...]:
        """Of the repeats, the one that ranks highest is shown."""
        return ()


# Evidence speaks of threads as they are when it is handed on, so the receiver must read it at once.
Sink = Callable[[Evidence], None]
