"""`vt.find` beside `llc-22 -O2`, on seeded shuffles: half of them random, and half patterned.

Run `python -m tests.benchmarks.shuffles [HOW_MANY_OF_EACH [SEED [TARGET]]]`.
"""

import statistics
import subprocess
import sys
import time

import vectutor as vt
from tests.search.shuffles import FORMS, llc_counts, patterned_shuffles, random_shuffles

COLUMNS = "Target, Lanes, Shorter, Same, Longer, Ours, llc, Shortest, Median s, Most s, Fresh s"
FIRST_CALL = """
import time, vectutor as vt
from tests.search.shuffles import Shuffle
goal, start = {shuffle!r}.program(), time.process_time()
vt.find(goal, target={target!r})
print(f"{{time.process_time() - start:.1f}}")
"""


def first_call(shuffle, target):
    """Seconds of CPU in a fresh process, with the imports that it needs."""
    command = [sys.executable, "-c", FIRST_CALL.format(shuffle=shuffle, target=target)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def measured(shuffles, target):
    theirs, ours, seconds = llc_counts(shuffles, target), [], []
    for shuffle, their_count in zip(shuffles, theirs, strict=True):
        start = time.process_time()
        ours.append(vt.find(shuffle.program(), target=target))
        seconds.append(time.process_time() - start)
        if ours[-1].count > their_count:
            print(f"llc takes {their_count} for {shuffle}: {ours[-1]}", file=sys.stderr)
    gains = [count - found.count for count, found in zip(theirs, ours, strict=True)]
    return (
        sum(gain > 0 for gain in gains),
        gains.count(0),
        sum(gain < 0 for gain in gains),
        f"{statistics.mean(found.count for found in ours):.1f}",
        f"{statistics.mean(theirs):.1f}",
        sum(found.shortest for found in ours),
        f"{statistics.median(seconds):.2f}",
        f"{max(seconds):.1f}",
        first_call(shuffles[seconds.index(max(seconds))], target),
    )


def main(how_many=16, seed=1, only=None):
    vt.find(random_shuffles("f32", 4, 1, 0)[0].program(), target="neon")  # for its imports
    print(f"| {COLUMNS.replace(',', ' |')} |\n{'|---' * 11}|")
    for target, element, lanes in (form for form in FORMS if only in (None, form[0])):
        options = element, lanes, int(how_many), int(seed)
        shuffles = [*random_shuffles(*options), *patterned_shuffles(*options)]
        row = target, f"{lanes} × {element}", *measured(shuffles, target)
        print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
