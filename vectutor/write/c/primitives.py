"""The primitives that compute, as C."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.isa import c_maths
from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.encoding import as_signed
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import F32, F64, I32, Element, Type

from .expressions import Expr
from .lanes import Held
from .literals import literal, number_in, of_number
from .operators import Operators
from .types import BOOL, container, integer, scalar

_ON_FLOATS = {"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}
_WRAPPING = {"add": "+", "sub": "-", "mul": "*"}
_ON_BITS = {"and": "&", "or": "|", "xor": "^"}
_AS_BITS = {"add": "xor", "sub": "xor", "mul": "and"}  # what they come to on i1
_MATHS = {
    **{name: name for name in ("fma", "fabs", "fmin", "fmax")},
    "fsqrt": "sqrt",
    "round_nearest": "roundeven",
    "round_down": "floor",
    "round_up": "ceil",
    "round_zero": "trunc",
}
_TESTS = {"eq": "==", "lt": "<", "≠": "!=", "≤": "<=", ">": ">", "≥": ">="}
_REPEATING = {*_ON_FLOATS, *_WRAPPING, *_ON_BITS, *_TESTS}  # a scalar beside a vector
_COUNTS = {"popcount": "popcount", "clz": "clz", "ctz": "ctz"}
NOTATIONS = {*_TESTS, *_COUNTS, "−"} - {"eq", "lt"}  # the `written` forms that C has as well


class CArithmetic:
    """For the nodes of one op."""

    def __init__(self, body: Operators) -> None:
        self.body = body
        self.never_wraps = False  # the source promises that no signed result overflows
        self.is_checked = False  # it has been required that a division does not trap
        self.is_in_range = False  # a shift's count, or a float that is to be an integer

    def write(self, name: str, type: Type, operands: list[Held]) -> Held:
        """`name` is that of a primitive, or one of NOTATIONS."""
        element = operands[0].type.element
        if element.name == "bf16" and name != "convert":
            raise UnsupportedError("gcc has no arithmetic on bf16.")
        if element.bits == 1 and _AS_BITS.get(name, name) in _ON_BITS:
            return self._on_masks(_ON_BITS[_AS_BITS.get(name, name)], *operands)
        if element.bits == 1 and name in ("eq", "≠"):
            differ = self._on_masks("^", *operands)
            same = [self.body.negate(row) for row in self.body.rows(differ)]
            return differ if name == "≠" else Held(type, same)
        function = self._function(name, element, type.element)
        is_padded = padded(row_lanes(type)) != row_lanes(type)
        is_partial = name in ("div", "rem") and (is_padded or not self.is_checked)
        is_half = element.name == "f16"  # gcc for x86 makes a float of one beside a vector
        is_partial |= type.lanes == 1 and (is_half or any(x.rows is None for x in operands))
        is_partial |= name in ("shl", "shr", "convert") and is_padded
        is_scalar = name in c_maths.PRIMITIVES or name in _COUNTS or element.bits == 1
        if type.shape and (is_partial or (is_scalar and name != "convert")):
            lanes = zip(*map(self.body.scalars, operands), strict=True)
            return self.body.of_scalars(type, [function(*each) for each in lanes])
        is_operator = len(operands) == 2 and name not in _MATHS and not is_half
        takes_numbers = is_operator and any(each.known is None for each in operands)
        rows = [self._rows(each, takes_numbers) for each in operands]
        if name in _REPEATING and element.fills_bytes and not (element.pointee or is_half):
            for at, held in enumerate(operands):
                if rows[1 - at][0].type.lanes and (one := _repeated(held)):
                    rows[at] = [one] * len(rows[at])
        return Held(type, [function(*each) for each in zip(*rows, strict=True)])

    def _rows(self, held: Held, takes_numbers: bool) -> list[Expr]:
        """Beside a vector, one number stands for all its lanes."""
        element, count = held.type.element, held.type.lanes // row_lanes(held.type)
        if takes_numbers and held.splat is not None and element.bits > 1:
            number = literal(element, held.splat)
            if "nan" not in (number.template or ""):
                return [number] * count
        return [*self.body.rows(held)]

    def _function(self, name: str, old: Element, new: Element) -> Callable[..., Expr]:
        body = self.body
        if name in _ON_FLOATS:
            return lambda a, b: self._on_floats(a, _ON_FLOATS[name], b)
        if name in _MATHS:
            return lambda *rows: body.maths(_MATHS[name], *rows)
        if name in c_maths.PRIMITIVES:
            return lambda *lanes: body.library(name, *lanes)
        if name in _TESTS:
            return lambda a, b: self._test(
                body.extended(a, old), _TESTS[name], body.extended(b, old)
            )
        if name in _ON_BITS:
            return lambda a, b: self._on_bits(a, _ON_BITS[name], b)
        if name in _WRAPPING:
            return lambda a, b: body.cut(self._sum(a, _WRAPPING[name], b), new)
        if name in _COUNTS:
            return lambda a: self._count(name, a, old)
        if name in ("div", "rem", "shl", "shr"):
            method = self._shift if name.startswith("sh") else self._divide
            return lambda a, b: body.cut(method(name, body.extended(a, old), b, old), new)
        if name == "convert":
            return lambda a: self._convert(a, old, new)
        if name == "−":
            return lambda a: body.unary(a.type, "-", a)
        raise UnsupportedError(f"nothing there stands for the primitive {name}.")

    def _on_floats(self, a: Expr, symbol: str, b: Expr) -> Expr:
        for each in (a, b) if symbol in "+-" else ():
            while each.template == "-{}":
                each = each.operands[0]
            if each.symbol == "*":  # clang fuses only within a statement
                each.is_kept, each.name = True, each.name or "product"
        return self.body.apply(a, symbol, b)

    def _test(self, a: Expr, symbol: str, b: Expr) -> Expr:
        if a is b and not a.type.element.is_float:  # of which compilers warn
            holds = int("=" in symbol and symbol != "!=")
            if not a.type.lanes:
                return literal(BOOL.element, holds)
            a = self.body.braces(a.type, [literal(I32, 0)])
            return self.body.compare(a, "==", literal(I32, 1 - holds))
        return self.body.compare(a, symbol, b)

    def _on_masks(self, symbol: str, a: Held, b: Held) -> Held:
        body, type = self.body, a.type
        a, b = (b, a) if a.known is not None else (a, b)
        if b.splat is not None:
            if symbol == "^" and b.splat:
                return Held(type, [body.negate(row) for row in body.rows(a)])
            return a if b.splat == (symbol == "&") else b
        pairs = list(zip(body.raw_rows(a), body.raw_rows(b), strict=True))
        if not type.shape:
            logical = {"&": "&&", "|": "||", "^": "!="}[symbol]
            return Held(type, [body.binary(BOOL, x, logical, y) for x, y in pairs])
        if any(x.type.lanes or y.type.lanes for x, y in pairs):
            firsts, lanes = body.rows(a), row_lanes(type)
            seconds = zip(firsts, body.raw_rows(b), strict=True)
            pairs = [(x, body.mask(y, lanes, x.type.element.size)) for x, y in seconds]
        return Held(type, [body.binary(x.type, x, symbol, y) for x, y in pairs])

    def _on_bits(self, a: Expr, symbol: str, b: Expr) -> Expr:
        a, b = (b, a) if a.bits is not None else (a, b)
        if symbol == "^" and b.bits == (1 << b.type.element.bits) - 1:
            is_promoted = not a.type.lanes and a.type.size < 4
            inverse = self.body.unary(scalar(I32) if is_promoted else a.type, "~", a)
            return self.body.converted(inverse, a.type.element)
        return self.body.apply(a, symbol, b)

    def _sum(self, a: Expr, symbol: str, b: Expr) -> Expr:
        if symbol == "-" and (distance := self.body.distance(a, b)):
            return distance
        element = b.type.element
        back = -as_signed(b.bits or 0, element.bits)
        if symbol in "+-" and 0 < back <= (element.highest if element.signed else 64):
            symbol, b = "-" if symbol == "+" else "+", literal(element, back)  # not a + -1
        if (b.bits, symbol) in [(0, "+"), (0, "-"), (1, "*")]:
            return a
        if (a.bits, symbol) in [(0, "+"), (1, "*")]:
            return b
        if self.never_wraps and element.signed:
            return self.body.apply(a, symbol, b)
        return self.body.wrapping(a, symbol, b)

    def _shift(self, name: str, a: Expr, count: Expr, element: Element) -> Expr:
        """Past the width, C's shift is undefined, and the primitive's leaves 0 or the sign."""
        body, last = self.body, element.bits - 1
        plain = integer(count.type.element.size)
        if count.type == BOOL:
            a, count = body.converted(a, I32), body.converted(count, plain)

        def shifted(by: Expr) -> Expr:
            if name == "shl":
                return body.wrapping(a, "<<", by)
            return body.apply(
                a, ">>", body.viewed(by, body.like(by, a.type.element)) if by.type.lanes else by
            )

        if count.bits is not None:
            if count.bits <= last or (name == "shr" and element.signed):
                return shifted(literal(plain, min(count.bits, last))) if count.bits else a
            return body.apply(a, "&", literal(a.type.element, 0))
        lanes = [each.bits for each in count.operands] if count.is_braced else [None]
        if self.is_in_range or all(each is not None and each <= last for each in lanes):
            return shifted(count)
        count = body.viewed(count, body.like(count, plain))
        inside = body.compare(count, "<=", literal(plain, last))
        within = body.apply(count, "&", literal(plain, 8 * element.size - 1))
        if name == "shr" and element.signed:
            return shifted(body.select(inside, within, self._filled(count, last)))
        result = shifted(within)
        if result.type.lanes:
            return body.apply(result, "&", body.viewed(inside, result.type))
        return body.select(inside, result, literal(result.type.element, 0))

    def _filled(self, like: Expr, number: int) -> Expr:
        lane = of_number(like.type.element, number)
        return self.body.braces(like.type, [lane] * like.type.lanes) if like.type.lanes else lane

    def _divide(self, name: str, a: Expr, b: Expr, element: Element) -> Expr:
        """Unless it was checked, the primitive gives 0 for a divisor of 0, and wraps."""
        body, symbol = self.body, "/" if name == "div" else "%"
        b = body.extended(b, element)
        if b.bits == 0:
            return body.apply(a, "&", b)
        if self.is_checked or number_in(b) not in (None, -1):
            return body.apply(a, symbol, b)
        zero = literal(b.type.element, 0)
        negated = body.wrapping(zero, "-", a) if name == "div" else body.apply(a, "&", zero)
        if b.bits is not None:
            return negated
        usual = body.compare(b, "!=", zero)
        if element.signed:
            by_minus_one = body.compare(b, "==", literal(b.type.element, -1))
            usual = body.binary(BOOL, usual, "&&", body.negate(by_minus_one))
            zero = body.select(by_minus_one, body.viewed(negated, zero.type), zero)
        safe = body.select(usual, b, literal(b.type.element, 1))
        return body.select(usual, body.apply(a, symbol, safe), zero)

    def _count(self, name: str, a: Expr, element: Element) -> Expr:
        body, wide = self.body, integer(max(4, element.size))
        function = f"__builtin_{name}{'ll' if wide.size == 8 else ''}"
        count = body.call(scalar(I32), function, [body.converted(a, wide)])
        if name == "clz" and wide.bits > element.bits:
            count = body.apply(count, "-", literal(I32, wide.bits - element.bits))
        if name != "popcount":
            count = body.choice(count.type, a, count, literal(I32, element.bits))
        return body.cut(body.converted(count, integer(element.size)), element)

    def _convert(self, a: Expr, old: Element, new: Element) -> Expr:
        body = self.body
        if new.name == "bf16":
            raise UnsupportedError("gcc has no rounding to bf16.")
        if old.name == "bf16":
            raised = body.apply(body.converted(a, integer(4)), "<<", literal(I32, 16))
            a, old = body.viewed(raised, body.like(a, F32)), F32
        if old.is_float and new.is_integer:
            return body.cut(self._to_integer(a, new), new)
        if old.bits == 1 and a.type.lanes and new.bits > 1:
            a = body.mask(a, a.type.lanes, new.size)
        a = body.extended(a, old)
        if new.bits == 1:
            return body.cut(a, new)
        return body.cut(body.converted(a, container(new)), new)

    def _to_integer(self, a: Expr, new: Element) -> Expr:
        """Out of range, C's conversion is undefined, and the primitive's saturates."""
        body, plain = self.body, integer(new.size, new.signed)
        if self.is_in_range:
            return body.converted(a, plain)
        a = a if a.type.element in (F32, F64) else body.converted(a, F32)
        low, high = (of_number(a.type.element, end) for end in (new.lowest, new.highest + 1))
        is_low, is_high = body.compare(a, "<=", low), body.compare(a, ">=", high)
        above, below = body.compare(a, ">", low), body.compare(a, "<", high)
        fits = body.binary(above.type, above, "&" if a.type.lanes else "&&", below)
        result = body.converted(body.select(fits, a, self._filled(a, 0)), plain)
        result = body.select(is_high, self._filled(result, new.highest), result)
        return (
            body.select(is_low, self._filled(result, new.lowest), result) if new.signed else result
        )


def _repeated(held: Held) -> Expr | None:
    """The variable that is in every lane, if it has just their type."""
    first, *others = set(held.picks or [None])
    if others or first is None or first.lane is not None:
        return None
    is_exact = first.source.is_variable and first.source.type == scalar(held.type.element)
    return first.source if is_exact else None
