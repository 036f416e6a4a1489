"""Loads, stores and atomics. Values cross this boundary as unsigned integers."""

import struct
from typing import Any

from ...diagnostics import explain
from ...diagnostics.report import Stop
from ..ir.site import Site
from ..observers import races, undefined
from . import order
from .regions import (
    GLOBAL_SHIFT,
    NOWHERE,
    SHARED_SHIFT,
    SHARED_SLOTS,
    SHARED_WINDOW,
    STACK_WINDOW,
    Region,
    on_stack,
    owner_of,
)
from .state import Thread

_ONES = {size: bytearray(b"\1" * size) for size in (1, 2, 4, 8, 16, 32)}


def find(t: Thread, site: Site, address: int) -> Region:
    """The region that a generic address points into."""
    window = address >> GLOBAL_SHIFT
    if window == SHARED_WINDOW:
        return in_cluster(t, site, address)
    return on_stack(t, address) if window == STACK_WINDOW else t.machine.heap[window]


def in_cluster(t: Thread, site: Site, address: int) -> Region:
    blocks, rank = t.block.cluster.blocks, owner_of(t, address)
    if rank >= len(blocks):
        return NOWHERE
    owner = blocks[rank]
    if not owner.live or not owner.started:
        raise Stop(explain.absent_block(t, site, owner))
    return owner.shared[(address >> SHARED_SHIFT) % SHARED_SLOTS]


def load(t: Thread, site: Site, region: Region, address: int) -> tuple[int, ...]:
    offset, size, machine = (address & region.mask) - region.start, site.size, t.machine
    end = offset + size
    if offset < 0 or end > len(region.data) or offset % size:
        raise Stop(explain.bad_address(t, site, region, address))
    values = site.layout.unpack_from(region.data, offset)
    machine.time += 1
    stale = False
    if site.atomic:
        t.polled = site, region, offset
    if machine.checking:
        t.undefined = None
        if region.written and 0 in region.written[offset:end]:
            _mark_undefined(t, site, region, offset)
        if site.atomic or site.volatile:
            order.hear(t, site, region, offset)
        if (shadow := region.shadow) is None:
            region.was_read = True
        elif site.atomic:
            races.note_atomic((t, machine.time, site), region, shadow, offset)
        elif write := races.note_read((t, machine.time, site), region, shadow, offset):
            # Nothing says that this write has reached another SM yet, so the old value is as good.
            start, old = write[3:]
            if (
                machine.stale_reads
                and write[0].block is not t.block
                and 0 <= offset - start <= len(old) - size
            ):
                values, stale = site.layout.unpack_from(old, offset - start), True
    if machine.events is not None:
        _record(t, site, region, offset, _decode(site, region, values), stale)
    return values


def store(t: Thread, site: Site, region: Region, address: int, *values: int) -> None:
    offset, size, machine = (address & region.mask) - region.start, site.size, t.machine
    end = offset + size
    if offset < 0 or end > len(region.data) or offset % size or region.space == "const":
        raise Stop(explain.bad_address(t, site, region, address))
    old, new = region.data[offset:end], site.layout.pack(*values)
    if old != new:
        region.view[offset:end] = new
        machine.changes += 1
    machine.time += 1
    if machine.checking:
        if region.written:
            region.written[offset:end] = _ONES[size]
        if (shadow := region.shadow or races.first_write(region)) and site.atomic:
            races.note_atomic((t, machine.time, site), region, shadow, offset)
        elif shadow:
            races.note_write((t, machine.time, site, offset, old), region, shadow, offset)
        if site.atomic or site.volatile:
            order.publish(t, site, region, offset)
        elif region.logs:
            region.logs.pop(offset, None)
    if machine.events is not None:
        _record(t, site, region, offset, _decode(site, region, values))


def update(t: Thread, site: Site, region: Region, address: int, *operands: int) -> tuple[int, ...]:
    """An atomic read-modify-write. Returns the old value."""
    offset, size, machine = (address & region.mask) - region.start, site.size, t.machine
    if offset < 0 or offset + size > len(region.data) or offset % size or region.space == "const":
        raise Stop(explain.bad_address(t, site, region, address))
    old = site.layout.unpack_from(region.data, offset)
    new = site.combine(region.space, old, operands)
    if new != old:
        site.layout.pack_into(region.data, offset, *new)
        machine.changes += 1
    machine.time += 1
    t.polled = site, region, offset
    if machine.checking:
        t.undefined = None
        if region.written and 0 in region.written[offset : offset + size]:
            _update_undefined(t, site, region, offset, old, operands)
        if site.observes:
            order.hear(t, site, region, offset)
        if shadow := region.shadow or races.first_write(region):
            races.note_atomic((t, machine.time, site), region, shadow, offset)
        order.publish(t, site, region, offset)
    if machine.events is not None:
        _record(t, site, region, offset, (_decode(site, region, old), _decode(site, region, new)))
    return old


def store_undefined(t: Thread, site: Site, region: Region, address: int, *values: Any) -> None:
    """Follows a store of which some elements are undefined. Most may yet be discarded."""
    size = site.size // len(values)
    for n, value in enumerate(values):
        offset = (address & region.mask) - region.start + n * size
        if not value or not (value.bits & ~_padding_bits(region, offset, size)) % 256**size:
            continue
        if region.written and (region.space == "local" or value.site.action != "shuffle"):
            spoil(region, offset, size, value)
        else:
            undefined.used(t, site, value, "stores the result")


def _padding_bits(region: Region, offset: int, size: int) -> int:
    padding = region.padding
    return sum(padding[(offset + n) % len(padding)] << 8 * n for n in range(size)) if padding else 0


def spoil(region: Region, offset: int, size: int, value: undefined.Undefined) -> None:
    """Mark the bytes that hold a value's undefined bits."""
    assert region.written
    for n in range(size):
        if bits := value.bits >> 8 * n & 255:
            region.written[offset + n] = 0
            region.copied[offset + n] = value._replace(bits=bits)


def _mark_undefined(t: Thread, site: Site, region: Region, offset: int) -> None:
    def element(start: int) -> undefined.Undefined | None:
        assert region.written
        parts = {n: region.copied.get(start + n) for n in range(size) if not region.written[start + n]}
        if not parts:
            return None
        reason = next(filter(None, parts.values()), None) or undefined.arises(
            t, site, lambda: explain.uninitialized(t, site, region, start, time)
        )
        return reason._replace(bits=sum((part.bits if part else 255) << 8 * n for n, part in parts.items()))

    size, time = site.size // len(site.layout.format[1:]), t.machine.time
    t.undefined = [element(start) for start in range(offset, offset + site.size, size)]


def _update_undefined(
    t: Thread, site: Site, region: Region, offset: int, old: tuple, operands: tuple
) -> None:
    assert region.written
    _mark_undefined(t, site, region, offset)
    other = tuple(value ^ 1 for value in old)
    if (
        site.combine(region.space, old, operands) != site.combine(region.space, other, operands)
        or site.observes
    ):
        undefined.used(t, site, next(filter(None, t.undefined)), "builds on it")
    t.undefined = None
    region.written[offset : offset + site.size] = _ONES[site.size]


def _decode(site: Site, region: Region, values: tuple[int, ...]) -> Any:
    """The values as a person would read them. The compiler often moves floats as plain bits."""
    size = site.size // len(values)
    if site.type in ("f32", "f64"):
        region.holds_floats = True
    is_small_integer = all(value >> (8 * size - 9) == 0 for value in values) if size >= 4 else True
    floats = region.dtype[1:] == f"f{size}" or (region.holds_floats and not is_small_integer)
    code = {2: "e", 4: "f", 8: "d"}[size] if floats else site.layout.format[1].lower()
    decoded = struct.unpack(f"<{len(values)}{code}", site.layout.pack(*values))
    return decoded if len(values) > 1 else decoded[0]


def _record(t: Thread, site: Site, region: Region, offset: int, value: Any, stale: bool = False) -> None:
    if region.space in ("shared", "global"):
        name, index = region.element(offset, site.size // len(site.layout.format[1:]))
        owner = region.owner if region.space == "shared" else None
        where = {"name": name, "space": region.space, "offset": offset, "size": site.size, "index": index}
        where["extent"] = 0 if region.dtype else len(region.data)
        if site.order:
            where |= {"order": site.order, "scope": ("block", "cluster", "device")[site.scope]}
            where["reduction"] = site.reduction
            if site.action != "write":
                where["source"] = region.strong_writes.get((offset, site.size), 0)
        if site.action != "read":
            overlapped = [(o, n) for o, n in region.strong_writes if -n < o - offset < site.size]
            for key in overlapped:
                del region.strong_writes[key]
            if site.order:
                region.strong_writes[offset, site.size] = t.machine.time
        t.machine.record(
            site.action, t, site, **where, value=value, peer=owner, stale=stale, atomic=site.atomic
        )
