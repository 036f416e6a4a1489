"""Two extern __shared__ arrays are one and the same memory. Find where a kernel takes them for two."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ..ir.ops import Space
from ..ir.site import Action, Site
from ..machine.state import Machine, Region, Thread
from .evidence import Access, Evidence, Sink


@dataclass
class Overwritten(Evidence):
    """A value was written under one name, replaced under another, and then read under the first."""

    lost: Access
    write: Access
    read: Access
    region: Region
    is_certain: bool  # it is read under both, and so is no second view of one array

    @property
    def key(self) -> Hashable:
        return Overwritten, frozenset((self.lost.site.array, self.write.site.array)), self.is_certain


@dataclass(slots=True)
class _Byte:
    write: Access
    lost: Access | None
    reads: dict[str, Access] = field(default_factory=dict)  # by the name used


class Aliases:
    def __init__(self, machine: Machine, sink: Sink, sites: list[Site]) -> None:
        self._sink = sink
        if any(site.array for site in sites):
            machine.on.allocated.append(self._watch)

    def _watch(self, region: Region) -> None:
        if region.space == Space.SHARED:
            region.shadows[Aliases] = {}
            region.on_read += (self._access,)
            region.on_write += (self._access,)

    def _access(self, t: Thread, site: Site, region: Region, offset: int, *_: object) -> None:
        history: dict[int, _Byte] = region.shadows[Aliases]
        access, found = Access(t, t.machine.time, site), None
        for at in range(offset, offset + site.size) if site.array or site.action != Action.READ else ():
            byte = history.pop(at, None)
            if not site.array:
                continue
            if byte and site.action != Action.WRITE:
                byte.reads[site.array] = access
                if byte.lost and (read := byte.reads.get(byte.lost.site.array)):
                    found = Overwritten(
                        byte.lost, byte.write, read, region, byte.write.site.array in byte.reads
                    )
            if site.action != Action.READ:
                byte = _Byte(access, _lost(byte, site.array) if byte else None)
            if byte:
                history[at] = byte
        if found:
            self._sink(found)


def _lost(byte: _Byte, array: str) -> Access | None:
    """Whoever reads a value under a second name before replacing it knows that the two are one."""
    if byte.write.site.array == array:
        return byte.lost
    return None if array in byte.reads else byte.write
