"""When one NaN may stand for another: if arithmetic gave it, and never if it is a mask."""

from __future__ import annotations

from vectutor.support.types import Element

from . import terms
from .formula import FALSE, TRUE, Term, walk
from .lanes import is_nan
from .semantics import FLOAT_OPERATIONS

_ARITHMETIC = {primitive.name for primitive in FLOAT_OPERATIONS}
_ON_BITS = ("choose", "choice", "and", "or", "xor", "not", "join", "extract")


def are_alike(expected: Term, actual: Term, either_way: bool) -> Term:
    """Whether q gives a NaN where p's arithmetic does; or, `either_way`, the reverse."""
    same_sign = terms.equal(*(terms.extract(x, x.bits - 1, 1) for x in (expected, actual)))
    alike = []
    for element, is_computed in _computed_nans(expected).items():
        is_sign_right = terms.bit_or(_is_sign_open(expected), same_sign)
        alike.append(terms.all_of([is_computed, is_nan(element, actual), is_sign_right]))
    for element, is_computed in _computed_nans(actual).items() if either_way else ():
        inputs = [term for term in _sources(expected) if term.op == "input"]
        is_passed_on = terms.any_of(_is_same_size(expected, term) for term in inputs)
        is_no_mask = terms.bit_or(is_passed_on, terms.nonzero(terms.invert(expected)))
        alike.append(terms.all_of([is_computed, is_nan(element, expected), is_no_mask]))
    return terms.any_of(alike)


def _computed_nans(lane: Term) -> dict[Element, Term]:
    """When the lane is a NaN that arithmetic gave, perhaps with another sign."""
    found: dict[Element, Term] = {}
    for source in _sources(lane):
        if element := _float_from(source):
            is_this = terms.bit_and(is_nan(element, source), _is_same_size(lane, source))
            found[element] = terms.bit_or(found.get(element, FALSE), is_this)
    return found


def _is_sign_open(lane: Term) -> Term:
    """When its sign is that of such a NaN, or the opposite. After `abs`, it is neither."""
    is_open: dict[Term, Term] = {}
    for term in _sources(lane):
        op, inner = _operator(term), [is_open.get(arg, FALSE) for arg in term.args]
        if _float_from(term):
            is_open[term] = TRUE
        elif op == "choose":
            is_open[term] = terms.choose(term.args[0], *inner[1:])
        elif op in ("and", "or", "xor"):
            # An operand whose own sign is not open may fix that of the result.
            signs = (terms.extract(arg, arg.bits - 1, 1) for arg in term.args)
            passes = [{"and": sign, "or": terms.invert(sign), "xor": TRUE}[op] for sign in signs]
            is_free = terms.all_of(map(terms.bit_or, inner, passes))
            is_open[term] = terms.bit_and(terms.any_of(inner), is_free)
    return is_open.get(lane, FALSE)


def _is_same_size(a: Term, b: Term) -> Term:
    return terms.equal(*(terms.extract(each, 0, each.bits - 1) for each in (a, b)))


def _operator(term: Term) -> str:
    return str(term.detail[0][0] if term.op == "group" else term.op)


def _sources(lane: Term) -> list[Term]:
    """What a lane may be, going back through choices and masks. Operands come first."""
    under = walk([lane], into=lambda term: _operator(term) in _ON_BITS and term.bits > 1)
    return [term for term in under if term.bits == lane.bits]


def _float_from(term: Term) -> Element | None:
    """The type of a term, if it is float arithmetic."""
    element: Element | None = None
    if term.op in _ARITHMETIC:
        element = term.detail[0]
    elif term.op == "convert" and term.detail[0].is_float:
        element = term.detail[1]
    elif term.op == "foreign":
        element = term.detail[0].gives
    elif term.op == "choice" and term.detail.kind != "pick":
        element = next(filter(None, map(_float_from, _sources(term.args[0]))), None)
    return element if element and element.is_float else None
