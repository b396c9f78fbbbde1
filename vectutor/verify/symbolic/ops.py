"""Runs one op on formulas. A sweep meets the same op with the same operands at every size."""

from __future__ import annotations

from functools import lru_cache, partial

from vectutor.core.flags import flag_check
from vectutor.core.memory import buffers_at, relocate
from vectutor.core.moves import POISON_WHERE
from vectutor.core.op import Op
from vectutor.core.recipe import Recipe
from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.verify.budget import NoProofError, Work
from vectutor.verify.signature import Signature

from . import terms
from .effects import PathEffects
from .lanes import Lanes, SymbolicLane, constants, loose
from .undef_arguments import UndefArguments

FINITE = ("nnan", "ninf")
_MOST_KEPT = 50_000


def promises_finite(program: Program) -> bool:
    ops = (op for function in functions(program) for op in function.ops)
    return any(flag.name in FINITE for op in ops for flag in op.flags)


class OpRunner:
    def __init__(self, signature: Signature, effects: PathEffects, work: Work) -> None:
        self.effects, self._kept = effects, work.results
        self.undef = UndefArguments(signature, effects.liberties.chooser)
        self._captured = {
            owner.address: slot.address
            for slot in signature.slots
            if slot.captured and (owner := slot.captured[effects.side]) is not None
        }
        self._constants: dict[int, tuple[Vec, Lanes]] = {}  # by id, since a Vec is slow to hash

    def run(self, op: Op, operands: list[Lanes]) -> list[Lanes]:
        effects, kept = self.effects, self._kept
        if op.instruction.kind == "compare" and op.recipe.inputs[0].element.pointee:
            effects.note_comparison(op, operands)
        if kept is None or not op.recipe.is_pure:
            return self._results(op, operands)
        key = op, effects.liberties.are_taken, *map(tuple, operands)
        if (results := kept.get(key)) is None:
            choices = effects.liberties.chooser.count
            results = self._results(op, operands)
            is_plain = choices == effects.liberties.chooser.count and not effects.has_undefined
            if is_plain and len(kept) < _MOST_KEPT:
                kept[key] = results
        return results

    def _results(self, op: Op, operands: list[Lanes]) -> list[Lanes]:
        results, is_strict = (
            self._evaluate(op, op.recipe, operands),
            self.effects.liberties.are_taken,
        )
        if flags := tuple(flag for flag in op.flags if is_strict or flag.name not in FINITE):
            check = flag_check(flags, tuple(each.type for each in (*op.results, *op.operands)))
            results = self._evaluate(op, check, results + operands)
        if self.effects.has_undefined and _uses_a_value_twice(op.recipe):
            given = [lane for operand in operands for lane in operand]
            results = [
                [_loosened(lane, op.instruction.name, given) for lane in result]
                for result in results
            ]
        return self.undef.left_open(op, operands, results) if self.undef.numbers else results

    def _evaluate(self, op: Op, recipe: Recipe, inputs: list[Lanes]) -> list[Lanes]:
        values = recipe.evaluate(inputs, self._built_in, partial(self.effects.apply, op))
        return [values[result] for result in recipe.results]

    def _built_in(self, value: Vec) -> Lanes:
        if value.element.pointee and buffers_at(value.data.bits):
            raise NoProofError("an instruction has an address built into it")
        return self.constant(value)

    def constant(self, value: Vec) -> Lanes:
        if id(value) not in self._constants:
            data = value.data
            if value.element.pointee:
                data = data._replace(bits=relocate(data.bits, self._captured))
            self._constants[id(value)] = value, constants(value.element, data)
        return self._constants[id(value)][1]


@lru_cache(maxsize=1024)
def _uses_a_value_twice(recipe: Recipe) -> bool:
    """Then undefined bits meet themselves, as in `x < 0 ? -x : x`, and are no longer free."""
    if all(node.primitive.moves for node in recipe.nodes) or _only_adds_poison(recipe):
        return False
    used = [id(x) for node in recipe.nodes for x in node.operands if not isinstance(x, Vec)]
    return len(set(used)) < len(used)


def _only_adds_poison(recipe: Recipe) -> bool:
    """Whatever undefined bits are, it then gives them back, or poison, which allows anything."""
    last = recipe.nodes[-1]
    if last.primitive is not POISON_WHERE:
        return False
    is_given = any(last.operands[1] is each for each in recipe.inputs)
    return is_given and all(result is last.result for result in recipe.results)


def _loosened(lane: SymbolicLane, why: str, operands: Lanes) -> SymbolicLane:
    if lane.undefined is lane.poison:
        return lane
    undefined = loose(lane.undefined, why, lane, *operands)
    return lane._replace(undefined=terms.bit_or(undefined, lane.poison))
