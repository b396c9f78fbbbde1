"""How long a puzzle takes to make, and how often two seeds give the same goal."""

import statistics
import time

import vectutor as vt
from vectutor.course.puzzles.names import LONGEST
from vectutor.course.puzzles.toolboxes import TOOLBOXES

SEEDS = 30


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    print(f"target, length: median and longest CPU seconds; different goals of {SEEDS}")
    for target in TOOLBOXES:
        for length in range(1, LONGEST + 1):
            made = [timed(vt.practice, target, length, seed) for seed in range(SEEDS)]
            puzzles, seconds = zip(*made, strict=True)
            goals = len({puzzle.statement for puzzle in puzzles})
            times = f"{statistics.median(seconds):.2f} {max(seconds):.2f}"
            print(f"{target}, {length}: {times}; {goals}", flush=True)


if __name__ == "__main__":
    main()
