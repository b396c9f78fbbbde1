"""`vt.find` beside `llc-22 -O2` on seeded random shuffles.

Run `python -m tests.benchmarks.shuffles [HOW_MANY [SEED [TARGET]]]`.
"""

import statistics
import sys
import time

import vectutor as vt
from tests.search.shuffles import FORMS, llc_counts, random_shuffles


def main(how_many=20, seed=0, only=None):
    print(
        "| Target | Lanes | Shorter | Same | Longer | Ours | llc | Shortest | Median s | Most s |"
    )
    print("|---" * 10 + "|")
    for target, element, lanes in FORMS:
        if only not in (None, target):
            continue
        shuffles = random_shuffles(element, lanes, int(how_many), int(seed))
        theirs, ours, seconds = llc_counts(shuffles, target), [], []
        for shuffle, their_count in zip(shuffles, theirs, strict=True):
            start = time.process_time()
            ours.append(vt.find(shuffle.program(), target=target))
            seconds.append(time.process_time() - start)
            if ours[-1].count > their_count:
                print(f"llc takes {their_count} for {shuffle}: {ours[-1]}", file=sys.stderr)
        gains = [count - found.count for count, found in zip(theirs, ours, strict=True)]
        row = (
            target,
            f"{lanes} × {element}",
            sum(gain > 0 for gain in gains),
            gains.count(0),
            sum(gain < 0 for gain in gains),
            f"{statistics.mean(found.count for found in ours):.1f}",
            f"{statistics.mean(theirs):.1f}",
            sum(found.shortest for found in ours),
            f"{statistics.median(seconds):.2f}",
            f"{max(seconds):.2f}",
        )
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
