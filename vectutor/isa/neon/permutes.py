"""Instructions that rearrange lanes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from vectutor.core.moves import bitcast, lookup, move, select
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import interleave, reshape, zeros
from vectutor.support.types import U8, Array, Type

from .forms import NEON, NUMBERS, POLYNOMIALS, UP_TO_32, forms, with_several_lanes

family = partial(NEON.family, kind="shuffle")

MOVED = f"{NUMBERS} {POLYNOMIALS}"


def _zip(a: Array, b: Array) -> Array:
    return np.reshape(interleave(a, b), (2, -1))


def _unzip(a: Array, b: Array) -> Array:
    return np.concatenate([a, b]).reshape(-1, 2).T


def _transpose(a: Array, b: Array) -> Array:
    return np.stack([interleave(a[0::2], b[0::2]), interleave(a[1::2], b[1::2])])


# Each route gives two rows: the results of the instruction's forms 1 and 2.
ONE_ROW = "{V} v{op}{form}{q}_{t}({V} a, {V} b)", "{op}{form}", with_several_lanes(MOVED)
HALVES = table("form k side start", (1, 0, "low", ""), (2, 1, "high", "{half} + "))
PARITIES = table("form k parity plus", (1, 0, "even", ""), (2, 1, "odd", " + 1"))


@family(*ONE_ROW, table("op", "zip"), HALVES)
def zip_(a: Value, b: Value, *, k: int) -> Value:
    """Interleave the {side} halves of the two registers, like the teeth of a zip.

    r[2*i] = a[{start}i],  r[2*i + 1] = b[{start}i]
    """
    return move(_zip, a, b)[k]


@family(*ONE_ROW, table("op", "uzp"), PARITIES)
def unzip(a: Value, b: Value, *, k: int) -> Value:
    """Deinterleave: take the {parity} lanes of the first register, then those of the second.

    r[i] = a[2*i{plus}],  r[{half} + i] = b[2*i{plus}]
    """
    return move(_unzip, a, b)[k]


@family(*ONE_ROW, table("op", "trn"), PARITIES)
def transpose(a: Value, b: Value, *, k: int) -> Value:
    """Interleave the {parity} lanes of the two registers: one row of each 2 × 2 transpose.

    r[2*i] = a[2*i{plus}],  r[2*i + 1] = b[2*i{plus}]
    """
    return move(_transpose, a, b)[k]


@family(
    "{V}[2] v{op}{q}_{t}({V} a, {V} b)",
    "{op}1 and {op}2",
    forms(f"{UP_TO_32} f16 f32 p8 p16"),
    table(
        "op route does",
        ("zip", _zip, "Interleave two registers: low halves in one result, high in the other"),
        ("uzp", _unzip, "Deinterleave two registers: even lanes in one result, odd in the other"),
        ("trn", _transpose, "Transpose each 2 × 2 block of lanes that the two registers make"),
    ),
)
def both_rows(a: Value, b: Value, *, route: Callable[[Array, Array], Array]) -> Value:
    """{does}.

    r[0] = v{op}1{q}_{t}(a, b),  r[1] = v{op}2{q}_{t}(a, b)
    """
    return move(route, a, b)


@family("{V} vext{q}_{t}({V} a, {V} b, 0..{last} n)", "ext", forms(MOVED))
def extract_window(a: Value, b: Value, n: int, *, lanes: int) -> Value:
    """Slide a window along the two registers: skip n lanes of the first, fill up from the second.

    r[i] = a[n + i] if n + i < {lanes} else b[n + i - {lanes}]
    """
    return move(lambda a, b: np.concatenate([a, b])[n : n + lanes], a, b)


@family(
    "{V} vrev{group}{q}_{t}({V} a)",
    "rev{group}",
    [
        {**form, "group": group, "flip": group // form["bits"] - 1}
        for group in (16, 32, 64)
        for form in forms(f"{UP_TO_32} f32 p8 p16" + " f16" * (group == 64))
        if form["bits"] < group
    ],
)
def reverse(a: Value, *, flip: int) -> Value:
    """Reverse the order of the lanes within each group of {group} bits.

    r[i] = a[i ^ {flip}]
    """
    return move(lambda ids: ids ^ flip, a)


def _look_up(table: Value, idx: Value, otherwise: Value) -> Value:
    index = bitcast(idx, U8)
    return select(index < table.type.lanes, lookup(reshape(table, -1), index), otherwise)


D_BYTES = [{**form, "I": form["S" if form["t"] == "s8" else "U"]} for form in forms("i8 u8 p8", 64)]
D_TABLES = D_BYTES, [{"n": n, "size": 8 * n} for n in (1, 2, 3, 4)]
Q_TABLES = forms("i8 u8 p8"), [{"n": n, "size": 16 * n} for n in (1, 2, 3, 4)]


@family("{V} vtbl{n}_{t}({D}[{n}] table, {I} idx)", "tbl", *D_TABLES)
@family("{V} vqtbl{n}{q}_{t}({Q}[{n}] table, {U} idx)", "tbl", *Q_TABLES)
def table_lookup(table: Value, idx: Value, *, result: Type) -> Value:
    """Look each index up in a table of {size} bytes; an index past the end gives 0.

    r[i] = table[idx[i]] if 0 <= idx[i] < {size} else 0
    """
    return _look_up(table, idx, zeros(result))


@family("{V} vtbx{n}_{t}({V} a, {D}[{n}] table, {I} idx)", "tbx", *D_TABLES)
@family("{V} vqtbx{n}{q}_{t}({V} a, {Q}[{n}] table, {U} idx)", "tbx", *Q_TABLES)
def table_lookup_or_keep(a: Value, table: Value, idx: Value) -> Value:
    """Look each index up in a table of {size} bytes; an index past the end keeps the old lane.

    r[i] = table[idx[i]] if 0 <= idx[i] < {size} else a[i]
    """
    return _look_up(table, idx, a)
