"""`vt.find`, and what it gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from vectutor.core.value import Vec
from vectutor.ir.program import Program, Return
from vectutor.ir.tracer import program
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.services import Displayed
from vectutor.support.types import I1
from vectutor.support.words import plural
from vectutor.verify.verdict import Verdict

from .programs import solve
from .targets import target_named

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Found(Displayed):
    """A proved program of one target's intrinsics. Casts are free, and a constant counts as one."""

    program: Program
    target: str
    count: int
    at_least: int  # every program with a lower count was ruled out
    verdict: Verdict

    @property
    def shortest(self) -> bool:
        return self.count == self.at_least

    @property
    def constants(self) -> list[Vec]:
        """The constant registers and masks, each of which counts as one instruction."""
        end = self.program.blocks[0].end
        assert isinstance(end, Return)
        used = [*(value for op in self.program.ops for value in op.operands), *end.operands]
        return [value for value in dict.fromkeys(used) if isinstance(value, Vec) and value.shape]

    @property
    def headline(self) -> str:
        how_many = f"{plural(self.count, 'instruction')} on {self.target}"
        if constants := len(self.constants):
            how_many += f", counting {plural(constants, 'constant')}"
        return f"{how_many}: {'the shortest' if self.shortest else 'shorter is not ruled out'}."

    @property
    def sentence(self) -> str:
        """What was proved, and what was ruled out."""
        proved = "Proved for every input, with casts free."
        if not self.count:
            return proved
        if self.at_least == 1:
            return f"{proved} Casts alone cannot do it."
        movers = f"{self.target} intrinsics that only move bytes"
        return f"{proved} No {movers} do it in fewer than {self.at_least}."

    @property
    def _constant_lines(self) -> list[str]:
        return [f"{each.name} = {_lanes(each)}" for each in self.constants]

    def _draw_(self, **options: Any) -> Figure:
        return services.draw_found(
            self.program, self.headline, self.sentence, self._constant_lines, **options
        )

    def _steps_(self, **options: Any) -> object:
        return services.stepper(self.program, **options)

    def __repr__(self) -> str:
        return "\n".join([self.headline, self.sentence, *self._constant_lines, repr(self.program)])


def _lanes(constant: Vec) -> str:
    lanes = constant.numpy().tolist()
    if constant.element is I1:
        return hex(sum(bit << i for i, bit in enumerate(lanes)))
    return f"{lanes}: {constant.type}"


def find(goal: Callable[..., Any] | Program, *examples: Any, target: str | None = None) -> Found:
    """The shortest intrinsics that it can find for a shuffle of one or two registers, proved.

    `goal` is a Program, or a function with an example for each argument. `target` is "neon",
    "sse4", "avx2" or "avx512". The result has `.program`, `.count` and `.shortest`, which is True
    only if all shorter programs were ruled out. Casts are free, and a constant counts as one.
    """
    name = target_named(target).name
    solution = solve(_as_program(goal, examples), name)
    assert solution.program and solution.verdict and solution.count is not None
    return Found(solution.program, name, solution.count, solution.at_least, solution.verdict)


def _as_program(goal: object, examples: tuple[Any, ...]) -> Program:
    if isinstance(goal, Program):
        if not examples:
            return goal
        inputs = goal.try_run(*examples).inputs  # which checks them
        return replace(goal, examples={name: inputs[name] for name in goal.examples})
    if not callable(goal):
        advice = "For a list of lanes, write lambda a, b: vector.shuffle(a, b, [...])."
        if isinstance(goal, str):
            advice = "To read source text, use vt.read_c, vt.read_mlir or vt.read_llvm."
        raise VectutorError(
            f"vt.find wants a function or a Program for its goal, and got {goal!r:.80}. {advice}"
        )
    try:
        return program(goal, *examples)
    except VectutorError as error:
        error.args = (str(error.args[0]).replace("vt.program", "vt.find"), *error.args[1:])
        raise
