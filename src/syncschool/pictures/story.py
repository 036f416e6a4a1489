"""What a timeline tells: whose rows it has, which events become marks, and which are to blame."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ..checker import Event, Finding, Trace
from ..diagnostics.words import numbered
from . import reading
from .reading import ACCESSES, BARRIERS, counted, named

_MOST_ROWS = 32


class Row(NamedTuple):
    block: int
    threads: range
    name: str


class Blame(NamedTuple):
    """A line of the caption, and the event that it speaks of, if the trace has one."""

    line: int
    words: str
    event: Event | None


@dataclass(eq=False)
class Mark:
    kind: str  # a symbol's, or "barrier", "arrive", "exit", "fault", or "poll" for a first look in vain
    row: int
    events: list[Event]
    since: "Mark | None" = None  # where the wait or the polling that ends here began
    blamed: Event | None = None
    column: int = 0
    x: float = 0

    @property
    def between_columns(self) -> bool:
        return self.kind in ("arrive", "exit") and not self.blamed


@dataclass
class Story:
    marks: list[Mark] = field(default_factory=list)
    mark_of: dict[Event, Mark] = field(default_factory=dict)
    unended: list[Mark] = field(default_factory=list)  # waits and polls
    columns: int = 0
    folded: bool = False  # some barriers are left out


def blame_quotes(trace: Trace, finding: Finding) -> list[Blame]:
    """Find the event behind each line that a finding quotes."""
    ended = {e.block for e in trace.events if e.kind == "end"}
    blames: list[Blame] = []
    for quote in (quote for quote in finding.quotes if not quote.note.startswith("(")):
        own = [e for e in trace.events if (e.block, e.thread) == quote.thread and e.lines]
        here = [e for e in own if e.lines[0] == quote.line]
        event = next((e for e in here if e.time in finding.times), here[-1] if here else None)
        is_waiting = bool(own) and own[-1] is event and own[-1].kind == "arrive"
        if finding.kind == "deadlock":
            event = None  # its lines speak of whole crowds
        elif quote.thread and quote.thread[0] not in ended and not (blames or finding.times or is_waiting):
            # What stopped the run never happened, so the trace lacks it.
            event = Event(trace.events[-1].time + 1, "fault", *quote.thread, (quote.line,))
        blames.append(Blame(quote.line, quote.note, event))
    return blames


def racing_pair(trace: Trace, finding: Finding | None, rows: list[Row] | None = None) -> list[Event]:
    """The report names one of many racing pairs. If its threads have no rows, take a like pair that has."""
    if not finding or finding.kind != "race":
        return []
    accesses = {e.time: e for e in trace.events if e.kind in ACCESSES}
    reported = [accesses[time] for time in finding.times if time in accesses]
    if len(reported) != 2 or rows is None:
        return reported * (len(reported) == 2)
    shown = {(row.block, thread) for row in rows for thread in row.threads}
    others = ([accesses[a], accesses[b]] for a, b in trace.races if a in accesses and b in accesses)
    pairs = [
        pair
        for pair in [reported, *others]
        if pair[0].name == reported[0].name and all((e.block, e.thread) in shown for e in pair)
    ]
    lines = {e.lines for e in reported}
    counters: dict[tuple[int, int], Iterator[int]] = defaultdict(count)
    progress = {time: next(counters[e.block, e.thread]) for time, e in accesses.items()}

    def distance(pair: Sequence[Event]) -> tuple:
        """A pair tells most when the first thread has run far ahead of the second."""
        a, b = pair
        lead = max(0, progress[a.time] - progress[b.time])
        return pair is not reported, {a.lines, b.lines} != lines, -lead, abs(a.thread - b.thread)

    return min(pairs, key=distance, default=reported)


def _of_thread(trace: Trace, block: int, thread: int) -> Row:
    prefix = f"{named('block', block, trace.launch.grid)}, " * (trace.launch.blocks > 1)
    return Row(block, range(thread, thread + 1), prefix + named("thread", thread, trace.launch.block))


def rows_of_culprits(trace: Trace, culprits: list[Event]) -> tuple[list[Row], list[str]]:
    """Their threads and, where they are in several blocks, the thread that signals for each. And a note."""
    chosen = {(e.block, e.thread) for e in culprits}
    if len(blocks := {e.block for e in culprits}) > 1:
        signalling = {(e.block, e.thread) for e in trace.events if e.atomic or e.kind == "fence"}
        for block in blocks:
            if (signallers := {each for each in signalling if each[0] == block}) and not signallers & chosen:
                chosen.add(min(signallers))
    rest = trace.launch.blocks * trace.launch.threads - len(chosen)
    notes = [f"Left out: {counted(rest, 'other thread')}."] if rest else []
    return [_of_thread(trace, *each) for each in sorted(chosen)], notes


def rows_of_blocks(
    trace: Trace, blocks: list[int], threads: Iterable[int] | None
) -> tuple[list[Row], list[str]]:
    """A row a thread, a warp or a block, whichever is the finest that fits. And notes."""
    size, total = trace.launch.threads, trace.launch.blocks
    if threads is not None:
        chosen = reading.ranks("thread", threads, size)
        rows = [_of_thread(trace, block, thread) for block in blocks for thread in chosen]
    elif len(blocks) > 1:
        rows = [Row(block, range(size), named("block", block, trace.launch.grid)) for block in blocks]
    elif size > 32:
        prefix = f"{named('block', blocks[0], trace.launch.grid)}, " * (total > 1)
        rows = [
            Row(blocks[0], range(size)[n : n + 32], f"{prefix}warp {n // 32}") for n in range(0, size, 32)
        ]
    else:
        rows = [_of_thread(trace, blocks[0], thread) for thread in range(size)]
    notes = [f"Showing {numbered('block', blocks)} of {total:,}."] * (len(blocks) < total)
    notes += [f"Showing the first {_MOST_ROWS} of {len(rows):,} rows."] * (len(rows) > _MOST_ROWS)
    notes += ["A mark sits where the first thread of its row takes that step."] * (len(rows[0].threads) > 1)
    return rows[:_MOST_ROWS], notes


def tell(trace: Trace, rows: list[Row], variable: str | None, culprits: list[Event]) -> Story:
    """Fold the events into marks: a loop's repeats into one, and the threads of a row into one."""
    row_of = {(row.block, thread): n for n, row in enumerate(rows) for thread in row.threads}
    events = [*trace.events, *(e for e in culprits if e.kind == "fault")]
    events = [e for e in events if (e.block, e.thread) in row_of and e.kind not in ("start", "end")]
    polls, story = reading.Polls(events), Story()
    final = {(e.block, e.thread): e for e in events if e.kind not in ("sleep", "fence")}
    marks: dict[tuple, Mark] = {}
    passes: Counter[tuple] = Counter()
    latest: dict[tuple[int, int], tuple[tuple, Mark]] = {}
    polling: dict[tuple[int, int], Mark] = {}
    waits: dict[int, Mark] = {}  # a row waits once none of its threads can run
    live = [len(row.threads) for row in rows]
    running, last_store = live.copy(), 0
    for e in events:
        thread, blamed = (e.block, e.thread), e in culprits
        row, kind, since = row_of[thread], e.kind, None
        if kind in ("arrive", "exit"):
            running[row] -= 1
            live[row] -= kind == "exit"
            if blamed or not running[row]:
                mark = story.mark_of[e] = Mark("arrive" if live[row] else "exit", row, [e])
                story.marks.append(mark)
                if live[row]:
                    waits[row] = mark
            continue
        if kind == "leave":
            running[row] += 1
            kind, since = "barrier" if e.name in BARRIERS else "shuffle", waits.pop(row, None)
        elif kind not in ACCESSES:
            if thread in polling and not blamed:
                continue
        elif e.time in polls.last:
            kind = "poll"
        elif e.time in polls.first:
            if not blamed and (e.time in polls.in_vain or final[thread] is e):
                continue
            since = polling.pop(thread, None)
        elif not (blamed or e.atomic or (reading.is_visible(e) and variable in (None, e.name))):
            continue
        lone_read = kind == "read" and len(rows[row].threads) == 1
        apart = e.name == "barrier" or (blamed and kind in ACCESSES and not lone_read)
        step = kind, e.lines, e.name, e.time if apart else 0
        last_step, mark = latest.get(thread) or ((), Mark(kind, row, [e]))
        repeats = step == last_step and kind in ("read", "write") and not e.atomic
        if not repeats or (lone_read and mark.events[0].time < last_store):  # keep its side of a write
            passes[thread, step] += 1
            if (which := (row, step, passes[thread, step])) not in marks:
                marks[which] = Mark(kind, row, [], since)
                story.marks.append(marks[which])
            mark = marks[which]
        mark.events.append(e)
        story.mark_of[e], latest[thread] = mark, (step, mark)
        if kind == "poll":
            polling[thread] = mark
        elif kind in ("write", "update"):
            last_store = e.time
    for e in (e for e in culprits if e in story.mark_of):
        story.mark_of[e].blamed = e
    story.unended = list(dict.fromkeys([*polling.values(), *waits.values()]))
    if variable:
        _fold_barriers(story, rows)
    story.columns = _number_columns(story.marks)
    return story


def _fold_barriers(story: Story, rows: list[Row]) -> None:
    """Of a run of block barriers with nothing to show between them, keep the last."""
    pending: dict[int, list[Mark]] = {}
    dropped: set[Mark | None] = set()
    for mark in story.marks:
        block, e = rows[mark.row].block, mark.events[0]
        if mark.kind == "barrier" and e.name == "barrier" and not mark.blamed:
            earlier = pending.setdefault(block, [])
            if earlier and earlier[0].events[0].time != e.time:
                dropped.update(earlier, (each.since for each in earlier))
                earlier.clear()
            earlier.append(mark)
        elif mark.kind != "arrive":
            pending.pop(block, None)
    story.marks, story.folded = [mark for mark in story.marks if mark not in dropped], bool(dropped)


def _number_columns(marks: list[Mark]) -> int:
    """Rows that take the same step one straight after another share a column, as lanes in lockstep do."""
    column, step = -1, None
    rows: set[int] = set()
    for mark in marks:
        e = mark.events[0]
        if not mark.between_columns:
            company = e.time if mark.kind == "update" or e.name == "cluster barrier" else -e.block
            if (this := (mark.kind, e.lines, e.name, company)) != step or mark.row in rows:
                column, step, rows = column + 1, this, set()
            rows.add(mark.row)
        mark.column = column
    return column + 1
