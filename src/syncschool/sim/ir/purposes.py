"""What each access to memory is for, told from where its value goes.

A few uses of a value are safe though the read is unordered. They belong to an instruction and never to a
line of source: the compiler gives all the statements of a line one position.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property

from .flow import Edge, Flow
from .ops import Op, Space, names
from .values import Value, Values

_NEAR = 48  # instructions between a read and the write that belongs to it
_IDEMPOTENT = {"min", "max", "and", "or", "cas"}  # these look at the cell again, and may leave it alone


class Purpose(Enum):
    DATA = auto()  # it reaches memory or an address
    POLL = auto()  # a loop waits on it
    GUESS = auto()  # it seeds a compare-and-swap of the same cell, which verifies it
    # The rest only decide branches.
    FILTER = auto()  # whether to try an atomic on the same cell that would do no harm anyway
    HINT = auto()  # whether to do work that ends in setting the same cell to a constant: a "found" flag
    TEST = auto()  # anything else


class Purposes:
    def __init__(self, flow: Flow, values: Values) -> None:
        self.flow, self.values = flow, values
        self._in_order = [op for block in flow.place for op in flow.blocks[block]]
        self._position = {op: n for n, op in enumerate(self._in_order)}
        self._at: dict[Value, list[Op]] = defaultdict(list)
        for op in flow.ops:
            if op.address and op.space != Space.PARAM:
                self._at[values.address(op)].append(op)
        self.polling_edges: set[Edge] = set()
        self._polls: set[Op] = set()
        self.impatient: set[Op] = set()  # polls whose loop does nothing else, and counts its laps
        for edge, loop in flow.loops.items() if any(op.is_strong_read for op in flow.ops) else ():
            self._find_polls(edge, loop)
        # Each read of a cell whose value, or a test of it, leads straight to a write of that cell
        reads = (op for op in self._in_order if op.opcode == "ld" and op not in self._polls)
        pairs = {read: write for read in reads if (write := self._rewrite(read))}
        swapped = {name for read in pairs for name in read.results}  # as in a sort, which changes no value
        self.rewrites = {r: w for r, w in pairs.items() if w.is_update or not swapped.issuperset(w.values)}
        self.rewritten = set(self.rewrites.values())

    def of(self, read: Op) -> Purpose:
        if read in self._polls or (read.is_strong_read and self._is_first_lap(read)):
            return Purpose.POLL
        if not read.is_load or not (read.order or any(op.is_update for op in self._same_cell(read))):
            return Purpose.DATA
        derived = self.values.derived(read.results)
        if any(self._seeds(read, swap, derived) for swap in self._same_cell(read) if "cas" in swap.parts):
            return Purpose.GUESS
        if not self._only_decides(derived):
            return Purpose.DATA
        write = self.rewrites.get(read)
        if write and write.is_update:
            is_tested = "exch" in write.parts and not self.values.deciding.isdisjoint(write.results)
            return Purpose.FILTER if is_tested or _IDEMPOTENT.intersection(write.parts) else Purpose.DATA
        if write and sum(op.is_visible or bool(op.guard) for op in self._between(read, write)) <= 1:
            return Purpose.DATA  # test, then set at once: a lock that does not lock
        setters = {op for op in self._same_cell(read) if op.is_store and self._is_constant(op)}
        return Purpose.TEST if setters.isdisjoint(self.flow.after(read)) else Purpose.HINT

    def follows_fence(self, access: Op) -> bool:
        """Whether a fence comes before it, and for a store, no strong read of another cell in between."""
        return any(op.is_fence for op in self.flow.before(access, self._ends_pattern(access)))

    def precedes_fence(self, access: Op) -> bool:
        return any(op.is_fence for op in self.flow.after(access, self._ends_pattern(access)))

    def loses_updates(self, read: Op) -> bool:
        write = self.rewrites.get(read)
        if not write or not (write.opcode == "st" or "exch" in write.parts):
            return False
        return not self.values.derived(read.results).isdisjoint(write.values)

    def update_after(self, read: Op) -> Op | None:
        """An atomic on the same cell that soon follows, whatever its operands."""
        updates = {op for op in self._same_cell(read) if op.is_update}
        return next((op for op in self._soon_after(read) if op in updates), None) if updates else None

    def waits(self, read: Op) -> bool:
        """Whether a loop that touches no other memory turns on a plain load. It may have been moved out."""
        for loop in self._idle_loops:
            inside = [op for n in loop for op in self.flow.blocks[n]]
            if all(op is read for op in inside if op.is_visible):
                entries = {before for n in loop for before in self.flow.predecessors[n]}
                tests = names(self.flow.blocks[n][-1].guard for n in entries if self.flow.blocks[n])
                if not self.values.origins(tests).isdisjoint(read.results):
                    return True
        return False

    @cached_property
    def _idle_loops(self) -> list[set[int]]:
        """Those that count nothing, and so can only be waiting."""
        blocks = self.flow.blocks
        return [
            loop
            for loop in self.flow.loops.values()
            if all(not op.results or op.opcode in ("ld", "setp", "mov") for n in loop for op in blocks[n])
        ]

    def only_looks(self, update: Op) -> bool:
        """Whether it is an update that changes nothing, such as atomicAdd(flag, 0)."""
        is_zero = all(self.values.of(name) == Value(None, 0) for name in update.values)
        return is_zero and not {"add", "or", "xor"}.isdisjoint(update.parts)

    def is_polled(self, store: Op) -> bool:
        return not self._polls.isdisjoint(self._same_cell(store))

    def _ends_pattern(self, access: Op) -> Callable[[Op], bool]:
        own = self._same_cell(access)
        return lambda op: op.is_fence or (op.is_load and bool(op.order) and op not in own and access.is_store)

    def _same_cell(self, op: Op) -> list[Op]:
        return self._at[self.values.address(op)]

    def _is_constant(self, store: Op) -> bool:
        return all(self.values.of(name).base is None for name in store.values)

    def _only_decides(self, derived: set[str]) -> bool:
        users = (op for name in derived for op in self.values.uses[name] if name in op.sources)
        return not derived.isdisjoint(self.values.deciding) and all(
            op.is_pure or op.is_meeting or self.values.is_broadcast(op) for op in users
        )

    def _seeds(self, read: Op, swap: Op, derived: set[str]) -> bool:
        """The value must be what the swap expects, and must not get out before the swap has checked it."""
        if swap.values[0] not in derived:
            return False
        unchecked = list(self.flow.after(read, lambda op: op is swap))
        if any(op.is_fence for op in unchecked) or "release" in swap.parts or "acq_rel" in swap.parts:
            return True  # a node of a lock-free list is linked to the guess, and the swap publishes it
        stores = {op for op in unchecked if op.is_store and not derived.isdisjoint(op.values)}
        return not stores or stores <= set(self.flow.after(swap))

    def _is_first_lap(self, read: Op) -> bool:
        """The compiler turns `while (!*flag) {...}` into an `if` around a `do`, each with its own read."""
        polls = self._polls.intersection(self._same_cell(read))
        if not polls or self.values.deciding.isdisjoint(read.results):
            return False
        return not polls.isdisjoint(self.flow.after(read, lambda op: op.is_update or op.is_store))

    def _rewrite(self, read: Op) -> Op | None:
        writes = {op for op in self._same_cell(read) if op.opcode == "st" or op.is_update}
        tainted, is_tested = set(read.results), False
        for op in self._soon_after(read) if writes else ():
            if op in writes and (is_tested or not tainted.isdisjoint([*op.values, *names([op.guard])])):
                return op
            is_tested |= op.opcode == "bra" and not tainted.isdisjoint(names([op.guard]))
            if op.is_pure and not tainted.isdisjoint(op.sources):
                tainted.update(op.results)
        return None

    def _soon_after(self, read: Op) -> Iterator[Op]:
        """The instructions that it can lead to, in program order and up to a barrier."""
        start, blocks = self._position[read] + 1, {read.block}
        for op in self._in_order[start : start + _NEAR]:
            if op.block == read.block or not blocks.isdisjoint(self.flow.predecessors[op.block]):
                if op.is_barrier:
                    return
                blocks.add(op.block)
                yield op

    def _between(self, first: Op, second: Op) -> list[Op]:
        return self._in_order[self._position[first] + 1 : self._position[second]]

    def _find_polls(self, edge: Edge, loop: set[int]) -> None:
        """A read is a poll if it can end the loop, and the loop computes nothing else from its value."""
        flow, values = self.flow, self.values
        inside = [op for n in loop for op in flow.blocks[n]]
        leaving = [flow.blocks[n][-1] for n in loop if not loop.issuperset(flow.successors[n])]
        ends_loop = values.origins(names(op.guard for op in leaving))
        work = [op for op in inside if op.is_store or (op.is_load and not op.order)]
        worked_on = values.origins(name for op in work if not values.is_broadcast(op) for name in op.sources)
        counts_laps = any(
            (op.opcode in ("add", "sub") or "clock" in op.text or "globaltimer" in op.text)
            and not ends_loop.isdisjoint(op.results)
            for op in inside
        )
        for op in inside:
            if op.is_strong_read and not ends_loop.isdisjoint(op.results):
                self.polling_edges.add(edge)
                if worked_on.isdisjoint(op.results):
                    self._polls.add(op)
                    if counts_laps and not work:
                        self.impatient.add(op)
