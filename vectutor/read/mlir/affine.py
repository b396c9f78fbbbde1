"""Affine maps and expressions, as in `affine_map<(i, j)[n] -> (i * 4 + j, n)>`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from lark import Token

from vectutor.support.errors import VectutorError

from .syntax import Group, Item, cut, separated, spell

T = TypeVar("T")

# In postfix order, so that a long sum needs no recursion: "i * 4 + j" is ("i", 4, "*", "j", "+").
Expression: TypeAlias = tuple[int | str, ...]

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "floordiv": 2, "ceildiv": 2, "mod": 2}


@dataclass(frozen=True)
class AffineMap:
    inputs: tuple[str, ...]  # the dimensions, then the symbols
    results: tuple[Expression, ...]

    def picks(self) -> list[int | None]:
        """Which input each result is, for a map that only picks and reorders; None stands for 0."""
        choices: dict[Expression, int | None] = {(name,): i for i, name in enumerate(self.inputs)}
        choices[(0,)] = None
        if not all(result in choices for result in self.results):
            raise VectutorError("Each result of this affine map must be one dimension, or 0.")
        return [choices[result] for result in self.results]


def affine_map(items: Sequence[Item]) -> AffineMap:
    """Read what stands between the angle brackets."""
    inputs, results = cut(items, "->")
    match results:
        case [Group("(", inner)] if all(isinstance(group, Group) for group in inputs):
            names = [spell(n) for g in inputs if isinstance(g, Group) for n in separated(g.items)]
            return AffineMap(tuple(names), tuple(map(expression, separated(inner))))
    raise VectutorError(f"Cannot read the affine map {spell(items)}.")


def expression(items: Sequence[Item]) -> Expression:
    """Dijkstra's shunting yard."""
    done: list[int | str] = []
    waiting: list[str] = []
    wants_operand, negate = True, False
    for item in items:
        if wants_operand and item == "-":
            negate = not negate
        elif wants_operand and item != "symbol":
            done += [*_operand(item), *((-1, "*") if negate else ())]
            wants_operand = negate = False
        elif isinstance(item, Token) and item in _PRECEDENCE:
            while waiting and _PRECEDENCE[waiting[-1]] >= _PRECEDENCE[item]:
                done.append(waiting.pop())
            waiting.append(str(item))
            wants_operand = True
        elif item != "symbol":
            raise VectutorError(f"Unexpected {spell([item])} in an affine expression.")
    if wants_operand:
        raise VectutorError("An affine expression ends too soon.")
    return (*done, *reversed(waiting))


def _operand(item: Item) -> Expression:
    if isinstance(item, Group) and item.kind == "(":
        return expression(item.items)
    if isinstance(item, Token) and item.isdigit() and len(item) < 19:
        return (int(item),)
    if isinstance(item, Token) and item.type in ("WORD", "VALUE") and item not in _PRECEDENCE:
        return (item,)
    raise VectutorError(f"Unexpected {spell([item])} in an affine expression.")


def evaluate(
    postfix: Expression,
    lookup: Callable[[str], T | int],
    operators: Mapping[str, Callable[[T | int, T | int], T | int]],
) -> T | int:
    stack: list[T | int] = []
    for term in postfix:
        if isinstance(term, int):
            stack.append(term)
        elif term in _PRECEDENCE:
            right = stack.pop()
            stack.append(operators[term](stack.pop(), right))
        else:
            stack.append(lookup(term))
    return stack[0]
