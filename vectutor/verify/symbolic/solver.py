"""What each term means to Z3. Only this module imports it.

Without Z3, importing this module is one more way to find no proof.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import Any

from vectutor.support import floats
from vectutor.support.types import Element
from vectutor.verify.budget import Budget, NoProofError

from .formula import Term, walk

try:
    import z3
except Exception as error:  # Z3 has an exception of its own for a library that will not load
    raise NoProofError(f"the theorem prover Z3 could not be imported ({error})") from error

Z3Expression = Any
Found = dict[tuple[int, int], int]  # the bits of some inputs, by slot and lane

_RESOURCES_PER_UNIT = 2  # Z3 counts its own work, in units of about half of ours
_SET_UP = 5_000
_MOST = (1 << 32) - 1  # that an option of Z3 can be

_PLAIN: dict[str, Callable[..., Z3Expression]] = {
    "add": lambda a, b: a + b,
    "advance": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "not": lambda a: ~a,
    "shl": lambda a, b: a << b,
    "join": lambda low, high: z3.Concat(high, low),
}
_ROUNDED = {"fadd": z3.fpAdd, "fsub": z3.fpSub, "fmul": z3.fpMul, "fdiv": z3.fpDiv}
_ROUNDED |= {"fsqrt": z3.fpSqrt, "fma": z3.fpFMA}
_TO_WHOLE = {
    "round_nearest": z3.RNE,
    "round_down": z3.RTN,
    "round_up": z3.RTP,
    "round_zero": z3.RTZ,
}


def is_costly(term: Term) -> bool:
    """Whether a term makes a large circuit."""
    if term.op in ("mul", "div", "rem"):
        return term.args[1].value is None and term.bits > 8
    return term.op in _ROUNDED or term.op in _TO_WHOLE or term.op == "convert"


class Translation:
    """Unless it is `exact`, a costly operation is an uninterpreted function of its operands.

    What holds of any function holds of the real one, so that can prove and cannot refute.
    """

    def __init__(
        self, roots: Iterable[Term], exact: bool, budget: Budget, has_open_nans: bool = False
    ) -> None:
        self.context = z3.Context()  # so that earlier questions cannot sway the answer
        self.exact, self.has_open_nans = exact, has_open_nans
        self.done: dict[Term, Z3Expression] = {}
        self._names: dict[Any, str] = {}
        order = list(walk(roots))
        self.inputs = [term for term in order if term.op == "input"]
        self._indexed = {term.detail for term in self.inputs if term.args[0].value is None}
        for term in order:
            budget.spend(60)
            self.done[term] = self._translate(term, *[self.done[arg] for arg in term.args])

    def number(self, value: int, bits: int) -> Z3Expression:
        return z3.BitVecVal(value, bits, self.context)

    def holds(self, term: Term) -> Z3Expression:
        return self.done[term] == self.number(1, 1)

    def _translate(self, term: Term, *args: Z3Expression) -> Z3Expression:
        if is_costly(term) and not self.exact:
            if term.op == "mul" or (term.op in ("fadd", "fmul", "fma") and "any" in term.detail):
                swap = z3.ULT(args[0], args[1])  # these commute
                args = (z3.If(swap, *args[:2]), z3.If(swap, *args[1::-1]), *args[2:])
            return self._unknown((term.op, term.detail), term.bits, *args)
        if term.op in _PLAIN:
            return _PLAIN[term.op](*args)
        match term.op:
            case "const":
                return self.number(term.detail, term.bits)
            case "input" if term.detail not in self._indexed:
                return self._unknown((term.detail, term.args[0].value), term.bits)
            case "input" | "foreign":
                return self._unknown(term.detail, term.bits, *args)
            case "choice":
                return self._unknown(term.detail, term.bits, *args)
            case "loose":
                return args[0]
            case "extract":
                return z3.Extract(term.detail + term.bits - 1, term.detail, args[0])
            case "sext":
                return z3.SignExt(term.bits - term.args[0].bits, args[0])
            case "choose":
                return z3.If(self.holds(term.args[0]), *args[1:])
            case "equal":
                return self._truth(args[0] == args[1])
            case "less":
                return self._truth(args[0] < args[1] if term.detail else z3.ULT(*args))
            case "shr":
                return args[0] >> args[1] if term.detail else z3.LShR(*args)
            case "div":
                return z3.If(args[1] == 0, 0, args[0] / args[1] if term.detail else z3.UDiv(*args))
            case "rem":
                return z3.If(args[1] == 0, 0, (z3.SRem if term.detail else z3.URem)(*args))
            case "convert":
                return self._convert(args[0], *term.detail)
        return self._arithmetic(term.op, *term.detail, *args)

    def _truth(self, condition: Z3Expression) -> Z3Expression:
        return z3.If(condition, self.number(1, 1), self.number(0, 1))

    def _unknown(self, key: Any, bits: int, *args: Z3Expression) -> Z3Expression:
        name = self._names.setdefault(key, f"u{len(self._names)}")
        sorts = [*(arg.sort() for arg in args), z3.BitVecSort(bits, self.context)]
        return z3.Function(name, *sorts)(*args)

    # Floats. Z3 has one NaN, so a value stays as bits and each operation picks its own NaN.

    def _sort(self, element: Element) -> z3.FPSortRef:
        exponent_bits = element.bits - element.fraction_bits - 1
        return z3.FPSort(exponent_bits, element.fraction_bits + 1, self.context)

    def _float(self, element: Element, bits: Z3Expression) -> Z3Expression:
        return z3.fpBVToFP(bits, self._sort(element), self.context)

    def _bits(self, number: Z3Expression, nan: Z3Expression) -> Z3Expression:
        return z3.If(z3.fpIsNaN(number, self.context), nan, z3.fpToIEEEBV(number, self.context))

    def _arithmetic(
        self, op: str, element: Element, rule: str, *args: Z3Expression
    ) -> Z3Expression:
        context, numbers = self.context, [self._float(element, arg) for arg in args]
        if op in _TO_WHOLE:
            result = z3.fpRoundToIntegral(_TO_WHOLE[op](context), *numbers, context)
        else:
            result = _ROUNDED[op](z3.RNE(context), *numbers, context)
        if self.has_open_nans:
            return self._bits(result, self._any_nan(op, element, *args))
        if op == "fma" and rule == "arm":  # the addend comes first, but a quiet one loses to 0 × ∞
            a, b, c = args
            x, y = (bits & (floats.sign_bit(element) - 1) for bits in (a, b))
            infinity = floats.infinity(element)
            invalid = z3.Or(z3.And(x == infinity, y == 0), z3.And(y == infinity, x == 0))
            args = z3.If(z3.And(invalid, (c & floats.quiet_bit(element)) != 0), 0, c), a, b
        return self._bits(result, self._nan(element, rule, args))

    def _any_nan(self, op: str, element: Element, *args: Z3Expression) -> Z3Expression:
        return self._unknown((op, "nan"), element.bits, *args) | floats.default_nan(element, "any")

    def _nan(self, element: Element, rule: Any, args: tuple[Z3Expression, ...]) -> Z3Expression:
        quiet = floats.quiet_bit(element)
        chosen = self.number(floats.default_nan(element, rule), element.bits)
        candidates = [
            (z3.UGT(bits & (floats.sign_bit(element) - 1), floats.infinity(element)), bits)
            for bits in args
        ]
        if rule == "arm":
            candidates[:0] = [(z3.And(nan, (bits & quiet) == 0), bits) for nan, bits in candidates]
        for wins, bits in reversed(candidates):
            if rule == "any":
                wins = z3.And(wins, z3.UGT(bits | quiet, chosen))
            chosen = z3.If(wins, bits | quiet, chosen)
        return chosen

    def _convert(self, bits: Z3Expression, old: Element, new: Element) -> Z3Expression:
        context, nearest = self.context, z3.RNE(self.context)
        if not old.is_float:
            from_integer = z3.fpSignedToFP if old.signed else z3.fpUnsignedToFP
            wide = (z3.SignExt if old.signed else z3.ZeroExt)(1, bits)  # Z3 mishandles one bit
            return z3.fpToIEEEBV(from_integer(nearest, wide, self._sort(new), context), context)
        number = self._float(old, bits)
        if new.is_float:
            fraction = z3.Concat(z3.Extract(old.fraction_bits - 1, 0, bits), self.number(0, 64))
            top = old.fraction_bits + 63
            payload = z3.Extract(top, top - new.fraction_bits + 1, fraction)
            exponent = self.number(0, new.bits - new.fraction_bits - 1)
            nan = z3.Concat(z3.Extract(old.bits - 1, old.bits - 1, bits), exponent, payload)
            rounded = z3.fpFPToFP(nearest, number, self._sort(new), context)
            nan = self._any_nan("convert", new, bits) if self.has_open_nans else nan
            return self._bits(rounded, nan | floats.default_nan(new, "any"))
        double = z3.Float64(context)
        exact = z3.fpFPToFP(nearest, number, double, context)
        whole = z3.fpToSBV(z3.RTZ(context), exact, z3.BitVecSort(new.bits + 1, context), context)
        result = z3.Extract(new.bits - 1, 0, whole)
        for beyond, bound, limit in (
            (z3.fpLEQ, new.lowest, new.lowest),
            (z3.fpGEQ, new.highest + 1, new.highest),
        ):
            edge = self._float(Element.named("f64"), self.number(_double_bits(bound), 64))
            result = z3.If(beyond(exact, edge, context), self.number(limit, new.bits), result)
        return z3.If(z3.fpIsNaN(number, context), 0, result)


def _double_bits(number: int) -> int:
    return int.from_bytes(struct.pack("<d", number), "little")


def find(condition: Term, exact: bool, budget: Budget, has_open_nans: bool = False) -> Found | None:
    """Inputs on which the condition holds, or None if there are none."""
    budget.spend(_SET_UP)
    translation = Translation([condition], exact, budget, has_open_nans)
    solver = z3.Solver(ctx=translation.context)
    solver.set(
        rlimit=min(int(budget.left * _RESOURCES_PER_UNIT) + 1, _MOST),
        timeout=min(int(1000 * budget.seconds_on_the_clock) + 1, _MOST),
        max_memory=1024,
    )
    solver.add(translation.holds(condition))
    try:
        answer = solver.check()
    except z3.Z3Exception:  # it has run out of memory
        answer = z3.unknown
    counts = solver.statistics()
    used = counts.get_key_value("rlimit count") if "rlimit count" in counts.keys() else 0  # noqa: SIM118
    budget.count(used / _RESOURCES_PER_UNIT)
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        budget.spend()  # which says so, if it was the work or the clock
        raise NoProofError("Z3 gave up")
    model = solver.model()

    def value(term: Term) -> int:
        return int(model.eval(translation.done[term], model_completion=True).as_long())

    return {(term.detail, value(term.args[0])): value(term) for term in translation.inputs}
