"""A long set-up loop with and without a record, as ratios of CPU time within one run."""

import time
import tracemalloc

import vectutor as vt
from tests.ir.test_long_runs import FILL_AND_SUM, program

REPEATED = """static float a[1024];
int main(void) {
  for (int i = 0; i < N; i++) a[i % 1024] += i % 7;
  printf("%g\\n", a[0]);
}"""


def cpu_seconds(read):
    start = time.process_time()
    read.run()
    return time.process_time() - start


def peak_megabytes(read):
    tracemalloc.start()
    read.run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main():
    short, long = (program(FILL_AND_SUM, f"-DN={n}") for n in (32_768, 1 << 20))
    short.run()  # so that no case pays for the recipes
    plain = min(cpu_seconds(short) for _ in range(3))
    print(f"32,768 floats: {plain:.2f} s\n1,048,576 floats: {cpu_seconds(long):.2f} s", flush=True)
    for trips in 5_000, 50_000:
        megabytes = peak_megabytes(program(REPEATED, f"-DN={trips}"))
        print(f"{trips:,} trips over 1,024 floats: {megabytes:.1f} MB at the peak", flush=True)
    vt.limits.steps = vt.limits.loop_steps = float("inf")
    recorded = cpu_seconds(short)
    print(f"32,768 floats, all recorded: {recorded:.1f} s, {recorded / plain:.0f} times as long")


if __name__ == "__main__":
    main()
