"""Verdicts on mutants of correct lowerings. The arguments are how many, and a seed."""

import itertools
import sys
import time
from collections import Counter

import vectutor as vt
from tests.verify.mutants import mutants, told_apart


def main(count=1000, seed=0):
    tally = Counter()
    for done, (original, mutant) in enumerate(itertools.islice(mutants(seed, 12), count), 1):
        kind = vt.compare(original, mutant).kind
        if kind in ("proved", "tested") and told_apart(original, mutant):
            kind = f"WRONGLY {kind}"
            print(kind, original, mutant, sep="\n")
        tally[kind] += 1
        if done % 1000 == 0 or done == count:
            print(f"{done:,} mutants, {time.process_time():.0f} s: {dict(tally)}", flush=True)
    return any(kind.startswith("WRONGLY") for kind in tally)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
