"""How fast the C that `to_c` writes is beside the C that was read, and how much of it is proved."""

import collections
import ctypes
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import vectutor as vt
from tests.differential.compilers import ZIG, run
from tests.write import c_programs

LENGTH = 1 << 15
TIMED = "first_above", "scale", "axpy", "keep_positive", "copy_and_clear", "through_a_table"
BUILDS = {
    "clang": [*ZIG, "-mcpu=native", "-nostdlib"],
    "gcc": ["gcc", "-march=native"],
}


def built(text, path, program, arrays, compiler):
    """A call of the kernel. Every float is under the limit that `first_above` is given."""
    path.with_suffix(".c").write_text(text)
    run([*BUILDS[compiler], "-O2", "-shared", "-fPIC", path.with_suffix(".c"), "-o", path])
    arguments = []
    for value, array in zip(program.inputs, arrays, strict=True):
        if array is not None:
            arguments.append(ctypes.c_void_p(array.ctypes.data))
        else:
            arguments.append(
                ctypes.c_float(200) if value.element.is_float else ctypes.c_int64(LENGTH)
            )
    return partial(getattr(ctypes.CDLL(str(path)), program.name), *arguments)


def speed(folder):
    source = c_programs.C_KERNELS.read_text()
    print("time over the source's: clang as written, clang -O2, gcc as written, gcc -O2")
    for name in TIMED:
        programs, ratios = [c_programs.from_c(name, options) for options in ("", "-O2")], []
        numbers = np.random.default_rng(0).integers(-100, 100, LENGTH)
        pointees = [value.element.pointee for value in programs[0].inputs]
        arrays = [each and numbers.astype(each.dtype) for each in pointees]
        for compiler in BUILDS:
            calls = [
                built(text, folder / f"{name}-{compiler}-{k}.so", programs[0], arrays, compiler)
                for k, text in enumerate([source, *(each.to_c() for each in programs)])
            ]
            rounds = [[timeit.timeit(call, number=5) for call in calls] for _ in range(400)]
            first, *others = np.min(rounds, axis=0)
            ratios += [f"{each / first:.2f}" for each in others]
        print(f"  {name:16}", *ratios)


def verdicts(title, programs):
    kinds, spent = collections.Counter(), []
    for program in programs:
        start = time.process_time()
        text = program.to_c()
        spent.append(time.process_time() - start)
        kind = vt.compare(program, vt.read_c(text)).kind
        kinds[kind] += 1
        if kind != "proved":
            print(f"  {program.name}: {kind}")
    median, most = np.median(spent) * 1e3, max(spent) * 1e3
    print(f"{title}: {dict(kinds)}; to_c takes {median:.0f} ms, and at most {most:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch))
    verdicts("references", c_programs.references())
    verdicts("lowerings", c_programs.lowered())
