"""An exercise as students get it when its reference is secret: plain data, with no code in it.

In place of the reference it has what the reference gives on a few inputs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vectutor.core.access import consecutive
from vectutor.core.copies import Copies, owners_of
from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.ir import tracer
from vectutor.ir.program import Call, Program
from vectutor.support.errors import VectutorError
from vectutor.support.types import U8, Array, Type
from vectutor.support.words import plural
from vectutor.verify.spot_checks import difference_on_examples
from vectutor.verify.verdict import Verdict

from .cards import card_of, note
from .exercise import Exercise
from .prediction import Prediction
from .registry import exercises
from .rejection import Rejected
from .rule import RuleExercise
from .shortest import LowerBound
from .tracing import Function, with_parameters
from .transcript import Json, Traced, replay, transcribe

_PLAIN_FIELDS = "name", "kind", "allowed", "hints", "reason", "reorder"
_SAMPLES = 8
_ONLY_SAMPLES = "This notebook only tries an answer on {}. The proof runs at marking."


@dataclass(frozen=True, eq=False, repr=False)
class SampledExercise(Exercise):
    """Each of the `known` programs has a sample for its examples, and gives the right lanes."""

    known: Sequence[Program] = ()
    slacks: Sequence[float] = ()  # for each, how far another order of arithmetic may move a float

    def _compare(self, goal: Program, program: Program) -> Verdict:
        for known, slack in zip(self.known, self.slacks, strict=True):
            try:
                verdict = difference_on_examples(*self._named(known, program))
            except VectutorError as error:
                raise Rejected(str(error)) from None
            if verdict and not (slack and _is_within(verdict, slack)):
                return verdict
        return Verdict("tested", "It is right on the samples.")

    def _how_sure(self, verdicts: Sequence[Verdict]) -> str:
        samples = plural(len(self.known), "sample input")
        return f"Right on {samples}, which is no proof: that runs at marking"


def _is_within(verdict: Verdict, slack: float) -> bool:
    found = verdict.counterexample
    if found is None or found.expected is None or found.actual is None or found.is_undefined:
        return False
    pair = _floats([found.expected, found.actual])
    return bool(pair) and bool((abs(pair[0] - pair[1]) <= slack).all())


@dataclass(frozen=True, eq=False, repr=False)
class SealedRule(RuleExercise):
    stated_targets: list[dict[str, int] | None] = field(default_factory=list)

    @cached_property
    def targets(self) -> list[dict[str, int] | None]:
        return self.stated_targets

    @property
    def par(self) -> int:
        return self.stated_par or 0


class _SampleRun(NamedTuple):
    sample: Sequence[Vec | Buffer]  # as it was before, since the run stores to copies
    trace: Trace


def seal(exercise: Exercise) -> Json:
    """What `unseal` needs. It has no trace of how the reference works, nor its `reason`."""
    try:
        sealed = _sealed(exercise)
        if exercise.kind != "rule":
            _require_true_to(exercise, _unsealed(sealed, ""))
    except VectutorError as error:
        raise VectutorError(
            f"The exercise {exercise.name} cannot be kept secret. {error} With secret=False, "
            "students would get its reference."
        ) from None
    return sealed


def unseal(module: str, sealed: Sequence[Json]) -> None:
    """Add the exercises of a file that an assignment handed out."""
    for each in sealed:
        exercises.register(_unsealed(each, module))


def _sealed(exercise: Exercise) -> Json:
    # A prediction's code is its question, so there is nothing in its reason to keep back.
    shown = exercise if exercise.kind == "predict" else replace(exercise, reason="")
    sealed = {key: getattr(shown, key) for key in _PLAIN_FIELDS} | {"card": card_of(shown)}
    sealed |= {"statement": exercise.statement, "par": exercise.par}
    if isinstance(exercise, RuleExercise):
        return sealed | {"programs": [*map(_plain, exercise.goals)], "targets": exercise.targets}
    [goal] = exercise.goals
    sealed |= {"programs": [_plain(_outcome(goal, _run(goal, tuple(goal.examples.values()))))]}
    if isinstance(exercise, Prediction):
        return sealed
    runs = (_run(goal, sample) for sample in exercise.samples)
    fair = [run for run in runs if _is_fair(exercise, run)]
    samples = fair[:: max(len(fair) // _SAMPLES, 1)][:_SAMPLES]  # plain ones, and wild
    if not samples:
        raise VectutorError(
            "No sample input was found. Give an example on which the reference is defined, and "
            "`where` holds."
        )
    sealed["card"] += [note(_ONLY_SAMPLES.format(plural(len(samples), "sample input")))]
    sealed["programs"] += [_plain(_outcome(goal, each)) for each in samples]
    stub = exercise.stub and _plain(exercise.stub_program)
    slacks = [_slack(each.trace) if exercise.reorder else 0 for each in samples]
    sealed["bound"] = list(exercise.lower_bound)
    return sealed | {"stub": stub, "slacks": slacks, "is_x86": exercise.is_x86}


def _unsealed(sealed: Json, module: str) -> Exercise:
    details = {key: sealed[key] for key in (*_PLAIN_FIELDS, "card")} | {"stated_par": sealed["par"]}
    programs = [*map(_program, sealed["programs"])]
    solution = _function(sealed["programs"][0])
    solution.__doc__, details["module"] = sealed["statement"], module
    details |= {"solution": solution, "examples": tuple(programs[0].examples.values())}
    if sealed["kind"] == "rule":
        details |= {"examples": tuple(programs), "stated_targets": sealed["targets"]}
        return SealedRule(**details)
    if sealed["kind"] == "predict":
        return Prediction(**details)
    stub = sealed["stub"] and _function(sealed["stub"])
    details |= {"known": programs[1:], "slacks": sealed["slacks"], "stated_x86": sealed["is_x86"]}
    details["stated_bound"] = LowerBound(*sealed.get("bound", ()))  # earlier releases have none
    return SampledExercise(**details, stub=stub, is_withheld=True)


def _require_true_to(exercise: Exercise, unsealed: Exercise) -> None:
    """No right answer may fail on the samples, so the reference itself must not."""
    [goal] = exercise.goals
    if (verdict := unsealed._compare(unsealed.goals[0], goal)).kind == "different":
        raise VectutorError(f"Its outcome cannot be written down as numbers. {verdict.summary}")


def _run(goal: Program, sample: Sequence[Vec | Buffer]) -> _SampleRun:
    return _SampleRun(sample, goal.run(*map(Copies().of, sample)))


def _is_fair(exercise: Exercise, run: _SampleRun) -> bool:
    """Whether every right answer gives, near enough, what the reference does."""
    sample, trace = run
    if any(np.isnan(lanes).any() for lanes in _floats([*trace.results, *trace.buffers])):
        return False
    return not exercise.reorder or all((abs(lanes) <= 1000).all() for lanes in _floats(sample))


def _slack(trace: Trace) -> float:
    """A rounding for each float in the run, at the size of the largest, since terms may cancel."""
    used = (x for step in trace.steps for x in (*step.operands, *step.results))
    values = [each for each in used if each.element.is_float]
    sizes = [abs(lanes[np.isfinite(lanes)]).max(initial=0) for lanes in _floats(values)]
    roundings = [x * 2.0**-y.element.fraction_bits for x, y in zip(sizes, values, strict=True)]
    return float(max(roundings, default=0) * sum(each.type.lanes for each in values))


def _floats(things: Sequence[Vec | Buffer]) -> list[Array]:
    holding = (each for each in things if (each.element.pointee or each.element).is_float)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return [each.numpy().astype(np.float64).ravel() for each in holding]


def _outcome(goal: Program, run: _SampleRun) -> Program:
    """A program that gives and stores the constants that the goal does on this sample."""
    sample, trace = run

    def outcome(*inputs: Value) -> list[Vec]:
        for pointer, used in zip(inputs, trace.inputs.values(), strict=True):
            for owner in (each for each in owners_of(used) if each in trace.buffers):
                start = 0 if isinstance(used, Buffer) else int(used.data.bits[0]) - owner.address
                type = Type(U8, (owner.size,))
                contents = Vec(type, owner.now.read(consecutive(type), U8))
                pointer.view(U8)[np.arange(owner.size) - start] = contents
        return [Vec(result.type, result.data) for result in trace.results]

    return tracer.program(with_parameters(outcome, list(goal.examples)), *sample)


def _plain(program: Program) -> Json:
    [block, *others] = program.blocks
    if others or program.language != "python" or any(isinstance(x, Call) for x in block.ops):
        raise VectutorError(f"Its program {program.name} was not traced from Python.")
    return {
        "name": program.name,
        "parameters": list(program.examples),
        "examples": transcribe((), (), program.examples.values()),
        "body": Traced.of(program).transcript(),
    }


def _program(plain: Json) -> Program:
    return tracer.program(_function(plain), *replay(plain["examples"], ()))


def _function(plain: Json) -> Function:
    def function(*inputs: Value) -> tuple[Value, ...]:
        return replay(plain["body"], inputs)

    function.__name__ = plain["name"]
    return with_parameters(function, plain["parameters"])
