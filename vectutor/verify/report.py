"""Puts what a survey found into one Verdict."""

from __future__ import annotations

from collections.abc import Sequence

from vectutor.support.words import plural

from . import sizes
from .assumptions import assumptions
from .survey import DecidedCase, Survey
from .verdict import Verdict


def verdict_of(survey: Survey) -> Verdict:
    """Raises if p is defined in no case."""
    names = survey.signature.names
    if entry := survey.refutation:
        found, scope = entry.finding.counterexample, _scope(survey, [entry])
        assert found is not None
        scope += (entry.placement,) * bool(entry.placement)
        return Verdict("different", found.message, (), found, names=names, scope=scope)
    _require_defined(survey)
    entries = survey.defined
    last = [entry for entry in entries if not entry.placement][-1].finding.case
    swept = [number for size in survey.sizes for number in size.slots]
    assumed, scope = (
        tuple(assumptions(last.signature, survey.rules, swept)),
        _scope(survey, entries),
    )
    scope += tuple(f"{x.name} of {x.type}" for x in last.signature.slots if x.is_cut_short)
    both = " and ".join(names)
    # -ffast-math flushes denormals, which is no news beside a regrouping.
    flushing = last.doubts.on_denormals if survey.first("reordered") else ""
    reasons = {entry.finding.reason for entry in entries if entry.finding.kind == "tested"}
    if reasons - {flushing} or survey.cut_short:
        return _tested(survey, assumed, scope)
    if entry := survey.first("reordered"):
        finding, sentence = (
            entry.finding,
            f"{both} are equal only if float arithmetic may be regrouped.",
        )
        regrouped = (
            each.finding.case.reordering
            for each in entries
            if each.finding.kind in ("reordered", "regrouped")
        )
        more = {words: None for each in regrouped if each for words in each.extra_assumptions()}
        more |= dict.fromkeys(["no denormal comes up"] * bool(flushing))
        shown = finding.counterexample, finding.trees
        return Verdict("reordered", sentence, (*assumed, *more), *shown, names=names, scope=scope)
    p, q = names
    is_always = all(x.finding.is_always_defined for x in survey.entries if not x.placement)
    where = "every input" if is_always else f"every input on which {p} has no fault"
    if survey.signature.precondition:
        where = f"every input that meets the precondition, and on which {p} has no fault"
    # Of the ways in which the cases were proved, this is the last to be tried.
    how = max((entry.finding.reason for entry in entries), key=_effort)
    sentence = f"{q} gives the same bits as {p} for {where}: {how}."
    return Verdict("proved", sentence, assumed, names=names, scope=scope)


def _effort(how: str) -> tuple[bool, ...]:
    return "Z3" in how, "run" in how, "order" in how


def _require_defined(survey: Survey) -> None:
    """With a size of 0 there may be nothing to go wrong, so that alone is not enough."""
    is_swept = any(size.values is None for size in survey.sizes)
    if not any(any(entry.point) or not is_swept for entry in survey.defined):
        undefined = [entry.finding for entry in survey.entries if entry.finding.kind == "undefined"]
        if undefined:
            finding = next((x for x in undefined if x.case.tester.allowed), undefined[-1])
            raise finding.case.why_undefined(finding.reason)


def _tested(survey: Survey, assumed: tuple[str, ...], scope: tuple[str, ...]) -> Verdict:
    names, findings = survey.signature.names, [entry.finding for entry in survey.defined]
    testers = [finding.case.tester for finding in findings]
    tests = sum(tester.agreed for tester in testers)
    unclear = next(
        (
            finding.counterexample
            for finding in findings
            if finding.kind == "tested" and finding.counterexample
        ),
        None,
    )
    limit = next((tester.limit for tester in testers if tester.limit), None)
    if limit and not tests and not unclear:
        raise limit
    both = " and ".join(names)
    sentence = f"{both} agree on {plural(tests, 'input')}"
    if (ulps := survey.rules.ulps) is not None:
        farthest = max(tester.farthest for tester in testers)
        sentence += f", to within {ulps:g} ulp. The largest error found is {farthest:g} ulp"
    if unclear:
        opening = f"{sentence}. On another they" if tests else both
        sentence = f"{opening} differ in the model, but that may be allowed, since {unclear.doubt}."
    elif ulps is not None:
        sentence += "."
    else:
        first = survey.first("tested")
        reason = first.finding.reason if first else survey.cut_short
        sentence += f". There is no proof, because {reason}."
    if limit:
        sentence += f" Some runs were stopped: {limit.args[0]}"
    return Verdict("tested", sentence, assumed, unclear, tests=tests, names=names, scope=scope)


def _scope(survey: Survey, entries: Sequence[DecidedCase]) -> tuple[str, ...]:
    return tuple(sizes.in_words(survey.sizes, [entry.point for entry in entries]))
