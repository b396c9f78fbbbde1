"""How tracing and the making of buffers grow, as ratios of CPU time within one run."""

import time
from contextlib import suppress
from functools import partial

import numpy as np

import vectutor as vt
from vectutor.support.errors import LimitError


def cpu_seconds(function):
    start = time.process_time()
    with suppress(LimitError):
        function()
    return time.process_time() - start


def table_loop(trips):
    """Reads a captured table on each trip, as numbers and with a load."""
    table = vt.buffer(range(256))

    def kernel(total):
        for i in range(trips):
            total = total + table[i % 256] * int(table.numpy()[i % 256])
        return total

    return vt.program(kernel, 0)


def additions(count):
    def kernel(v):
        for _ in range(count):
            v = v + 1
        return v

    return vt.program(kernel, 0)


def compare_times(what, ours, yardstick, theirs):
    seconds, other = cpu_seconds(ours), cpu_seconds(theirs)
    print(f"| {what} | {seconds:.3f} | {yardstick} | {seconds / other:.3f} |", flush=True)


def main():
    table_loop(10)  # so that no case pays for the recipes
    print("| Case | Seconds | Against | Ratio |\n|---|---|---|---|")
    usual, vt.limits.steps = vt.limits.steps, 1_000_000
    for trips in 10_000, 100_000:
        many, few = (partial(table_loop, n) for n in (trips, trips // 10))
        compare_times(f"tracing {trips:,} reads of a table", many, "a tenth as many", few)
    vt.limits.steps = usual
    many, few = (partial(additions, n) for n in (2_000_000, usual))
    compare_times("refusing 2,000,000 ops", many, f"tracing {usual:,}", few)
    for what, numbers, element in (
        ("refusing a list of 70,000,000", [0] * 70_000_000, "u8"),
        ("a buffer from a list of 10,000,000", [0] * 10_000_000, "u8"),
        ("a buffer from 1,000 lists of 10,000 floats", [[0.5] * 10_000] * 1000, "f32"),
    ):
        ours, theirs = partial(vt.buffer, numbers, element), partial(np.array, numbers)
        compare_times(what, ours, "`np.array`", theirs)


if __name__ == "__main__":
    main()
