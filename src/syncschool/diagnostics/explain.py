"""Put faults other than races and deadlocks into words."""

import re

from ..program import Program
from ..ptx import Place
from ..sim.ir.site import Site
from ..sim.machine.regions import Region
from ..sim.machine.state import Block, Thread, lanes_of
from .report import Finding
from .words import block_name, element, element_size, numbered, quote, source_quote, turned_away, verb, who


def bad_launch(program: Program, why: str, cooperative: bool) -> Finding:
    """The launch is not in the source, so this quotes the kernel and what in it the launch must serve."""
    heading = re.findall(r"\.loc\s+(\d+) (\d+) (\d+)", program.entry.text)[:1]
    notes = dict.fromkeys(program.lines(tuple(Place(*map(int, p)) for p in heading)), "cannot start")
    variables = program.module.variables
    for instruction in (each for function in program.functions for each in function.body.instructions):
        used = [
            variables[name] for name in instruction.operands if isinstance(name, str) and name in variables
        ]
        if cooperative and "resident" in why and instruction.opcode == "trap":
            notes |= dict.fromkeys(program.lines(instruction.places), "waits for every block")
        elif "shared memory" in why and any(v.space == "shared" and not v.size for v in used):
            notes |= dict.fromkeys(program.lines(instruction.places), "uses the dynamic shared memory")
    quotes = [source_quote(program, line, note) for line, note in notes.items()]
    return Finding("bad-launch", "bad launch", quotes, why)


def bad_address(t: Thread, site: Site, region: Region, address: int) -> Finding:
    offset, size = (address & region.mask) - region.start, element_size(site)
    quotes = quote(t, site, f"{who(t)} {verb(site)}")

    def finding(title: str, why: str, fix: str) -> Finding:
        return Finding("out-of-bounds", title, quotes, why, fix, variable=region.name)

    if not region.space:
        return finding(
            "null pointer" if address < 4096 else "wild pointer",
            "The address is not in or near any argument or variable of this launch.",
            "check how the pointer and its index were computed. An unsigned index below zero is huge.",
        )
    name = element(t, site, region, offset)
    if offset < 0 or offset + site.size > len(region.data):
        unit = int(region.dtype[2:]) if region.dtype else size
        extent = f"{len(region.data) // unit:,} elements of {unit} bytes"
        if region.space == "local":
            why = f"It is at byte {offset:,}; the thread's local arrays take {len(region.data):,} bytes."
        else:
            why = f"{region.name} has {extent}." + f" This access takes {site.size}." * (site.size > unit)
        fix = "check the index against the length; the last block or warp is often only partly filled."
        if offset < 0:
            fix = "see what takes the index below zero: often thread 0's neighbour, or a signed type."
        elif region.space in ("local", "const"):
            fix = "size the array for the largest index, or mend the index."
        elif region.space == "shared":
            fix = "size the array for the block that is launched, or mend the index."
            if len(region.data) == t.machine.launch.shared_mem:
                why += f" Its size comes from the launch: shared_mem={len(region.data)}."
                fix = "pass shared_mem in bytes, enough for every element, or mend the index."
        space = "constant" if region.space == "const" else region.space
        return finding(f"out of bounds in {space} memory, {name}", why, fix)
    if offset % site.size:
        return finding(
            f"misaligned access in {region.space} memory, {name}",
            f"An access of {site.size} bytes must start at a multiple of that; this is at byte {offset:,}.",
            "align the data, or use narrower accesses at its edges.",
        )
    return finding(f"write to constant memory, {name}", "A kernel can only read it.", "make it __device__.")


def absent_block(t: Thread, site: Site, owner: Block) -> Finding:
    state, when = ("has exited", "before any block exits") if owner.started else ("has not started", "first")
    return Finding(
        "race",
        f"race with the lifetime of a block's shared memory: {block_name(t, owner)} {state}",
        quote(t, site, f"{who(t)} {verb(site)}"),
        "A block's shared memory exists only while that block runs, and nothing here ensures that it does.",
        f"cluster.sync() {when}.",
    )


def uninitialized(t: Thread, site: Site, region: Region, offset: int, time: int) -> Finding:
    fix = "write every element that will be read, padding included, or skip the ones past the end."
    if site.rewrite or site.action == "update":
        fix = "give every element a starting value before anything adds to it"
        fix += ", with a barrier in between." if region.space == "shared" else "."
    return Finding(
        "uninitialized-read",
        f"uninitialized read of {region.space} memory, {element(t, site, region, offset)}",
        quote(t, site, f"{who(t)} {verb(site)}"),
        f"Nothing has written it. {region.space.capitalize()} memory starts with whatever was left there.",
        fix,
        variable=region.name,
        times=(time,),
    )


def copy_in_flight(t: Thread, site: Site, region: Region, offset: int) -> Finding:
    return Finding(
        "uninitialized-read",
        f"read of an unfinished asynchronous copy, {element(t, site, region, offset)}",
        quote(t, site, f"{who(t)} starts the copy"),
        "The data may not have arrived until the thread that started the copy has waited for it.",
        "wait for the copy, and then __syncthreads() if other threads read it.",
        variable=region.name,
    )


def absent_lane(t: Thread, site: Site, lane: int, live: int, time: int) -> Finding:
    quotes = quote(t, site, f"{who(t)} fetches from lane {lane}")
    fix = "keep all lanes in the shuffle and give the spare ones a neutral value, or discard what they send."
    if not t.warp.present >> lane & 1:
        reason = "does not exist: the block's size is no multiple of 32"
    else:
        reason = "is not in the mask" if live >> lane & 1 else "takes no part in this shuffle, and has exited"
        quotes += turned_away(t.warp.threads[lane], site)
        if t.warp.parted_at:
            quotes += quote(t, t.warp.parted_at, "sees only some of the warp")
            fix = "name the lanes that you need. __activemask() gives only those that happen to be here."
    return Finding(
        "warp-mask",
        "shuffle from an absent lane",
        quotes,
        f"Lane {lane} {reason}. What comes from it is undefined, and the kernel goes on to use it.",
        fix,
        times=(time,),
    )


def caller_not_in_mask(t: Thread, mask: int) -> Finding:
    return Finding(
        "warp-mask",
        f"a lane calls a {t.site.action} without being in its mask",
        quote(t, t.site, f"{who(t)} is lane {t.lane}"),
        f"The mask {mask:#010x} names {numbered('lane', lanes_of(mask)) if mask else 'no lane'}. "
        "Every caller must be named in it.",
        "name the lanes that make the call. Under a branch, take the mask from __ballot_sync before it.",
    )


def out_of_step(t: Thread, early: Site, other: Thread, late: Site) -> Finding:
    return Finding(
        "warp-mask",
        f"a {early.action} is answered by lanes that are at a later one",
        quote(t, early, f"{who(t)} calls this")
        + quote(other, late, f"{who(other)} is already here")
        + turned_away(other, early),
        "The mask names lanes that skip the first call. Their next call is paired with it, and from then "
        "on the lanes are one call apart.",
        "move the call out of the branch or uneven loop, or take its mask from a ballot before it.",
    )


def different_barriers(a: Thread, b: Thread) -> Finding:
    a, b = sorted((a, b), key=lambda t: t.site.pc)
    parting = turned_away(b, a.site) or turned_away(a, b.site)
    return Finding(
        "barrier-divergence",
        "threads of one block wait at different barriers",
        quote(a, a.site, f"{who(a)} waits here") + quote(b, b.site, f"{who(b)} waits here") + parting,
        "All threads of a block must reach the same __syncthreads(). Under a condition that differs "
        "between them the behaviour is undefined: the block may hang, or the barriers may pair up wrongly.",
        "move the barrier out of the branch or the uneven loop, and keep only the work inside.",
    )


def early_exit(t: Thread, splits_warp: bool) -> Finding:
    gone = [32 * warp.rank + lane for warp in t.block.warps for lane in lanes_of(warp.present & ~warp.live)]
    leaver = t.block.warps[gone[0] // 32].threads[gone[0] % 32]
    why = f"In {block_name(t, t.block)}, {numbered('thread', gone)} exited without coming to it. "
    if splits_warp:
        why += "That splits a warp. A barrier under a condition that differs within the block is undefined."
    else:
        why += (
            "A barrier does not wait for warps that have exited, so this works if they had nothing to give."
        )
    return Finding(
        "barrier-divergence",
        "only part of the block reaches a barrier",
        quote(t, t.site, f"{t.block.live} of {t.machine.launch.threads} threads arrive")
        + turned_away(leaver, t.site),
        why,
        "let every thread reach the barrier, and guard only the work with an if. That rules out an early "
        "return, and a loop that some threads leave before others.",
        "error" if splits_warp else "warning",
    )


def failed_assertion(t: Thread, site: Site, condition: str) -> Finding:
    return Finding(
        "bad-launch",
        f"assertion failed: {condition}",
        quote(t, site, f"{who(t)} stops the kernel"),
        "The kernel's own check rejects this launch or its data.",
    )


def trap(t: Thread, site: Site) -> Finding:
    quotes = quote(t, site, f"{who(t)} stops the kernel")
    if t.machine.program.syncs_grid and not t.machine.launch.cooperative:
        return Finding(
            "bad-launch",
            "grid.sync() in an ordinary launch",
            quotes,
            "Only a cooperative launch promises that all blocks are resident at once, and gives the grid "
            "the counter that its barrier needs.",
            "launch with cooperative=True.",
        )
    return Finding("bad-launch", "the kernel trapped", quotes, "It ran __trap(), or a library check failed.")


def stack_overflow(t: Thread, site: Site) -> Finding:
    quotes = quote(t, site, f"{who(t)} is here")
    return Finding(
        "out-of-bounds", "stack overflow", quotes, "Calls nest hundreds deep.", "end the recursion."
    )
