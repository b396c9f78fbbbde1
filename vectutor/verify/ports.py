"""Says so where two programs differ only as ports do: in a NaN, or in a fused multiply-add."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import replace

from vectutor.ir.control_flow import nodes
from vectutor.support import floats
from vectutor.support.errors import VectutorError
from vectutor.verify.testing.counterexample import Counterexample
from vectutor.verify.testing.other_outcomes import is_fused, unfused

from .report import verdict_of
from .rules import Rules, picks_a_nan
from .survey import Survey
from .verdict import Verdict

_ORDINARY_TESTS = 100


def explained(verdict: Verdict, survey: Survey) -> Verdict:
    """The same verdict of `different`, with its one cause if it has just one."""
    found, signature = verdict.counterexample, survey.signature
    if found is None or found.expected is None or survey.rules.ulps is not None:
        return verdict
    rules = Rules.of(*signature.programs, any_nan=True)
    with suppress(VectutorError):
        if rules != survey.rules and _are_both_nan(found):
            survey = survey.again(signature, rules)
            other = verdict_of(survey)
            if other.kind in ("proved", "tested"):
                cause = (
                    "which NaN an operation gives. To allow that, give any_nan=True or --any-nan"
                )
                return _with_cause(verdict, other, cause)
            verdict = other  # which shows numbers
        fused = [any(map(is_fused, nodes(program))) for program in signature.programs]
        if verdict.kind == "different" and any(fused) and _all_compute(survey):
            other = verdict_of(survey.again(signature.with_programs(unfused), rules))
            if other.kind in ("proved", "tested"):
                who = "one" if all(fused) else signature.names[fused.index(True)]
                cause = f"that {who} fuses a multiply and an add, and so rounds once"
                return _with_cause(_with_ordinary_numbers(verdict, survey), other, cause)
    return verdict


def _are_both_nan(found: Counterexample) -> bool:
    lanes = [each for each in (found.expected, found.actual) if each is not None]
    return all(
        each.element.is_float and floats.is_nan(each.element, each.data.bits)[found.lane]
        for each in lanes
    )


def _all_compute(survey: Survey) -> bool:
    return all(any(map(picks_a_nan, nodes(program))) for program in survey.signature.programs)


def _with_cause(verdict: Verdict, otherwise: Verdict, cause: str) -> Verdict:
    only = (
        "The only difference is" if otherwise.kind == "proved" else "The only difference found is"
    )
    return replace(verdict, sentence=f"{verdict.sentence} {only} {cause}.")


def _with_ordinary_numbers(verdict: Verdict, survey: Survey) -> Verdict:
    entry = survey.refutation
    assert entry is not None
    case = entry.case
    for inputs in itertools.islice(case.sampler.ordinary(), _ORDINARY_TESTS):
        if found := case.tester.counterexample(inputs):
            return replace(verdict, sentence=found.message, counterexample=found)
        if case.work.testing.is_spent:
            break
    return verdict
