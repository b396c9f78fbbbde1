"""How a program works out one lane: its float arithmetic, as a tree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vectutor.core.origin import Data
from vectutor.core.text import lane_texts
from vectutor.core.types import Element

from .formula import Term, walk
from .signature import Signature

_SYMBOLS = {"fadd": "+", "fsub": "-", "fmul": "×", "fdiv": "/"}
_NAMED = {"fma": "fma", "fsqrt": "sqrt", "convert": "convert", "choose": "select"}
_MOST_LEAVES = 40


class Tree(NamedTuple):
    label: str
    branches: tuple[Tree, ...] = ()
    leaves: int = 1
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


def tree_of(root: Term, element: Element, signature: Signature) -> Tree:
    trees: dict[Term, Tree] = {}
    for term in walk([root], into=lambda term: term.op in _SYMBOLS or term.op in _NAMED):
        if term.op not in _SYMBOLS and term.op not in _NAMED:
            trees[term] = _leaf(term, element, signature)
            continue
        branches = [trees[arg] for arg in (term.args[1:] if term.op == "choose" else term.args)]
        if term.op in ("fadd", "fmul", "fma") and "any" in term.detail:  # stored in no real order
            branches[:2] = sorted(branches[:2], key=lambda branch: branch.first)
        while sum(branch.leaves for branch in branches) > _MOST_LEAVES:
            largest = max(range(len(branches)), key=lambda i: branches[i].leaves)
            branches[largest] = _pruned(branches[largest])
        leaves, first = sum(x.leaves for x in branches), min(x.first for x in branches)
        trees[term] = Tree((_SYMBOLS | _NAMED)[term.op], tuple(branches), leaves, first)
    return trees[root]


def _pruned(tree: Tree) -> Tree:
    """With one of its deepest operations left out, so that the top of a long sum still shows."""
    if not any(branch.branches for branch in tree.branches):
        return Tree("…", first=tree.first)
    branches = list(tree.branches)
    largest = max(
        range(len(branches)), key=lambda i: (branches[i].leaves, bool(branches[i].branches))
    )
    branches[largest] = _pruned(branches[largest])
    return tree._replace(branches=tuple(branches), leaves=sum(x.leaves for x in branches))


def _leaf(term: Term, element: Element, signature: Signature) -> Tree:
    if term.value is not None and term.bits == element.bits:
        return Tree(lane_texts(element, Data.marked(np.array([term.value], element.container)))[0])
    if term.op != "input":
        return Tree("…", first=(2,))
    slot, lane = signature.slots[term.detail], term.args[0].value
    if not slot.type.shape:
        return Tree(slot.name, first=(0, term.detail))
    index = "…" if lane is None else ", ".join(map(str, np.unravel_index(lane, slot.type.shape)))
    return Tree(f"{slot.name}[{index}]", first=(1, term.detail, lane or 0))
