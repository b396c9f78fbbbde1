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
from vectutor.ir.clauses import EITHER, OUT_OF_RANGE, ROUGHLY
from vectutor.ir.control_flow import nodes
from vectutor.support import floats
from vectutor.support.errors import LimitError, UnsupportedError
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
        self.limit: LimitError | UnsupportedError | None = None  # nobody knows what came next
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
            if isinstance(theirs.trace.error, LimitError | UnsupportedError):
                self.limit = self.limit or theirs.trace.error
                return None
            if found := self._difference(inputs, ours, theirs, our_others):
                if doubt := found.doubt or self._doubt(found, ours, theirs, our_others()):
                    self.unclear = self.unclear or replace(found, doubt=doubt)
                    return None
                remarks = self._remarks(inputs, bool(is_other))
                return replace(found, message=" ".join([found.message, *remarks]))
        self.saw_undefined_bits |= any(
            (each.data.undefined & ~each.data.poison).any() for each in ours.outcome.values()
        )
        self.agreed += not (as_run or ours.is_undefined)
        return None

    def _remarks(self, inputs: Inputs, is_other_way: bool) -> Iterator[str]:
        """Why these inputs, or this outcome of q, are fair."""
        slots = self.signature.slots
        if is_other_way:
            yield f"That is one outcome of several: {liberty(self.signature.programs[1])}."
        both = zip(slots, inputs, strict=True)
        if names := [slots[x.poisons].name for x, on in both if x.poisons is not None and on.any()]:
            yield f"Each ? in {listed(names)} is poison, which only noundef rules out."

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
        if isinstance(error := run.trace.error, LimitError | UnsupportedError):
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
        (p, q), blank = self.signature.names, Counterexample({}, (ours.trace, theirs.trace), "")
        their_others = cache(lambda: list(self._other_runs(inputs, 1, [Way(-1, nans=True)])))
        found: list[Counterexample] = []
        if error := theirs.trace.error:
            line = f" at line {error.site.line}" if error.site else ""
            message = f"Where {p} runs to its end, {q} fails{line}: {error.args[0]}"
            found = [
                replace(blank, message=message, error=error, lane=getattr(error, "lane", None))
            ]
        elif freed := sorted(theirs.freed - ours.freed):
            found = [replace(blank, message=f"{q} frees {listed(freed)}, and {p} does not.")]
        else:
            found += self._wrong_places(blank, ours, theirs, our_others, their_others)
            found += self._wrong_output(blank, our_others)
        surest = min(found, key=lambda each: bool(each.doubt), default=None)
        if surest is None:
            return None
        others = [x for x in found if x is not surest and x.wrong and x.doubt == surest.doubt]
        return replace(surest, inputs=self._shown(inputs), elsewhere=tuple(others))

    def _wrong_places(
        self, blank: Counterexample, ours: Run, theirs: Run, *others: Callable[[], list[Run]]
    ) -> Iterator[Counterexample]:
        p, q = self.signature.names
        for place, wanted in ours.outcome.items():
            got = theirs.outcome.get(place)
            if got is None or got.type != wanted.type:
                has = "no live memory" if got is None else got.type
                yield replace(blank, message=f"As {place}, {p} gives {wanted.type} and {q} {has}.")
                return
            wrong, unclear, ulps = judge(place, self.rules, ours, theirs, *others)
            self.farthest = max(self.farthest, ulps)
            if lanes := tuple(np.flatnonzero(wrong if wrong.any() else unclear).tolist()):
                wanted, got = Vec(wanted.type, wanted.data, p), Vec(got.type, got.data, q)
                message = wrong_lane(self.signature, self.rules, place, lanes[0], wanted, got)
                message += broken_flag(theirs.trace) if got.data.poison[lanes[0]] else ""
                doubt = "" if wrong.any() else liberty(self.signature.programs[0])
                details = place, lanes[0], wanted, got, lanes, doubt
                yield Counterexample({}, blank.traces, message, None, *details)

    def _wrong_output(
        self, blank: Counterexample, our_others: Callable[[], list[Run]]
    ) -> Iterator[Counterexample]:
        p, q = self.signature.names
        for stream, where in ("output", ""), ("errors", "Standard error differs. "):
            ours, theirs = (getattr(trace.printed, stream) for trace in blank.traces)
            for lines in zip_longest(ours.splitlines(True), theirs.splitlines(True)):
                if lines[0] != lines[1]:
                    texts = [*map(_quoted, lines)]
                    is_open = any(getattr(x.trace.printed, stream) != ours for x in our_others())
                    doubt = liberty(self.signature.programs[0]) if is_open else ""
                    message = f"{where}Where {p} prints {texts[0]}, {q} prints {texts[1]}."
                    yield replace(blank, message=message, place="the output", doubt=doubt)
                    return

    def _doubt(self, found: Counterexample, ours: Run, theirs: Run, our_others: list[Run]) -> str:
        """Why a difference between two runs may be none between the programs."""
        p, q = self.signature.programs
        # In C only a _Bool has a range, and any byte is tried in one that p does not read.
        if q.is_c and any(step.note == OUT_OF_RANGE for step in theirs.trace.steps):
            return "a _Bool there holds neither 0 nor 1"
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


def _quoted(line: bytes | None) -> str:
    try:
        return repr(line.decode()) if line else "nothing"
    except UnicodeDecodeError:
        return repr(line)
