"""Reading MLIR: how its time grows with the file, and how soon a hopeless input is refused."""

import subprocess
import sys
import time

import vectutor as vt
from tests.read.mlir.test_errors import LOOP

TRIP = """  %v{0} = vector.load %m[%i] : memref<64xf32>, vector<8xf32>
  %s{0} = vector.shuffle %v{0}, %r{0} [0, 8, 1, 9, 4, 12, 5, 13] : vector<8xf32>, vector<8xf32>
  %c{0} = arith.constant dense<{0}.5> : vector<8xf32>
  %r{1} = vector.fma %s{0}, %c{0}, %r{0} : vector<8xf32>
"""
WIDE = "%v = vector.step : vector<65536xindex>\n"
HOPELESS = {
    "an endless loop": LOOP.replace("BODY", "%v = vector.step : vector<8xindex>"),
    "the same, printing 65,536 lanes": LOOP.replace(
        "BODY", WIDE + "vector.print %v : vector<65536xindex>"
    ),
    "the same, summing 65,536 lanes": LOOP.replace(
        "BODY", WIDE + "%r = vector.reduction <add>, %v : vector<65536xindex> into index"
    ),
    "the same, allocating": LOOP.replace("BODY", "%m = memref.alloc() : memref<999999xf64>"),
    "endless recursion": "func.func @main() { call @main() : () -> ()  return }",
    "vector<100000x100000xf32>": "func.func @main(%v: vector<100000x100000xf32>) { return }",
    "brackets 100,000 deep": "func.func @main() { a.b " + "[" * 100_000,
}
# The child reports its own processor time and peak memory, which Linux gives in KB.
CHILD = """import resource, sys, time, vectutor.cli
vectutor.cli.main(["run", "-"])
print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr)"""


def seconds(lines):
    heading = "func.func @f(%m: memref<64xf32>, %i: index, %r0: vector<8xf32>) {\n"
    text = heading + "".join(TRIP.format(i, i + 1) for i in range(lines // 4)) + "return }"
    times = []
    for _ in range(3):
        start = time.process_time()
        vt.read_mlir(text)
        times.append(time.process_time() - start)
    return min(times)


def main():
    for name, text in HOPELESS.items():
        done = subprocess.run(
            [sys.executable, "-c", CHILD], input=text, capture_output=True, text=True
        )
        assert "limit" in done.stderr, done.stderr
        taken, peak = map(float, done.stderr.split()[-2:])
        print(f"{name}: refused after {taken:.1f} s, at {peak / 1024:.0f} MB")
    small, large = seconds(1_000), seconds(10_000)  # last, as a child inherits its parent's peak
    print(f"read_mlir: 1,000 lines in {small:.2f} s, 10,000 in {large:.2f} s: {large / small:.1f}×")


if __name__ == "__main__":
    main()
