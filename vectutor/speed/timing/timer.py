"""The child process of a benchmark: it times some kernels at one size.

It is run by its path, and imports only the standard library, so that it starts at once.
It prints a line as each kernel starts, to tell which one crashed, and then the times.
"""

import ctypes
import faulthandler
import json
import mmap
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_LEAST_SECONDS = 0.001  # of a batch of calls: far above the clock's tick, and below a time slice
# Buffers that start at one place in their pages would get in each other's way in the cache.
_STAGGER = 5 * 64


def filled(pattern: bytes, size: int, start: int) -> mmap.mmap:
    """Memory in which a pattern repeats for `size` bytes from `start`, and a spare page."""
    memory = mmap.mmap(-1, start + size + mmap.PAGESIZE, access=mmap.ACCESS_COPY)
    memory.seek(start)
    if pattern:
        pattern *= max(1, 65_536 // len(pattern))
        for _ in range(size // len(pattern)):
            memory.write(pattern)
        memory.write(pattern[: size % len(pattern)])
    return memory


def best_clock() -> Callable[[], float]:
    """CPU time leaves out what other processes take, but some systems count it in long ticks."""
    readings = {time.thread_time() for _ in range(100)}
    return time.thread_time if len(readings) > 10 else time.perf_counter


class Kernel:
    """`files` starts the names of its library and its patterns."""

    def __init__(self, files: str, sizes: list[int], places: list[list[int]], calls: int) -> None:
        self._memories, starts = [], []
        for number, size in enumerate(sizes):
            start = number * _STAGGER % mmap.PAGESIZE
            self._memories.append(filled(Path(f"{files}.{number}").read_bytes(), size, start))
            starts.append(ctypes.addressof(ctypes.c_char.from_buffer(self._memories[-1])) + start)
        addresses = [starts[region] + offset for region, offset in places]
        self._arguments = (ctypes.c_void_p * len(addresses))(*addresses), ctypes.c_int64(calls)
        self._repeat = ctypes.CDLL(f"{files}.dll").vectutor_repeat
        self._clock, self._times = best_clock(), 1

    def _seconds(self, times: int) -> float:
        count = ctypes.c_int64(times)
        begun = self._clock()
        self._repeat(*self._arguments, count)
        return self._clock() - begun

    def prepare(self) -> None:
        self._seconds(1)  # which brings the pages in
        while not all(self._seconds(self._times) > _LEAST_SECONDS for _ in range(2)):
            self._times *= 2

    def batch(self, follows_another: bool) -> float:
        if follows_another:
            self._seconds(self._times // 4 + 1)  # to have the caches again
        return self._seconds(self._times) / self._times


def main(patience: float, batches: int, orders: list[dict[str, Any]]) -> None:
    faulthandler.dump_traceback_later(patience, exit=True)  # in case the parent has died
    with os.fdopen(os.dup(1), "w", buffering=1) as report:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a kernel may print
        kernels = [Kernel(**order) for order in orders]
        samples: list[list[float]] = [[] for _ in kernels]
        # Rivals take turns, so that they meet the same clock speed and the same neighbours.
        for turn in range(batches):
            for number, kernel in enumerate(kernels):
                print(number, file=report)
                if turn == 0:
                    kernel.prepare()
                samples[number].append(kernel.batch(follows_another=len(kernels) > 1))
        print(json.dumps(samples), file=report)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
