"""The arith, math and ub dialects."""

from vectutor import vector
from vectutor.core.origin import COMPUTED, POISON, UNDEFINED, ZERO, Data
from vectutor.core.value import Value, Vec, filled
from vectutor.isa.flags import add_flags
from vectutor.isa.vector.flag_syntax import IN_LLVM, INTRINSICS
from vectutor.isa.vector.rounding import ROUNDING_MODES, truncf_rounding
from vectutor.isa.vector.signless import CASTS, CMPF, CMPI, ON_FLOATS, ON_INTEGERS
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Type

from .flags import flagged
from .literals import literal_bits
from .statement import OpResults, Statement, reads
from .syntax import spell
from .types import without_braces

_FROM_LLVM = {theirs: ours for ours, (theirs, _) in (IN_LLVM | INTRINSICS).items()}


def _want_lanes(s: Statement, type: Type, floats: bool) -> None:
    if not (type.element.is_float if floats else type.element.is_integer):
        raise VectutorError(f"{s.name} wants {'floats' if floats else 'integers'}, not {type}.")


def _alike(s: Statement, count: int, floats: bool) -> list[Value]:
    operands = s.operands("v" * count)
    for operand in operands:
        _want_lanes(s, operand.type, floats)
        if operand.type != s.result:
            raise VectutorError(f"{s.name} says {s.result}, but {operand.name} is {operand.type}.")
    return operands


@reads("arith.constant", keywords="dense true false")
def _constant(s: Statement) -> Vec:
    is_truth = not s.signature and spell(without_braces(s.head)) in ("true", "false")
    type = Type(I1) if is_truth else s.result
    s.function.unit.keep(type)
    bits = literal_bits(without_braces(s.head), type, s.aliases)
    data = Data.marked(bits, COMPUTED if bits.any() else ZERO)
    # A table of different numbers is the program's data, so its lanes get colours to follow.
    return Vec(type, data) if (bits == bits[0]).all() else Vec.source(type, data)


@reads("ub.poison", "llvm.mlir.poison", "llvm.mlir.undef")
def _poison(s: Statement) -> Vec:
    s.function.unit.keep(s.result)
    marker = UNDEFINED if s.name == "llvm.mlir.undef" else POISON
    return Vec(s.result, filled(s.result, marker).data)


def _arith_name(s: Statement) -> str:
    """Our name for an op of the LLVM dialect that is read for the sake of its flag."""
    return _FROM_LLVM.get(s.name, s.name)


@reads(*ON_INTEGERS, *ON_FLOATS, "llvm.or")
def _lanewise(s: Statement) -> OpResults:
    instruction = ON_FLOATS.get(s.name) or ON_INTEGERS[_arith_name(s)]
    operands = _alike(s, len(instruction.parameters), floats=s.name in ON_FLOATS)
    return flagged(s, instruction(*operands))


@reads(*(name for name, _ in INTRINSICS.values()))
def _intrinsic(s: Statement) -> OpResults:
    name, operands = _arith_name(s), s.values(s.bracketed("("))
    if len(operands) != 1:
        raise VectutorError(f"{s.name} takes 1 operand, not {len(operands)}.")
    _want_lanes(s, operands[0].type, floats=False)
    flag, s.function.builder.label = INTRINSICS[name][1], s.name.strip('"')
    result = ON_INTEGERS[name](*operands)
    add_flags(s.function.builder, result, [flag] if s.attributes.truth(flag) else [])
    return result


@reads("arith.maxf", "arith.minf")
def _old_extreme(s: Statement) -> OpResults:
    return flagged(s, ON_FLOATS[s.name.removesuffix("f") + "imumf"](*_alike(s, 2, floats=True)))


@reads("arith.cmpi", "arith.cmpf")
def _compare(s: Statement) -> OpResults:
    instruction = CMPF if s.name == "arith.cmpf" else CMPI
    predicate = spell(s.head[:1]).strip('"')
    s.says(predicate)
    return flagged(s, instruction(predicate, *_alike(s, 2, floats=instruction is CMPF)))


@reads("arith.select")
def _select(s: Statement) -> OpResults:
    return vector.select(*s.operands("vvv"))


@reads(*CASTS, "llvm.zext", "llvm.uitofp")
def _cast(s: Statement) -> OpResults:
    (v,), name = s.operands("v"), _arith_name(s).removeprefix("arith.")
    _want_lanes(s, v.type, floats=name.endswith("f") or name.startswith("fp"))
    _want_lanes(s, s.result, floats=name.endswith(("f", "fp")))
    growth = s.result.element.bits - v.element.bits
    if (name.startswith("ext") and growth <= 0) or (name.startswith("trunc") and growth >= 0):
        raise VectutorError(f"{s.name} cannot go from {v.element} to {s.result.element}.")
    if name == "truncf" and (mode := _rounding_mode(s)) != "to_nearest_even":
        return flagged(s, truncf_rounding(v, s.result.element, mode))
    return flagged(s, CASTS[f"arith.{name}"](v, s.result.element))


def _rounding_mode(s: Statement) -> str:
    if "roundingmode" not in s.attributes:
        return next((mode for mode in ROUNDING_MODES if s.says(mode)), ROUNDING_MODES[0])
    number = s.attributes.integer("roundingmode")
    if number not in range(len(ROUNDING_MODES)):
        raise VectutorError(f"There is no rounding mode {number}.")
    return ROUNDING_MODES[number]


@reads("arith.index_cast", "arith.index_castui", "index.casts", "index.castu")
def _index_cast(s: Statement) -> OpResults:
    v: Value = s.operands("v")[0]
    element = s.result.element
    for type in (v.type, s.result):
        _want_lanes(s, type, floats=False)
    if v.element is element:
        return v
    wider = "arith.extui" if s.name.endswith(("ui", "u")) else "arith.extsi"
    return CASTS[wider if element.bits > v.element.bits else "arith.trunci"](v, element)
