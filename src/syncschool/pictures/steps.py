"""Line up what threads or blocks did as logical steps, whichever order the schedule ran them in."""

import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from ..checker import Event, Trace
from .reading import ACCESSES, BARRIERS, GRID_BARRIER, Polls, cluster_of, is_visible, only_looks, sources

_MOST_STEPS = 400
_LOOK_AHEAD = 12


@dataclass(eq=False)
class Node:
    """One statement run by one actor (a thread or a block), or one meeting of several."""

    kind: str  # "access", "fence", "shuffle", "vote", "stuck", or the name of a barrier
    lines: tuple[int, ...]
    actors: list[int]
    events: list[Event]
    after: set["Node"] = field(default_factory=set)  # the writes that it was bound to see
    peers: dict[int, int] = field(default_factory=dict)  # whom each lane of a shuffle reads
    offers: dict[int, int] = field(default_factory=dict)  # and the bits that each gives
    users: set[int] = field(default_factory=set)  # lanes that store or vote before their next shuffle

    @property
    def key(self) -> tuple[str, tuple[int, ...]]:
        return self.kind, self.lines

    @property
    def action(self) -> str:
        kinds = {event.kind for event in self.events}
        return next((kind for kind in ("update", "write", "read") if kind in kinds), self.kind)


class Link(NamedTuple):
    """An arrow between two actors' nodes.

    seen, signal   from a write to a plain or an atomic read that saw it
    race           the same, but nothing promised that it would
    missed, stale  from a write to a read that came too early for it, or got the older value
    older          to such a read, from the write that it saw instead
    overtakes      from a read to a later write that could have come first
    """

    kind: str
    source: Node
    target: Node


@dataclass
class Flow:
    rows: list[list[Node]]
    links: list[Link]
    racing: list[Node]
    variables: list[str]
    complete: bool


def follow(trace: Trace, block: int | None, variable: str | None) -> Flow:
    """The steps of one block's threads or, with no block, of all the blocks."""
    actor = attrgetter("block" if block is None else "thread")
    events = [e for e in trace.events if block is None or e.block == block]
    in_vain, saw = Polls(events).in_vain, sources(events)
    accesses = {e.time: e for e in events if is_visible(e) and e.time not in in_vain}
    seen = [(w, e) for e in accesses.values() for w in saw.get(e.time, ()) if actor(w) != actor(e)]
    races = [(accesses[a], accesses[b]) for a, b in trace.races if a in accesses and b in accesses]
    races = [(a, b) for a, b in races if actor(a) != actor(b)]
    names = {variable} if variable else {second.name for _, second in seen + races}
    kept = {e.time for e in accesses.values() if e.name in names}
    if not variable or any(accesses[time].space == "shared" for time in kept):  # show the results too
        kept |= {e.time for e in accesses.values() if e.space == "global" and e.kind != "read"}
    programs = _of_blocks(trace, events, kept) if block is None else _of_threads(events, kept)
    nodes = [node for program in programs.values() for node in program if node.kind == "access"]
    node_at = {e.time: node for node in nodes for e in node.events}
    seen = [(w, r) for w, r in seen if w.name in names and w.time in node_at]
    seen = [(w, r) for w, r in seen if w.kind != r.kind or only_looks(r)]  # not from ticket to ticket
    races = [(a, b) for a, b in races if a.name in names and a.time in node_at and b.time in node_at]
    unordered = {(a.time, b.time) for a, b in races}
    for write, read in seen:
        if (write.time, read.time) not in unordered:
            node_at[read.time].after.add(node_at[write.time])
    rows, complete = _line_up(programs)
    racing = list(dict.fromkeys(node_at[e.time] for pair in races for e in pair))
    return Flow(rows, _links(seen, races, node_at, rows), racing, sorted(names), complete)


def _links(
    seen: list[tuple[Event, Event]], races: list[tuple[Event, Event]], node_at: dict[int, Node],
    rows: list[list[Node]],
) -> list[Link]:  # fmt: skip
    depth = {node: n for n, row in enumerate(rows) for node in row}
    kinds = {(node_at[w.time], node_at[r.time]): "signal" if r.atomic else "seen" for w, r in seen}
    sources_of: dict[int, list[Event]] = defaultdict(list)
    for write, read in seen:
        sources_of[read.time].append(write)
    for pair in races:
        read, write = pair if pair[0].kind == "read" else pair[::-1]
        reader, writer = node_at[read.time], node_at[write.time]
        if read.kind != "read" or reader not in depth or writer not in depth:
            continue
        if write in sources_of[read.time]:
            kinds[writer, reader] = "race"
        elif read.stale or depth[writer] < depth[reader]:
            kinds.setdefault((writer, reader), "stale" if read.stale else "missed")
            kinds.update({(node_at[older.time], reader): "older" for older in sources_of[read.time]})
        elif depth[writer] > depth[reader]:
            kinds.setdefault((reader, writer), "overtakes")
        else:
            kinds.update({(node_at[older.time], reader): "race" for older in sources_of[read.time]})
    return [Link(kind, *ends) for ends, kind in kinds.items()]


def _same_statement(before: Event, event: Event) -> bool:
    """A statement's reads and the write that they feed make one node."""
    return before.lines == event.lines and before.kind in ("read", event.kind)


def _add_access(nodes: list[Node], actor: int, event: Event) -> None:
    if nodes and nodes[-1].kind == "access" and _same_statement(nodes[-1].events[-1], event):
        nodes[-1].events.append(event)
    else:
        nodes.append(Node("access", event.lines, [actor], [event]))


def _of_threads(events: list[Event], kept: set[int]) -> dict[int, list[Node]]:
    programs: dict[int, list[Node]] = defaultdict(list)
    meetings: dict[object, Node] = {}
    waiting: dict[int, Event] = {}
    cluster_barriers: Counter[int] = Counter()
    last_shuffle: dict[int, Node] = {}
    for e in events:
        if e.kind in ACCESSES and e.time in kept:
            _add_access(programs[e.thread], e.thread, e)
        elif e.kind == "arrive":
            waiting[e.thread] = e
        elif e.kind == "leave":
            # Threads may leave a cluster barrier at different times, and any other meeting only together.
            cluster_barriers[e.thread] += e.name == "cluster barrier"
            which = e.name, cluster_barriers[e.thread] if e.name == "cluster barrier" else e.time
            kind = e.name if e.name in (*BARRIERS, "shuffle") else "vote"
            node = meetings.setdefault(which, Node(kind, e.lines, [], [e]))
            node.actors.append(e.thread)
            programs[e.thread].append(node)
            arrival = waiting.pop(e.thread)
            if e.peer is not None:
                node.peers[e.thread], node.offers[e.thread] = e.peer, arrival.value
                last_shuffle[e.thread] = node
        votes = e.kind == "leave" and e.name not in (*BARRIERS, "shuffle")
        if (votes or e.kind in ("write", "update")) and e.thread in last_shuffle:
            last_shuffle[e.thread].users.add(e.thread)
    for thread, e in waiting.items():
        programs[thread].append(Node("stuck", e.lines, [thread], [e]))
    return {thread: _without_repeats(nodes) for thread, nodes in programs.items()}


def _without_repeats(nodes: list[Node]) -> list[Node]:
    """A wide value takes several shuffles, and grid.sync() two barriers. Each is drawn once."""
    kept = nodes[:1]
    for before, node in pairwise(nodes):
        if node.kind == "shuffle" == before.kind and node.peers == before.peers:
            kept[-1].users |= node.users
            if node.lines == before.lines:
                kept[-1].offers = {}  # half a value means nothing
        elif node.kind != "barrier" or node.key != before.key or len(node.actors) != len(before.actors):
            kept.append(node)
    return kept


def _of_blocks(trace: Trace, events: list[Event], kept: set[int]) -> dict[int, list[Node]]:
    """The threads of a block that run the same statement between the same barriers share a node."""
    programs: dict[int, list[Node]] = defaultdict(list)
    nodes: dict[tuple, Node] = {}
    barriers: Counter[tuple] = Counter()
    passes: Counter[tuple] = Counter()
    latest: dict[tuple[int, int], tuple[Event, Node]] = {}

    def join(e: Event, kind: str, company: object, phase: int = 0) -> Node:
        step = kind, () if kind.endswith("barrier") else e.lines, phase
        passes[e.block, e.thread, step] += 1
        node = nodes.setdefault((company, step, passes[e.block, e.thread, step]), Node(kind, e.lines, [], []))
        if e.block not in node.actors:
            node.actors.append(e.block)
            programs[e.block].append(node)
        return node

    for e in events:
        thread = e.block, e.thread
        if e.kind == "leave" and e.name in ("barrier", "cluster barrier"):
            barriers[thread] += 1
            latest.pop(thread, None)
            if e.name == "cluster barrier":
                join(e, e.name, cluster_of(trace, e.block))
        elif e.kind == "update" and e.name == GRID_BARRIER:
            join(e, "grid barrier", None)
        elif e.kind == "fence" and e.name != "block":
            join(e, "fence", e.block, barriers[thread])
            latest.pop(thread, None)
        elif e.kind in ACCESSES and e.time in kept:
            continues = thread in latest and _same_statement(latest[thread][0], e)
            node = latest[thread][1] if continues else join(e, "access", e.block, barriers[thread])
            node.events.append(e)
            latest[thread] = e, node
    for block, program in programs.items():
        inside_barriers = {node.lines for node in program if node.kind.endswith("barrier")}
        programs[block] = [n for n in program if n.kind != "fence" or n.lines not in inside_barriers]
    return programs


def _line_up(programs: dict[int, list[Node]]) -> tuple[list[list[Node]], bool]:
    """Run the actors in imagined lockstep: each row is one statement, for all who can take it together."""
    left = {actor: nodes[::-1] for actor, nodes in programs.items() if nodes}
    placed: set[Node] = set()
    rows: list[list[Node]] = []
    while left and len(rows) < _MOST_STEPS:
        heads = Counter(nodes[-1] for nodes in left.values())
        met = [node for node, count in heads.items() if count == len(node.actors)] or list(heads)
        ready = [node for node in met if node.after <= placed] or met
        # A statement waits for those who have something else to do before they come to it.
        awaited = {
            key
            for actor in (node.actors[0] for node in ready)
            if actor in left
            for key in _coming(left[actor])
        }
        key = min({node.key for node in ready}, key=lambda key: (key in awaited, key[1][::-1], key[0]))
        rows.append([node for node in ready if node.key == key])
        placed.update(rows[-1])
        for actor in list(left):
            while left[actor] and left[actor][-1] in placed:
                left[actor].pop()
            if not left[actor]:
                del left[actor]
    return rows, not left


def _coming(stack: list[Node]) -> list[tuple]:
    keys = []
    for before, node in pairwise(stack[: -_LOOK_AHEAD - 1 : -1]):
        if before.kind.endswith("barrier") or node.key == stack[-1].key:
            break
        keys.append(node.key)
    return keys


def as_numbers(words: dict[int, int]) -> dict[int, Any]:
    """A shuffle moves bare bits. Small ones are integers; others count only if all are modest floats."""
    packed = struct.pack(f"<{len(words)}I", *(word & 0xFFFFFFFF for word in words.values()))
    integers, floats = (struct.unpack(f"<{len(words)}{code}", packed) for code in "if")
    if all(abs(value) < 2**23 for value in integers):
        return dict(zip(words, integers, strict=True))
    if all(value == 0 or 1e-9 < abs(value) < 1e9 or abs(value) == float("inf") for value in floats):
        return dict(zip(words, floats, strict=True))
    return {}
