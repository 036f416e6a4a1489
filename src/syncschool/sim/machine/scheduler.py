"""Start blocks as room allows, give their threads turns, and notice when nothing more can happen."""

from collections.abc import Hashable
from random import Random

from ...diagnostics import deadlock, explain
from ...diagnostics.report import Stop
from ..ir.site import ASIDE, BLOCKED, DONE, Site
from . import barriers, warps
from .grid import Grid
from .schedules import Schedule
from .state import Block, Machine, Thread

_FIRST_THREADS = 2048  # started at once; more join only if these turn out to wait for them
_WAKE_EVERY = 16  # rounds that a polling or sleeping lane gives way to the rest of its warp
_IDLE_ROUND = 96  # steps of the budget for a round of polling in vain, which is slow however few poll
_PATIENCE = 64  # rounds of polling with no thread finishing before more blocks are started
_WEIGH_EVERY = 100_000  # steps between looks at how much memory the run has taken


class Scheduler:
    def __init__(self, machine: Machine, grid: Grid, schedule: Schedule, seed: int, max_steps: int) -> None:
        self.machine, self.grid, self.schedule, self.max_steps = machine, grid, schedule, max_steps
        self.random = Random(seed)
        self.blocks: list[Block] = []
        self.wanted = max(2, _FIRST_THREADS // machine.launch.threads)
        self.rounds = self.steps = self.exits = 0
        self.last_exit_step = self.last_exit_round = 0
        self.next_weighing = _WEIGH_EVERY
        self.polling = False
        self.latest: Thread | None = None

    @property
    def sites(self) -> list[Site]:
        return self.grid.code.sites

    def run(self) -> None:
        quiet, next_proof = 0, 4  # rounds in which nothing changed
        states: set[Hashable] = set()
        while self._start_blocks():
            progress, steps = self._progress(), self.steps
            self._round()
            if self._progress() != progress:
                quiet, next_proof, states = 0, 4, set()
            elif self.steps == steps:
                raise Stop(deadlock.describe(self.blocks, (), self.sites))
            else:
                quiet += 1
                self.steps += _IDLE_ROUND * self.polling
            waiting = self.polling and (quiet >= 2 or self.rounds - self.last_exit_round > _PATIENCE)
            if waiting and self._make_room():
                quiet = 0
            elif quiet >= next_proof and self.latest:
                # The proof is costly, so it waits until one thread is seen to repeat itself.
                state = self.latest, deadlock.state_of(self.latest)
                if state in states:
                    if deadlock.proven(self._step_everyone) and not self._make_room():
                        raise Stop(deadlock.describe(self.blocks, self.grid.unstarted(), self.sites))
                    next_proof = 4 * quiet
                states.add(state)

    def _progress(self) -> tuple[int, int]:
        return self.machine.changes, self.exits

    def _start_blocks(self) -> bool:
        self.blocks = [block for block in self.blocks if block.live]
        while len(self.blocks) < self.wanted and self.grid.can_start():
            self.blocks += self.grid.start_cluster()
        return bool(self.blocks)

    def _make_room(self) -> bool:
        if self.grid.can_start():
            self.wanted, self.last_exit_round = 2 * len(self.blocks), self.rounds
        return self.grid.can_start()

    def _round(self) -> None:
        self.rounds += 1
        self.polling = False
        for block in self.blocks:
            block.started = True
            for warp in block.warps:
                if warp.aside and (not warp.ready or self.rounds % _WAKE_EVERY == 0):
                    warp.ready += warp.aside
                    warp.aside = []
            self._turn(block)

    def _turn(self, block: Block) -> None:
        schedule, random = self.schedule, self.random
        splitter = random if schedule.splits_warps else None
        in_order = block.warps[::-1] if schedule.backwards else block.warps
        limit = self.steps + 64 * self.machine.launch.threads
        for _ in range(random.choice(schedule.sweeps)):
            steps = self.steps
            for warp in in_order:
                if warp.ready:
                    burst = random.choice(schedule.bursts) if len(schedule.bursts) > 1 else schedule.bursts[0]
                    self._advance(schedule.pick(warp, random), burst)
                    if warp.converging:
                        warps.converge(warp, splitter)
            if self.steps - self.last_exit_step > self.max_steps:
                raise Stop(deadlock.describe(self.blocks, (), self.sites, self.max_steps))
            if self.steps > self.next_weighing:
                self.next_weighing = self.steps + _WEIGH_EVERY
                self.machine.budget.require_room()
            if not steps < self.steps < limit:
                return

    def _advance(self, threads: list[Thread], burst: int) -> None:
        """Run each thread for `burst` steps. A step ends just before a memory access or a loop's next lap."""
        steps, ready = 0, threads[0].warp.ready
        try:
            for t in threads:
                stop = steps + burst
                for pc in t.steps:
                    steps += 1
                    if steps == stop or pc < 0:
                        break
                else:
                    pc = DONE
                if pc >= 0:
                    t.pc = pc
                    ready.append(t)
                elif pc == BLOCKED:
                    continue
                elif pc == ASIDE:
                    t.warp.aside.append(t)
                    self.polling = True
                else:
                    steps += 1
                    self._exit(t)
        except RecursionError:
            raise Stop(explain.stack_overflow(t, self.sites[t.pc])) from None
        self.steps += steps
        self.latest = t

    def _exit(self, t: Thread) -> None:
        block, warp = t.block, t.warp
        del t.steps
        t.stack = ()
        block.live -= 1
        warp.live &= ~(1 << t.lane)
        self.exits += 1
        self.last_exit_step, self.last_exit_round = self.steps, self.rounds
        if self.machine.events is not None:
            self.machine.time += 1
            self.machine.record("exit", t)
        if warp.waiting:
            warps.on_exit(warp)
        if block.waiting or block.meetings or block.cluster.meeting.arrived:
            barriers.on_exit(t)
        if not block.live:
            self.grid.retire(block, t)

    def _step_everyone(self) -> list[Thread] | None:
        progress, threads = self._progress(), []
        for warp in (warp for block in self.blocks for warp in block.warps if warp.ready or warp.aside):
            lanes, warp.ready, warp.aside = warp.ready + warp.aside, [], []
            self._advance(lanes, 1)
            warps.converge(warp, None)
            threads += lanes
        return threads if self._progress() == progress else None
