"""MLIR's arith and math ops, under their own names.

An integer in IR has no sign: the op says how to read it, as `divsi` and `divui` do. Where a Python
operator or a `vector` function already means the same, the table holds that very instruction.
"""

from collections.abc import Callable

from vectutor.core import arithmetic
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.moves import bitcast, select
from vectutor.core.notation import written
from vectutor.core.operators import BY_NAME, alike, divide, unsigned
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, constant
from vectutor.isa.c_maths import PRIMITIVES
from vectutor.isa.lane_math import signed
from vectutor.isa.parameters import Choice
from vectutor.support import floats
from vectutor.support.types import I1, Element

from . import arith

Compute = Callable[..., Value]


def _op(
    name: str, operands: str, meaning: str, compute: Compute, read: Compute
) -> Instruction[Value]:
    """`compute` on the operands as `read` sees them, with the result in their own type again."""

    @instruction(name, *map(Operand, operands), meaning=meaning)
    def op(*values: Value) -> Value:
        alike(*values)
        return bitcast(compute(*map(read, values)), values[0].element)

    return op


def _divide_up(a: Value, b: Value) -> Value:
    quotient, remainder = divide(a, b)
    is_short = (remainder != 0) & ((a < 0) == (b < 0))
    return written("ceil /", select(is_short, quotient + 1, quotient), a, b)


def _ones(a: Value) -> Value:
    total: Value = a & 1
    for place in range(1, a.element.bits):
        total += (a >> place) & 1
    return written("popcount", total, a)


def _leading_zeros(a: Value) -> Value:
    smeared = a
    for doubling in range((a.element.bits - 1).bit_length()):
        smeared |= smeared >> (1 << doubling)
    return written("clz", _ones(~smeared), a)


def _trailing_zeros(a: Value) -> Value:
    """By `or`, so that the bits above the lowest set one may be undefined."""
    smeared = a
    for doubling in range((a.element.bits - 1).bit_length()):
        smeared |= smeared << (1 << doubling)
    return written("ctz", _ones(~smeared), a)


def _copy_sign(a: Value, b: Value) -> Value:
    sign = floats.sign_bit(a.element)
    return (unsigned(a) & (sign - 1)) | (unsigned(b) & sign)


def _round_away(a: Value) -> Value:
    whole = arithmetic.fround(a, "zero")
    step = bitcast(_copy_sign(constant(1, a.element, a.shape), a), a.element)
    return written("round_away", select(abs(a - whole) >= 0.5, whole + step, whole), a)


_compute: Compute
ON_INTEGERS = {
    **{f"arith.{name}i": BY_NAME[name] for name in ("add", "sub", "mul", "and", "or", "xor")},
    "arith.shli": BY_NAME["shl"],
}
for _suffix, _read, _how in (("si", signed, "signed"), ("ui", unsigned, "unsigned")):
    for _name, _meaning, _compute in (
        ("div", "Divide, rounding towards zero", lambda a, b: divide(a, b)[0]),
        ("rem", "Take each remainder", lambda a, b: divide(a, b)[1]),
        ("ceildiv", "Divide and round up", _divide_up),
        ("floordiv", "Divide and round down", BY_NAME["floordiv"]),
        ("shr", "Shift the bits of each lane down", BY_NAME["shr"]),
        ("min", "Keep the smaller of each pair of lanes", arith.minimum),
        ("max", "Keep the larger of each pair of lanes", arith.maximum),
    ):
        _name, _meaning = f"arith.{_name}{_suffix}", f"{_meaning}; the lanes are {_how}."
        ON_INTEGERS[_name] = _op(_name, "ab", _meaning, _compute, _read)
del ON_INTEGERS["arith.floordivui"]  # which would be divui
for _name, _meaning, _compute, _read in (
    ("math.absi", "Drop each sign.", BY_NAME["abs"], signed),
    ("math.ctpop", "Count the bits that are set.", _ones, unsigned),
    ("math.ctlz", "Count the zeros above the highest set bit.", _leading_zeros, unsigned),
    ("math.cttz", "Count the zeros below the lowest set bit.", _trailing_zeros, unsigned),
):
    ON_INTEGERS[_name] = _op(_name, "a", _meaning, _compute, _read)

ON_FLOATS = {
    **{f"arith.{name}f": BY_NAME[name] for name in ("add", "sub", "mul", "div", "neg")},
    "arith.minimumf": arith.minimum,
    "arith.maximumf": arith.maximum,
    "arith.minnumf": arith.minnum,
    "arith.maxnumf": arith.maxnum,
    "math.absf": BY_NAME["abs"],
    "math.sqrt": arith.sqrt,
    "math.fma": arith.fma,
}
_FLOAT_OPS: list[tuple[str, str, str, Compute]] = [
    ("math.floor", "a", "Round down.", lambda a: arithmetic.fround(a, "down")),
    ("math.ceil", "a", "Round up.", lambda a: arithmetic.fround(a, "up")),
    ("math.trunc", "a", "Round towards zero.", lambda a: arithmetic.fround(a, "zero")),
    ("math.roundeven", "a", "Round, ties to even.", lambda a: arithmetic.fround(a, "nearest")),
    ("math.round", "a", "Round, ties away from zero.", _round_away),
    ("math.rsqrt", "a", "Divide 1 by each square root.", lambda a: 1 / arith.sqrt(a)),
    ("math.copysign", "ab", "Give the first operand the signs of the second.", _copy_sign),
    ("arith.remf", "ab", "Take each remainder.", PRIMITIVES["fmod"]),
    ("math.powf", "ab", "Raise to a power.", PRIMITIVES["pow"]),
    ("math.atan2", "ab", "Take each point's angle.", PRIMITIVES["atan2"]),
]
# These are worked out in float64. A C library may differ from that in the last bit.
for _name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh"):
    _FLOAT_OPS.append((f"math.{_name}", "a", f"Take the {_name} of each lane.", PRIMITIVES[_name]))
ON_FLOATS |= {entry[0]: _op(*entry, read=lambda a: a) for entry in _FLOAT_OPS}


def _comparison(name: str, predicates: dict[str, Compute]) -> Instruction[Value]:
    parameters = Choice("predicate", list(predicates)), Operand("a"), Operand("b")

    @instruction(name, *parameters, kind="compare")
    def compare(predicate: str, a: Value, b: Value) -> Value:
        """Compare lane by lane, and turn on the lanes that pass."""
        alike(a, b)
        return predicates[predicate](a, b)

    return compare


def _read_both(read: Compute, test: Compute) -> Compute:
    return lambda a, b: test(read(a), read(b))


def _or_unordered(test: Compute) -> Compute:
    return lambda a, b: test(a, b) | (a != a) | (b != b)


_ORDERS = ("lt", "le", "gt", "ge")
_ORDERED: dict[str, Compute] = {name: BY_NAME[name] for name in ("eq", *_ORDERS)}
_ORDERED["ne"] = lambda a, b: (a < b) | (a > b)
CMPI = _comparison(
    "arith.cmpi",
    {"eq": BY_NAME["eq"], "ne": BY_NAME["ne"]}
    | {f"s{name}": _read_both(signed, BY_NAME[name]) for name in _ORDERS}
    | {f"u{name}": _read_both(unsigned, BY_NAME[name]) for name in _ORDERS},
)
CMPF = _comparison(
    "arith.cmpf",
    {f"o{name}": test for name, test in _ORDERED.items()}
    | {f"u{name}": _or_unordered(test) for name, test in _ORDERED.items()}
    | {"ord": lambda a, b: (a == a) & (b == b), "uno": lambda a, b: (a != a) | (b != b)}
    | {
        "true": lambda a, _: constant(1, I1, a.shape),
        "false": lambda a, _: constant(0, I1, a.shape),
    },
)


def _cast(name: str, meaning: str, is_signed: bool = True) -> Instruction[Value]:
    def as_number(element: Element) -> Element:
        return element if element.is_float else Element.integer(element.bits, is_signed)

    @instruction(name, Operand("v"), Parameter("element"), meaning=meaning, kind="convert")
    def cast(v: Value, element: Element) -> Value:
        return bitcast(arith.convert(bitcast(v, as_number(v.element)), as_number(element)), element)

    return cast


CASTS = {
    cast.name: cast
    for cast in (
        _cast("arith.extsi", "Widen each lane with copies of its sign bit."),
        _cast("arith.extui", "Widen each lane with zeros.", is_signed=False),
        _cast("arith.trunci", "Keep the low bits of each lane."),
        _cast("arith.extf", "Widen each float; its value stays."),
        _cast("arith.truncf", "Round each float to a narrower type."),
        _cast("arith.sitofp", "Turn signed integers into floats."),
        _cast("arith.uitofp", "Turn unsigned integers into floats.", is_signed=False),
        _cast("arith.fptosi", "Turn floats into signed integers, towards zero."),
        _cast("arith.fptoui", "Turn floats into unsigned integers, towards zero.", is_signed=False),
    )
}
