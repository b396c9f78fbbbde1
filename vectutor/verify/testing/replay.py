"""Runs both programs in the model, on one input, and finds the first thing that differs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import zip_longest

import numpy as np

from vectutor.core.lifetime import EXPOSE
from vectutor.core.memory import Buffer
from vectutor.core.moves import FREEZE
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir.causes import broken_flag, why_undefined
from vectutor.ir.clauses import EITHER, ROUGHLY
from vectutor.ir.control_flow import nodes
from vectutor.ir.program import Program
from vectutor.support import floats
from vectutor.support.errors import LimitError
from vectutor.support.types import Array, Element
from vectutor.support.words import listed
from vectutor.verify.budget import Budget
from vectutor.verify.doubts import Doubts
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.slots import Inputs

from .concrete_inputs import ConcreteInputs, Run
from .counterexample import Counterexample, wrong_lane
from .judging import judge
from .other_outcomes import Way, other_way

_WORK_PER_RUN, _WORK_PER_STEP = 300, 60


class Tester:
    """Runs p and q on the same inputs, and counts those on which they agree."""

    def __init__(
        self, signature: Signature, rules: Rules, budget: Budget, doubts: Doubts | None = None
    ) -> None:
        self.signature, self.rules, self.budget = signature, rules, budget
        self.doubts = doubts or Doubts()
        self.tries_other_ways = True  # of q, besides the one that a run shows
        self.allowed = 0  # how many inputs met the precondition
        self.agreed = 0  # on how many of those p gave something, and q the same
        self.farthest = 0.0  # the most ulps between two floats that agreed
        self.limit: LimitError | None = None  # then nobody knows what a run would have done
        self.first_fault: str = ""  # why p was first undefined
        self.saw_undefined_bits = False  # in p's outcome, where the model takes them to be free
        self.unclear: Counterexample | None = None  # the first difference that p may allow

    def counterexample(self, inputs: Inputs) -> Counterexample | None:
        """How q differs from p on these inputs; None if it does not surely, or p is undefined."""
        ours = self.run_p(inputs)
        if ours is None:
            return None
        our_others = cache(lambda: self._other_runs_of_p(inputs, ours))
        for is_other, theirs in enumerate(self._runs_of_q(inputs)):
            if isinstance(theirs.trace.error, LimitError):
                self.limit = self.limit or theirs.trace.error
                return None
            if found := self._difference(inputs, ours, theirs, our_others):
                if doubt := found.doubt or self._doubt(found, ours, theirs, our_others()):
                    self.unclear = self.unclear or replace(found, doubt=doubt)
                    return None
                why = (
                    f" That is one outcome of several: {_liberty(self.signature.programs[1])}."
                    * is_other
                )
                return replace(found, message=found.message + why + self._poison_in(inputs))
        self.saw_undefined_bits |= any(
            (each.data.undefined & ~each.data.poison).any() for each in ours.outcome.values()
        )
        self.agreed += not ours.is_undefined
        return None

    def _poison_in(self, inputs: Inputs) -> str:
        slots = self.signature.slots
        both = zip(slots, inputs, strict=True)
        names = [slots[x.poisons].name for x, on in both if x.poisons is not None and on.any()]
        return (
            f" Each ? in {listed(names)} is poison, which only noundef rules out." if names else ""
        )

    def run_p(self, inputs: Inputs) -> Run | None:
        """None unless the precondition holds, and p runs to its end."""
        if precondition := self.signature.precondition:
            program = precondition.program(self.signature.slots)
            given = ConcreteInputs(self.signature, inputs, 0)
            trace = self._paid_for(given.try_run(program, precondition.numbers))
            if trace.error or not all(result.data.bits.all() for result in trace.results):
                return None
        self.allowed += 1
        run = self._run(inputs, 0)
        if isinstance(error := run.trace.error, LimitError):
            self.limit = self.limit or error
        elif not self.first_fault and (error or run.is_undefined):
            self.first_fault = str(error or _why_undefined(run.trace))
        return None if error else run

    def _run(self, inputs: Inputs, side: int) -> Run:
        run = Run(self.signature, inputs, side)
        self._paid_for(run.trace)
        return run

    def _paid_for(self, trace: Trace) -> Trace:
        steps = sum(1 + 3 * step.recipe.cost_in_steps for step in trace.steps)
        size = sum(slot.size for slot in self.signature.slots)
        self.budget.count(_WORK_PER_RUN + _WORK_PER_STEP * steps + size / 20)
        return trace

    def _other_runs(self, inputs: Inputs, side: int, ways: list[Way]) -> Iterator[Run]:
        for way in ways:
            if program := other_way(self.signature.programs[side], way):
                run = Run(self.signature, inputs, side, program)
                self._paid_for(run.trace)
                yield run

    def _other_runs_of_p(self, inputs: Inputs, run: Run) -> list[Run]:
        has_nan = self.rules.nans != "exact" and _has_any(run.trace, floats.is_nan)
        ways = [Way(sign, has_nan, nudges=True) for sign in (1, -1)]
        # Each run has buffers of its own, and so other addresses.
        again = [self._run(inputs, 0)] if _sees_addresses(self.signature.programs[0]) else []
        return [*self._other_runs(inputs, 0, ways), *again]

    def _runs_of_q(self, inputs: Inputs) -> Iterator[Run]:
        yield self._run(inputs, 1)
        yield from self._other_runs(inputs, 1, [Way()] * self.tries_other_ways)

    def _difference(
        self, inputs: Inputs, ours: Run, theirs: Run, our_others: Callable[[], list[Run]]
    ) -> Counterexample | None:
        (p, q), traces = self.signature.names, (ours.trace, theirs.trace)

        def found(message: str, *details: object, **named: object) -> Counterexample:
            return Counterexample(self._shown(inputs), traces, message, *details, **named)  # type: ignore[arg-type]

        if error := theirs.trace.error:
            line = f" at line {error.site.line}" if error.site else ""
            message = f"Where {p} runs to its end, {q} fails{line}: {error.args[0]}"
            return found(message, error, lane=getattr(error, "lane", None))
        for name in theirs.freed - ours.freed:
            return found(f"{q} frees {name}, and {p} does not.")
        their_others = cache(lambda: list(self._other_runs(inputs, 1, [Way(-1, nans=True)])))
        unclear = None
        for place, wanted in ours.outcome.items():
            got = theirs.outcome.get(place)
            if got is None or got.type != wanted.type:
                has = f"{got.type}" if got is not None else "no live memory"
                return found(f"As {place}, {p} gives {wanted.type} and {q} gives {has}.")
            judgement = judge(place, self.rules, ours, theirs, our_others, their_others)
            self.farthest = max(self.farthest, judgement.ulps)
            is_sure = judgement.wrong.any()
            if is_sure or (judgement.unclear.any() and unclear is None):
                lanes = tuple(
                    np.flatnonzero(judgement.wrong if is_sure else judgement.unclear).tolist()
                )
                wanted, got = Vec(wanted.type, wanted.data, p), Vec(got.type, got.data, q)
                message = wrong_lane(self.signature, self.rules, place, lanes[0], wanted, got)
                message += broken_flag(theirs.trace) if got.data.poison[lanes[0]] else ""
                difference = found(message, None, place, lanes[0], wanted, got, lanes)
                if is_sure:
                    return difference
                unclear = replace(difference, doubt=_liberty(self.signature.programs[0]))
        for lines in zip_longest(*(trace.output.splitlines(keepends=True) for trace in traces)):
            if lines[0] != lines[1]:
                texts = [repr(line) if line else "nothing" for line in lines]
                is_open = any(run.trace.output != ours.trace.output for run in our_others())
                message = f"Where {p} prints {texts[0]}, {q} prints {texts[1]}."
                return found(
                    message,
                    place="the output",
                    doubt=_liberty(self.signature.programs[0]) * is_open,
                )
        return unclear

    def _doubt(self, found: Counterexample, ours: Run, theirs: Run, our_others: list[Run]) -> str:
        """Why a difference between two runs may be none between the programs."""
        # Two picks show too little of all that a freeze may give, but none is undefined.
        is_a_number = self.rules.is_llvm and not (found.is_undefined or found.error)
        is_frozen = is_a_number and any(
            not step.operands[0].data.is_defined
            for step in ours.trace.steps
            if any(node.primitive is FREEZE for node in step.recipe.nodes)
        )
        if is_frozen or any(run.trace.error for run in our_others):
            return _liberty(self.signature.programs[0])
        traces = (ours.trace, theirs.trace) if self.doubts.on_denormals else ()
        if any(_has_any(trace, floats.is_denormal) for trace in traces):
            return self.doubts.on_denormals
        return self.doubts.on_a_difference

    def _shown(self, inputs: Inputs) -> dict[str, Vec | Buffer]:
        signature, given = self.signature, ConcreteInputs(self.signature, inputs, 0)
        shown = {key: given.argument(i) for i, key in enumerate(signature.programs[0].examples)}
        for slot, thing in zip(signature.slots, given.things, strict=True):
            is_shown = any(thing is each for each in shown.values())
            if not (is_shown or slot.poisons is not None or (slot.fixed and slot.captured)):
                shown[f"*{slot.name}"] = thing
        return shown


def _why_undefined(trace: Trace) -> str:
    if not trace.results:
        return "All that it stores is undefined."
    return f"Its result is undefined.{why_undefined(trace.results[0])}"


def _liberty(program: Program) -> str:
    """What it leaves open."""
    for node in nodes(program):
        if node.primitive in (EITHER, ROUGHLY, FREEZE):
            why = getattr(node.attribute, "why", node.attribute)
            return str(why or "freeze may pick any value")
    return f"{'an address' if _sees_addresses(program) else 'which NaN comes out'} is left open"


def _sees_addresses(program: Program) -> bool:
    return any(node.primitive is EXPOSE for node in nodes(program))


def _has_any(trace: Trace, test: Callable[[Element, Array], Array]) -> bool:
    """Whether any float of a run passes a test."""
    by_element = defaultdict(list)
    for value in (each for step in trace.steps for each in (*step.operands, *step.results)):
        if value.element.is_float:
            by_element[value.element].append(value.data.bits)
    return any(test(element, np.concatenate(bits)).any() for element, bits in by_element.items())
