"""Arm's NEON intrinsics, with their C names and argument order.

    px = vt.buffer(range(48), "u8")
    r, g, b = neon.vld3q_u8(px)

A name ends in its lane type, and has a q if it works on 128 bits and not 64. A type such as
uint8x16x3_t is a tuple of three values. `vt.explore()` searches these by name or by meaning.
"""


def __getattr__(name: str) -> object:
    from .isa.neon import NEON  # on first use, which keeps importing cheap

    return globals().setdefault(name, NEON.export(name))


def __dir__() -> list[str]:
    from .isa.neon import NEON

    return NEON.names
