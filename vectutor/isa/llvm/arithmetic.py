"""LLVM's lane-by-lane instructions that the vector dialect lacks. Lane types give signedness."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from vectutor.core import arithmetic, floats, moves
from vectutor.core.errors import VectutorError
from vectutor.core.instruction import Instruction
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import alike, unsigned
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.types import I1, U8, Element
from vectutor.core.value import Value, constant

view = Instruction(
    "llvm.view",
    (Operand("v"), Parameter("element"), Parameter("shape")),
    bitcast,
    "Read the same bits as another type; nothing moves.",
    isa="llvm",
    kind="cast",
    quiet=True,
)


def _lanewise(kind: str, *settings: str) -> Callable[[Callable[..., Any]], Instruction]:
    """An instruction on operands of one type, which is of this `kind`. Its docstring is shown."""

    def declare(body: Callable[..., Any]) -> Instruction:
        name, names = f"llvm.{body.__name__}", tuple(inspect.signature(body).parameters)

        def checked(*arguments: Any) -> Any:
            operands = [argument for argument in arguments if isinstance(argument, Value)]
            alike(name, *operands)
            if kind != "any" and not getattr(operands[0].element, f"is_{kind}"):
                raise VectutorError(f"{name} wants {kind} lanes, and got {operands[0].type}.")
            return body(*arguments)

        parameters = tuple(Parameter(n) if n in settings else Operand(n) for n in names)
        return Instruction(name, parameters, checked, body.__doc__ or "", isa="llvm")

    return declare


@_lanewise("any")
def freeze(v: Value) -> Value:
    """Give each undefined lane some fixed value; here, 0."""
    return moves.freeze(v)


def _sum(a: Value, b: Value) -> tuple[Value, Value]:
    total = a + b
    return total, ((total ^ a) & (total ^ b)) < 0 if a.element.signed else total < a


def _difference(a: Value, b: Value) -> tuple[Value, Value]:
    rest = a - b
    return rest, ((a ^ b) & (a ^ rest)) < 0 if a.element.signed else a < b


def _clamped(a: Value, wrapped: Value, overflowed: Value, unsigned_limit: int) -> Value:
    lowest, highest = (constant(end, a.element) for end in (a.element.lowest, a.element.highest))
    if a.element.signed:
        return select(overflowed, select(a < 0, lowest, highest), wrapped)
    return select(overflowed, constant(unsigned_limit, a.element), wrapped)


@_lanewise("integer")
def add_sat(a: Value, b: Value) -> Value:
    """Add lane by lane, stopping at the end of the range."""
    return _clamped(a, *_sum(a, b), a.element.highest)


@_lanewise("integer")
def sub_sat(a: Value, b: Value) -> Value:
    """Subtract lane by lane, stopping at the end of the range."""
    return _clamped(a, *_difference(a, b), 0)


@_lanewise("integer")
def add_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Add lane by lane, and say which sums did not fit."""
    return _sum(a, b)


@_lanewise("integer")
def sub_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Subtract lane by lane, and say which differences did not fit."""
    return _difference(a, b)


@_lanewise("integer")
def mul_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Multiply lane by lane, and say which products did not fit."""
    product = a * b
    overflowed = (a != 0) & (arithmetic.div(product, a) != b)
    if a.element.signed:
        overflowed |= (a == -1) & (b == a.element.lowest)
    return product, overflowed


@_lanewise("integer")
def bitreverse(v: Value) -> Value:
    """Reverse the bits of each lane."""
    return bitcast(bitcast(v, I1, (*v.shape, v.element.bits))[..., ::-1], v.element, v.shape)


@_lanewise("integer")
def bswap(v: Value) -> Value:
    """Reverse the bytes of each lane."""
    if v.element.bits % 16:
        raise VectutorError(f"llvm.bswap wants an even number of bytes, and got {v.type}.")
    return bitcast(bitcast(v, U8, (*v.shape, v.element.bits // 8))[..., ::-1], v.element, v.shape)


def _joined(high: Value, low: Value, up: Value, down: Value) -> Value:
    joined = arithmetic.shl(unsigned(high), up) | arithmetic.shr(unsigned(low), down)
    return bitcast(joined, high.element)


@_lanewise("integer")
def fshl(high: Value, low: Value, count: Value) -> Value:
    """Shift each lane up, filling from the top of the second operand's."""
    up = unsigned(count) % high.element.bits
    return _joined(high, low, up, high.element.bits - up)


@_lanewise("integer")
def fshr(high: Value, low: Value, count: Value) -> Value:
    """Shift each lane of the second operand down, filling from the bottom of the first's."""
    down = unsigned(count) % high.element.bits
    return _joined(high, low, high.element.bits - down, down)


@_lanewise("integer", "element")
def cmp(a: Value, b: Value, element: Element) -> Value:
    """Give -1, 0 or 1 as the first operand is less than, equal to or greater than the second."""
    return arithmetic.sub(arithmetic.convert(a > b, element), arithmetic.convert(a < b, element))


@_lanewise("float", "element")
def convert_sat(v: Value, element: Element) -> Value:
    """Make integers of floats, towards zero, stopping at the end of the range; a NaN gives 0."""
    return arithmetic.convert(v, element)


@_lanewise("float", "classes")
def is_fpclass(v: Value, classes: int) -> Value:
    """Turn on the lanes that are in one of some classes: NaN, infinite, normal, subnormal, zero."""
    size, quiet = unsigned(abs(v)), floats.quiet_bit(v.element)
    infinity, smallest = floats.infinity(v.element), 2 * quiet
    negative = unsigned(v) != size
    by_size = [size == 0, (size != 0) & (size < smallest), (size >= smallest) & (size < infinity)]
    by_size.append(size == infinity)
    tests = [(size > infinity) & (size < infinity + quiet), size >= infinity + quiet]
    tests += [test & negative for test in by_size[::-1]] + [test & ~negative for test in by_size]
    found: Value = constant(False, I1, v.shape)
    for bit, test in enumerate(tests):
        found = found | test if classes >> bit & 1 else found
    return found


@_lanewise("float", "of", "bits")
def estimate(v: Value, of: str, bits: int) -> Value:
    """Estimate 1/x or 1/√x. CPUs differ in the last bits; this is one answer that x86 allows."""
    exact = 1 / (arithmetic.fsqrt(v) if of == "rsqrt" else v)
    spare = max(v.element.fraction_bits - bits, 0)
    return bitcast(unsigned(exact) >> spare << spare, v.element)


def _stop(why: str) -> None:
    moves.require(constant(False, I1), why)


stop = Instruction("llvm.stop", (Parameter("why"),), _stop, "End the run.", isa="llvm", kind="trap")
