"""What can be told about a function without running it: its loops, and what each load is for."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from ...ptx import Address, Body, Instruction, Operand

_NO_RESULT = {"st", "red", "bra", "brx", "call", "ret", "exit", "trap", "fence", "membar", "nanosleep"}
_ENDS_BLOCK = {"bra", "brx", "ret", "exit", "trap"}
_MEETINGS = {"bar", "barrier", "shfl", "vote", "match", "redux", "elect"}


def names(operands: Iterable[Operand | None]) -> Iterator[str]:
    for operand in operands:
        if isinstance(operand, Address):
            yield operand.base
        elif operand:
            yield from (name.lstrip("!") for name in ([operand] if isinstance(operand, str) else operand))


def results_and_sources(instruction: Instruction) -> tuple[list[str], list[str]]:
    barrier = instruction.opcode in ("bar", "barrier") and "red" not in instruction.parts
    to_memory = any(isinstance(operand, Address) for operand in instruction.operands[:1])
    count = 0 if barrier or to_memory or instruction.opcode in _NO_RESULT else 1
    return list(names(instruction.operands[:count])), list(names(instruction.operands[count:]))


def is_strong_read(instruction: Instruction) -> bool:
    strong = {"volatile", "relaxed", "acquire"} & set(instruction.parts)
    waits = {"try_wait", "test_wait"} & set(instruction.parts)
    return instruction.opcode == "atom" or (instruction.opcode == "ld" and bool(strong)) or bool(waits)


class Flow:
    def __init__(self, body: Body) -> None:
        self.body = body
        code = body.instructions
        after_jumps = (n + 1 for n, instruction in enumerate(code) if instruction.opcode in _ENDS_BLOCK)
        starts = sorted({0, len(code), *body.labels.values(), *after_jumps})
        # The last block is empty: falling off the end returns.
        self.blocks = [code[start:end] for start, end in zip(starts, [*starts[1:], len(code)], strict=True)]
        self.block_of = {label: starts.index(start) for label, start in body.labels.items()}

        self.read: set[str] = set()  # registers that anything reads
        self.read_unset: set[str] = set()  # those that a block may read before writing
        self._made_from: dict[str, set[str]] = defaultdict(set)
        for block in self.blocks:
            written: set[str] = set()
            for instruction in block:
                results, sources = results_and_sources(instruction)
                reads = {*sources, *names([instruction.guard])}
                self.read |= reads
                self.read_unset |= reads - written
                written.update(() if instruction.guard else results)
                for result in () if instruction.opcode in ("ld", "atom") else results:
                    self._made_from[result].update(sources)

        self.deciding = self._origins(names(instruction.guard for instruction in code))
        self.guesses = self._guesses()
        self.polling_edges: set[tuple[int, int]] = set()
        self.polls: set[tuple] = set()  # the source places of reads that a loop waits on
        loops = self._loops()
        for edge, loop in loops.items() if any(map(is_strong_read, code)) else ():
            self._find_polls(edge, loop)
        self.place = self._program_order(loops.values())  # of each block that can be reached
        self.rewrites = dict(self._rewrites())
        self._ahead = self._meetings_ahead()

    def skipped(self, source: int, target: int) -> frozenset:
        """The places of the barriers and warp primitives that this jump puts out of reach."""
        return frozenset().union(*(self._ahead[n] for n in self.successors(source))) - self._ahead[target]

    def successors(self, number: int) -> list[int]:
        block, following = self.blocks[number], [number + 1] * (number + 1 < len(self.blocks))
        if not block or block[-1].opcode not in _ENDS_BLOCK:
            return following
        last = block[-1]
        label = str(last.operands[-1]) if last.operands else ""
        labels = self.body.jump_tables.get(label, [label] if label else [])
        return [self.block_of[each] for each in labels] + following * bool(last.guard)

    def _origins(self, registers: Iterable[str]) -> set[str]:
        """These registers, and all that they are computed from."""
        found = set(registers)
        pending = list(found)
        while pending:
            news = self._made_from[pending.pop()] - found
            found |= news
            pending += news
        return found

    def _walk(self, successors: Callable[[int], list[int]]) -> tuple[list[int], list[tuple[int, int]]]:
        """Depth first: the blocks, each before those that it leads to, and the edges that close loops."""
        finished, closing, seen, path = [], [], {0}, {0: iter(successors(0))}
        while path:
            block = next(reversed(path))
            successor = next(path[block], None)
            if successor is None:
                finished.append(path.popitem()[0])
            elif successor in path:
                closing.append((block, successor))
            elif successor not in seen:
                seen.add(successor)
                path[successor] = iter(successors(successor))
        return finished[::-1], closing

    def _guesses(self) -> set[str]:
        """The first read of a compare-and-swap loop is only a guess, which the swap itself verifies.

        It is a read of the swap's own address, or one that the swap's result replaces on the next lap.
        """
        code, guesses = self.body.instructions, set()
        swaps = [(each, self._origins(names(each.operands[2:3]))) for each in code if "cas" in each.parts]
        retried = {swap.places for swap, expected in swaps if swap.operands[0] in expected}
        for swap, expected in swaps:
            same = (i.operands[0] for i in code if i.opcode == "ld" and i.operands[1] == swap.operands[1])
            guesses |= expected if swap.places in retried else expected.intersection(names(same))
        return guesses

    def _meetings_ahead(self) -> list[frozenset]:
        ahead = [frozenset(i.places for i in block if i.opcode in _MEETINGS) for block in self.blocks]
        before: list[frozenset] = []
        while ahead != before:
            before = ahead.copy()
            for n in reversed(range(len(ahead))):
                ahead[n] = ahead[n].union(*(ahead[successor] for successor in self.successors(n)))
        return ahead

    def _rewrites(self) -> Iterator[tuple[int, tuple]]:
        """Each load and store of a `x += y` or `if (y > x) x = y`, by id, with the place of the store."""
        code = self.body.instructions
        stored = {i.operands[0] for i in code if i.opcode == "st"}
        loads: dict[Operand, Instruction] = {}
        loaded: set[str] = set()
        block_of = {id(each): n for n, block in enumerate(self.blocks) for each in block}
        for instruction in code:
            if instruction.opcode == "ld" and instruction.operands[1] in stored:
                loads[instruction.operands[1]] = instruction
                loaded.update(results_and_sources(instruction)[0])
            elif instruction.opcode == "st" and (load := loads.pop(instruction.operands[0], None)):
                used = loaded & self._origins(names(instruction.operands[1:]))
                same_line = [p.line for p in load.places] == [p.line for p in instruction.places]
                derived = used.intersection(results_and_sources(load)[0])
                adjacent = same_line or block_of[id(load)] == block_of[id(instruction)]
                if (derived and adjacent) or (same_line and not used):
                    yield from ((id(each), instruction.places) for each in (load, instruction))

    def _loops(self) -> dict[tuple[int, int], set[int]]:
        """Each edge that closes a loop, with the blocks of that loop."""
        reachable, closing = self._walk(self.successors)
        predecessors = defaultdict(list)
        for block in reachable:
            for successor in self.successors(block):
                predecessors[successor].append(block)
        loops = {}
        for latch, header in closing:
            loop, pending = {header}, [latch]
            while pending:
                if (block := pending.pop()) not in loop:
                    loop.add(block)
                    pending += predecessors[block]
            loops[latch, header] = loop
        return loops

    def _program_order(self, loops: Collection[set[int]]) -> dict[int, int]:
        """Number the blocks so that both arms of a branch, and all of a loop, come before what follows.

        The compiler's own order need not. Lanes in lockstep rely on this one to wait for each other.
        """

        def exits_first(block: int) -> list[int]:
            around = [loop for loop in loops if block in loop]
            return sorted(self.successors(block), key=lambda n: (sum(n in loop for loop in around), -n))

        return {block: place for place, block in enumerate(self._walk(exits_first)[0])}

    def _find_polls(self, edge: tuple[int, int], loop: set[int]) -> None:
        """A read is a poll if it can end the loop, and the loop computes nothing else from its value."""
        inside = [instruction for n in loop for instruction in self.blocks[n]]
        leaving = [self.blocks[n][-1] for n in loop if not loop.issuperset(self.successors(n))]
        ends_loop = self._origins(names(instruction.guard for instruction in leaving))
        stores = [each for each in inside if each.opcode == "st" and not {"local", "param"} & set(each.parts)]
        loads = [each for each in inside if each.opcode == "ld" and not is_strong_read(each)]
        worked_on = self._origins(name for each in stores + loads for name in results_and_sources(each)[1])
        for instruction in filter(is_strong_read, inside):
            results = results_and_sources(instruction)[0]
            if ends_loop.intersection(results):
                self.polling_edges.add(edge)
                if not worked_on.intersection(results):
                    self.polls.add(instruction.places)
