"""MLIR's five ways to lower vector.transpose."""

import math
from collections.abc import Callable, Sequence
from contextvars import Context
from functools import cache

import numpy as np

from vectutor import vector
from vectutor.core.op import stage
from vectutor.core.value import Value, vec
from vectutor.isa.vector.matrix import matrix_transpose
from vectutor.support.limits import limits
from vectutor.support.types import F32, Shape, Type

from .emit import marked, named, reshaped, undefined
from .match import Match, Outcome, only

Rows = Sequence[Value]
on_transposes = only("vector.transpose")


def _without_moving(op: Match) -> Value | None:
    """The result, in the two cases in which MLIR sees that no lane changes its place."""
    long_axes = [axis for axis in op.permutation if op.v.shape[axis] > 1]
    if long_axes != sorted(long_axes) or (len(op.v.shape) != 2 and op.v.type != op.result.type):
        return None
    op.explain("Every lane keeps its place in the order, so nothing has to move.")
    return reshaped(op.v, op.result.shape)


def _as_matrix(op: Match) -> Shape | str:
    """The rows and columns, if this is a plain 2-D transpose but for dimensions of size 1."""
    long_axes = [axis for axis in op.permutation if op.v.shape[axis] > 1]
    if len(long_axes) != 2:
        return f"it needs exactly two dimensions above 1, and {op.v.type} has {len(long_axes)}"
    if long_axes == sorted(long_axes):
        return f"{list(op.permutation)} does not swap the two long dimensions of {op.v.type}"
    return tuple(size for size in op.v.shape if size > 1)


@on_transposes
def by_elements(op: Match) -> Outcome:
    if (same := _without_moving(op)) is not None:
        return same
    moved = list(op.permutation)
    while moved[-1] == len(moved) - 1:  # trailing dimensions that stay in place move whole
        moved.pop()
    places, piece = op.v.shape[: len(moved)], Type(op.v.element, op.v.shape[len(moved) :])
    count = math.prod(places)
    limits.check("steps", 2 * count, f"A run of {count:,} extracts and inserts")
    op.explain(
        f"Extract each of the {count} pieces of {piece} and insert it at its transposed place. "
        "Every place is written once, so nothing of the undefined start is left."
    )
    result = undefined(op.result.type)
    for place in np.ndindex(places):
        with stage(f"row {place[0]}"):
            result = vector.insert(vector.extract(op.v, place), result, [place[k] for k in moved])
    return result


@on_transposes
def by_one_shuffle(op: Match) -> Outcome:
    if (same := _without_moving(op)) is not None:
        return same
    if isinstance(matrix := _as_matrix(op), str):
        return matrix
    rows, columns = matrix
    op.explain(
        f"Flatten the matrix, and pick its lanes column by column in one shuffle: row r, column c "
        f"is lane r × {columns} + c."
    )
    mask = np.arange(rows * columns).reshape(matrix).T.ravel().tolist()
    return _flattened(op, "shuffle", lambda flat: vector.shuffle(flat, flat, mask))


@on_transposes
def by_intrinsic(op: Match) -> Outcome:
    if op.permutation != (1, 0):
        return f"it swaps the dimensions of a 2-D vector, not {list(op.permutation)} of {op.v.type}"
    if op.v.type.lanes == 1:
        return _without_moving(op)
    rows, columns = op.result.shape
    op.explain(
        f"Flatten the matrix and leave it to LLVM, which reads column by column: {columns} rows of "
        f"{rows} are the same lanes as {columns} columns of {rows}."
    )
    return _flattened(op, "transpose", lambda flat: matrix_transpose(flat, rows, columns))


def _flattened(op: Match, name: str, transpose: Callable[[Value], Value]) -> Value:
    with stage("flatten"):
        flat = named("flat", reshaped(op.v, (op.v.type.lanes,)))
    with stage(name):
        moved = named("moved", transpose(flat))
    with stage("reshape"):
        return reshaped(moved, op.result.shape)


@on_transposes
def for_avx2(op: Match) -> Outcome:
    if isinstance(matrix := _as_matrix(op), str):
        return matrix
    if matrix not in ((4, 8), (8, 8)) or op.v.element is not F32:
        return f"it is written for 4 × 8 and 8 × 8 of f32, and this is {op.v.type}"
    op.explain(
        "Hold each row in a 256-bit register, transpose the 4 × 4 blocks inside the 128-bit "
        "halves, and then exchange the halves. Each shuffle is one AVX instruction."
    )
    return _by_rows(op, _four_by_eight if matrix == (4, 8) else _eight_by_eight)


@on_transposes
def for_avx512(op: Match) -> Outcome:
    if isinstance(matrix := _as_matrix(op), str):
        return matrix
    if matrix != (16, 16):
        return f"it is written for 16 × 16, and this is {op.v.type}"
    op.explain(
        "Transpose in four stages of 16 shuffles, which interleave pieces of 1, 2, 4 and 8 lanes. "
        "On 32-bit lanes, each shuffle is one AVX-512 instruction."
    )
    return _by_rows(op, _sixteen_by_sixteen)


def _by_rows(op: Match, network: Callable[[Rows], Rows]) -> Value:
    *outer, last = [axis for axis, size in enumerate(op.v.shape) if size > 1]
    with stage("take the rows"):
        matrix = reshaped(op.v, (op.v.shape[outer[0]], op.v.shape[last]))
        rows = _numbered("r", [vector.extract(matrix, i) for i in range(len(matrix))])
    rows, result = network(rows), undefined(matrix.type)
    with stage("put the rows back"):
        for i, row in enumerate(rows):
            result = vector.insert(row, result, i)
        return reshaped(result, op.result.shape)


def _four_by_eight(r: Rows) -> Rows:
    t = _interleave_lanes("_mm256_unpack{}_ps", r)
    with stage("interleave pairs"):
        s = [_x86("_mm256_shuffle_ps", t[i], t[i + 2], k) for i in (0, 1) for k in (0x44, 0xEE)]
    return _exchange_halves(_numbered("s", s), [(0, 1), (2, 3)])


def _eight_by_eight(r: Rows) -> Rows:
    t, firsts = _interleave_lanes("_mm256_unpack{}_ps", r), (0, 1, 4, 5)
    with stage("cross the pairs"):
        x = _numbered("x", [_x86("_mm256_shuffle_ps", t[i], t[i + 2], 0x4E) for i in firsts])
    with stage("blend"):
        s = [
            _x86("_mm256_blend_ps", kept, crossed, choice)
            for i, crossed in zip(firsts, x, strict=True)
            for kept, choice in ((t[i], 0xCC), (t[i + 2], 0x33))
        ]
    return _exchange_halves(_numbered("s", s), [(i, i + 4) for i in range(4)])


def _sixteen_by_sixteen(r: Rows) -> Rows:
    t, evens_then_odds = _interleave_lanes("_mm512_unpack{}_epi32", r), (0x88, 0xDD)
    with stage("interleave pairs"):
        s = [
            _x86(f"_mm512_unpack{half}_epi64", t[i], t[i + 2])
            for i in (0, 1, 4, 5, 8, 9, 12, 13)
            for half in ("lo", "hi")
        ]
    with stage("interleave 128-bit blocks"):
        u = [
            _x86("_mm512_shuffle_i32x4", s[i], s[i + 4], blocks)
            for start in (0, 8)
            for blocks in evens_then_odds
            for i in range(start, start + 4)
        ]
    with stage("interleave 256-bit blocks"):
        c = [
            _x86("_mm512_shuffle_i32x4", u[i], u[i + 8], k)
            for k in evens_then_odds
            for i in range(8)
        ]
    _numbered("s", s), _numbered("u", u)
    return _numbered("c", c)


def _interleave_lanes(unpack: str, rows: Rows) -> Rows:
    pairs = zip(rows[::2], rows[1::2], strict=True)
    with stage("interleave lanes"):
        return _numbered(
            "t", [_x86(unpack.format(h), a, b) for a, b in pairs for h in ("lo", "hi")]
        )


def _exchange_halves(s: Rows, pairs: list[tuple[int, int]]) -> Rows:
    lows_then_highs = 0x20, 0x31
    with stage("exchange halves"):
        c = [
            _x86("_mm256_permute2f128_ps", s[i], s[j], k) for k in lows_then_highs for i, j in pairs
        ]
    return _numbered("c", c)


def _numbered(letter: str, rows: Rows) -> Rows:
    return [named(f"{letter}{i}", row) for i, row in enumerate(rows)]


def _x86(intrinsic: str, a: Value, b: Value, *immediate: int) -> Value:
    """The vector.shuffle that an x86 intrinsic is, labelled with it if the lanes are its size."""
    label = " ".join([intrinsic, *(f"{number:#x}" for number in immediate)])
    mask = Context().run(_mask, intrinsic, len(a), *immediate)  # outside the program being built
    with marked(note=label if a.element.bits == 32 else ""):
        shuffled: Value = vector.shuffle(a, b, mask)
    return shuffled


@cache
def _mask(intrinsic: str, lanes: int, *immediate: int) -> list[int]:
    """Where an intrinsic takes each lane from, found by running it on the lane numbers."""
    from vectutor import x86  # slow to import, and few rules need it

    element = "f32" if intrinsic.endswith("_ps") else "i32"
    a, b = (vec(range(start, start + lanes), "i32").view(element) for start in (0, lanes))
    mask: list[int] = getattr(x86, intrinsic)(a, b, *immediate).view("i32").numpy().tolist()
    return mask
