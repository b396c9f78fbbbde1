"""Kernels for the tests of `vt.cost`."""

import numpy as np

import vectutor as vt
from vectutor import vector


def traced(kernel, element="f32"):
    buffers = [vt.buffer(range(128), element) for _ in range(kernel.__code__.co_argcount - 1)]
    return vt.program(kernel, *buffers, vt.vec(64, "i32"))


def scalar_dot():
    def dot(a, b, n):
        s = vt.loop(n, 1, lambda i, s: s + a[i] * b[i], np.float32(0))
        return s

    return traced(dot)


def vector_dot(count, lanes=8):
    def dot(a, b, n):
        def trip(i, *s):
            rows = [[vector.load(x + i + lanes * k, lanes) for x in (a, b)] for k in range(count)]
            return tuple(vector.fma(*row, x) for row, x in zip(rows, s, strict=True))

        s = vt.loop(n, lanes * count, trip, *[vt.vec([0] * lanes, "f32")] * count)
        return s

    return traced(dot)
