"""Runs both programs in the model, on one input, and finds the first thing that differs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import zip_longest

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir.causes import broken_flag, why_undefined
from vectutor.ir.clauses import EITHER, ROUGHLY
from vectutor.ir.control_flow import nodes
from vectutor.support import floats
from vectutor.support.errors import LimitError
from vectutor.support.words import listed
from vectutor.verify.budget import Budget
from vectutor.verify.doubts import Doubts
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.slots import Inputs

from .concrete_inputs import ConcreteInputs, Run
from .counterexample import Counterexample, wrong_lane
from .judging import judge
from .leeway import has_any, is_extreme, liberty, may_pick_its_way, sees_addresses
from .other_outcomes import NUDGES, Way, other_way

_WORK_PER_RUN, _WORK_PER_STEP = 400, 90


class Tester:
    """Runs p and q on the same inputs, and counts those on which they agree."""

    def __init__(
        self,
        signature: Signature,
        rules: Rules,
        budget: Budget,
        doubts: Doubts | None = None,
        why_unreal: Callable[[], str] = str,
    ) -> None:
        """`why_unreal` says what the formulas have shown that makes any difference unsure."""
        self.signature, self.rules, self.budget = signature, rules, budget
        self.doubts, self.why_unreal = doubts or Doubts(), why_unreal
        self.allowed = 0  # how many inputs met the precondition
        self.agreed = 0  # on how many of those p gave something, and q the same
        self.farthest = 0.0  # the most ulps between two floats that agreed
        self.limit: LimitError | None = None  # then nobody knows what a run would have done
        self.first_fault: str = ""  # why p was first undefined
        self.saw_undefined_bits = False  # in p's outcome, where the model takes them to be free
        self.unclear: Counterexample | None = None  # the first difference that p may allow

    def counterexample(self, inputs: Inputs, as_run: bool = False) -> Counterexample | None:
        """How q differs from p on these inputs; None if it does not surely, or p is undefined.

        With `as_run`, q is given only the outcome that a run shows, and to agree does not count.
        """
        ours = self.run_p(inputs)
        if ours is None:
            return None
        our_others = cache(lambda: self._other_runs_of_p(inputs, ours))
        for is_other, theirs in enumerate(self._runs_of_q(inputs, as_run)):
            if isinstance(theirs.trace.error, LimitError):
                self.limit = self.limit or theirs.trace.error
                return None
            if found := self._difference(inputs, ours, theirs, our_others):
                if doubt := found.doubt or self._doubt(found, ours, theirs, our_others()):
                    self.unclear = self.unclear or replace(found, doubt=doubt)
                    return None
                why = (
                    f" That is one outcome of several: {liberty(self.signature.programs[1])}."
                    * is_other
                )
                return replace(found, message=found.message + why + self._poison_in(inputs))
        self.saw_undefined_bits |= any(
            (each.data.undefined & ~each.data.poison).any() for each in ours.outcome.values()
        )
        self.agreed += not (as_run or ours.is_undefined)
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
        has_nan = self.rules.nans != "exact" and has_any(run.trace, floats.is_nan)
        ways = [Way(sign, has_nan, nudges=True) for sign in (1, -1)]
        if any(node.primitive is EITHER for node in nodes(self.signature.programs[0])):
            ways += [Way(only=turn) for turn in range(NUDGES)]  # since two flips of a sign cancel
        # Each run has buffers of its own, and so other addresses.
        again = [self._run(inputs, 0)] if sees_addresses(self.signature.programs[0]) else []
        return [*self._other_runs(inputs, 0, ways), *again]

    def _runs_of_q(self, inputs: Inputs, as_run: bool) -> Iterator[Run]:
        yield self._run(inputs, 1)
        yield from self._other_runs(inputs, 1, [] if as_run else [Way()])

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
                unclear = replace(difference, doubt=liberty(self.signature.programs[0]))
        for lines in zip_longest(*(trace.output.splitlines(keepends=True) for trace in traces)):
            if lines[0] != lines[1]:
                texts = [repr(line) if line else "nothing" for line in lines]
                is_open = any(run.trace.output != ours.trace.output for run in our_others())
                message = f"Where {p} prints {texts[0]}, {q} prints {texts[1]}."
                return found(
                    message,
                    place="the output",
                    doubt=liberty(self.signature.programs[0]) * is_open,
                )
        return unclear

    def _doubt(self, found: Counterexample, ours: Run, theirs: Run, our_others: list[Run]) -> str:
        """Why a difference between two runs may be none between the programs."""
        p = self.signature.programs[0]
        # Regrouping can also make or avoid an overflow, which no nudge shows.
        is_rough = any(
            x.primitive is ROUGHLY and x.attribute.decider == "compiler" for x in nodes(p)
        )
        if (
            any(run.trace.error for run in our_others)
            or (self.rules.is_llvm and may_pick_its_way(p, ours.trace, found))
            or (is_rough and has_any(ours.trace, is_extreme))
        ):
            return liberty(p)
        traces = (ours.trace, theirs.trace) if self.doubts.on_denormals else ()
        if any(has_any(trace, floats.is_denormal) for trace in traces):
            return self.doubts.on_denormals
        return self.doubts.on_a_difference or self.why_unreal()

    def _shown(self, inputs: Inputs) -> dict[str, Vec | Buffer]:
        signature, given = self.signature, ConcreteInputs(self.signature, inputs, 0)
        shown = {key: given.argument(i) for i, key in enumerate(signature.programs[0].examples)}
        for slot, thing in zip(signature.slots, given.things, strict=True):
            is_shown = any(thing is each for each in shown.values())
            is_known = slot.fixed and bool(slot.captured or slot.same_as is not None)
            if not (is_shown or slot.poisons is not None or is_known):
                shown[f"*{slot.name}"] = thing
        return shown


def _why_undefined(trace: Trace) -> str:
    if not trace.results:
        return "All that it stores is undefined."
    return f"Its result is undefined.{why_undefined(trace.results[0])}"
