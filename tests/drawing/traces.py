"""Small traces to draw and to step through."""

import vectutor as vt
from vectutor import x86


def transposed():
    a, b, c, d = (vt.vec(range(4 * i, 4 * i + 4), "f32", name) for i, name in enumerate("abcd"))
    with vt.stage("unpack"):
        t0, t1 = x86._mm_unpacklo_ps(a, b), x86._mm_unpackhi_ps(a, b)
        t2, t3 = x86._mm_unpacklo_ps(c, d), x86._mm_unpackhi_ps(c, d)
    with vt.stage("join"):
        w, x = x86._mm_movelh_ps(t0, t2), x86._mm_movehl_ps(t2, t0)
        y, z = x86._mm_movelh_ps(t1, t3), x86._mm_movehl_ps(t3, t1)
    return w, x, y, z


def counted(steps):
    v = vt.vec([0, 0], name="start")
    for _ in range(steps):
        v = v + 1
    return v
