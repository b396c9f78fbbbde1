"""The speed-ups that vt.benchmark reports, beside those of a plain gcc harness in the same run."""

import subprocess
import tempfile
import time
from pathlib import Path

import vectutor as vt

SIZES = [2048, 65_536, 8_000_000]
SOURCE = Path(__file__).with_name("timing_kernels.c")
PAIRS = [
    ("dot", "dot_one_sum"),
    ("dot_one_sum", "dot_four_sums"),
    ("axpy", "axpy_avx"),
    ("count_above", "count_above_avx"),
    ("largest", "largest_avx"),
    ("running_sum", "running_sum_sse"),
]
MAIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
float KERNEL(float *a, const float *b, int n);
int main(int argc, char **argv) {
    int n = atoi(argv[1]), repeats = 1 + 4000000 / n;
    float *a = aligned_alloc(64, 4L * n), *b = aligned_alloc(64, 4L * n);
    for (int i = 0; i < n; i++) a[i] = 1 + rand() % 24, b[i] = 101 + rand() % 24;
    double best = 1e9;
    for (int round = 0; round < 15; round++) {
        clock_t start = clock();
        for (int k = 0; k < repeats; k++) KERNEL(a, b, n);
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC / repeats;
        if (seconds < best) best = seconds;
    }
    printf("%g", best);
}"""


def gcc_seconds(name, folder):
    (main := folder / "main.c").write_text(MAIN)
    options = ["-O2", "-march=native", "-ffp-contract=off", f"-DKERNEL={name}"]
    subprocess.run(["gcc", *options, main, SOURCE, "-o", folder / "main"], check=True)
    return [float(subprocess.check_output([folder / "main", str(n)])) for n in SIZES]


def main():
    gaps = []
    for names in PAIRS:
        programs, start = [vt.read_c(SOURCE, name) for name in names], time.perf_counter()
        ours = vt.benchmark(*programs, n=SIZES).speed_ups[1]
        took = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as folder:
            slow, fast = (gcc_seconds(name, Path(folder)) for name in names)
        theirs = [a / b for a, b in zip(slow, fast, strict=True)]
        gaps += [abs(a / b - 1) for a, b in zip(ours, theirs, strict=True)]
        cells = "   ".join(f"{a:5.2f} | {b:5.2f}" for a, b in zip(ours, theirs, strict=True))
        print(f"{names[1]:16} ours | gcc: {cells}   ready in {took:.1f} s", flush=True)
    gaps.sort()
    within = sum(gap <= 0.3 for gap in gaps)
    median = gaps[len(gaps) // 2]
    print(f"{within} of {len(gaps)} within 30%; median {median:.0%}, worst {gaps[-1]:.0%}")


if __name__ == "__main__":
    main()
