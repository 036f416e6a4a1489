"""Tell that a run will never end, and say who waits for what."""

from collections.abc import Callable, Hashable, Iterable
from types import GeneratorType
from typing import Any

from ..sim.ir.layout import GRID_COUNTER
from ..sim.ir.site import Site
from ..sim.machine.state import Block, Thread, lanes_of, mask_of
from .report import Finding, Quote
from .words import element, numbered, quote, turned_away, who

_MOST_STATES = 96  # a thread that passes through more than this is computing, not waiting


def state_of(t: Thread) -> Hashable:
    """Where a thread is and what its registers hold, through all the calls that it is in."""
    state: list[Any] = []
    call: Any = t.steps
    while isinstance(call, GeneratorType) and call.gi_frame:
        state.append(call.gi_frame.f_lasti)
        state += [value for value in call.gi_frame.f_locals.values() if isinstance(value, int | float)]
        call = call.gi_yieldfrom
    return tuple(state)


def proven(step_everyone: Callable[[], list[Thread] | None]) -> bool:
    """Whether every thread that can run only revisits its states. The callback gives None on any progress."""
    seen: dict[Thread, set[Hashable]] = {}
    longest = calm = 0
    while calm <= 2 * longest:
        threads = step_everyone()
        if threads is None or longest > _MOST_STATES:
            return False
        calm += 1
        for t in threads:
            states, state = seen.setdefault(t, set()), state_of(t)
            if state not in states:
                states.add(state)
                longest, calm = max(longest, len(states)), 0
    return True


def describe(blocks: list[Block], unstarted: Iterable[int], sites: list[Site], budget: int = 0) -> Finding:
    """The finding for blocks that are stuck; or, given the budget that they used up, may be."""
    if not budget and (finding := _unanswered_mask(blocks)):
        return finding
    quotes, looping = _who_waits(blocks, sites)
    if budget:
        return Finding(
            "deadlock",
            f"undecided: no thread finished in {budget:,} steps",
            quotes,
            "Either a loop never ends, or this launch is too much work to simulate.",
            "check the loop's exit condition, try a smaller input, or raise SYNCSCHOOL_MAX_STEPS.",
        )
    if never := list(unstarted):
        why = (
            f"The GPU is full with {len(blocks):,} blocks, and none can finish. {len(never):,} more never "
            f"started ({numbered('block', never)}): a block gets a place only when another one ends."
        )
        fix = (
            "launch no more blocks than are resident at once, with cooperative=True, and loop over the work."
        )
    elif looping:
        why, fix = _endless(looping[0])
    else:
        why = "Every thread waits at a barrier that the others will never reach."
        fix = "make all participants reach the same barriers in the same order."
        fix += " A barrier's thread count must be the number that come." * any(b.meetings for b in blocks)
    return Finding("deadlock", "deadlock", quotes, why, fix)


def _endless(t: Thread) -> tuple[str, str]:
    """Why this thread's loop does not end, and the usual fix."""
    why = "Memory has stopped changing, and every thread that can run goes round the same loop."
    if not _polls(t):
        return (
            f"{why} If it waits on a plain variable, the compiler may have read that once, before the loop.",
            "check the loop's exit condition. Read a flag that another thread sets with an atomic load.",
        )
    if _at_grid_sync(t):
        return (
            "grid.sync() waits for every block of the launch, and some block has exited or waits elsewhere.",
            "let every thread of every block make each call, and guard only the work with an if.",
        )
    if t.polled and t.polled[0].swaps:
        return (
            f"{why} If this is a lock, its holder has exited or is itself waiting.",
            "release a lock on every path and before any barrier, and take several locks in one fixed order.",
        )
    return (
        why,
        "see that the value waited for is written by a thread that can run, and stays long enough to be "
        "seen. A counter that is reset for the next round can be missed; count upwards instead.",
    )


def _polls(t: Thread) -> bool:
    return bool(t.polled and t.polled[0].decides)


def _at_grid_sync(t: Thread) -> bool:
    return bool(t.polled and t.polled[1] is t.machine.heap[GRID_COUNTER])


def _blocked(block: Block) -> list[Thread]:
    at_barriers = [*block.waiting.values(), *(meeting.waiting for meeting in block.meetings.values())]
    in_warps = [waiting for warp in block.warps for waiting in warp.waiting.values()]
    at_cluster = [t for t in block.cluster.meeting.waiting if t.block is block]
    return [t for waiting in (*at_barriers, *in_warps, at_cluster) for t in waiting]


def _who_waits(blocks: list[Block], sites: list[Site]) -> tuple[list[Quote], list[Thread]]:
    groups: dict[tuple[bool, tuple[int, ...]], list[tuple[Thread, Site]]] = {}
    for block in blocks:
        for t in (t for warp in block.warps for t in warp.ready + warp.aside):
            site = t.polled[0] if t.polled and t.polled[0].decides else sites[t.pc]
            groups.setdefault((False, site.lines), []).append((t, site))
        for t in _blocked(block):
            groups.setdefault((True, t.site.lines), []).append((t, t.site))
    quotes = []
    for (blocked, _), members in sorted(groups.items())[:6]:
        t, site = members[0]
        count = f"{len(members):,} threads of {numbered('block', (m.block.rank for m, _ in members))}"
        subject, s = (count, "") if len(members) > 1 else (who(t), "s")
        if blocked:
            note = f"{subject} wait{s} at this {site.action}"
        elif _at_grid_sync(t):
            note = f"{subject} wait{s} for the other blocks"
        elif t.polled and t.polled[0] is site:
            _, region, offset = t.polled
            value = site.layout.unpack_from(region.data, offset)[0]
            if len({m.polled[1:] for m, _ in members if m.polled}) > 1:
                subject, s = f"{subject} poll; {who(t)}", "s"
            note = f"{subject} poll{s} {element(t, site, region, offset)}, which is {value}"
        else:
            note = f"{subject} loop{s} here"
        quotes += quote(t, site, note)
    return quotes, [members[0][0] for (blocked, _), members in groups.items() if not blocked]


def _unanswered_mask(blocks: list[Block]) -> Finding | None:
    """A warp primitive whose mask names lanes that are themselves waiting somewhere else."""
    for block in blocks:
        for warp in block.warps:
            for (_, mask), waiting in warp.waiting.items():
                missing = mask & warp.live & ~mask_of(waiting)
                if missing & mask_of(warp.ready + warp.aside):
                    continue
                t, other = waiting[0], warp.threads[lanes_of(missing)[0]]
                came, absent = (numbered("lane", lanes_of(m)) for m in (mask_of(waiting), missing))
                return Finding(
                    "warp-mask",
                    f"a {t.site.action} waits for lanes that never come",
                    quote(t, t.site, f"called by {came} of warp {warp.rank}")
                    + quote(other, other.site, f"{who(other)} waits here")
                    + turned_away(other, t.site),
                    f"The mask {mask:#010x} also names {absent}. Every named lane that has not exited "
                    "must make the same call with the same mask.",
                    "move the call out of the branch or loop, or take its mask from a ballot before it.",
                )
    return None
