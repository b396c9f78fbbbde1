"""Whole numbers as sums of products, so that addresses can be compared and their strides found."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

Product = tuple[Any, ...]  # of nodes of a graph; the empty one is 1
Sum = dict[Product, Any]  # each factor is an int, or an array with one for each lane


def _collected(terms: Iterable[tuple[Product, Any]]) -> Sum:
    total: Sum = {}
    for product, factor in terms:
        total[product] = _wrapped(total.get(product, 0) + _wrapped(factor))
    return {p: f for p, f in total.items() if not isinstance(f, int) or f}


def _wrapped(factor: Any) -> Any:
    if isinstance(factor, int):
        return (factor + 2**63) % 2**64 - 2**63
    return int(factor[0]) if (factor == factor[0]).all() else factor


def number(value: Any) -> Sum:
    return _collected([((), value)])


def plus(a: Sum, b: Sum, sign: int = 1) -> Sum:
    return _collected([*a.items(), *((product, sign * factor) for product, factor in b.items())])


def times(a: Sum, b: Sum) -> Sum:
    return _collected(
        (tuple(sorted((*p, *q), key=lambda node: node.serial)), f * g)
        for p, f in a.items()
        for q, g in b.items()
    )


def unknowns(total: Sum) -> list[Any]:
    return list({node: None for product in total for node in product})


def variable_part(total: Sum) -> frozenset[tuple[Product, int]]:
    """Two sums of single numbers that have the same are a constant apart."""
    return frozenset((product, factor) for product, factor in total.items() if product)


def as_number(total: Sum) -> int | None:
    value = total.get((), 0)
    return value if isinstance(value, int) and not unknowns(total) else None


def lane_offsets(total: Sum, lanes: int) -> list[int] | None:
    """The constant part in each lane, if that is all in which the lanes differ."""
    differs = any(not isinstance(factor, int) for product, factor in total.items() if product)
    if differs or any(node.lanes > 1 for node in unknowns(total)):
        return None
    return [int(each) for each in np.broadcast_to(total.get((), 0), lanes)]


def growth(total: Sum, steps: dict[Any, Sum]) -> Sum:
    """How much it grows when each of some nodes does by its step."""
    later: Sum = {}
    for product, factor in total.items():
        term = number(factor)
        for node in product:
            term = times(term, plus({(node,): 1}, steps.get(node, {})))
        later = plus(later, term)
    return plus(later, total, -1)
