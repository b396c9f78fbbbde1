"""Importing and calling the intrinsics, beside numpy doing the same."""

import os
import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np

import vectutor as vt
from vectutor import neon, x86

RUNS = 15
KERNEL_STEPS = 10_000


def import_seconds(statement, environment):
    """The processor time of an import in a new interpreter, which a busy machine barely alters."""
    script = f"import time; t = time.thread_time(); {statement}; print(time.thread_time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def imports():
    statements = {
        "import numpy": "import numpy",
        "import vectutor with neon and x86": "from vectutor import neon, x86",
        "and take a name from each": "from vectutor import neon, x86; neon.vadd_u8; x86._mm_or_ps",
    }
    with tempfile.TemporaryDirectory() as cache:  # bytecode for both, as an installed copy has
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        runs = [
            [import_seconds(each, environment) for each in statements.values()] for _ in range(RUNS)
        ]
    times = np.min(runs, axis=0)
    for label, seconds in zip(statements, times, strict=True):
        print(f"{label}: {seconds * 1e3:.0f} ms, {seconds / times[0]:.2f}×")


def microseconds(call):
    return min(timeit.repeat(call, timer=time.thread_time, number=200, repeat=7)) / 200 * 1e6


def calls():
    floats, pixels = np.arange(8, dtype="f4"), np.arange(48, dtype="u1")
    bytes16, indices = pixels[:16], np.arange(8, dtype="i4")[::-1].copy()
    a, b, idx = vt.vec(floats), vt.vec(bytes16), vt.vec(indices)
    px, table = vt.buffer(pixels), vt.buffer(floats)
    pairs = {
        "_mm256_add_ps": (lambda: x86._mm256_add_ps(a, a), lambda: floats + floats),
        "_mm256_unpacklo_ps": (
            lambda: x86._mm256_unpacklo_ps(a, a),
            lambda: np.concatenate([floats, floats])[[0, 8, 1, 9, 4, 12, 5, 13]],
        ),
        "vqaddq_u8": (
            lambda: neon.vqaddq_u8(b, b),
            lambda: np.minimum(bytes16.astype("u2") + bytes16, 255).astype("u1"),
        ),
        "vld3q_u8": (lambda: neon.vld3q_u8(px), lambda: tuple(pixels.reshape(16, 3).T.copy())),
        "_mm256_i32gather_ps": (
            lambda: x86._mm256_i32gather_ps(table, idx, 4),
            lambda: floats[indices],
        ),
    }
    for name, pair in pairs.items():
        ours, plain = map(microseconds, pair)
        print(f"{name}: {ours:.0f} µs, numpy {plain:.2f} µs, {ours / plain:.0f}×")


def kernel():
    source = vt.buffer(np.ones(KERNEL_STEPS * 2, "f4"))
    start = time.thread_time()
    total = x86._mm256_setzero_ps()
    for i in range(KERNEL_STEPS // 4):
        x = x86._mm256_loadu_ps(source + 8 * i)
        total = x86._mm256_add_ps(total, x86._mm256_mul_ps(x, x86._mm256_permute_ps(x, 0x1B)))
    seconds = time.thread_time() - start
    assert total.numpy().tolist() == [KERNEL_STEPS // 4] * 8
    print(f"a kernel of {KERNEL_STEPS:,} intrinsics: {seconds:.2f} s")


if __name__ == "__main__":
    imports()
    calls()
    kernel()
