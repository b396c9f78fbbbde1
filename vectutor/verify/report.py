"""Puts what a survey found into one Verdict."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

from vectutor.support.errors import VectutorError
from vectutor.support.words import plural

from . import sizes
from .assumptions import assumptions
from .decision import Case
from .finding import Method
from .survey import DecidedCase, Survey
from .verdict import Verdict

_HOW = {
    Method.FORMULAS: "both work out each lane by the same formula",
    Method.REASSOCIATION: "their formulas match once the terms are put in order",
    Method.EVERY_INPUT: "there are so few that each was run",
    Method.SOLVER: "a theorem prover, Z3, has ruled out any difference",
}
_TRIES = 24  # to find an input on which to show how p goes wrong


def verdict_of(survey: Survey) -> Verdict:
    """Raises if p is defined in no case."""
    names = survey.signature.names
    if entry := survey.refutation:
        found, scope = entry.finding.counterexample, _sizes(survey, [entry])
        assert found is not None
        scope += (entry.placement,) if entry.placement else ()
        return Verdict("different", found.message, (), found, names=names, scope=scope)
    _require_defined(survey)
    usual = [entry for entry in survey.defined if not entry.placement] or survey.defined
    last = usual[-1].case
    swept = [number for size in survey.sizes for number in size.slots]
    assumed = tuple(assumptions(last.signature, survey.rules, swept))
    cut = (f"{slot.name} of {slot.type}" for slot in last.signature.slots if slot.is_cut_short)
    frame = Verdict("proved", "", assumed, names=names, scope=(*_sizes(survey, usual), *cut))
    # -ffast-math flushes denormals, which is no news beside a regrouping.
    flushing = last.doubts.on_denormals if survey.all("reordered") else ""
    unproved = [entry for entry in survey.all("tested") if entry.finding.reason != flushing]
    if unproved or survey.cut_short:
        return _tested(survey, frame, unproved[0].finding.reason if unproved else survey.cut_short)
    return _reordered(survey, frame, bool(flushing)) or _proved(survey, frame)


def _proved(survey: Survey, frame: Verdict) -> Verdict:
    p, q = frame.names
    where = "every input"
    if survey.signature.precondition:
        where += f" that meets the precondition, and on which {p} has no fault"
    elif not all(x.finding.is_always_defined for x in survey.entries if not x.placement):
        where += f" on which {p} has no fault"
    how = _HOW[max(entry.finding.method for entry in survey.defined)]
    return replace(frame, sentence=f"{q} gives the same bits as {p} for {where}: {how}.")


def _reordered(survey: Survey, frame: Verdict, may_flush: bool) -> Verdict | None:
    if not survey.all("reordered"):
        return None
    finding = survey.all("reordered")[0].finding
    regrouped = (entry.case.reordering for entry in survey.all("reordered", "regrouped"))
    more = [words for each in regrouped if each for words in each.extra_assumptions()]
    more += ["no denormal comes up"] if may_flush else []
    both = " and ".join(frame.names)
    return replace(
        frame,
        kind="reordered",
        sentence=f"{both} are equal only if float arithmetic may be regrouped.",
        assumptions=(*frame.assumptions, *dict.fromkeys(more)),
        counterexample=finding.counterexample,
        trees=finding.trees,
    )


def _tested(survey: Survey, frame: Verdict, reason: str) -> Verdict:
    testers = [entry.case.tester for entry in survey.defined]
    tests = sum(tester.agreed for tester in testers)
    shown = (entry.finding.counterexample for entry in survey.all("tested"))
    unclear = next(filter(None, shown), None)
    limit = next((tester.limit for tester in testers if tester.limit), None)
    if limit and not tests and not unclear:
        raise limit
    both = " and ".join(frame.names)
    sentence = f"{both} agree on {plural(tests, 'input')}"
    if (ulps := survey.rules.ulps) is not None:
        farthest = max(tester.farthest for tester in testers)
        sentence += f", to within {ulps:g} ulp. The largest error found is {farthest:g} ulp"
    if not survey.all("tested"):
        sentence = f"{both} are proved alike at these sizes, but {reason}."
    elif unclear:
        opening = f"{sentence}. On another they" if tests else both
        sentence = f"{opening} differ in the model, but that may be allowed, since {unclear.doubt}."
    else:
        sentence += f". There is no proof, because {reason}." if ulps is None else "."
    if limit:
        sentence += f" Some runs were stopped: {limit.args[0]}"
    frame = replace(frame, kind="tested", tests=tests, why_unproved=reason)
    return replace(frame, sentence=sentence, counterexample=unclear)


def _require_defined(survey: Survey) -> None:
    """With a size of 0 there may be nothing to go wrong, so that alone is not enough."""
    is_swept = any(size.values is None for size in survey.sizes)
    if any(any(entry.point) or not is_swept for entry in survey.defined):
        return
    cases = [entry.case for entry in survey.all("undefined") if not entry.placement]
    if cases:
        case = next((case for case in cases if case.tester.allowed), cases[-1])
        raise _why_undefined(case, " at the sizes that were tried" if is_swept else "")


def _why_undefined(case: Case, scope: str) -> VectutorError:
    tester, name = case.tester, case.signature.names[0]
    for inputs in itertools.islice(case.sampler, _TRIES):
        if not (tester.first_fault or tester.limit):
            tester.run_p(inputs)
    if tester.limit:
        return tester.limit
    inputs_meant = f"input{scope}" if case.is_solved else "input that was tried"
    if not tester.allowed:
        return VectutorError(f"No {inputs_meant} meets the precondition, so nothing is compared.")
    return VectutorError(
        f"{name} is not defined on any {inputs_meant}, so there is nothing to compare. "
        f"For one: {tester.first_fault}"
    )


def _sizes(survey: Survey, entries: Sequence[DecidedCase]) -> tuple[str, ...]:
    return tuple(sizes.in_words(survey.sizes, [entry.point for entry in entries]))
