"""Which lanes of q's outcome are none that p may give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.support import floats
from vectutor.support.types import Array, Element
from vectutor.verify.rules import Rules

from .concrete_inputs import Run

_FLOATS = {16: "f16", 32: "f32", 64: "f64"}
_FAR = 8  # times the spread of p's own outcomes


class Judgement(NamedTuple):
    wrong: Array  # the lanes that p cannot give
    unclear: Array  # and those that it was not seen to give, though it has several outcomes there
    ulps: float = 0  # the farthest that two floats are apart, if some distance is allowed


def judge(
    place: str,
    rules: Rules,
    ours: Run,
    theirs: Run,
    our_others: Callable[[], Sequence[Run]],
    their_others: Callable[[], Sequence[Run]],
) -> Judgement:
    """The other runs settle what is open in other ways, and are made only if they are needed."""
    wrong, farthest = _mismatches(place, rules, ours, theirs), 0.0
    expected, actual = ours.outcome[place], theirs.outcome[place]
    element, bits, got = _as_float(expected.element), ours.bits(place), theirs.bits(place)
    is_defined = ~(expected.data.undefined | actual.data.undefined)
    if rules.ulps is not None and expected.element.is_float:
        distances = floats.ulps_apart(expected.element, bits, got)
        is_near = is_defined & (distances <= rules.ulps)
        wrong, farthest = wrong & ~is_near, float(distances[is_near].max(initial=0))
    unclear = np.zeros_like(wrong)
    if not wrong.any():
        return Judgement(wrong, unclear, farthest)
    others = [run for run in our_others() if _is_alike(place, ours, run)]
    for run in others:
        wrong &= _mismatches(place, rules, run, theirs)
    is_open = _varies(place, ours, others)
    is_far, other_bits = ~is_defined, [run.bits(place) for run in others]
    if element:
        is_nan = floats.is_nan(element, bits)
        is_nan &= np.all([floats.is_nan(element, each) for each in other_bits], axis=0)
        both_nan = is_nan & is_defined & floats.is_nan(element, got)
        signs = [(each ^ bits) >= floats.sign_bit(element) for each in (got, *other_bits)]
        is_sign_right = ~signs[0] | np.any(signs[1:], axis=0)
        wrong &= ~(both_nan & is_open & is_sign_right)
        is_far |= both_nan & ~is_sign_right
        if rules.nans == "any" and (wrong & both_nan).any():
            alike = [run for run in their_others() if _is_alike(place, theirs, run)]
            is_mask = (bits == (1 << element.bits) - 1) & (not ours.was_given_all_ones)
            wrong &= ~(both_nan & ~is_mask & _varies(place, theirs, alike))
        is_far |= is_nan & ~both_nan
    if expected.element.is_float:
        is_far |= _is_far(expected.element, bits, got, other_bits)
    unclear = wrong & is_open & ~is_far
    return Judgement(wrong & ~unclear, unclear, farthest)


def _mismatches(place: str, rules: Rules, ours: Run, theirs: Run) -> Array:
    expected, actual = ours.outcome[place].data, theirs.outcome[place].data
    bad = ((ours.bits(place) ^ theirs.bits(place)) | actual.unknown) & ~expected.unknown
    if rules.is_llvm:
        bad |= actual.full_shadow[:, 1] & ~expected.full_shadow[:, 1]
    return np.asarray(bad != 0)


def _is_alike(place: str, a: Run, b: Run) -> bool:
    return (
        not b.trace.error and place in b.outcome and a.outcome[place].type == b.outcome[place].type
    )


def _varies(place: str, run: Run, others: Sequence[Run]) -> Array:
    bits = run.bits(place)
    return np.asarray(np.any([bits != other.bits(place) for other in (run, *others)], axis=0))


def _as_float(element: Element) -> Element | None:
    """Floats are often kept in memory or in registers of integers."""
    if element.is_float or element.pointee:
        return element if element.is_float else None
    return Element.named(_FLOATS[element.bits]) if element.bits in _FLOATS else None


def _is_far(element: Element, bits: Array, got: Array, others: Sequence[Array]) -> Array:
    with np.errstate(all="ignore"):
        ours, theirs, *rest = (floats.to_float64(element, x) for x in (bits, got, bits, *others))
        spread = np.max([abs(other - ours) for other in rest], axis=0)
        return np.asarray((abs(theirs - ours) > _FAR * spread) & np.isfinite(theirs))
