"""The intrinsics that every target has, and the few C functions that are modelled."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from vectutor.core.instruction import Instruction
from vectutor.core.origin import ZERO
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec, filled
from vectutor.isa import clauses
from vectutor.isa.flags import add_flags
from vectutor.isa.llvm import arithmetic, output
from vectutor.isa.vector import arith
from vectutor.isa.vector.signless import ON_FLOATS, ON_INTEGERS
from vectutor.read.llvm.call_site import CallSite, IntrinsicReader
from vectutor.read.llvm.memory_intrinsics import ON_MEMORY
from vectutor.read.llvm.operations import element_as, read_as
from vectutor.read.llvm.scope import (
    known_integer,
    viewed,
    with_element,
)
from vectutor.read.llvm.vector_intrinsics import ON_VECTORS
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Element, Type


def _lanewise(
    instruction: Instruction[Returned], reading: str, _: CallSite, a: Value, *rest: Value
) -> Returned:
    return instruction(*read_as(reading, a, *rest))


def _with_flag(
    name: str, flag: str, call: CallSite, a: Value, is_set: Value | None = None
) -> Value:
    """The second operand of abs, ctlz or cttz says whether one case is poison."""
    result = ON_INTEGERS[name](*read_as("integer", a))
    if is_set is not None and known_integer(is_set):
        add_flags(call.scope.builder, result, [flag])
    return result


def _fmuladd(call: CallSite, a: Value, b: Value, c: Value) -> Value:
    """It may fuse or not, and does on any CPU that can."""
    operands, builder = read_as("float", a, b, c), call.scope.builder
    result = arith.fma(*operands)
    builder.add_clause(builder.maker(result), clauses.fused_or_not, result, *operands)
    return result


def _by_sign(name: str, instruction: Instruction[Returned]) -> dict[str, IntrinsicReader]:
    return {s[0] + name: partial(_lanewise, instruction, s) for s in ("signed", "unsigned")}


def _lanes_before_first(call: CallSite, mask: Value, is_zero_poison: Value) -> Returned:
    bits = viewed(mask, Type(Element.integer(mask.type.lanes, signed=False)))
    count = _with_flag("math.cttz", "is_zero_poison", call, bits, is_zero_poison)
    return arith.convert(count, element_as(call.result.element, "integer"))


def _convert_sat(reading: str, call: CallSite, v: Value) -> Returned:
    return arithmetic.convert_sat(v, element_as(call.result.element, reading))


def _three_way(reading: str, call: CallSite, a: Value, b: Value) -> Returned:
    return arithmetic.cmp(*read_as(reading, a, b), element_as(call.result.element, "signed"))


def _round_to_integer(round: Callable[..., Returned], call: CallSite, v: Value) -> Returned:
    return arith.convert(round(*read_as("float", v)), element_as(call.result.element, "signed"))


def _first_operand(_: CallSite, first: Value, *__: Value) -> Value:
    return first


def _fail(*_: object) -> None:
    arithmetic.stop("fails")


def _null(call: CallSite) -> Value:
    return filled(call.result, ZERO)


def _estimate(
    of: str, bits: int, in_lane_zero: bool, call: CallSite, v: Value, *masking: Value
) -> Returned:
    """These are in no catalogue of exact intrinsics, because Intel's and AMD's answers differ."""
    if masking and not (isinstance(masking[-1], Vec) and known_integer(masking[-1]) == -1):
        raise VectutorError(f"A masked {of} is not supported.")
    return arithmetic.estimate(v, of, bits, in_lane_zero)


_SAME_NAME = (
    "sqrt floor ceil trunc round roundeven copysign fma exp exp2 log log2 log10 sin cos tan"
)
_ON_FLOATS = {
    **{name: ON_FLOATS[f"math.{name}"] for name in _SAME_NAME.split()},
    **{name: ON_FLOATS[f"arith.{name}f"] for name in ("minnum", "maxnum", "minimum", "maximum")},
    **{f"{end}imumnum": ON_FLOATS[f"arith.{end}numf"] for end in ("min", "max")},
    **dict.fromkeys(["rint", "nearbyint"], ON_FLOATS["math.roundeven"]),
    "fabs": ON_FLOATS["math.absf"],
    "pow": ON_FLOATS["math.powf"],
}
_ON_INTEGERS = {
    "ctpop": ON_INTEGERS["math.ctpop"],
    **{s + end: ON_INTEGERS[f"arith.{end}{s}i"] for s in "su" for end in ("min", "max")},
    **{name: getattr(arithmetic, name) for name in ("bswap", "bitreverse", "fshl", "fshr")},
}
_ESTIMATES = {
    **dict.fromkeys(["x86.sse.{}.ss", "x86.sse.{}.ps", "x86.avx.{}.ps.256"], 12),
    **{f"x86.avx512.{{}}14.p{x}.{width}": 14 for x in "sd" for width in (128, 256, 512)},
}

# By name, without "llvm." in front or the types behind.
INTRINSICS: dict[str, IntrinsicReader] = {
    **{name: partial(_lanewise, each, "float") for name, each in _ON_FLOATS.items()},
    **{name: partial(_lanewise, each, "integer") for name, each in _ON_INTEGERS.items()},
    **_by_sign("add.sat", arithmetic.add_sat),
    **_by_sign("sub.sat", arithmetic.sub_sat),
    **_by_sign("add.with.overflow", arithmetic.add_with_overflow),
    **_by_sign("sub.with.overflow", arithmetic.sub_with_overflow),
    **_by_sign("mul.with.overflow", arithmetic.mul_with_overflow),
    "fmuladd": _fmuladd,
    "abs": partial(_with_flag, "math.absi", "is_int_min_poison"),
    "ctlz": partial(_with_flag, "math.ctlz", "is_zero_poison"),
    "cttz": partial(_with_flag, "math.cttz", "is_zero_poison"),
    "scmp": partial(_three_way, "signed"),
    "ucmp": partial(_three_way, "unsigned"),
    "fptosi.sat": partial(_convert_sat, "signed"),
    "fptoui.sat": partial(_convert_sat, "unsigned"),
    **dict.fromkeys(["lround", "llround"], partial(_round_to_integer, _ON_FLOATS["round"])),
    **dict.fromkeys(["lrint", "llrint"], partial(_round_to_integer, _ON_FLOATS["rint"])),
    **dict.fromkeys(["expect", "threadlocal.address"], _first_operand),
    "stacksave": _null,
    "assume": lambda _, condition: arithmetic.assume(with_element(condition, I1)),
    **ON_MEMORY,
    **ON_VECTORS,
    **dict.fromkeys(["trap", "ubsantrap"], lambda *_: arithmetic.stop("stops the program")),
    "is.fpclass": lambda _, v, classes: arithmetic.is_fpclass(v, known_integer(classes)),
    **{
        name.format(of): partial(_estimate, of, bits, name.endswith("ss"))
        for name, bits in _ESTIMATES.items()
        for of in ("rcp", "rsqrt")
    },
    "cttz.elts": _lanes_before_first,
}

# These change no lane and no byte.
IGNORED = (
    "invariant.end",
    "invariant.start",
    "dbg.",
    "donothing",
    "noalias.scope.decl",
    "prefetch",
    "sideeffect",
    "stackrestore",
    "x86.sse.sfence",
)

# What each of these promises, or leaves open, is not modelled: a run gives one outcome of several.
_OPEN = """vector.partial.reduce.add vector.partial.reduce.fadd invariant.start noalias.scope.decl
    stackrestore sideeffect"""
UNMODELLED = {f"llvm.{name}" for name in _OPEN.split()}

C_FUNCTIONS: dict[str, IntrinsicReader] = {
    "printf": lambda _, template, *values: output.printf(template, values),
    "puts": lambda _, text: output.puts(text),
    "putchar": lambda _, code: output.putchar(viewed(code, Type.of("i32"))),
    "__assert_fail": _fail,
}
