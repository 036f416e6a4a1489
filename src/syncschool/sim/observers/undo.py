"""Keep what a plain launch overwrites, so that one which cannot finish leaves its arrays as they were."""

from ..ir.ops import Space
from ..machine.state import Machine, Region

_PAGE = 1024  # bytes


class Undo:
    def __init__(self, machine: Machine) -> None:
        self._pages: dict[Region, dict[int, bytearray]] = {}
        machine.on.allocated.append(self._watch)

    def restore(self) -> None:
        for region, pages in self._pages.items():
            for start, page in pages.items():
                region.data[start : start + len(page)] = page

    def _watch(self, region: Region) -> None:
        if region.space == Space.GLOBAL:
            self._pages[region] = {}
            region.before_write = self._save

    def _save(self, region: Region, offset: int) -> None:
        pages, start = self._pages[region], offset - offset % _PAGE
        if start not in pages:
            pages[start] = bytearray(region.data[start : start + _PAGE])
