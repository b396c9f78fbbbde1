"""What each operand of an instruction is for, from the roles that its primitives give theirs."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from vectutor.core.access import GATHER, SCATTER
from vectutor.core.arithmetic import CONVERT
from vectutor.core.moves import BITCAST
from vectutor.core.primitive import Node, Primitive, Role
from vectutor.core.recipe import Recipe

_MEMORY = -1  # as if it were one more operand


class OperandRoles(NamedTuple):
    of_operands: tuple[Role, ...]
    only_chooses: bool  # all the data stays in its lane, as in a select
    sign: str  # such as +, if that is the only arithmetic done on the data


class _Reach(NamedTuple):
    """The operands, by position, whose data can be in a value."""

    in_place: frozenset[int] = frozenset()
    changed: frozenset[int] = frozenset()  # moved to another lane, or computed with
    arithmetic: frozenset[Primitive] = frozenset()


@lru_cache(maxsize=1024)
def roles_of(recipe: Recipe) -> OperandRoles:
    stored: list[_Reach] = []

    def apply(node: Node, operands: list[_Reach]) -> _Reach:
        primitive, (data, _) = node.primitive, node.split(operands)
        if primitive is GATHER:
            return _joined([*data, _Reach(changed=frozenset([_MEMORY]))])
        if primitive is BITCAST or (primitive.moves and primitive.lanewise):
            return _joined(data)
        if primitive is SCATTER:
            stored.append(_changed(data))
        if primitive.moves or primitive is CONVERT:
            return _changed(data)
        return _changed([*data, _Reach(arithmetic=frozenset([primitive]))])

    inputs = [_Reach(frozenset([i])) for i in range(len(recipe.inputs))]
    reaches = recipe.evaluate(inputs, lambda _: _Reach(), apply)
    end = _joined([*stored, *(reaches[result] for result in recipe.results)])

    def role(position: int) -> Role:
        if position in end.in_place - end.changed:
            return "fallback" if end.changed else "data"
        # A comparison chooses between constants, and then its operands are all the data there is.
        return "data" if position in end.changed or not end.in_place | end.changed else "control"

    sign = next(iter(end.arithmetic)).symbol if len(end.arithmetic) == 1 else ""
    if sign == "−" and sum(node.primitive.symbol == sign for node in recipe.nodes) > 1:
        sign = ""  # such as an absolute difference
    return OperandRoles(tuple(map(role, range(len(inputs)))), not end.changed, sign)


def _joined(reaches: list[_Reach]) -> _Reach:
    return _Reach(*(frozenset().union(*sets) for sets in zip(*reaches, strict=True)))


def _changed(reaches: list[_Reach]) -> _Reach:
    whole = _joined(reaches)
    return _Reach(changed=whole.in_place | whole.changed, arithmetic=whole.arithmetic)
