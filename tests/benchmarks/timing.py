"""The speed-ups that vt.benchmark reports, beside those of a plain gcc harness in the same run.

Both sides are noisy on a busy machine, and noise only adds time. So they take turns for some
rounds, and each side's ratio is that of its best times.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import vectutor as vt

SIZES = [2048, 65_536, 8_000_000]
ROUNDS = 3
SOURCE = Path(__file__).with_name("timing_kernels.c")
PAIRS = [
    ("dot", "dot_one_sum"),
    ("dot_one_sum", "dot_four_sums"),
    ("axpy", "axpy_avx"),
    ("count_above", "count_above_avx"),
    ("largest", "largest_avx"),
    ("running_sum", "running_sum_sse"),
]
# gcc's loops have to stay as they are written too. One that crosses a line of code can take twice
# as long, by the luck of the linker.
OPTIONS = ["-O2", "-march=native", "-ffp-contract=off", "-fno-tree-vectorize", "-falign-loops=64"]
MAIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
typedef float kernel(float *a, const float *b, int n);
kernel FIRST, SECOND;
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}
int main(int argc, char **argv) {
    int n = atoi(argv[1]), repeats = 1 + 4000000 / n;
    kernel *kernels[] = {FIRST, SECOND};
    float *a = aligned_alloc(64, 8L * n + 1024), *b = a + n + 256;
    for (int i = 0; i < n; i++) a[i] = 1 + rand() % 24, b[i] = 101 + rand() % 24;
    double best[] = {1e9, 1e9};
    for (int turn = 0; turn < 30; turn++) {
        kernels[turn % 2](a, b, n);
        double start = now();
        for (int k = 0; k < repeats; k++) kernels[turn % 2](a, b, n);
        double seconds = (now() - start) / repeats;
        if (seconds < best[turn % 2]) best[turn % 2] = seconds;
    }
    printf("%g %g", best[0], best[1]);
}"""


def built_by_gcc(names, folder):
    (main := folder / "main.c").write_text(MAIN)
    macros = [f"-DFIRST={names[0]}", f"-DSECOND={names[1]}"]
    subprocess.run(["gcc", *OPTIONS, *macros, main, SOURCE, "-o", folder / "main"], check=True)
    return folder / "main"


def gcc_seconds(harness):
    """By kernel and size."""
    return np.array([subprocess.check_output([harness, str(n)]).split() for n in SIZES], float).T


def main():
    gaps, single_gaps = [], []
    for names in PAIRS:
        programs, ours, theirs, took = [vt.read_c(SOURCE, name) for name in names], [], [], []
        with tempfile.TemporaryDirectory() as folder:
            harness = built_by_gcc(names, Path(folder))
            for _ in range(ROUNDS):
                start = time.perf_counter()
                ours.append(vt.benchmark(*programs, n=SIZES).seconds)
                took.append(time.perf_counter() - start)
                theirs.append(gcc_seconds(harness))
        our_ratios, their_ratios = (np.divide(*np.min(each, axis=0)) for each in (ours, theirs))
        gaps += [*abs(our_ratios / their_ratios - 1)]
        single_gaps += [gap for each in ours for gap in abs(np.divide(*each) / their_ratios - 1)]
        pairs = zip(our_ratios, their_ratios, strict=True)
        cells = "   ".join(f"{a:5.2f} | {b:5.2f}" for a, b in pairs)
        print(f"{names[1]:16} ours | gcc: {cells}   ready in {took[0]:.1f} s", flush=True)
    for what, each in (f"Best of {ROUNDS} rounds", gaps), ("Single benchmarks", single_gaps):
        within = sum(gap <= 0.3 for gap in each)
        spread = f"median {np.median(each):.0%}, worst {max(each):.0%}"
        print(f"{what}: {within} of {len(each)} within 30%; {spread}")


if __name__ == "__main__":
    main()
