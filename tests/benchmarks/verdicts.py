"""How long verdicts take, in CPU seconds and as a multiple of one run of both programs."""

import resource
import time
from contextlib import suppress

import vectutor as vt
from tests.lowering import programs
from tests.verify.test_pasted import C
from vectutor import vector

SAXPY = """void saxpy(float *y, const float *x, float a, int n) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}"""
LOUDER = """void louder(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[i] = 2 * in[i];
}"""


def lowered(program, rule):
    return program, vt.lower(program, rule).program


def swapped_halves(x, *operands):
    for start in (8, 0):
        vector.scatter(x, *(operand[start : start + 8] for operand in operands))


def cases():
    gather, scatter = (programs.indexed(verb, 16) for verb in ("gather", "scatter"))
    yield "16x16 transpose", *lowered(programs.transpose([16, 16], [1, 0]), "transpose-16x16")
    yield "8x8 transpose, AVX2", *lowered(programs.transpose([8, 8], [1, 0]), "transpose-avx2")
    yield "three f32 reductions, folded", *lowered(programs.chain(3), "fold-reductions")
    yield "three i32 reductions, folded", *lowered(programs.chain(3, "i32"), "fold-reductions")
    yield "16-lane gather, scalarised", *lowered(gather, "gather-scalarize")
    yield "16-lane scatter, scalarised", *lowered(scatter, "gather-scalarize")
    yield "16-lane gather, AVX2", *lowered(gather, "gather-avx2")
    swapped = vt.program(swapped_halves, *scatter.examples.values())
    yield "16-lane scatter, halves swapped", scatter, swapped
    for name in ("scale", "sum", "sad"):
        pair = (vt.read_c(C, function, n=32) for function in (name, f"{name}_sse"))
        yield f"C `{name}` against SSE, n = 32", *pair
    yield "C `scale` against SSE, n = 0 to 9", vt.read_c(C, "scale"), vt.read_c(C, "scale_sse")
    pair = (vt.read_c(LOUDER, options=each) for each in ("", "-O2 --target=neon"))
    yield "lesson 12's `louder` against `-O2`, swept and in place", *pair
    for target in ("neon", "avx2"):
        pair = (vt.read_c(SAXPY, options=f"{level} --target={target}") for level in ("", "-O2"))
        yield f"C `saxpy` against `-O2` for {target}, swept and in place", *pair
    for n in (1500, 3000, 6000):
        pair = (vt.read_c(C, "sum", options=each, n=n) for each in ("", "-O2 -ffast-math"))
        yield f"C `sum` against `-ffast-math`, n = {n:,}", *pair
    words = vt.vec([7, 9], "u64")
    undone = vt.program(lambda a, b: a // b * b + a % b, words, words)
    yield "64-bit division, undone", undone, vt.program(lambda a, b: a, words, words)


def cpu_seconds(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def run_both(p, q):
    for program in (p, q):
        with suppress(vt.VectutorError):
            program.run()


def main():
    import z3  # noqa: F401  (so that no case pays for the import)

    print("| Programs | Verdict | Seconds | Runs of both | Peak MB so far |\n|---|---|---|---|---|")
    for name, p, q in cases():
        run = min(cpu_seconds(lambda p=p, q=q: run_both(p, q))[0] for _ in range(5))
        verdict = None  # so that the last one holds no memory
        seconds, verdict = cpu_seconds(lambda p=p, q=q: vt.compare(p, q))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figures = f"{seconds:.2f} | {seconds / run:,.0f} | {peak:.0f}"
        print(f"| {name} | {verdict.kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
