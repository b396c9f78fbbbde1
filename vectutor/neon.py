"""Arm's NEON intrinsics, with their C names and argument order.

    px = vt.buffer(range(48), "u8")
    r, g, b = neon.vld3q_u8(px)

A name ends in its lane type, and has a q if it works on 128 bits and not 64. A type such as
uint8x16x3_t is a tuple of three values. `vt.explore()` searches these by name or by meaning.
"""

from .isa.neon import NEON as _NEON

__all__, __getattr__, __dir__ = _NEON.exports(globals())
