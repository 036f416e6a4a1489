from syncschool import pictures
from syncschool.exercises import Case, Exercise
from syncschool.exercises.inputs import blank, floats, ints, whole_floats
from syncschool.exercises.rules import reads_at_most


def add_vectors(a, b):
    return {"total": a + b}


def add_vectors_cases(rng):
    def case(blocks, threads, a, b, large=False):
        return Case(blocks, threads, {"a": a, "b": b, "total": blank(a.size), "n": a.size}, large=large)

    for blocks, threads, n in [(1, 8, 8), (3, 8, 20)]:
        yield case(blocks, threads, *whole_floats(rng, (2, n), 0, 99))
    for blocks, threads, n, size in [(1, 1, 1, 1), (5, 7, 9, 1e-30), (4, 64, 193, 1e30), (40, 3, 119, 1000)]:
        yield case(blocks, threads, *floats(rng, (2, n), -size, size))
    yield case(3, 1024, *floats(rng, (2, 2049)), large=True)


def reverse_blocks(x, threads):
    return {"x": x.reshape(-1, threads)[:, ::-1]}


def reverse_blocks_cases(rng):
    yield Case(1, 8, {"x": ints(rng, 8, 1, 99)})
    for blocks, threads in [(2, 50), (3, 1), (1, 2), (9, 7), (2, 32), (2, 33), (1, 127), (3, 128)]:
        yield Case(blocks, threads, {"x": ints(rng, blocks * threads)})


EXERCISES = [
    Exercise(
        name="add_vectors",
        title="One element a thread",
        sort="write",
        task="Add two arrays of `n` numbers. The launch has at least `n` threads, and often a few more.",
        spec=add_vectors,
        cases=add_vectors_cases,
        rules=[reads_at_most("a", 1)],
        picture=lambda trace: pictures.writers(trace, "total", by="thread"),
        hints=[
            "`square`, at the top of the lesson, has the same shape.",
            "A thread's element is `blockIdx.x * blockDim.x + threadIdx.x`. What if that is `n` or more?",
        ],
        explanation="""
            Each element has one owner, and no thread touches another's, so there is nothing to order. The test
            `i < n` matters because a launch is made of whole blocks, and `n` is seldom a multiple of their size.
            """,
    ),
    Exercise(
        name="reverse_blocks",
        title="A first barrier",
        sort="fix",
        task="Each block reverses its own stretch of `x`. Blocks have at most 128 threads. Remove the race.",
        spec=reverse_blocks,
        cases=reverse_blocks_cases,
        rules=[reads_at_most("x", 1)],
        hints=[
            "Which line must every thread have finished before any thread starts which other line?",
            "`__syncthreads();` goes between the write to `s` and the read from it.",
        ],
        explanation="""
            The barrier cuts the kernel in two. Everything any thread of the block did before it happens before
            everything any of them does after it, so all the writes to `s` come before all the reads. A barrier
            anywhere else leaves the write and the read on the same side, and orders nothing that matters.
            """,
    ),
]
