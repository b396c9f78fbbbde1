"""What the search for shuffles can tell of an exercise, by the rules of par."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from vectutor.ir.program import Program
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86.features import needs_avx512
from vectutor.support.errors import VectutorError

from .instructions import allowed_intrinsics, allows_generic_ops, is_allowed

if TYPE_CHECKING:
    from vectutor.search.shuffles.programs import Solution

MOST_RULED_OUT = 3  # a quick search shows no higher count to be the least


class LowerBound(NamedTuple):
    """No right answer has fewer instructions than this."""

    least: int = 0
    but_for_avx512: bool = False  # which is allowed, though the exercise is for a CPU without it

    def sentence(self, count: int) -> str:
        """To add to what is said of a right answer of this count."""
        scope = " without AVX-512" * (self.but_for_avx512 and count > 1)
        return f" No shorter answer exists{scope}." if 0 < count <= self.least else ""


@dataclass(frozen=True, eq=False)
class ShuffleSearch:
    goal: Program
    allowed: Sequence[str]

    @cached_property
    def target(self) -> str:
        """That of the reference, or if that has no intrinsics, of what is allowed."""
        types = [*(value.type for value in self.goal.inputs), *self.goal.result_types]
        widest = max((type.bits for type in types), default=0)
        used = [INTRINSICS[op.name] for op in self.goal.ops if op.name in INTRINSICS]
        if widest > 256 or any(needs_avx512(each.name) for each in used):
            return "avx512"
        is_neon = any(each.isa.name == "neon" for each in used or self._intrinsics)
        return "neon" if is_neon and widest <= 128 else "avx2"

    @cached_property
    def _intrinsics(self) -> list[Intrinsic]:
        return [each for each in allowed_intrinsics(self.allowed) if each.family.kind != "cast"]

    def solve(self, **options: Any) -> Solution | None:
        """None if the goal is not a shuffle that gives one register."""
        if len(self.goal.result_types) != 1 or any(x.element.pointee for x in self.goal.inputs):
            return None  # before anything is imported for it
        from vectutor.search.shuffles.programs import solve

        try:
            return solve(
                self.goal,
                self.target,
                constants_free=True,
                allowed=lambda instruction: is_allowed(instruction, self.allowed),
                most_inputs=4,
                **options,
            )
        except VectutorError:
            return None

    def lower_bound(self) -> LowerBound:
        """The search knows only what moves bytes, and an answer may use all that is allowed."""
        if (found := self.solve(quick=True)) is None:
            return LowerBound()
        from vectutor.search.shuffles.targets import TARGETS, moves_of

        # Of logic, shifts and the like, the search tries only some uses.
        moves = moves_of(TARGETS[self.target]).values()
        tried = {each for alike in moves for each in alike if each.family.kind == "shuffle"}
        untried = [each for each in self._intrinsics if each not in tried]
        within = [x for x in untried if self.target != "avx2" or not needs_avx512(x.name)]
        if allows_generic_ops(self.allowed) or any(map(self._might_do_it_alone, within)):
            return LowerBound(min(found.at_least, 1))
        least = min(found.at_least, 2) if within else found.at_least
        return LowerBound(least, but_for_avx512=len(within) < len(untried))

    def _might_do_it_alone(self, intrinsic: Intrinsic) -> bool:
        """Not if it only takes a lane out, or puts a constant in where the goal has none."""
        result, _, parameters = intrinsic.prototype
        types = [result.type, *(ctype.type for ctype, _ in parameters)]
        if intrinsic.family.kind != "shuffle" or all(type.shape for type in types if type):
            return True
        from vectutor.search.shuffles.goal import pattern_of
        from vectutor.search.shuffles.moves import ZERO

        return self.goal.result_types[0].bits <= 64 or ZERO in pattern_of(self.goal).bytes
