"""C's operators on one row, with the model's meaning and none of C's undefined behaviour."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from vectutor.support.types import F32, F64, I1, I32, I64, U8, U64, Element

from .casts import bare
from .expressions import LEVELS, POSTFIX, UNARY, Expr
from .lanes import Pick, Shuffles
from .literals import literal, number_in
from .types import BOOL, TypeName, bools, integer, scalar

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_IN_CLANG = {"fmin": "minnum", "fmax": "maxnum"}
_ADDRESS = "(uintptr_t)"
_SUFFIXES = {"f32": "f", "f64": ""}


def negation(condition: Expr) -> Expr:
    """Outside any block, so it is never a variable."""
    first = next(iter(condition.operands), condition)
    is_written_out = not condition.is_kept
    if is_written_out and condition.template == "!{}":
        return first
    if is_written_out and condition.symbol in ("&&", "||"):
        a, b = map(negation, condition.operands)
        return joined(a, "&&" if condition.symbol == "||" else "||", b)
    symbol = _OPPOSITES.get(condition.symbol) if is_written_out else None
    if symbol and (symbol in "!==" or not first.type.element.is_float):
        template, operands = f"{{}} {symbol} {{}}", condition.operands
        return Expr(
            BOOL, template, operands, level=condition.level, needs=condition.needs, symbol=symbol
        )
    return Expr(BOOL, "!{}", (condition,), level=UNARY, needs=(POSTFIX,))


def joined(a: Expr, symbol: str, b: Expr) -> Expr:
    """A test by `==`, `&&` or `||`; likewise outside any block."""
    level, least = LEVELS[symbol], LEVELS["+" if symbol == "==" else "=="]
    needs = tuple(level if each.symbol == symbol != "==" else least for each in (a, b))
    return Expr(BOOL, f"{{}} {symbol} {{}}", (a, b), level=level, needs=needs, symbol=symbol)


class Operators(Shuffles):
    """An operand may be a scalar literal beside a vector, which C repeats in every lane."""

    def apply(self, a: Expr, symbol: str, b: Expr) -> Expr:
        """Of operands of one type. C works in int on anything narrower, so that is cut back."""
        type = a.type if a.type.lanes or a.bits is None else b.type
        type = b.type if b.type.lanes and not type.lanes else type
        keeps_type = b.bits is not None or symbol in ("<<", ">>")
        if not keeps_type and symbol in "+-*&|^":
            a, b = _beside(a, b)
        a, b = (a if keeps_type else _plain(a, symbol)), _plain(b, symbol)
        if type.lanes or type.size >= 4 or not type.element.is_integer or symbol in "&|^>>/%":
            result = self.binary(type, a, symbol, b)
            result.is_kept |= type.element.name == "f16"  # or C would go on in float
            return result
        if type.size == 2 and symbol in ("*", "<<"):  # which could overflow an int
            a = self.converted(a, integer(4))
        return self.converted(
            self.binary(scalar(integer(4, type.size < 2)), a, symbol, b), type.element
        )

    def wrapping(self, a: Expr, symbol: str, b: Expr) -> Expr:
        """Unsigned, since signed overflow is undefined. One unsigned scalar makes the other so."""
        element = integer(a.type.element.size)
        is_vector = a.type.lanes or b.type.lanes
        if is_vector or element.size < 4 or symbol == "<<":
            a, b = (self.viewed(each, self.like(each, element)) for each in (a, b))
            return self.apply(a, symbol, b)
        a, b = _uncast(a), _uncast(b)
        if a.bits is None and not a.type.element.signed:
            type, (a, b) = a.type, _beside(a, b)
            return self.binary(type, a, symbol, _plain(b, symbol))
        if b.bits is not None:
            b = literal(element, b.bits)
        elif b.type.element.signed:
            a = self.viewed(a, scalar(element))
        return self.binary(scalar(element), a, symbol, b)

    def address(self, pointer: Expr) -> Expr:
        """As a number that is only there to be compared or subtracted, as the pointer can be."""
        return self.unary(scalar(U64), _ADDRESS, pointer, is_cheap=True)

    def distance(self, a: Expr, b: Expr) -> Expr | None:
        """In bytes, if both are addresses."""
        if not (pointers := _pointers_in(a, b)):
            return None
        type = scalar(U8.pointer, is_const=True)
        a, b = (x if x.type.element is type.element else self.cast(type, x) for x in pointers)
        return self.binary(scalar(I64), a, "-", b)

    def compare(self, a: Expr, symbol: str, b: Expr) -> Expr:
        if not any(each.type.element.signed for each in (a, b)):
            a, b = _pointers_in(a, b) or (a, b)
        if b.bits == 0 and symbol in ("==", "!=") and (test := bare(a)).type == BOOL != a.type:
            return test if symbol == "!=" else self.negate(test)
        if b.bits == 0 and a.type.element.pointee and symbol in ("==", "!="):
            b = literal(I32, 0)
        elif a.type.element.pointee and a.type.element is not b.type.element:
            a, b = (self.cast(TypeName("const void *", a.type.element), each) for each in (a, b))
        return self.compared(_plain(a, symbol), symbol, _plain(b, symbol))

    def negate(self, a: Expr) -> Expr:
        """Of a bool or a mask."""
        if a.type.lanes:
            return self.unary(a.type, "~", a)
        if a.bits is not None:
            return literal(I1, 1 - a.bits)
        if a.symbol in ("&&", "||"):
            return self.make(BOOL, "!{}", a, level=UNARY, needs=(POSTFIX,))
        made = negation(a)
        if made.block or made.template is None:
            return made
        facts = {"level": made.level, "needs": made.needs, "symbol": made.symbol}
        return self.make(BOOL, made.template, *made.operands, **facts)

    def select(self, condition: Expr, a: Expr, b: Expr) -> Expr:
        if not condition.type.lanes and a.type.lanes == b.type.lanes:
            type = b.type if b.type.is_const or a.bits is not None else a.type
            if a.type.element is not b.type.element:
                type = scalar(a.type.element, a.type.is_const or b.type.is_const)
                a, b = self.viewed(a, type), self.viewed(b, type)
            a, b = (bare(a), b) if b.bits is None and a.bits is not None else (a, _plain(b, ""))
            return self.choice(type, bare(condition), a, b)
        mask = self.mask(condition, a.type.lanes, a.type.element.size)
        return self.by_halves(self._blend, mask, a, b)

    def _blend(self, mask: Expr, a: Expr, b: Expr) -> Expr:
        type, cast = a.type, f"({mask.type.spelling})" * (a.type != mask.type)
        chosen = f"(mask & {cast}a) | (~mask & {cast}b)"
        name = self.declarations.helper(
            f"select_{type.element}x{type.lanes}",
            type,
            {"mask": mask.type, "a": type, "b": type},
            "#if __clang_major__ >= 22",
            bools(type.lanes),
            "return __builtin_convertvector(mask, bools) ? a : b;",
            "#else",
            f"return ({type.spelling})({chosen});" if cast else f"return {chosen};",
            "#endif",
        )
        return self.call(type, name, [bare(mask), a, b])

    def by_halves(self, function: Callable[..., Expr], *rows: Expr) -> Expr:
        """Compilers warn of a function that takes a vector wider than the registers."""
        type = rows[-1].type
        if type.size <= self.declarations.widest:
            return function(*rows)
        half, picks = type.lanes // 2, []
        for start in (0, half):
            lanes = range(start, start + half)
            parts = [self.row([Pick(row, i) for i in lanes], row.type.element) for row in rows]
            result = self.by_halves(function, *parts)
            picks += [Pick(result, lane) for lane in range(half)]
        return self.row(picks, type.element)

    def maths(self, name: str, *rows: Expr) -> Expr:
        """A function of math.h that is one instruction. gcc has no spelling of it for vectors."""
        if rows[0].type.lanes or name == "sqrt":  # which for clang is then free of errno
            return self.by_halves(lambda *parts: self._elementwise(name, *parts), *rows)
        return self.library(name, *rows)

    def library(self, name: str, *scalars: Expr) -> Expr:
        element = scalars[0].type.element
        wide = F64 if element is F64 or (name == "fma" and element is not F32) else F32
        given = [self.converted(each, wide) for each in scalars]
        called = self.call(scalar(wide), f"__builtin_{name}{_SUFFIXES[wide.name]}", given)
        return self.converted(called, element)

    def _elementwise(self, name: str, *rows: Expr) -> Expr:
        type, parameters = rows[0].type, "abc"[: len(rows)]
        function = f"__builtin_{name}{_SUFFIXES.get(type.element.name, '')}"
        in_clang = f"elementwise_{_IN_CLANG.get(name, name)}({', '.join(parameters)})"
        in_gcc = [f"return {function}(a);"]
        if type.lanes:
            lanes = ", ".join(f"{each}[i]" for each in parameters)
            in_gcc = [f"for (int i = 0; i < {type.lanes}; i++) a[i] = {function}({lanes});"]
            in_gcc.append("return a;")
        return self.builtin(name, type, rows, in_clang, in_gcc)

    def builtin(
        self, name: str, result: TypeName, rows: Sequence[Expr], call: str, in_gcc: Sequence[str]
    ) -> Expr:
        """A helper of a, b and c that makes this call of clang's, and has these lines for gcc."""
        type = rows[0].type
        helper = self.declarations.helper(
            f"{name}_{type.element}{f'x{type.lanes}' if type.lanes else ''}",
            result,
            dict.fromkeys("abc"[: len(rows)], type),
            f"#if __has_builtin(__builtin_{call.partition('(')[0]})",
            f"return __builtin_{call};",
            "#else",
            *in_gcc,
            "#endif",
        )
        return self.call(result, helper, rows)

    def extended(self, row: Expr, element: Element) -> Expr:
        """The number in a lane that C has no type for, in one that it has."""
        if element.fills_bytes or not element.is_integer:
            return row
        if element.bits == 1 and row.type.lanes:
            # Not `-row`, which gcc 12 gets wrong in a comparison with the lowest number.
            return row if element.signed else self.apply(row, "&", literal(I32, 1))
        if not element.signed:
            return row
        if element.bits == 1:
            return self.unary(scalar(I32), "-", row)
        spare = literal(I32, 8 * element.size - element.bits)
        raised = self.viewed(
            self.apply(row, "<<", spare), self.like(row, integer(element.size, True))
        )
        return self.apply(raised, ">>", spare)

    def cut(self, row: Expr, element: Element) -> Expr:
        """The reverse."""
        if element.fills_bytes or not element.is_integer:
            return row
        if element.bits == 1:
            return self.compare(self.apply(row, "&", literal(I32, 1)), "!=", literal(I32, 0))
        whole = self.converted(row, integer(element.size))
        return self.apply(whole, "&", literal(whole.type.element, (1 << element.bits) - 1))


def _pointers_in(*numbers: Expr) -> list[Expr]:
    """Those that these are the addresses of, or none."""
    casts = [_uncast(each) for each in numbers]
    are_addresses = all(x.template == _ADDRESS + "{}" and not x.is_kept for x in casts)
    return [each.operands[0] for each in casts] if are_addresses else []


def _uncast(expr: Expr) -> Expr:
    """With whichever sign it had."""
    is_view = expr.bare and expr.bits is None and expr.bare.type.size == expr.type.size
    return expr.bare if is_view and expr.bare and not expr.is_kept else expr


def _beside(a: Expr, b: Expr) -> tuple[Expr, Expr]:
    """Without a cast that widens one operand to the other's type, which C does by itself."""

    def is_widened(x: Expr, other: Expr) -> bool:
        inner = bare(x).type
        is_typed = other.bits is None and other.type == x.type and x.type.size >= 4
        return is_typed and inner.size < x.type.size and inner != BOOL

    return (a, bare(b)) if is_widened(b, a) else (bare(a) if is_widened(a, b) else a, b)


def _plain(expr: Expr, symbol: str) -> Expr:
    """A literal with no suffix, and in hex beside an operator on bits."""
    if number_in(expr) is None or expr.type.element is I1:
        return expr
    return bare(literal(expr.type.element, expr.bits or 0, in_hex=symbol in ("&", "|", "^")))
