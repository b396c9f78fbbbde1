"""Dot products of a few narrow lanes, added to a wide one: VNNI's, and bf16's."""

from functools import partial

from vectutor.core.arithmetic import convert, fma
from vectutor.core.moves import select
from vectutor.core.notation import written
from vectutor.core.value import Value
from vectutor.isa.family import Table, table
from vectutor.isa.lane_math import fold_pairs, reshape, saturate
from vectutor.support.types import F32, F64, I32, I64

from .forms import X86, forms, register
from .masking import KEEPING_FIRST, ZEROING, maskable
from .operations import add, flushed, signed_zero

family = partial(X86.family, kind="reduce")

VNNI: Table = [
    form | row | {"A": register(row["a"], form["width"]), "B": register(row["b"], form["width"])}
    for form in forms("i32")
    for row in table(
        "op a b group factors",
        ("busd", "u8", "i8", 4, "unsigned bytes by signed bytes"),
        ("wssd", "i16", "i16", 2, "signed 16-bit lanes"),
    )
]
OVERFLOWS = table("sat limit overflow", ("", "", "wraps around"), ("s", "saturate", "saturates"))
_VNNI_PARAMETERS = "({V} src, {A} a, {B} b)"


@family(
    "{V} {mm}_dp{op}{sat}_avx_epi32" + _VNNI_PARAMETERS,
    "vpdp{op}{sat}",
    [form for form in VNNI if form["width"] < 512],
    OVERFLOWS,
)
@maskable(KEEPING_FIRST, ZEROING)
@family("{V} {mm}_dp{op}{sat}_epi32" + _VNNI_PARAMETERS, "vpdp{op}{sat}", VNNI, OVERFLOWS)
def integer_dot_product(src: Value, a: Value, b: Value, *, group: int, sat: str) -> Value:
    """Take dot products: multiply {factors}, and accumulate each {group} neighbouring products
    in a 32-bit lane of the first register; the sum {overflow}.

    r[i] = {limit}(src[i] + sum(a[{group}*i + j] * b[{group}*i + j] for j in range({group})))
    """
    wide = I64 if sat else I32
    products = reshape(convert(a, wide) * convert(b, wide), -1, group)
    total = convert(src, wide) + fold_pairs(add, products)
    return saturate(total, I32) if sat else total


def _fused_and_flushed(a: Value, b: Value, c: Value) -> Value:
    x, y, z = map(flushed, (a, b, c))
    total = fma(x, y, z, nan="x86")
    # x86 rounds to a full 24 bits before it asks whether a result is subnormal. Near that limit,
    # f64 holds the sum exactly.
    exact = convert(x, F64) * convert(y, F64) + convert(z, F64)
    is_tiny = abs(exact) < 2.0**-126 * (1 - 2.0**-25)
    return written("fma", select(is_tiny, signed_zero(total), total), a, b, c)


@maskable(KEEPING_FIRST, ZEROING)
@family("{V} {mm}_dpbf16_ps({V} src, {V}bh a, {V}bh b)", "vdpbf16ps", forms("f32"))
def bf16_dot_product(src: Value, a: Value, b: Value) -> Value:
    """Take dot products: multiply bf16 lanes, and accumulate each 2 neighbouring products in an
    f32 lane of the first register, the odd one first.

    r[i] = (src[i] + a[2*i + 1] * b[2*i + 1]) + a[2*i] * b[2*i]
    Each step is a fused multiply-add. Subnormal operands and results become zero.
    """
    a, b = convert(a, F32), convert(b, F32)
    return _fused_and_flushed(a[::2], b[::2], _fused_and_flushed(a[1::2], b[1::2], src))
