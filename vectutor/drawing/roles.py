"""What each operand of a recipe is for, whatever its lanes hold."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from vectutor.core.access import GATHER, SCATTER
from vectutor.core.arithmetic import CONVERT
from vectutor.core.moves import BITCAST, FREEZE, LOOKUP, MOVE, SELECT
from vectutor.core.origin import ZERO, Data
from vectutor.core.recipe import Effects, Node, Recipe
from vectutor.core.types import Type
from vectutor.core.value import Value

# Data can end up in a result. A control only chooses: a mask, an index or an address. A fallback
# is data that stays in its own lane wherever nothing else arrives.
Role = Literal["data", "control", "fallback"]

_SIGNS = {"add": "+", "sub": "−", "mul": "×", "div": "÷", "and": "&", "or": "|", "xor": "^"}
_SIGNS |= {f"f{name}": _SIGNS[name] for name in ("add", "sub", "mul", "div")}
_MIND_SIGN = ("lt", "convert", "shr", "div")
_MEMORY = -1


class Roles(NamedTuple):
    of_operands: tuple[Role, ...]
    read_as: dict[Value, Type]  # inputs and results that it cuts into lanes of its own
    only_chooses: bool  # all the data stays in its lane, as in a select
    sign: str  # such as +, if that is the only arithmetic done on the data


class _Reach(NamedTuple):
    """The operands, by position, whose data can be in a value."""

    in_place: frozenset[int] = frozenset()
    changed: frozenset[int] = frozenset()  # moved to another lane, or computed with
    arithmetic: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def roles_of(recipe: Recipe) -> Roles:
    stored: list[_Reach] = []

    def apply(node: Node, operands: list[_Reach]) -> _Reach:
        primitive = node.primitive
        if primitive is SCATTER:
            stored.append(_changed(operands[3:]))
        if primitive is GATHER:
            return _joined([operands[3], _Reach(changed=frozenset([_MEMORY]))])
        if primitive is SELECT:
            return _joined(operands[1:])
        if primitive in (BITCAST, FREEZE):
            return operands[0]
        if primitive in (MOVE, LOOKUP, CONVERT):
            return _changed(operands[:1] if primitive is LOOKUP else operands)
        return _changed([*operands, _Reach(arithmetic=frozenset([primitive.name]))])

    inputs = [_Reach(frozenset([i])) for i in range(len(recipe.inputs))]
    reaches = recipe.evaluate(inputs, lambda _: _Reach(), apply)
    end = _joined([*stored, *(reaches[result] for result in recipe.results)])

    def role(position: int) -> Role:
        if position in end.in_place - end.changed:
            return "fallback" if end.changed else "data"
        # A comparison chooses between constants, and then its operands are all the data there is.
        return "data" if position in end.changed or not end.in_place | end.changed else "control"

    sign = _SIGNS.get(min(end.arithmetic), "") if len(end.arithmetic) == 1 else ""
    if sign == "−" and sum("sub" in node.primitive.name for node in recipe.nodes) > 1:
        sign = ""  # such as an absolute difference
    return Roles(tuple(map(role, range(len(inputs)))), _read_as(recipe), not end.changed, sign)


def _joined(reaches: list[_Reach]) -> _Reach:
    return _Reach(*(frozenset().union(*sets) for sets in zip(*reaches, strict=True)))


def _changed(reaches: list[_Reach]) -> _Reach:
    whole = _joined(reaches)
    return _Reach(changed=whole.in_place | whole.changed, arithmetic=whole.arithmetic)


def _read_as(recipe: Recipe) -> dict[Value, Type]:
    """Integer registers, such as __m128i, that the instruction cuts into lanes of its own."""
    if _moves_whole_lanes(recipe):
        return {}
    primitives = {node.primitive for node in recipe.nodes}
    minds_sign = LOOKUP not in primitives and any(each.name in _MIND_SIGN for each in primitives)
    uses: dict[Value, list[Node]] = {slot: [] for slot in recipe.inputs}
    for node in recipe.nodes:
        for operand in uses.keys() & node.operands:
            uses[operand].append(node)
    results, given = set(recipe.results), {result.type for result in recipe.results}
    found = {
        slot: nodes[0].type
        for slot, nodes in uses.items()
        if nodes and all(_recuts(node) and node.result not in results for node in nodes)
        if nodes[0].type.lanes != slot.type.lanes or (minds_sign and slot.type not in given)
    }
    for node in filter(_recuts, recipe.nodes if found else ()):
        if node.result in results and node.operands[0].type.lanes != node.type.lanes:
            found[node.result] = node.operands[0].type
    return found


def _moves_whole_lanes(recipe: Recipe) -> bool:
    """Whether operands and results have one type, whose lanes are only moved, and never split."""
    types = {value.type for value in (*recipe.inputs, *recipe.results)}
    if len(types) != 1 or any(node.primitive not in (MOVE, BITCAST) for node in recipe.nodes):
        return False
    bits, origin = Data.filled(types.pop(), ZERO)
    places = np.indices(origin.shape)[1]  # of each byte in its lane
    moved = recipe.run([Data(bits, places)] * len(recipe.inputs), Effects(""))
    return all(((each.origin == places) | (each.origin < 0)).all() for each in moved)


def _recuts(node: Node) -> bool:
    """Whether this is a bitcast from one row of whole-byte integers to another."""
    return node.primitive is BITCAST and all(
        len(type.shape) == 1 and type.element.is_integer and type.element.bits % 8 == 0
        for type in (node.operands[0].type, node.type)
    )
