"""Verdicts on random C kernels, against their -O2 builds and against mutants that gcc has run.

The arguments are how many kernels, the seed of the first, and the percentage whose size is left
unstated. So `1 SEED` runs again a kernel that a report names.
"""

import random
import sys
import time
from collections import Counter

from tests.verify.c_kernels import Kernel
from tests.verify.gcc_judge import can_judge, checks

KINDS = ["proved", "reordered", "tested", "different", "refused", "crashed", "WRONG"]


def main(count=50, seed=0, swept=25):
    if not can_judge():
        print("Skipped: this needs gcc and AVX2.")
        return False
    tally = Counter()
    for number in range(seed, seed + count):
        is_swept = random.Random(f"sweep of {number}").randrange(100) < swept
        for check in checks(Kernel(number), is_swept):
            tally[check.subject, check.kind] += 1
            tally[check.subject, "WRONG"] += check.is_wrong
            if check.is_wrong or check.kind == "refused":
                print("WRONG: " * check.is_wrong + check.report, end="\n\n", flush=True)
    print(f"{count:,} kernels, {time.process_time():.0f} s")
    print(" " * 14, *(f"{kind:>9}" for kind in KINDS))
    for subject in ("-O2", "told apart", "not told apart"):
        print(f"{subject:14}", *(f"{tally[subject, kind]:9}" for kind in KINDS))
    return any(tally[key] for key in tally if "WRONG" in key)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
