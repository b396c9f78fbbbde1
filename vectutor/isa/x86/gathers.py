"""Gathers and scatters: a base address, and a signed index for each lane."""

from functools import partial
from typing import Any

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.value import Value
from vectutor.isa.family import Table
from vectutor.isa.lane_math import top_bit, zeros
from vectutor.support.types import I64, Type

from .forms import AVX, WORDS, X86, forms, mask_type, register
from .operations import low, padded

load = partial(X86.family, kind="gather")
store = partial(X86.family, kind="scatter")


def _indexed(*widths: int) -> Table:
    """The wider of index and element fills the named width, and so sets the number of lanes."""
    return [
        {
            **form,
            "index": index_bits,
            "letter": "d" if index_bits == 32 else "q",
            "n": (n := form["width"] // max(index_bits, form["bits"])),
            "V": register(form["element"].name, n * form["bits"]),
            "S": register(form["element"].name, n * form["bits"], "~"),
            "I": register(f"i{index_bits}", n * index_bits),
            "K": mask_type(n),
        }
        for form in forms(WORDS, *widths)
        for index_bits in (32, 64)
    ]


AVX2, AVX512 = _indexed(*AVX), _indexed(512)
EVERY_WIDTH = AVX2 + AVX512
GATHER, SCATTER = "v{p}gather{letter}{x}", "v{p}scatter{letter}{x}"


def _offsets(vindex: Value, scale: int, n: int) -> Value:
    return convert(vindex[:n], I64) * scale


def _gather(base: Value, vindex: Value, scale: int, on: Any, src: Value, n: int) -> Value:
    return padded(access.gather(base, _offsets(vindex, scale, n), on, src[:n]), len(src))


@load("{S} {mm}_i{index}gather_{t}(const {T} * base_addr, {I} vindex, 1|2|4|8 scale)", GATHER, AVX2)
def gather(base_addr: Value, vindex: Value, scale: int, *, n: int, result: Type) -> Value:
    """Gather: load each lane from its own address, index × scale bytes from the base.

    r[i] = the {element} at byte vindex[i] * scale of base_addr, for i < {n}
    Indices are signed.
    """
    return _gather(base_addr, vindex, scale, True, zeros(result), n)


@load(
    "{S} _mm512_i{index}gather_{t}({I} vindex, const void * base_addr, 1|2|4|8 scale)",
    GATHER,
    AVX512,
)
def gather_index_first(
    vindex: Value, base_addr: Value, scale: int, *, n: int, result: Type
) -> Value:
    """Gather: load each lane from its own address, index × scale bytes from the base.

    r[i] = the {element} at byte vindex[i] * scale of base_addr
    Indices are signed.
    """
    return _gather(base_addr, vindex, scale, True, zeros(result), n)


@load(
    "{S} {mm}_mask_i{index}gather_{t}"
    "({S} src, const {T} * base_addr, {I} vindex, {V} mask, 1|2|4|8 scale)",
    GATHER,
    AVX2,
)
def gather_by_vector_mask(
    src: Value, base_addr: Value, vindex: Value, mask: Value, scale: int, *, n: int
) -> Value:
    """Gather the lanes whose mask has its top bit set; the others come from the first
    register, and touch no memory.

    r[i] = the {element} at byte vindex[i] * scale of base_addr if mask[i] has its top bit set,
           else src[i]; lanes from {n} up, if there are any, are 0
    """
    return _gather(base_addr, vindex, scale, top_bit(mask[:n]), src, n)


@load(
    "{S} {mm}_{mask}_i{index}gather_{t}"
    "({S} src, {K} k, {I} vindex, const void * base_addr, 1|2|4|8 scale)",
    GATHER,
    [form | {"mask": "mask" if form["width"] == 512 else "mmask"} for form in EVERY_WIDTH],
)
def gather_by_mask(
    src: Value, k: Value, vindex: Value, base_addr: Value, scale: int, *, n: int
) -> Value:
    """Gather the lanes whose mask bit is on; the others come from the first
    register, and touch no memory.

    r[i] = the {element} at byte vindex[i] * scale of base_addr if k[i] else src[i]
    Lanes from {n} up, if there are any, are 0.
    """
    return _gather(base_addr, vindex, scale, low(k, n), src, n)


@store(
    "void {mm}_i{index}scatter_{t}(void * base_addr, {I} vindex, {V} a, 1|2|4|8 scale)",
    SCATTER,
    EVERY_WIDTH,
)
def scatter(base_addr: Value, vindex: Value, a: Value, scale: int, *, n: int) -> None:
    """Scatter: store each lane at its own address; where two collide, the higher lane stays.

    the {element} at byte vindex[i] * scale of base_addr = a[i], for i < {n} in order
    """
    access.scatter(base_addr, _offsets(vindex, scale, n), True, low(a, n))


@store(
    "void {mm}_mask_i{index}scatter_{t}(void * base_addr, {K} k, {I} vindex, {V} a, 1|2|4|8 scale)",
    SCATTER,
    EVERY_WIDTH,
)
def scatter_by_mask(
    base_addr: Value, k: Value, vindex: Value, a: Value, scale: int, *, n: int
) -> None:
    """Scatter the lanes whose mask bit is on; where two collide, the higher lane stays.

    if k[i]: the {element} at byte vindex[i] * scale of base_addr = a[i], for i < {n} in order
    """
    access.scatter(base_addr, _offsets(vindex, scale, n), low(k, n), low(a, n))
