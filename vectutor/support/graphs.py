"""Walks of a graph, given what each node leads to. None uses recursion."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def reached(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that they lead to."""
    found, waiting = set[T](), [*starts]
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += following(node)
    return found


def operands_first(roots: Iterable[T], operands: Callable[[T], Sequence[T]]) -> list[T]:
    """The roots and all that they use, once each, and each after its operands."""
    order, seen = list[T](), set[T]()
    waiting = [(root, False) for root in reversed([*roots])]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            waiting += [(node, True), *((each, False) for each in reversed(operands(node)))]
    return order
