"""The next instruction on a way to par, from as far as an answer has come."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from vectutor.core.copies import owners_of
from vectutor.core.op import Op
from vectutor.core.trace import Step, Trace
from vectutor.ir.listing import expression_text
from vectutor.ir.program import Block, Program, Return
from vectutor.support.markup import BLUE, panel, paragraphs

from .instructions import counted, is_allowed
from .question import Question
from .reasons import against_par
from .result import Result

if TYPE_CHECKING:
    from vectutor.search.shuffles.programs import Solution

_SEARCHED = 6  # the highest par at which a hint asks the search, once for each instruction


@dataclass(frozen=True, repr=False)
class Hint:
    """A sentence, and the picture of its instruction at work on the example."""

    text: str
    step: Step | None = None

    def __repr__(self) -> str:
        call = f"\n{expression_text(self.step)}" if self.step else ""
        return self.text.replace("`", "") + call

    def _ipython_display_(self) -> None:
        from IPython.display import display

        from vectutor.drawing.figures import draw

        html = panel(BLUE, paragraphs(self.text))
        display({"text/plain": repr(self), "text/html": html}, raw=True)
        if self.step:
            display(draw(Trace([self.step], self.step.results)))


def next_instruction(question: Question, result: Result | None) -> Hint:
    """`result` is that of the answer so far, if there is one."""
    if result is None:
        return _going_on(question, None)
    if result.count is not None and result.count <= question.par:
        return Hint(f"Your answer needs none: it takes {against_par(result.count, question.par)}.")
    if result.status == "failed" and not result.traced:
        return Hint(f"First mend this. {result.reason}")
    return _going_on(question, result.traced and result.traced.programs[0])


def _going_on(question: Question, answer: Program | None) -> Hint:
    """The more of the answer that can stay, the better. Failing that, the reference's way."""
    search, par = question.search, question.par

    def is_allowed_here(op: Op) -> bool:
        return is_allowed(op.instruction, search.allowed)

    if answer and par <= _SEARCHED:
        ops = [*takewhile(is_allowed_here, counted(answer))][:par]
        for kept in range(len(ops), 0, -1):
            found = search.solve(start=_as_far_as(answer, ops[kept - 1]), quick=True)
            if hint := _from_search(found, kept, par):
                return hint
    reference = counted(search.goal)
    if question.reason and len(reference) <= par and all(map(is_allowed_here, reference)):
        return _from_reference(search.goal, answer)
    hint = _from_search(search.solve(), 0, par)
    return hint or Hint("The search finds no way to par here, so there is no instruction to give.")


def _from_search(found: Solution | None, kept: int, par: int) -> Hint | None:
    if not (found and found.program) or kept + len(found.added) > par:
        return None
    if not found.added:
        where = f"after {_first(kept, 'your')}" if kept else "in an input"
        return Hint(f"The goal is already there {where}. Return that, and leave the rest out.")
    [step] = (each for each in _run(found.program).steps if each.op is found.added[0])
    opening = f"Keep {_first(kept, 'your')}. Next comes" if kept else "Start with"
    return _hint(opening, step, len(found.added) - 1)


def _from_reference(reference: Program, answer: Program | None) -> Hint:
    """Its first step that the answer does not take too."""
    ours, theirs = _run(reference), answer.try_run() if answer else Trace([])
    taken, ops = {_effect(step, theirs) for step in theirs.steps}, counted(reference)
    for step in ours.steps:
        if step.op in ops and _effect(step, ours) not in taken:
            number = ops.index(step.op)
            shared = f"You have {_first(number, 'our')}. Next comes"
            opening = shared if number else "Our solution starts with"
            return _hint(opening, step, len(ops) - number - 1)
    return Hint(
        "On the example, you have all of our instructions. Leave out any others, and check your "
        "constants and what you return."
    )


def _run(program: Program) -> Trace:
    """With a name for each result, since one step is shown without those that made its operands."""
    run = program.run()
    for number, step in enumerate(run.steps, 1):
        viewed = step.operands[0].name if step.instruction.kind == "cast" else None
        for value in step.results:
            value.name = value.name or viewed or f"v{number}"
    return run


def _hint(opening: str, step: Step, left: int) -> Hint:
    rest = f"After it, par takes {left} more." if left else "That is the last."
    return Hint(f"{opening} `{step.name}`, as drawn. {rest}", step)


def _first(count: int, whose: str) -> str:
    return f"{whose} first instruction" if count == 1 else f"{whose} first {count} instructions"


def _as_far_as(program: Program, last: Op) -> Program:
    ops = program.ops[: [op is last for op in program.ops].index(True) + 1]
    return replace(program, blocks=[Block(program.inputs, [*ops], Return(()))])


def _effect(step: Step, run: Trace) -> Hashable:
    """What it gives; or if it is a store, what it puts where."""
    if step.results:
        return step.name, *(value.data.bits.tobytes() for value in step.results)
    buffers = [owner for value in run.inputs.values() for owner in owners_of(value)]
    places = [(tuple(x is each.buffer for x in buffers), *each.offsets) for each in step.accesses]
    stored = [value.data.bits.tobytes() for value in step.operands if not value.element.pointee]
    return step.name, *places, *stored
