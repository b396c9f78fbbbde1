"""A call of a NEON or x86 intrinsic, with the types and the immediates that its header expects."""

from __future__ import annotations

import re
from collections.abc import Callable

from vectutor.core.op import Op
from vectutor.core.value import Value
from vectutor.isa import c_types
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86 import X86
from vectutor.support.spelling import HEX, SHUFFLE
from vectutor.support.types import I1, I32, U8, Type

from .casts import bare
from .expressions import Expr, word
from .lanes import Held
from .literals import literal
from .operators import Operators
from .types import VOID, TypeName, container, integer, scalar

_FOUR_SELECTORS = re.compile(
    r"_(shuffle(hi|lo)?_(ps|epi\d+|[fi]32x4|[fi]64x2)|permute_ps|permute(4x64|x)_)"
)
# As pointees. `long long` and `char` are not int64_t and int8_t.
_SAME_AS = {"int": "int32_t", "float32_t": "float", "float64_t": "double"}


def write_intrinsic(
    body: Operators, op: Op, intrinsic: Intrinsic, get: Callable[[Value], Held]
) -> list[Held]:
    result, name, parameters = intrinsic.prototype
    spellings = op.site.spellings if op.site else {}
    arguments = [
        word(scalar(I32), _immediate(name, parameter, declared, given, spellings.get(at)))
        if isinstance(given, int)
        else _registers(body, declared, [*map(get, given)])
        if isinstance(given, tuple)
        else _operand(body, declared, get(given), spellings.get(at) == HEX)
        for at, ((declared, parameter), given) in enumerate(
            zip(parameters, op.arguments, strict=True)
        )
    ]
    used = {node.primitive.name for node in op.recipe.nodes}
    type = _type(body, result)
    is_effect = "scatter" in used or type == VOID
    call = body.call(type, name, arguments, reads="gather" in used, is_effect=is_effect)
    if result.type and len(result.type.shape) == 2:
        one = _type(body, _member(result))
        rows = [body.part(one, call, f".val[{at}]") for at in range(len(op.results))]
        call.name = "registers"
        return [Held(value.type, [row]) for value, row in zip(op.results, rows, strict=True)]
    return [Held(value.type, [_result(body, call, value.type)]) for value in op.results]


def _result(body: Operators, call: Expr, type: Type) -> Expr:
    if type.shape or call.type.lanes or call.type.is_opaque:
        return call
    return body.converted(call, container(type.element))


def _member(declared: c_types.CType) -> c_types.CType:
    return c_types.CType.parse(re.sub(r"x\d_t$", "_t", declared.spelling))


def _type(body: Operators, declared: c_types.CType) -> TypeName:
    type, spelling = declared.type, declared.spelling
    if type is None:
        return VOID
    if len(type.shape) == 2:
        return TypeName(spelling, is_opaque=True)
    if type.element is I1:
        return TypeName(spelling, integer(type.lanes // 8))
    if declared.is_untyped:
        return TypeName(spelling, integer(8, signed=True), type.bits // 64)
    if not type.shape:
        is_opaque = type.element.name == "bf16"
        return TypeName(spelling, type.element, 0, True) if is_opaque else scalar(type.element)
    own = body.declarations.row(type)
    return own if own.spelling == spelling else TypeName(spelling, own.element, own.lanes, True)


def _registers(body: Operators, declared: c_types.CType, registers: list[Held]) -> Expr:
    one = _type(body, _member(declared))
    made = body.braces(_type(body, declared), [body.rows_as(each, one)[0] for each in registers], 2)
    made.name = "registers"
    return made


def _operand(body: Operators, declared: c_types.CType, held: Held, in_hex: bool) -> Expr:
    if declared.is_pointer:
        return _pointer(body, declared.spelling, body.rows(held)[0])
    type = scalar(I32) if declared.allowed else _type(body, declared)
    if held.type.shape or not held.type.element.is_integer:
        return body.rows_as(held, type)[0]
    number = body.converted(body.extended(body.rows(held)[0], held.type.element), type.element)
    if number.bits is not None:
        number = literal(type.element, number.bits, in_hex or bool(declared.mask_lanes))
    return bare(number)


def _pointer(body: Operators, spelling: str, pointer: Expr) -> Expr:
    wanted = spelling.removeprefix("const ").removesuffix(" *")
    own = pointer.type.spelling.removeprefix("const ").removesuffix(" *")
    is_allowed = spelling.startswith("const ") or not pointer.type.is_const
    if is_allowed and _SAME_AS.get(wanted, wanted) in (own, "void"):
        return pointer
    # gcc's _mm_store_ss is a plain store of a float. Its vectors, like chars, may alias anything.
    body.declarations.casts_pointers |= not re.search("__m|char|void", wanted)
    return body.cast(TypeName(spelling, U8.pointer), pointer, is_cheap=True)


def _immediate(
    name: str, parameter: str, declared: c_types.CType, number: int, written: str | None
) -> str:
    if not name.startswith("_"):
        return str(number)
    if parameter == "predicate":
        return _macro("_CMP_" if len(declared.allowed) == 32 else "_MM_CMPINT_", number) or str(
            number
        )
    if parameter == "rounding" and (mode := _macro("_MM_FROUND_", number & ~8)):
        return f"{mode} | _MM_FROUND_NO_EXC" if number & 8 else mode
    is_byte = len(declared.allowed) == 256
    if written == SHUFFLE or (written != HEX and is_byte and _FOUR_SELECTORS.search(name)):
        return f"{SHUFFLE}({', '.join(str(number >> at & 3) for at in (6, 4, 2, 0))})"
    is_count = declared.marks or re.search(r"alignr|s[lr][lah]|_ro[lr]|extract|insert[fi]", name)
    is_bits = parameter == "imm8" and len(declared.allowed) > 4 and not is_count
    return f"0x{number:02X}" if written == HEX or is_bits else str(number)


def _macro(prefix: str, number: int) -> str | None:
    found = (
        name for name, value in X86.macros.items() if name.startswith(prefix) and value == number
    )
    return next(found, None)
