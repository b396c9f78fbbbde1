"""Ops on vectors of integers whose primitives a compiler would not put together again.

Each is a helper, with clang's builtin and a loop over the lanes for gcc.
"""

from __future__ import annotations

from collections.abc import Sequence

from vectutor.core.op import Op
from vectutor.support.c_layout import padded
from vectutor.support.types import U8, Element, Type

from .expressions import Expr
from .lanes import Held, Pick
from .operators import Operators
from .types import integer, scalar

_CLAMPED = (
    "{{ int x = a[i] %s b[i]; a[i] = x < {lowest} ? {lowest} : x > {highest} ? {highest} : x; }}"
)
_IF_ZERO = "a, ({type}){{0}} + {bits}"
# By instruction: the builtin, its arguments, and what gcc does for lane i.
_LANEWISE = {
    "llvm.add_sat": ("add_sat", "a, b", _CLAMPED % "+"),
    "llvm.sub_sat": ("sub_sat", "a, b", _CLAMPED % "-"),
    "math.ctpop": ("popcount", "a", "a[i] = __builtin_popcountll(a[i]);"),
    "math.ctlz": ("clzg", _IF_ZERO, "a[i] = a[i] ? __builtin_clzll(a[i]) - 64 + {bits} : {bits};"),
    "math.cttz": ("ctzg", _IF_ZERO, "a[i] = a[i] ? __builtin_ctzll(a[i]) : {bits};"),
    "llvm.bitreverse": (
        "bitreverse",
        "a",
        "for (uint64_t x = a[i], k = 0; k < {bits}; k++) a[i] = a[i] << 1 | (x >> k & 1);",
    ),
}
_COMBINED = {
    "add": "r += a[i];",
    "mul": "r *= (uint64_t)a[i];",  # two of 16 bits would be multiplied as ints, and overflow
    "and": "r &= a[i];",
    "or": "r |= a[i];",
    "xor": "r ^= a[i];",
    "min": "r = a[i] < r ? a[i] : r;",
    "max": "r = a[i] > r ? a[i] : r;",
}


def as_helper(body: Operators, op: Op, operands: Sequence[Held]) -> Held | None:
    """None where the primitives do as well, or no builtin takes the type."""
    if len(op.results) != 1 or all(each.known is not None for each in operands):
        return None
    name, type, result = op.instruction.name, operands[0].type, op.results[0].type
    element, is_row = type.element, len(type.shape) == 1 and 1 < type.lanes == padded(type.lanes)
    if not (is_row and element.is_integer and element.fills_bytes):
        return None
    if name == "llvm.bswap":
        return Held(result, [_bytes_reversed(body, operands[0])])
    if name in _LANEWISE:
        is_saturating = name.endswith("_sat")
        if is_saturating and not (element.signed and element.size <= 2):
            return None
        rows = [_row_as(body, each, integer(element.size, is_saturating)) for each in operands]
        return Held(result, [body.by_halves(lambda *x: _lanewise(body, name, x), *rows)])
    fits = type.lanes * element.size <= body.declarations.widest
    if name == "vector.reduction" and len(operands) == 1 and fits:
        kind, reading = op.arguments[0][:3], op.arguments[0][3:]  # as in minsi
        is_signed = kind in ("min", "max") and (reading == "si" if reading else element.signed)
        row = _row_as(body, operands[0], integer(element.size, is_signed))
        return Held(result, [_reduced(body, kind, row)])
    return None


def _row_as(body: Operators, held: Held, element: Element) -> Expr:
    (row,) = body.rows(held)
    lanes = held.type.lanes * held.type.element.size // element.size
    return body.viewed(row, body.declarations.row(Type(element, (lanes,))))


def _bytes_reversed(body: Operators, held: Held) -> Expr:
    row, last = _row_as(body, held, U8), held.type.element.size - 1
    return body.row([Pick(row, i ^ last) for i in range(row.type.lanes)], U8)


def _lanewise(body: Operators, instruction: str, rows: Sequence[Expr]) -> Expr:
    type, element = rows[0].type, rows[0].type.element
    facts = {"type": type.spelling, "bits": element.bits}
    facts |= {"lowest": element.lowest, "highest": element.highest}
    name, arguments, statement = (each.format(**facts) for each in _LANEWISE[instruction])
    in_gcc = f"for (int i = 0; i < {type.lanes}; i++) {statement}", "return a;"
    return body.builtin(name, type, rows, f"elementwise_{name}({arguments})", in_gcc)


def _reduced(body: Operators, kind: str, row: Expr) -> Expr:
    lane = scalar(row.type.element)
    loop = f"for (int i = 1; i < {row.type.lanes}; i++) {_COMBINED[kind]}"
    in_gcc = f"{lane.declare('r')} = a[0];", loop, "return r;"
    return body.builtin(f"reduce_{kind}", lane, [row], f"reduce_{kind}(a)", in_gcc)
