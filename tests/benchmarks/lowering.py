"""The time of each verdict in the lessons on rewriting, of lowering itself, and of LLVM's code."""

import contextlib
import io
import itertools
import re
import shutil
import subprocess
import time
from unittest import mock

import nbformat

import vectutor as vt
from tests.lowering import programs
from vectutor import vector
from vectutor.classroom.handout import SOLUTIONS
from vectutor.course import show
from vectutor.drawing.analysis import checked_rewrite
from vectutor.verify import comparison

LESSONS = "08", "09", "11"
FOR_SKYLAKE = "-mtriple=x86_64", "-mcpu=skylake"


def seconds(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def at_every_position(function, **choices):
    for values in itertools.product(*choices.values()):
        function(**dict(zip(choices, values, strict=True)))


def verdicts_in(lesson):
    """The time and kind of each verdict in the lesson's cells, controls and exercises."""
    found = []

    def timing(module, name):
        decide = getattr(module, name)

        def timed(*args, **kwargs):
            found.append(seconds(lambda: decide(*args, **kwargs)))
            return found[-1][1]

        return mock.patch.object(module, name, timed)

    (path,) = SOLUTIONS.glob(f"{lesson}*.ipynb")
    names = {}
    with (
        timing(vt, "compare"),
        timing(checked_rewrite, "compare"),
        timing(comparison, "compare_plainly"),
        mock.patch.object(show, "control", at_every_position),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "code":
                allowed = [vt.VectutorError] * ("raises-exception" in cell.metadata.get("tags", ()))
                with contextlib.suppress(*allowed):
                    exec(cell.source, names)
    return sorted((took, verdict.kind) for took, verdict in found)


def verdicts():
    for lesson in LESSONS:
        found = verdicts_in(lesson)
        unproved = sum(kind == "tested" for _, kind in found)
        print(
            f"lesson {lesson}: {len(found)} verdicts, {unproved} only tested; "
            f"median {found[len(found) // 2][0]:.3f} s, slowest {found[-1][0]:.2f} s"
        )


def largest_transpose():
    square = programs.transpose((16, 16), (1, 0))
    took, _ = seconds(lambda: vt.lower(square, "transpose-16x16"))
    print(f"16 × 16: lowered in {took:.3f} s")


def time_out():
    def expanded(a, b, c):
        return (a | b) * c + (a & b) * c

    examples = [vt.vec([1, 2], "i64")] * 3
    p, q = vt.program(lambda a, b, c: (a + b) * c, *examples), vt.program(expanded, *examples)
    start = time.monotonic()
    kind = vt.compare(p, q, seconds=1).kind
    print(f"a hard proof, allowed 1 s: {kind} after {time.monotonic() - start:.1f} s")


def growth():
    chains = [programs.chain(count, "i32", length=2) for count in (100, 1000)]
    short, long = (seconds(lambda p=p: vt.lower(p, "fold-reductions"))[0] for p in chains)
    print(f"folding 100 reductions: {short:.3f} s; 1,000: {long:.2f} s, {long / short:.0f}×")


def piped(text, *commands):
    for command in commands:
        text = subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout
    return text


def machine_code():
    """The table of lesson 11: an 8 × 8 tile from memory to memory, as LLVM compiles it."""

    def tile(source, target):
        rows = vector.from_elements([vector.load(source + 8 * i, 8) for i in range(8)])
        turned = vector.transpose(rows, [1, 0])
        for i in range(8):
            vector.store(vector.extract(turned, i), target + 8 * i)

    program = vt.program(tile, *[vt.buffer(range(64), "f32") for _ in range(2)])
    for rule in "transpose-eltwise", "transpose-shuffle", "transpose-flat", "transpose-avx2":
        assembly = piped(
            vt.lower(program, rule).program.to_mlir(),
            ["mlir-opt-22", "-test-lower-to-llvm"],
            ["mlir-translate-22", "-mlir-to-llvmir"],
            ["opt-22", "-S", "-passes=function(lower-matrix-intrinsics),default<O2>", *FOR_SKYLAKE],
            ["llc-22", *FOR_SKYLAKE],
        )
        lines = re.findall(r"^\t(v(?!zeroupper).*)", assembly, re.MULTILINE)
        report = piped("\n".join(lines), ["llvm-mca-22", "-iterations=100", *FOR_SKYLAKE])
        cycles = int(re.search(r"Total Cycles: *(\d+)", report)[1]) / 100
        print(f"{rule}: {len(lines)} vector instructions, {cycles:.0f} cycles a tile")


if __name__ == "__main__":
    verdicts()
    largest_transpose()
    time_out()
    growth()
    if shutil.which("mlir-opt-22") and shutil.which("llvm-mca-22"):
        machine_code()
    else:
        print("LLVM 22 is not installed, so its code for the transposes is not measured.")
