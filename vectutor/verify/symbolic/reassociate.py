"""Reassociates: puts sums, products and the like in one order, however a program grouped them.

For integers that changes nothing, and spares the solver what it is worst at. For floats it changes
the rounding, so programs that agree only after it are `reordered`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from vectutor.support import floats
from vectutor.verify.budget import Budget

from . import terms
from .formula import Term, const, make, ones, ordered, walk
from .rewriting import BUILDERS, rebuilt
from .semantics import float_term

Parts = dict[Term, int]  # the operands of a long sum or product, and how often each comes
Operator = tuple[str, Any]  # the operation, and its signedness or its float type

_ADD: Operator = ("add", None)


class Reassociation:
    """Call it on a term for the reassociated one. It holds `group` terms, which `expand` undoes."""

    def __init__(self, with_floats: bool, budget: Budget) -> None:
        self.with_floats, self.budget = with_floats, budget
        self.done: dict[Term, Term] = {}

    def __call__(self, root: Term) -> Term:
        waiting = [root]
        while waiting:
            term = waiting[-1]
            if term in self.done:
                waiting.pop()
                continue
            operator = self._operator(term)
            operands = self._chain(operator, term) if operator else dict.fromkeys(term.args, 1)
            if missing := [operand for operand in operands if operand not in self.done]:
                waiting += missing
            elif operator:
                parts = [(self.done[operand], times) for operand, times in operands.items()]
                self.done[term] = _group(operator, term.bits, *parts)
            else:
                self.done[term] = self._other(term, *[self.done[arg] for arg in term.args])
            is_group = term in self.done and self.done[term].op == "group"
            self.budget.spend(8 + 4 * len(self.done[term].args if is_group else operands))
        return self.done[root]

    def _operator(self, term: Term) -> Operator | None:
        if term.op in ("add", "sub", "advance") or (term.op == "mul" and term.args[1].value):
            return _ADD
        if term.op in ("mul", "and", "or", "xor"):
            return term.op, None
        if self.with_floats and term.op in ("fadd", "fsub", "fmul", "fma"):
            return "fmul" if term.op == "fmul" else "fadd", term.detail[0]
        return None

    def _chain(self, operator: Operator, root: Term) -> Parts:
        """The operands of a whole chain of one operator, so that no partial sum is ever built."""

        def is_link(term: Term) -> bool:
            return self._operator(term) == operator and term not in self.done

        counts, operands = Counter({root: 1}), Counter[Term]()
        for term in reversed(list(walk([root], into=is_link))):
            if is_link(term):
                for operand, times in _operands(term):
                    linked = operand in term.args and is_link(operand)
                    (counts if linked else operands)[operand] += counts[term] * times
        if operator == _ADD:
            return {operand: times & ones(root.bits) for operand, times in operands.items()}
        return {operand: times for operand, times in operands.items() if times}

    def _other(self, term: Term, *args: Term) -> Term:
        if term.op == "choose":
            return self._choice(*args)
        if term.op == "negated":
            operator, sign = ("fadd", term.detail), const(floats.sign_bit(term.detail), term.bits)
            parts = _parts(operator, args[0]).items()
            negated = [(_group(("xor", None), term.bits, (x, 1), (sign, 1)), n) for x, n in parts]
            return _group(operator, term.bits, *negated)
        if (term.op == "join" and args[1].value == 0) or (term.op == "extract" and not term.detail):
            return _resized(args[0], term.bits)
        return rebuilt(term, *args)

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


def _operands(term: Term) -> list[tuple[Term, int]]:
    """What one link of a chain adds or multiplies, and how often."""
    a, b, *addend = term.args
    if term.op == "mul" and b.value is not None:
        return [(a, b.value)]
    if term.op == "fma":
        return [(make("fmul", term.bits, (a, b), term.detail), 1), (addend[0], 1)]
    if term.op == "fsub":
        return [(a, 1), (make("negated", term.bits, (b,), term.detail[0]), 1)]
    return [(a, 1), (b, -1 if term.op == "sub" else 1)]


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
    a: Term, b: Term, is_lane: Callable[[Term], bool], budget: Budget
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
            under = list(walk([part]))
            budget.spend(2 * len(under))
            shares[frozenset(filter(is_lane, under))][side][part] = count
    return [
        (_group(operator, a.bits, *ours.items()), _group(operator, a.bits, *theirs.items()))
        for ours, theirs in shares.values()
    ]


def expand(root: Term, budget: Budget) -> Term:
    """The same term with each group written out, two operands at a time."""
    done: dict[Term, Term] = {}
    for term in walk([root]):
        budget.spend()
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
    return BUILDERS[op](a, b) if op in BUILDERS else float_term(op, detail, "any", a, b)
