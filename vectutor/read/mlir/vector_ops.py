"""The ops of the vector dialect that stay in registers, in old spellings and new."""

import string
from typing import Any

from vectutor import vector
from vectutor.core.origin import POISON
from vectutor.core.value import Value, filled
from vectutor.isa.vector import runtime
from vectutor.isa.vector.matrix import matrix_transpose
from vectutor.isa.vector.reductions import masked_contract
from vectutor.isa.vector.signless import CASTS, ON_FLOATS
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1

from . import syntax
from .flags import flagged, flags_of
from .masking import where_on, with_neutral_lanes
from .memref import Index, as_index
from .statement import OpResults, Statement, reads
from .syntax import cut, spell, tokens

_OLD_KINDS = {"minf": "minimumf", "maxf": "maximumf"}


def _kind(s: Statement) -> str:
    """The `add` of `<add>`, of `#vector.kind<add>` or of `"add"`."""
    if "kind" in s.attributes:
        kind = s.attributes.word("kind")
    else:
        kind = spell(cut(s.head, ",")[0][-1:]).strip('"<>')
    return _OLD_KINDS.get(kind, kind)


def _numbers(s: Statement, v: Value) -> Value:
    if v.element.pointee:
        raise VectutorError(f"{s.name} does not work on pointers.")
    return v


@reads("vector.broadcast", "vector.splat")
def _broadcast(s: Statement) -> OpResults:
    return vector.broadcast(*s.operands("v"), s.result.shape)


@reads("vector.shape_cast")
def _shape_cast(s: Statement) -> OpResults:
    return vector.shape_cast(*s.operands("v"), s.result.shape)


@reads("vector.bitcast", "arith.bitcast")
def _bitcast(s: Statement) -> OpResults:
    cast = vector.bitcast(_numbers(s, *s.operands("v")), s.result.element)
    is_one_lane = cast.type.lanes == s.result.lanes == 1 and cast.shape != s.result.shape
    return vector.shape_cast(cast, s.result.shape) if is_one_lane else cast


def _position(s: Statement) -> list[Index] | None:
    """None if an index is poison."""
    if s.name.endswith("element"):  # whose index may be of any integer type: `[%i : i32]`
        return [*s.values(s.bracketed())]
    written = [cut(part, ":")[0] for part in syntax.separated(s.bracketed())]
    if any(spell(part) == "- 1" for part in written):
        return None
    # A named constant stays a value, since out of range it gives poison rather than an error.
    names = [tokens(part, "VALUE") for part in written]
    return [s.values(n)[0] if n else s.index(part) for n, part in zip(names, written, strict=True)]


@reads("vector.extract", "vector.extractelement")
def _extract(s: Statement) -> OpResults:
    (v,), position = s.operands("v"), _position(s)
    return filled(s.lanes(0).type, POISON) if position is None else vector.extract(v, position)


@reads("vector.insert", "vector.insertelement")
def _insert(s: Statement) -> OpResults:
    (value, dest), position = s.operands("vv"), _position(s)
    return filled(dest.type, POISON) if position is None else vector.insert(value, dest, position)


@reads("vector.extract_strided_slice")
def _extract_slice(s: Statement) -> OpResults:
    how = map(s.attributes.integers, ("offsets", "sizes", "strides"))
    return vector.extract_strided_slice(*s.operands("v"), *how)


@reads("vector.insert_strided_slice")
def _insert_slice(s: Statement) -> OpResults:
    how = map(s.attributes.integers, ("offsets", "strides"))
    return vector.insert_strided_slice(*s.operands("vv"), *how)


@reads("vector.shuffle")
def _shuffle(s: Statement) -> OpResults:
    return vector.shuffle(*s.operands("vv"), s.integers())


@reads("vector.transpose")
def _transpose(s: Statement) -> OpResults:
    return vector.transpose(*s.operands("v"), s.integers())


@reads("vector.flat_transpose", "llvm.intr.matrix.transpose")
def _flat_transpose(s: Statement) -> OpResults:
    return matrix_transpose(*s.operands("v"), *map(s.attributes.integer, ("rows", "columns")))


@reads("vector.interleave")
def _interleave(s: Statement) -> OpResults:
    return vector.interleave(*s.operands("vv"))


@reads("vector.deinterleave", "vector.to_elements")
def _take_apart(s: Statement) -> OpResults:
    take_apart = vector.deinterleave if s.name == "vector.deinterleave" else vector.to_elements
    return take_apart(*s.operands("v"))


@reads("vector.from_elements")
def _from_elements(s: Statement) -> OpResults:
    return vector.from_elements(s.values(s.head), s.result.shape)


@reads("vector.vscale", "vector.scalable.extract", "vector.scalable.insert")
def _scalable(s: Statement) -> None:
    raise VectutorError(f"Scalable vectors, which {s.name} is for, are not supported.")


@reads("vector.step")
def _step(s: Statement) -> OpResults:
    return vector.step(s.result.shape)


@reads("vector.create_mask")
def _create_mask(s: Statement) -> OpResults:
    sizes = s.values(s.head)
    for size in sizes:
        as_index(size)
    return vector.create_mask(sizes, s.result.shape)


@reads("vector.constant_mask")
def _constant_mask(s: Statement) -> OpResults:
    return vector.constant_mask(s.integers(), s.result.shape)


@reads("vector.fma")
def _fma(s: Statement) -> OpResults:
    return ON_FLOATS["math.fma"](*s.operands("vvv"))


def _reduced(s: Statement, v: Value) -> Value:
    return with_neutral_lanes(s, _kind(s), _numbers(s, v))


@reads("vector.reduction")
def _reduction(s: Statement) -> OpResults:
    v, acc = s.operands("v?")
    if "reassoc" not in flags_of(s):
        return flagged(s, vector.reduction(_kind(s), _reduced(s, v), acc))
    result = vector.reduction(_kind(s), _reduced(s, v), acc, "halves")
    step: Any = s.function.builder.block.ops[-1]
    step.note = "reassoc lets the lanes combine in any order; by halves is one legal order"
    return flagged(s, result)


@reads("vector.multi_reduction")
def _multi_reduction(s: Statement) -> OpResults:
    v, acc = s.operands("v?")
    return flagged(s, vector.multi_reduction(_kind(s), _reduced(s, v), s.integers(), acc))


@reads("vector.scan")
def _scan(s: Statement) -> OpResults:
    v, initial = s.operands("vv")
    along, inclusive = s.attributes.integer("reduction_dim"), s.attributes.word("inclusive")
    return vector.scan(_kind(s), _numbers(s, v), initial, along, inclusive == "true")


@reads("vector.outerproduct")
def _outerproduct(s: Statement) -> OpResults:
    *factors, acc = s.operands("vv?")
    product = vector.outerproduct(*factors, acc, _kind(s) if "kind" in s.attributes else "add")
    return product if acc is None else where_on(s, product, acc)


@reads("vector.contract")
def _contract(s: Statement) -> OpResults:
    picks = [each.picks() for each in s.attributes.maps("indexing_maps")]
    if len(picks) != 3 or any(axis is None or axis > 25 for each in picks for axis in each):
        raise VectutorError("vector.contract needs three indexing maps that only pick dimensions.")
    a, b, kept = ("".join(string.ascii_lowercase[axis or 0] for axis in each) for each in picks)
    kind = _kind(s) if "kind" in s.attributes else "add"
    *factors, acc = s.operands("vvv")
    # MLIR widens a narrow factor by its sign bit, which only an i1 does not do by itself.
    factors = [
        CASTS["arith.extsi"](v, acc.element) if v.element is I1 is not acc.element else v
        for v in factors
    ]
    if s.mask is not None:
        return masked_contract(f"{a},{b}->{kept}", *factors, acc, s.mask, kind)
    return vector.contract(f"{a},{b}->{kept}", *factors, acc, kind)


@reads("vector.print", keywords="str punctuation")
def _print(s: Statement) -> None:
    s.signature = cut(s.signature, "punctuation")[0]
    marks = [spell(cut(s.items, "punctuation")[1][:1]).strip("<>")]
    mark = "".join(marks + s.attributes.words("punctuation")) or "newline"
    if "stringLiteral" in s.attributes:
        raise VectutorError('vector.print is not supported with stringLiteral; write str "…".')
    if mark not in runtime.PUNCTUATION:
        raise VectutorError(f"The punctuation is one of {', '.join(runtime.PUNCTUATION)}.")
    (v,), texts = s.operands("?"), tokens(s.head, "STRING")
    if v is not None:
        if s.lanes().is_vector and not v.shape:  # vector<f32> prints in brackets
            v = vector.broadcast(v, 1)
        runtime.print_lanes(_numbers(s, v), mark, s.lanes().is_index)
    elif not texts and s.head and "punctuation" not in s.head:
        raise VectutorError(f"vector.print cannot print `{spell(s.head)}`.")
    else:
        runtime.print_text(syntax.string(texts[0]) if texts else runtime.PUNCTUATION[mark])
