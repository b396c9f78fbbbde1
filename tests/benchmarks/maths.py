"""How the functions of math.h agree with this machine's C library.

python -m tests.benchmarks.maths    the share of results that differ, and by how many ulp at most
"""

import ctypes
import ctypes.util

import numpy as np

import vectutor as vt
from vectutor.isa.llvm.maths import FUNCTIONS

COUNT = 20_000
DOMAINS = {
    **dict.fromkeys(["asin", "acos", "atanh"], (-1, 1)),
    **dict.fromkeys(["log", "log2", "log10", "log1p", "pow"], (0, 20)),
    "acosh": (1, 20),
}


def errors(name: str, dtype: type[np.floating], count: int = COUNT) -> np.ndarray:
    """In ulp, at seeded inputs. The function is called from C, as a user's program would."""
    is_float, arity = dtype is np.float32, len(FUNCTIONS[name].parameters)
    ctype, type, symbol = (
        (ctypes.c_float, "float", f"{name}f") if is_float else (ctypes.c_double, "double", name)
    )
    a, b = np.random.default_rng(0).uniform(*DOMAINS.get(name, (-10, 10)), (2, count)).astype(dtype)
    call = f"{symbol}({', '.join(['a[i]', 'b[i]'][:arity])})"
    source = f"""#define _GNU_SOURCE
        #include <math.h>
        {type} {symbol}({", ".join([type] * arity)});
        void f({type} *a, {type} *b, int n) {{ for (int i = 0; i < n; i++) a[i] = {call}; }}"""
    ours = vt.buffer(a)
    vt.read_c(source, a=a[:1], b=b[:1], n=1).run(ours, vt.buffer(b), count)
    native = getattr(ctypes.CDLL(ctypes.util.find_library("m")), symbol)
    native.restype, native.argtypes = ctype, [ctype] * arity
    theirs = np.array([native(*pair[:arity]) for pair in zip(a, b, strict=True)], dtype)
    bits = f"i{theirs.itemsize}"
    return np.abs(ours.numpy().view(bits).astype(np.int64) - theirs.view(bits))


def main() -> None:
    for name in FUNCTIONS:
        found = [errors(name, dtype) for dtype in (np.float32, np.float64)]
        print(f"{name:10}", *(f"{(each > 0).mean():8.3%} {each.max():6} ulp" for each in found))


if __name__ == "__main__":
    main()
