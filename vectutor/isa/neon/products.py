"""Products of narrow lanes that are added to 32-bit ones: the inner step of a matrix multiply."""

from collections.abc import Callable
from functools import partial

from vectutor.core import arithmetic
from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, move, select
from vectutor.core.operators import unsigned
from vectutor.core.value import Value
from vectutor.isa.family import Table, table
from vectutor.isa.lane_math import by_pairs, fold_pairs, reshape
from vectutor.support import floats
from vectutor.support.types import F32

from .derived import by_group
from .forms import NEON, forms
from .odd_rounding import bf16_add, bf16_multiply
from .operations import SIGNS, add, is_signalling

family = NEON.family
reduction = partial(NEON.family, kind="reduce")


def _factors(total: str, b: str, c: str, **words: object) -> Table:
    """At each width: the form of the sums, with the types of the two registers of factors."""
    return [
        {**form, "B": first["V"], "C": second["V"], **words}
        for form, first, second in zip(forms(total), forms(b), forms(c), strict=True)
    ]


def _whole(rows: Table) -> Table:
    return [row for row in rows if row["width"] == 128]


def _dot(a: Value, b: Value, c: Value) -> Value:
    products = convert(b, a.element) * convert(c, a.element)
    return a + fold_pairs(add, reshape(products, -1, 4))


def _bf16_dot(a: Value, b: Value, c: Value) -> Value:
    return bf16_add(a, by_pairs(bf16_add, bf16_multiply(b, c)))


BYTES = [
    *_factors("i32", "i8", "i8", mixed="", signs="s", note=""),
    *_factors("u32", "u8", "u8", mixed="", signs="u", note=""),
    *_factors("i32", "u8", "i8", mixed="us", signs="us", note=", unsigned by signed"),
]
SIGNED_BY_UNSIGNED = _factors(
    "i32", "i8", "u8", mixed="su", signs="su", note=", signed by unsigned"
)
BF16 = _factors("f32", "bf16", "bf16")
BF16_RULES = "Each sum rounds to odd, subnormals count as zero, and any NaN is the default one."


@reduction("{V} v{mixed}dot{q}_{t}({V} a, {B} b, {C} c)", "{signs}dot", BYTES)
def dot_product(a: Value, b: Value, c: Value) -> Value:
    """Add to each 32-bit lane the dot product of four bytes of each of two registers{note}.

    r[i] = a[i] + sum(b[4*i + k] * c[4*i + k] for k in range(4))
    """
    return _dot(a, b, c)


@reduction("{V} vbfdot{q}_{t}({V} a, {B} b, {C} c)", "bfdot", BF16, table("rules", BF16_RULES))
def bf16_dot_product(a: Value, b: Value, c: Value) -> Value:
    """Add to each f32 lane the dot product of two bf16 lanes of each of two registers.

    r[i] = a[i] + (b[2*i] * c[2*i] + b[2*i + 1] * c[2*i + 1])
    {rules}
    """
    return _bf16_dot(a, b, c)


by_group(dot_product, 4, BYTES + SIGNED_BY_UNSIGNED)
by_group(bf16_dot_product, 2, BF16)


@reduction(
    "{V} vbfmmlaq_{t}({V} a, {B} b, {C} c)",
    "bfmmla",
    _whole(BF16),
    table("dot n note rules", (_bf16_dot, 4, ", in bf16", f"\nIt is two vbfdotq. {BF16_RULES}")),
)
@reduction(
    "{V} v{mixed}mmlaq_{t}({V} a, {B} b, {C} c)",
    "{signs}mmla",
    _whole(BYTES),
    table("dot n rules", (_dot, 8, "")),
)
def matrix_multiply(a: Value, b: Value, c: Value, *, dot: Callable[..., Value]) -> Value:
    """Add to a 2 × 2 matrix the product of a 2 × {n} matrix and the transpose of another{note}.

    r[2*i + j] = a[2*i + j] + sum(b[{n}*i + k] * c[{n}*j + k] for k in range({n})){rules}
    """

    def half_rows(matrix: Value, rows: list[int], half: int) -> Value:
        return move(lambda ids: ids.reshape(2, 2, -1)[rows, half].ravel(), matrix)

    for half in (0, 1):
        a = dot(a, half_rows(b, [0, 0, 1, 1], half), half_rows(c, [0, 1, 0, 1], half))
    return a


def _single(a: Value) -> Value:
    """As f32. Unlike a conversion, it leaves a signalling NaN to signal in the multiply."""
    wide = convert(a, F32)
    return select(is_signalling(a), bitcast(unsigned(wide) ^ floats.quiet_bit(F32), F32), wide)


@family(
    "{V} vbfmlal{end}q_{t}({V} a, {B} b, {C} c)",
    "bfmlal{end}",
    _whole(BF16),
    table("end k parity plus", ("b", 0, "even", ""), ("t", 1, "odd", " + 1")),
)
def bf16_multiply_add_long(a: Value, b: Value, c: Value, *, k: int) -> Value:
    """Widen the {parity} bf16 lanes to f32, multiply them, and add to the first operand, fused.

    r[i] = a[i] + b[2*i{plus}] * c[2*i{plus}]
    """
    return arithmetic.fma(_single(b[k::2]), _single(c[k::2]), a, nan="arm")


by_group(bf16_multiply_add_long, 1, _whole(BF16))


@family(
    "{WV} vfml{op}l{q}_{side}_{t}({WV} a, {V} b, {V} c)",
    "fml{op}l{two}",
    forms("f16"),
    SIGNS,
    table("side k two start", ("low", 0, "", ""), ("high", 1, 2, "{half} + ")),
)
def f16_multiply_add_long(a: Value, b: Value, c: Value, *, symbol: str, k: int) -> Value:
    """Multiply the {side} halves of two f16 registers in f32, and {verb} {to} the first, fused.

    r[i] = a[i] {symbol} b[{start}i] * c[{start}i]
    """
    b, c = (reshape(each, 2, -1)[k] for each in (b, c))
    return arithmetic.fma(_single(-b if symbol == "-" else b), _single(c), a, nan="arm")


by_group(f16_multiply_add_long, 1, forms("f16"), before="_{side}")
