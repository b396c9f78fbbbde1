"""How a program works out one lane: its float arithmetic, as a tree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vectutor.core.origin import Data
from vectutor.core.text import lane_texts
from vectutor.support.types import Element
from vectutor.verify.signature import Signature

from .formula import Term, walk

_SYMBOLS = {"fadd": "+", "fsub": "-", "fmul": "×", "fdiv": "/"}
_NAMED = {"fma": "fma", "fsqrt": "sqrt", "convert": "convert", "choose": "select"}
_LARGEST = 80  # leaves and operations


class ExpressionTree(NamedTuple):
    label: str
    branches: tuple[ExpressionTree, ...] = ()
    size: int = 1
    first: tuple[int, ...] = ()  # its earliest leaf: constants, then scalars, then lanes in order

    def __str__(self) -> str:
        if self.label not in _SYMBOLS.values():
            return (
                f"{self.label}({', '.join(map(str, self.branches))})"
                if self.branches
                else self.label
            )
        parts = (f"({x})" if x.label in _SYMBOLS.values() else str(x) for x in self.branches)
        return f" {self.label} ".join(parts)


def tree_of(root: Term, element: Element, signature: Signature) -> ExpressionTree:
    trees: dict[Term, ExpressionTree] = {}
    for term in walk([root], into=lambda term: term.op in _SYMBOLS or term.op in _NAMED):
        if term.op not in _SYMBOLS and term.op not in _NAMED:
            trees[term] = _leaf(term, element, signature)
            continue
        branches = [trees[arg] for arg in (term.args[1:] if term.op == "choose" else term.args)]
        if term.op in ("fadd", "fmul", "fma") and "any" in term.detail:  # stored in no real order
            branches[:2] = sorted(branches[:2], key=lambda branch: branch.first)
        tree = _joined((_SYMBOLS | _NAMED)[term.op], branches)
        while tree.size > _LARGEST:
            tree = _pruned(tree)
        trees[term] = tree
    return trees[root]


def _joined(label: str, branches: list[ExpressionTree]) -> ExpressionTree:
    size = 1 + sum(branch.size for branch in branches)
    return ExpressionTree(label, tuple(branches), size, min(branch.first for branch in branches))


def _pruned(tree: ExpressionTree) -> ExpressionTree:
    """With one of its deepest operations left out, so that the top of a long sum still shows."""
    largest = max(tree.branches, key=lambda branch: branch.size)
    if not largest.branches:
        return ExpressionTree("…", first=tree.first)
    return _joined(tree.label, [_pruned(x) if x is largest else x for x in tree.branches])


def _leaf(term: Term, element: Element, signature: Signature) -> ExpressionTree:
    if term.value is not None and term.bits == element.bits:
        return ExpressionTree(
            lane_texts(element, Data.marked(np.array([term.value], element.container)))[0]
        )
    if term.op != "input":
        return ExpressionTree("…", first=(2,))
    slot, lane = signature.slots[term.detail], term.args[0].value
    if not slot.type.shape:
        return ExpressionTree(slot.name, first=(0, term.detail))
    index = "…" if lane is None else ", ".join(map(str, np.unravel_index(lane, slot.type.shape)))
    return ExpressionTree(f"{slot.name}[{index}]", first=(1, term.detail, lane or 0))
