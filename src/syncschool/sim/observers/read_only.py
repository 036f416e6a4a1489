"""Memory that a kernel takes to be fixed: unset constants, and __ldg of what it has itself written."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ..ir.ops import Space
from ..ir.site import Site
from ..machine.state import Machine, Region, Thread, Values, Write
from .evidence import Access, Evidence, Sink


@dataclass
class UnsetConstant(Evidence):
    read: Access
    region: Region
    offset: int

    @property
    def key(self) -> Hashable:
        return UnsetConstant, self.region.name


@dataclass
class CachedRead(Evidence):
    write: Access
    read: Access
    region: Region
    offset: int

    @property
    def key(self) -> Hashable:
        return CachedRead, self.region.name, self.read.site.lines


class ReadOnly:
    def __init__(self, machine: Machine, sink: Sink, sites: list[Site]) -> None:
        self._sink, self._uses_cache = sink, any(site.read_only for site in sites)
        machine.on.allocated.append(self._watch)

    def _watch(self, region: Region) -> None:
        if region.is_unset:
            region.on_read += (self._read_constant,)
        elif self._uses_cache and region.space == Space.GLOBAL and not region.is_input:
            shadow = _Shadow(self._sink, bytearray(region.size))
            region.on_read += (shadow.read,)
            region.on_write += (shadow.write,)

    def _read_constant(self, t: Thread, site: Site, region: Region, offset: int, *_: object) -> None:
        self._sink(UnsetConstant(Access(t, t.machine.time, site), region, offset))


@dataclass(slots=True)
class _Shadow:
    sink: Sink
    written: bytearray  # a flag for each byte
    writers: dict[int, tuple[Thread, int, Site]] = field(default_factory=dict)  # by where they start

    def write(self, t: Thread, site: Site, _: Region, offset: int, *__: Values | Write | None) -> None:
        self.written[offset : offset + site.size] = b"\1" * site.size
        self.writers[offset] = t, t.machine.time, site

    def read(self, t: Thread, site: Site, region: Region, offset: int, *_: Values | Write | None) -> None:
        if site.read_only and (byte := self.written.find(1, offset, offset + site.size)) >= 0:
            write = next(self.writers[start] for start in range(byte, -1, -1) if start in self.writers)
            self.sink(CachedRead(Access(*write), Access(t, t.machine.time, site), region, offset))
