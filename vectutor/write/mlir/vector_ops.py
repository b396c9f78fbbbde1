"""The instructions on registers that MLIR has an op for.

A writer gets the op and its arguments. It gives the results, or None if these arguments are more
than MLIR's op can say; the recipe is then written instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from vectutor import vector
from vectutor.core.instruction import Instruction
from vectutor.core.op import Op
from vectutor.core.operators import BY_NAME
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec
from vectutor.isa.parameters import Numbers
from vectutor.isa.vector import signless
from vectutor.isa.vector.matrix import matrix_transpose
from vectutor.isa.vector.rounding import truncf_rounding
from vectutor.support.types import Element, Shape

from .body import Emitted, FunctionBody, MlirValue
from .flags import with_flags
from .primitives import convert
from .spelling import element_text, listed, type_text

Results = Sequence[Emitted] | None
OpWriter = Callable[..., Results]


class WriterTable(dict[Instruction[Returned], OpWriter]):
    def writes(self, *functions: Any) -> Callable[[OpWriter], OpWriter]:
        def enter(writer: OpWriter) -> OpWriter:
            self.update({getattr(each, "instruction", each): writer for each in functions})
            return writer

        return enter


NATIVE = WriterTable()
writes = NATIVE.writes
_INTEGER_NAMES: dict[Instruction[Returned], str] = {
    instruction: name for name, instruction in signless.ON_INTEGERS.items()
}
_FLOAT_NAMES: dict[Instruction[Returned], str] = {
    instruction: name for name, instruction in signless.ON_FLOATS.items()
}
_BY_SIGN: dict[
    Instruction[Returned], tuple[str, str | None]
] = {  # for signed lanes, and for unsigned
    BY_NAME["shr"]: ("arith.shrsi", "arith.shrui"),
    BY_NAME["floordiv"]: ("arith.floordivsi", "arith.divui"),
    BY_NAME["abs"]: ("math.absi", None),
    signless.ON_FLOATS["arith.minimumf"]: ("arith.minsi", "arith.minui"),
    signless.ON_FLOATS["arith.maximumf"]: ("arith.maxsi", "arith.maxui"),
}
_ONLY_IN_1D = ("math.absi", "math.ctlz", "math.cttz")  # MLIR cannot lower these in n-D
_COMPARISONS: dict[Instruction[Returned], str] = {
    BY_NAME[name]: name for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def emit(body: FunctionBody, op: Op, text: str) -> Results:
    """Add the line for an op. `RESULT` in it stands for the type of the first result."""
    if not op.results:
        body.do(text)
        return []
    types = [result.type for result in op.results]
    text = with_flags(body, op, text) if body.flags else text
    return body.emit_several(types, text.replace("RESULT", type_text(types[0])))


def filled(body: FunctionBody, shape: Shape, *operands: Value) -> list[MlirValue]:
    """The operands, with each scalar repeated to fill the shape."""
    return [
        body.number(v.numpy(), v.type._replace(shape=shape))
        if isinstance(v, Vec)
        and v.shape != shape
        and not (v.element.pointee or v.data.undefined[0])
        else body.reshaped(body.named(v), shape)
        for v in operands
    ]


@writes(*_INTEGER_NAMES, *_FLOAT_NAMES, *_BY_SIGN)
def _lanewise(body: FunctionBody, op: Op, *operands: Value) -> Results:
    element, shape = operands[0].element, op.results[0].shape
    name = (_FLOAT_NAMES if element.is_float else _INTEGER_NAMES).get(op.instruction)
    if element.is_integer and op.instruction in _BY_SIGN:
        if_signed, if_unsigned = _BY_SIGN[op.instruction]
        name = if_signed if element.signed else if_unsigned
    if name == "math.fma" and shape and not op.flags:
        name = "vector.fma"
    if name is None or (name in _ONLY_IN_1D and len(shape) > 1):
        return None
    return emit(body, op, f"{name} {listed(filled(body, shape, *operands))} : RESULT")


@writes(signless.CMPI, signless.CMPF)
def _compare(body: FunctionBody, op: Op, predicate: str, a: Value, b: Value) -> Results:
    if a.element.pointee:
        return None
    operands = filled(body, op.results[0].shape, a, b)
    name = "arith.cmpf" if a.element.is_float else "arith.cmpi"
    return emit(body, op, f"{name} {predicate}, {listed(operands)} : {operands[0].spelt}")


@writes(*_COMPARISONS)
def _operator_compare(body: FunctionBody, op: Op, a: Value, b: Value) -> Results:
    name = _COMPARISONS[op.instruction]
    if a.element.is_float:
        return _compare(body, op, "une" if name == "ne" else f"o{name}", a, b)
    sign = "" if name in ("eq", "ne") else "s" if a.element.signed else "u"
    return _compare(body, op, sign + name, a, b)


@writes(*signless.CASTS.values())
def _cast(body: FunctionBody, op: Op, v: Value, _: Element) -> Results:
    return emit(body, op, f"{op.instruction.name} {body.named(v)} : {type_text(v.type)} to RESULT")


@writes(truncf_rounding)
def _truncf(body: FunctionBody, op: Op, v: Value, _: Element, mode: str) -> Results:
    return emit(body, op, f"arith.truncf {body.named(v)} {mode} : {type_text(v.type)} to RESULT")


@writes(vector.convert)
def _convert(body: FunctionBody, op: Op, v: Value, _: object) -> Results:
    return [convert(body, body.named(v), op.results[0].element)]


@writes(vector.select)
def _select(body: FunctionBody, op: Op, mask: Value, a: Value, b: Value) -> Results:
    operands = [body.named(mask), *filled(body, op.results[0].shape, a, b)]
    types = f"{operands[0].spelt}, RESULT" if mask.shape else "RESULT"
    return emit(body, op, f"arith.select {listed(operands)} : {types}")


@writes(vector.broadcast, vector.shape_cast, vector.bitcast)
def _retype(body: FunctionBody, op: Op, v: Value, _: object) -> Results:
    name, result = op.instruction.name, op.results[0]
    scalar = not result.shape or (not v.shape and name != "vector.broadcast")
    unchanged = name == "vector.bitcast" and element_text(v.element) == element_text(result.element)
    if scalar or unchanged or (name == "vector.bitcast" and v.element.pointee):
        return None
    return emit(body, op, f"{name} {body.named(v)} : {type_text(v.type)} to RESULT")


def _position(body: FunctionBody, position: Numbers) -> str:
    return f"[{listed(at if isinstance(at, int) else body.index(at) for at in position)}]"


@writes(vector.extract)
def _extract(body: FunctionBody, op: Op, v: Value, position: Numbers) -> Results:
    # MLIR cannot lower a computed position along any dimension but the last.
    if not v.shape or (len(v.shape) > 1 and op.operands[1:]):
        return None
    source = f"{body.named(v)}{_position(body, position)}"
    return emit(body, op, f"vector.extract {source} : RESULT from {type_text(v.type)}")


@writes(vector.insert)
def _insert(body: FunctionBody, op: Op, value: Value, dest: Value, position: Numbers) -> Results:
    if not dest.shape or (len(dest.shape) > 1 and op.operands[2:]):
        return None
    operands = f"{body.named(value)}, {body.named(dest)}{_position(body, position)}"
    return emit(body, op, f"vector.insert {operands} : {type_text(value.type)} into RESULT")


@writes(vector.extract_strided_slice)
def _slice(
    body: FunctionBody, op: Op, v: Value, offsets: Shape, sizes: Shape, strides: Any
) -> Results:
    if max(strides or (1,)) > 1 or not offsets:
        return None
    how = f"{{offsets = {list(offsets)}, sizes = {list(sizes)}, strides = {[1] * len(sizes)}}}"
    types = f"{type_text(v.type)} to RESULT"
    return emit(body, op, f"vector.extract_strided_slice {body.named(v)} {how} : {types}")


@writes(vector.insert_strided_slice)
def _paste(
    body: FunctionBody, op: Op, value: Value, dest: Value, offsets: Shape, strides: Any
) -> Results:
    if max(strides or (1,)) > 1 or not value.shape:
        return None
    how = f"{{offsets = {list(offsets)}, strides = {[1] * len(value.shape)}}}"
    operands, types = listed(map(body.named, (value, dest))), f"{type_text(value.type)} into RESULT"
    return emit(body, op, f"vector.insert_strided_slice {operands} {how} : {types}")


@writes(vector.shuffle)
def _shuffle(body: FunctionBody, op: Op, a: Value, b: Value, mask: Shape) -> Results:
    if not (a.shape and b.shape):
        return None
    operands, types = listed(map(body.named, (a, b))), f"{type_text(a.type)}, {type_text(b.type)}"
    return emit(body, op, f"vector.shuffle {operands} {list(mask)} : {types}")


@writes(vector.interleave, vector.deinterleave)
def _interleave(body: FunctionBody, op: Op, *operands: Value) -> Results:
    if not operands[0].shape:
        return None
    types = f"{type_text(operands[0].type)} -> RESULT"
    return emit(body, op, f"{op.instruction.name} {listed(map(body.named, operands))} : {types}")


@writes(vector.transpose)
def _transpose(body: FunctionBody, op: Op, v: Value, permutation: Shape) -> Results:
    if not v.shape:
        return None
    types = f"{type_text(v.type)} to RESULT"
    return emit(body, op, f"vector.transpose {body.named(v)}, {list(permutation)} : {types}")


@writes(matrix_transpose)
def _matrix_transpose(body: FunctionBody, op: Op, v: Value, rows: int, columns: int) -> Results:
    how = f"{{rows = {rows} : i32, columns = {columns} : i32}}"
    return emit(body, op, f"llvm.intr.matrix.transpose {body.named(v)} {how} : RESULT into RESULT")


@writes(vector.from_elements)
def _from_elements(body: FunctionBody, op: Op, elements: tuple[Value, ...], _: object) -> Results:
    if elements[0].shape or not op.results[0].shape:
        return None
    return emit(body, op, f"vector.from_elements {listed(map(body.named, elements))} : RESULT")


@writes(vector.to_elements)
def _to_elements(body: FunctionBody, op: Op, v: Value) -> Results:
    text = f"vector.to_elements {body.named(v)} : {type_text(v.type)}"
    return emit(body, op, text) if v.shape else None


@writes(vector.step)
def _step(body: FunctionBody, op: Op, lanes: Shape) -> Results:
    type = f"vector<{lanes[0]}xindex>"
    return emit(
        body, op, f"arith.index_cast {body.once(f'vector.step : {type}')} : {type} to RESULT"
    )


@writes(vector.create_mask)
def _create_mask(body: FunctionBody, op: Op, sizes: Numbers, shape: Shape) -> Results:
    if not shape:
        return None
    return emit(body, op, f"vector.create_mask {listed(map(body.index, sizes))} : RESULT")


@writes(vector.constant_mask)
def _constant_mask(body: FunctionBody, op: Op, sizes: Shape, shape: Shape) -> Results:
    allowed = list(sizes) if all(sizes) else [0] * len(sizes)
    return emit(body, op, f"vector.constant_mask {allowed} : RESULT") if shape else None
