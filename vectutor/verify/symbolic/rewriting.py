"""Terms with some of their parts changed, and terms that differ only in the lanes that they use."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.verify.budget import Budget

from . import terms
from .formula import Term, make, walk
from .semantics import float_term

BUILDERS: dict[str, Callable[..., Term]] = {
    "add": terms.add,
    "sub": terms.sub,
    "mul": terms.mul,
    "and": terms.bit_and,
    "or": terms.bit_or,
    "xor": terms.bit_xor,
    "not": terms.invert,
    "equal": terms.equal,
    "choose": terms.choose,
    "join": terms.join,
}


def rebuilt(term: Term, *args: Term) -> Term:
    """The same operation on other operands, simplified."""
    if args == term.args:
        return term
    if term.op == "extract":
        return terms.extract(args[0], term.detail, term.bits)
    if term.op == "sext":
        return terms.sext(args[0], term.bits)
    if term.op == "less":
        return terms.less(args[0], args[1], term.detail)
    if term.op in ("fadd", "fmul", "fma"):
        return float_term(term.op, *term.detail, *args)
    if term.op in BUILDERS:
        return BUILDERS[term.op](*args)
    return make(term.op, term.bits, args, term.detail)


def rewritten(change: Callable[[Term], Term], budget: Budget) -> Callable[[Term], Term]:
    """A function that puts each part of a term through `change`, from the leaves up."""
    done: dict[Term, Term] = {}

    def rewrite(root: Term) -> Term:
        for term in walk([root], into=lambda term: term not in done):
            if term not in done:
                budget.spend()
                done[term] = change(rebuilt(term, *[done[arg] for arg in term.args]))
        return done[root]

    return rewrite


def pattern(budget: Budget, *roots: Term) -> object:
    """The same for two lists of terms that differ only in which lanes of the inputs they use."""
    numbers: dict[Term, int] = {}
    shape: list[object] = []
    for term in walk(roots, into=lambda term: term.op != "input"):
        if term.op == "input" and term.args[0].value is None:
            return roots
        numbers[term] = len(numbers)
        inside = () if term.op == "input" else (term.detail, *map(numbers.get, term.args))
        shape.append((term.op, term.bits, *inside))
    budget.spend(3 * len(shape))
    return (*shape, *map(numbers.get, roots))
