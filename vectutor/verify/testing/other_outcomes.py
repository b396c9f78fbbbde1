"""A run gives one outcome. These copies of a program give others that it may have."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from vectutor.core import arithmetic
from vectutor.core.instruction import Instruction
from vectutor.core.moves import FREEZE, bitcast, select
from vectutor.core.op import Op, operands_of
from vectutor.core.operators import unsigned
from vectutor.core.primitive import Node
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, constant
from vectutor.ir.clauses import EITHER, ROUGHLY
from vectutor.ir.control_flow import functions
from vectutor.ir.copying import copy_functions
from vectutor.ir.program import Program
from vectutor.support import floats
from vectutor.verify.rules import picks_a_nan

NUDGES = 3  # ops take turns at so many sizes of nudge, so that two seldom cancel


class Way(NamedTuple):
    """How to settle what is open. A choice between two, or a freeze, always goes the other way."""

    sign: int = 1  # of each NaN, and of each nudge
    nans: bool = False
    nudges: bool = False  # what a compiler or a library may round otherwise. It may go too far
    only: int | None = None  # if given, just every so many of the choices between two

    def changes(self, node: Node) -> bool:
        if node.primitive is ROUGHLY:
            return self.nudges or node.attribute.decider == "cpu"
        return node.primitive in (EITHER, FREEZE) or (self.nans and picks_a_nan(node))


@lru_cache(maxsize=16)
def other_way(program: Program, way: Way) -> Program | None:
    """None if nothing is open."""
    return _changed(program, way.changes, lambda turn: _Settler(way, 1 + turn % NUDGES))


def unfused(program: Program) -> Program:
    """With each fused multiply-add rounded twice."""
    return _changed(program, is_fused, lambda _: _unfuse) or program


def is_fused(node: Node) -> bool:
    return node.primitive is arithmetic.fma


def _unfuse(node: Node, a: Value, b: Value, c: Value) -> Value:
    return arithmetic.fadd(arithmetic.fmul(a, b, nan=node.attribute), c, nan=node.attribute)


@dataclass(frozen=True)
class _Settler:
    way: Way
    scale: int

    def __call__(self, node: Node, value: Value, *others: Value) -> Value:
        if node.primitive is EITHER:
            is_flipped = self.way.sign > 0 and self.way.only in (None, self.scale - 1)
            return others[0] if is_flipped else value
        if node.primitive is FREEZE:
            bits = unsigned(value)  # the complement freezes to 0
            picked = (
                ~FREEZE.emit(bits.type, ~bits)
                if self.way.sign > 0
                else FREEZE.emit(bits.type, bits)
            )
            return bitcast(picked, value.element)
        if node.primitive is ROUGHLY:
            return self._nudged(node, value)
        result, element = _again(node, value, *others), node.type.element
        assert result is not None
        sign = floats.sign_bit(element) * (self.way.sign < 0)
        nan = constant(floats.default_nan(element, "any") | sign | 0x15, unsigned(result).element)
        return select(result != result, bitcast(nan, element), result)

    def _nudged(self, node: Node, value: Value) -> Value:
        _, ulps, decider = node.attribute
        if decider == "cpu":  # the model's estimate is the least that it can be
            ulps *= self.way.sign > 0
        else:
            ulps *= self.scale
        size, bits = unsigned(abs(value)), unsigned(value)
        has_room = (size > ulps) & (size < floats.infinity(value.element) - ulps)
        nudged = bits + ulps if self.way.sign > 0 else bits - ulps
        return select(has_room, bitcast(nudged, value.element), value)


def _changed(
    program: Program, matters: Callable[[Node], bool], change: Callable[[int], Callable[..., Value]]
) -> Program | None:
    turns = itertools.count()

    def copy(op: Op) -> list[Op]:
        if not any(map(matters, op.recipe.nodes)):
            return [op]
        return [replace(op, instruction=_instruction(op.instruction, matters, change(next(turns))))]

    copied = copy_functions(functions(program), copy)[0]
    return copied if next(turns) else None


@lru_cache(maxsize=512)
def _instruction(
    original: Instruction[Returned], matters: Callable[[Node], bool], change: Callable[..., Value]
) -> Instruction[Returned]:
    def body(*arguments: Any) -> Returned:
        recipe = original.recipe(arguments)
        values = recipe.evaluate(operands_of(arguments), lambda constant: constant, apply)
        results = [values[result] for result in recipe.results]
        return results if recipe.returns_tuple else next(iter(results), None)

    def apply(node: Node, operands: list[Value]) -> Value | None:
        return (change if matters(node) else _again)(node, *operands)

    return replace(original, body=body)


def _again(node: Node, *operands: Value) -> Value | None:
    if node.result is None:
        node.primitive.emit_effect(*operands, attribute=node.attribute)
        return None
    return node.primitive.emit(node.type, *operands, attribute=node.attribute)
