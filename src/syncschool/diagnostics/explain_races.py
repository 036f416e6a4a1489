"""Put a race into words: who, where, why nothing orders them, and what usually mends it."""

from ..sim.ir.site import DEVICE
from ..sim.machine.regions import Region
from ..sim.machine.state import Thread
from .report import Finding
from .words import element, quote, verb, who


def race(first: tuple, second: tuple, region: Region, cell: int, lacks_fence: bool, mild: bool) -> Finding:
    (a, a_time, a_site, *_), (b, b_time, b_site, *_) = first, second
    why, fix = _diagnose(first, second, region, lacks_fence)
    if mild:
        why += " Because that access bypasses the cache it works on today's GPUs, but nothing promises that."
    quotes = quote(a, a_site, f"{who(a)} {verb(a_site)}") + quote(b, b_site, f"{who(b)} {verb(b_site)}")
    if a.warp is b.warp and a.warp.parted_at:
        quotes += quote(a, a.warp.parted_at, "sees only some of the warp")
        why += " __activemask() gives the lanes that happen to be together; the rest may come separately."
        fix = "take the mask from __ballot_sync before the lanes can part, so that all agree on it."
    title = f"race in {region.space} memory, {element(b, b_site, region, cell)}"
    severity = "warning" if mild else "error"
    return Finding("race", title, quotes, why, fix, severity, region.name, (a_time, b_time))


def _diagnose(first: tuple, second: tuple, region: Region, lacks_fence: bool) -> tuple[str, str]:
    (a, _, a_site, *_), (b, _, b_site, *_) = first, second
    if a_site.atomic and b_site.atomic:
        return (
            "Both are atomic, but the scope of one does not reach the other thread.",
            "use device scope: atomicAdd and not atomicAdd_block, or cuda::thread_scope_device.",
        )
    if lacks_fence and b_site.action != "update":
        return (
            "The first thread fenced and then signalled. The signal was seen, but no fence follows it on "
            "the second thread's side, so its access may still come first.",
            "__threadfence() after the ticket or flag is read, or read it with memory_order_acquire.",
        )
    if through_flag := _broken_handover(first, second, region):
        return through_flag
    if a_site.rewrite and a_site.rewrite == b_site.rewrite:
        return (
            "Each thread reads this one location and then writes it. Both can read the same old value, and "
            "then one of the two updates is lost.",
            f"an atomic such as atomicAdd or atomicMax. If they are meant to take turns, {_barrier(a, b)}.",
        )
    if _same_statement(first, second):
        return (
            "Both threads write this one location, and which write lands last is not defined. That is a "
            "race even where the two values are equal.",
            "give each thread its own location, let only one write, or use an atomic such as atomicAdd.",
        )
    volatile = " volatile forces the accesses to happen, not their order." * (
        a_site.volatile or b_site.volatile
    )
    mixed = " An atomic is safe only against other atomics." * (
        a_site.atomic != b_site.atomic and not volatile
    )
    early = " The write can come before the read has happened." * (a_site.action == "read")
    no_barrier = _mistaken_for_barrier(first, second)
    if a.warp is b.warp:
        return (
            f"Both are in warp {a.warp.rank} and nothing orders them.{volatile}{mixed or early}{no_barrier}",
            "__syncwarp() between the two, or pass the value with a shuffle."
            if len(a.block.warps) > 1
            else "a barrier between the two: __syncthreads(), or __syncwarp() if they always share a warp.",
        )
    if a.block is b.block:
        return (
            f"They are in warps {a.warp.rank} and {b.warp.rank}, with no block barrier between "
            f"the two accesses.{volatile}{mixed or early}{no_barrier}",
            "__syncthreads() between the two. A buffer that a loop reuses needs one after the reads as well.",
        )
    if a.block.cluster is b.block.cluster:
        return (
            f"They are in different blocks of a cluster, and nothing orders them.{mixed}",
            "cluster.sync() between the two.",
        )
    if a.machine.program.syncs_grid:
        reads = "read" in (a_site.action, b_site.action)
        reused = " Either the read comes too early, or the buffer is reused too soon." * reads
        return (
            f"They are in different blocks, with no grid barrier between the two accesses.{mixed or reused}",
            "grid.sync() between the two. A buffer that a loop reuses needs one after the reads as well, "
            "or two buffers that take turns.",
        )
    if _too_narrow(first, second):
        return (
            "They are in different blocks. A fence or atomic of block scope orders nothing between blocks.",
            "device scope on both sides: __threadfence() and atomicAdd, or cuda::thread_scope_device.",
        )
    return (
        f"They are in different blocks, and nothing orders one block against another.{volatile}{mixed}",
        "a second launch, grid.sync() in a cooperative launch, or an atomic flag with a fence on each side.",
    )


def _broken_handover(first: tuple, second: tuple, region: Region) -> tuple[str, str] | None:
    """The second thread, or its block, has gone by a flag, a ticket or a lock."""
    (a, time, a_site, *_), (b, _, b_site, *_) = first, second
    if a.machine.program.syncs_grid:  # which polls a counter, but not one of the author's
        return None
    if a.block is b.block:
        waited = b.polled and b.polled[0].decides and b.polled[0].lines not in (a_site.lines, b_site.lines)
    else:
        listened = b.polled if b_site.volatile and b_site.rewrite else b.block.listened
        waited = listened and region.space == "global" and not _too_narrow(first, second)
    if not waited or not a.block.signalled_at or a_site.atomic or b_site.atomic:
        return None
    if a.block.signalled_at < time:
        why = "The second thread goes by a flag or counter, but no signal has followed the first access yet."
    else:
        why = (
            "A signal follows the first access, but that access is not ordered before it, so the signal can "
            "arrive first. A fence covers its own thread, and others only through a barrier before it."
        )
    return (
        why,
        "in order: the access, a barrier if another thread signals, __threadfence(), the signal. "
        "Then on the other side: wait for the signal, __threadfence(), a barrier, the access.",
    )


def _too_narrow(first: tuple, second: tuple) -> bool:
    return any(t.block.used_narrow_scope or site.scope < DEVICE for t, _, site, *_ in (first, second))


def _barrier(a: Thread, b: Thread) -> str:
    if a.block is b.block:
        return f"{'__syncwarp()' if a.warp is b.warp else '__syncthreads()'} between them"
    return "separate launches or grid.sync()"


def _mistaken_for_barrier(first: tuple, second: tuple) -> str:
    """What the second thread has passed between the two accesses that looks like a barrier and is none."""
    (a, _, a_site, *_), (b, _, b_site, *_) = first, second
    low, high = sorted((a_site.pc, b_site.pc))
    latest = getattr(b, "site", a_site)
    if (
        a.warp is b.warp
        and low < latest.pc < high
        and latest.action in ("shuffle", "vote", "match", "warp reduction")
    ):
        return f" A {latest.action} makes lanes meet, but it orders no memory."
    if low < latest.pc < high and latest.action == "__syncwarp":
        return " __syncwarp() holds only the lanes in its mask."
    return " A fence makes no thread wait for another." * bool(b.fenced and not b.block.signalled_at)


def _same_statement(first: tuple, second: tuple) -> bool:
    """Two threads run `x = ...` or `x += ...` on the same x, with no loop or barrier in between."""
    a, b = first[2], second[2]
    return a is b and a.action == "write"
