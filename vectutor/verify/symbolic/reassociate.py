"""Reassociates: puts sums, products and the like in one order, however a program grouped them.

For integers that changes nothing, and spares the solver what it is worst at. For floats it changes
the rounding, so programs that agree only after it are `reordered`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from vectutor.support import floats
from vectutor.support.types import Element
from vectutor.verify.budget import Deadline

from . import terms
from .formula import Term, const, make, ones, ordered, walk
from .semantics import float_term

Parts = dict[Term, int]  # the operands of a long sum or product, and how often each comes
Operator = tuple[str, Any]  # the operation, and its signedness or its float type

_ADD: Operator = ("add", None)
_BUILDERS: dict[str, Callable[..., Term]] = {
    "add": terms.add,
    "mul": terms.mul,
    "and": terms.bit_and,
    "or": terms.bit_or,
    "xor": terms.bit_xor,
    "not": terms.invert,
    "equal": terms.equal,
    "choose": terms.choose,
    "join": terms.join,
}


class Reassociation:
    """Call it on a term for the reassociated one. It holds `group` terms, which `expand` undoes."""

    def __init__(self, roots: Iterable[Term], with_floats: bool, deadline: Deadline) -> None:
        self.with_floats = with_floats
        self.done: dict[Term, Term] = {}
        for term in walk(roots):
            deadline.check()
            self.done[term] = self._reassociate(term, *[self.done[arg] for arg in term.args])

    def __call__(self, term: Term) -> Term:
        return self.done[term]

    def _reassociate(self, term: Term, *args: Term) -> Term:
        op, bits = term.op, term.bits
        if op == "mul" and args[1].value is not None:
            return _group(_ADD, bits, (args[0], args[1].value))
        if op in ("add", "sub", "advance"):
            return _group(_ADD, bits, (args[0], 1), (args[1], -1 if op == "sub" else 1))
        if op in ("mul", "and", "or", "xor"):
            return _group((op, None), bits, (args[0], 1), (args[1], 1))
        if op == "choose":
            return self._choice(*args)
        if (op == "join" and args[1].value == 0) or (op == "extract" and term.detail == 0):
            return _resized(args[0], bits)
        if self.with_floats and op in ("fadd", "fsub", "fmul", "fma"):
            return _floats(op, term.detail[0], *args)
        if op == "extract":
            return terms.extract(args[0], term.detail, bits)
        return _BUILDERS[op](*args) if op in _BUILDERS else make(op, bits, args, term.detail)

    def _choice(self, condition: Term, a: Term, b: Term) -> Term:
        if condition.op == "less" and {a, b} == set(condition.args) and a is not b:
            extreme = "min" if a is condition.args[0] else "max"
            return _group((extreme, condition.detail), a.bits, (a, 1), (b, 1))
        # `if (c) total += x` is `total += c ? x : 0`.
        sums = [x.detail[0] for x in (a, b) if x.op == "group" and "add" in x.detail[0][0]]
        if sums:
            operator, ours, theirs = sums[0], _parts(sums[0], a), _parts(sums[0], b)
            shared = [(x, n) for x, n in ours.items() if theirs.get(x) == n and x.value is None]
            if shared:
                rests = (
                    _group(operator, a.bits, *(own.items() - shared)) for own in (ours, theirs)
                )
                return _group(operator, a.bits, *shared, (terms.choose(condition, *rests), 1))
        return terms.choose(condition, a, b)


def _floats(op: str, element: Element, *args: Term) -> Term:
    add, mul = ("fadd", element), ("fmul", element)
    if op == "fma":
        args = _group(mul, element.bits, (args[0], 1), (args[1], 1)), args[2]
    if op == "fsub":
        taken = _parts(add, args[1]).items()
        sign = const(floats.sign_bit(element), element.bits)
        negated = [(_group(("xor", None), element.bits, (x, 1), (sign, 1)), n) for x, n in taken]
        return _group(add, element.bits, (args[0], 1), *negated)
    return _group(mul if op == "fmul" else add, element.bits, (args[0], 1), (args[1], 1))


def _parts(operator: Operator, term: Term) -> Parts:
    if term.op == "group" and term.detail[0] == operator:
        return dict(zip(term.args, term.detail[1], strict=True))
    return {term: 1}


def _resized(term: Term, bits: int) -> Term:
    """A sum is cut short one operand at a time, and extended so too unless it can wrap round."""
    parts = _parts(_ADD, term)
    wraps = sum(x.highest * n for x, n in parts.items()) > ones(term.bits)
    if term in parts or (wraps and bits > term.bits):
        return terms.zext(term, bits)
    return _group(_ADD, bits, *((terms.zext(x, bits), n) for x, n in parts.items()))


def _group(operator: Operator, bits: int, *operands: tuple[Term, int]) -> Term:
    counts: Counter[Term] = Counter()
    for operand, times in operands:
        for part, count in _parts(operator, operand).items():
            counts[part] += count * times
    parts = _tidied(operator, bits, counts)
    if not parts:
        return _unit(operator, bits)
    if list(parts.values()) == [1]:
        return next(iter(parts))
    args = ordered(*parts)
    return make("group", bits, args, (operator, tuple(parts[arg] for arg in args)))


def _tidied(operator: Operator, bits: int, parts: Parts) -> Parts:
    """Without what cancels or changes nothing."""
    op = operator[0]
    if op == "add":
        known = sum(x.value * n for x, n in parts.items() if x.value is not None)
        parts = {x: n & ones(bits) for x, n in parts.items() if x.value is None}
        parts[const(known, bits)] = 1
    elif op in ("and", "or", "xor", "min", "max"):
        parts = {x: n % 2 if op == "xor" else 1 for x, n in parts.items()}
    units = (
        {_unit(operator, bits), const(1 << (bits - 1), bits)}
        if op == "fadd"
        else {_unit(operator, bits)}
    )
    return {x: n for x, n in parts.items() if n and x not in units}


def _unit(operator: Operator, bits: int) -> Term:
    op, detail = operator
    if op == "fmul":  # the bits of 1.0
        return const(
            (floats.infinity(detail) >> (detail.fraction_bits + 1)) << detail.fraction_bits, bits
        )
    if op in ("min", "max"):
        lowest = 1 << (bits - 1) if detail else 0
        return const(lowest - 1 if op == "min" else lowest, bits)
    return const({"mul": 1, "and": -1}.get(op, 0), bits)


def matching_terms(
    a: Term, b: Term, is_lane: Callable[[Term], bool], deadline: Deadline
) -> list[tuple[Term, Term]]:
    """If a and b are groups of one kind, their operands, paired by the lanes that they use.

    However they are paired, a and b are equal if every pair is.
    """
    if not (a.op == b.op == "group" and a.detail[0] == b.detail[0]):
        return []
    operator, shares = (
        a.detail[0],
        defaultdict[frozenset[Term], tuple[Parts, Parts]](lambda: ({}, {})),
    )
    for side, whole in enumerate((a, b)):
        for part, count in _parts(operator, whole).items():
            deadline.check()
            shares[frozenset(filter(is_lane, walk([part])))][side][part] = count
    return [
        (_group(operator, a.bits, *ours.items()), _group(operator, a.bits, *theirs.items()))
        for ours, theirs in shares.values()
    ]


def expand(root: Term, deadline: Deadline) -> Term:
    """The same term with each group written out, two operands at a time."""
    done: dict[Term, Term] = {}
    for term in walk([root]):
        deadline.check()
        args = tuple(done[arg] for arg in term.args)
        if term.op == "group":
            operator, counts = term.detail
            total, *rest = (_repeated(operator, x, n) for x, n in zip(args, counts, strict=True))
            for part in rest:
                total = _pair(operator, total, part)
            done[term] = total
        else:
            done[term] = make(term.op, term.bits, args, term.detail)
    return done[root]


def _repeated(operator: Operator, term: Term, times: int) -> Term:
    if operator[0] == "add":
        return terms.mul(term, const(times, term.bits))
    total = term
    for digit in bin(times)[3:]:
        total = _pair(operator, total, total)
        total = _pair(operator, total, term) if digit == "1" else total
    return total


def _pair(operator: Operator, a: Term, b: Term) -> Term:
    op, detail = operator
    if op in ("min", "max"):
        return terms.choose(terms.less(a, b, detail), *((a, b) if op == "min" else (b, a)))
    return _BUILDERS[op](a, b) if op in _BUILDERS else float_term(op, detail, "any", a, b)
