"""The real MLIR tools, for the differential tests."""

import os
import shutil
import subprocess
from pathlib import Path

SEED = int(os.environ.get("VECTUTOR_SEED", "0"))
NO_AVX512 = "-mattr=-avx512f"  # with it, LLVM 22 crashes on some masks
TO_LLVM = [
    "-expand-realloc",
    "-lower-affine",
    "-lower-vector-mask",
    "-test-vector-scan-lowering",
    "-lower-vector-multi-reduction",
    "-test-lower-to-llvm",
]


def _pipe(command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command[0]} failed: {done.stderr[:3000]}"
    return done.stdout


def mlir_opt(text, *passes):
    return _pipe(["mlir-opt-22", *passes], text)


def mlir_runner(text, entry="main", result="void"):
    """What the program prints when LLVM compiles it and this CPU runs it."""
    folder = Path(shutil.which("mlir-runner-22")).resolve().parents[1] / "lib"
    libraries = ",".join(str(path) for path in sorted(folder.glob("libmlir_*runner_utils.so.22*")))
    options = [
        "-O0",
        "-enable-matrix",
        NO_AVX512,
        "-e",
        entry,
        f"-entry-point-result={result}",
        f"-shared-libs={libraries}",
    ]
    return _pipe(["mlir-runner-22", *options], mlir_opt(text, *TO_LLVM))


def version():
    return next(
        line.strip() for line in mlir_opt("", "--version").splitlines() if "version" in line
    )
