"""Let blocks that only poll sleep until what they poll is written.

Without this, each handover of a lock costs a turn of every block that waits. A write wakes the sleepers one
a round, longest waiting first, and the next write starts again from the front. It is only a choice of
schedule: a sleeper that nothing wakes is woken when no other block can run.
"""

from bisect import bisect_left, bisect_right

from .state import Block, Machine, Region, Watch

_IDLE_TURNS = 3  # enough for a lap of a loop that sleeps as well as polls
_FEW = 8  # blocks, which all stay awake


def stir(machine: Machine, region: Region, offset: int) -> None:
    if watch := region.watches.get(offset):
        watch.woken = (0, 0)
        machine.stirred[watch] = None


class Parking:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.asleep: dict[Block, None] = {}
        self.is_open = True

    def takes(self, block: Block, has_worked: bool, was_delayed: bool, awake: int) -> bool:
        """Judge the turn that a block has just had, and put it to sleep if it has long been idle."""
        if was_delayed:
            block.idle_turns = 0
        if has_worked:
            block.idle_turns, block.busy_until, self.is_open = 0, self.machine.time, True
            return False
        if not self.is_open or awake + len(self.asleep) <= _FEW or any(warp.ready for warp in block.warps):
            return False
        block.idle_turns += 1
        polled = {t.polled[1:] for warp in block.warps for t in warp.aside if t.polled}
        if block.idle_turns < _IDLE_TURNS or not polled or len(block.cluster.blocks) > 1:
            return False
        place = (block.busy_until + 1, block.rank)
        for region, offset in polled:
            queue = region.watches.setdefault(offset, Watch()).queue
            n = bisect_left(queue, place, key=lambda entry: entry[:2])
            if n == len(queue) or queue[n][2] is not block:
                queue.insert(n, (*place, block))
        self.asleep[block] = None
        return True

    def wake_some(self) -> list[Block]:
        woken = []
        for watch in list(self.machine.stirred):
            n = bisect_right(watch.queue, watch.woken, key=lambda entry: entry[:2])
            while n < len(watch.queue) and watch.queue[n][2] not in self.asleep:
                del watch.queue[n]
            if n == len(watch.queue):
                del self.machine.stirred[watch]
                continue
            since, rank, block = watch.queue.pop(n)
            watch.woken, block.idle_turns = (since, rank), 0
            del self.asleep[block]
            woken.append(block)
        return woken

    def wake_all(self) -> list[Block]:
        """Nobody sleeps again until some block has made progress."""
        woken, self.asleep, self.is_open = list(self.asleep), {}, False
        for block in woken:
            block.idle_turns = 0
        return woken
