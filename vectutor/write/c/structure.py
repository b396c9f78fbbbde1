"""Blocks as loops and ifs.

Each block is written inside its immediate dominator: in place if just one jump leads to it, and
otherwise afterwards. A jump is then nothing, a `break` or a `continue` where it can be, and else a
`goto`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from vectutor.ir.control_flow import reverse_postorder
from vectutor.support.graphs import reached

from .expressions import Assignment, CBlock, Expr
from .operators import joined, negation


@dataclass(eq=False)
class If:
    condition: Expr
    then: list[Item]
    otherwise: list[Item] = field(default_factory=list)


@dataclass(eq=False)
class CLoop:
    body: list[Item]
    condition: Expr | None = None
    tests_last: bool = False
    start: Assignment | None = None
    step: Assignment | None = None


@dataclass(eq=False)
class Leave:
    word: str  # break, continue, goto or return
    value: Expr | None = None
    target: CBlock | None = None


@dataclass(eq=False)
class Label:
    block: CBlock


Item = Assignment | If | CLoop | Leave | Label


class _Around(NamedTuple):
    """Where control goes by falling off the end, by `continue`, and by `break`."""

    next: CBlock | None = None
    header: CBlock | None = None
    exit: CBlock | None = None


class Structure:
    def __init__(self, entry: CBlock) -> None:
        _simplify(entry)
        self.order = {block: i for i, block in enumerate(reverse_postorder(entry))}
        self.sources: dict[CBlock, list[CBlock]] = defaultdict(list)
        for block in self.order:
            for successor in block.successors:
                self.sources[successor].append(block)
        self.dominator = self._dominators()
        self.loops = {block: body for block in self.order if (body := self._loop(block))}
        self.after: dict[CBlock, list[CBlock]] = defaultdict(
            list
        )  # what follows a block's own code
        self.after_loop: dict[CBlock, list[CBlock]] = defaultdict(list)
        self.placed = set[CBlock]()
        self._place()
        self.gotos = Counter[CBlock]()  # by target
        self.goes_back = False  # whether any goto does
        self.items = self._sequence([entry], _Around())

    def _dominators(self) -> dict[CBlock, CBlock]:
        """By the iteration of Cooper, Harvey and Kennedy."""
        entry, *rest = self.order
        found, has_changed = {entry: entry}, True
        while has_changed:
            has_changed = False
            for block in rest:
                a, *others = (each for each in self.sources[block] if each in found)
                for b in others:
                    while a is not b:
                        a, b = (found[a], b) if self.order[a] > self.order[b] else (a, found[b])
                has_changed |= found.get(block) is not a
                found[block] = a
        return found

    def _dominates(self, a: CBlock, b: CBlock) -> bool:
        while self.order[b] > self.order[a]:
            b = self.dominator[b]
        return a is b

    def _loop(self, header: CBlock) -> set[CBlock]:
        ends = [each for each in self.sources[header] if self._dominates(header, each)]
        return reached(ends, lambda block: () if block is header else self.sources[block])

    def _place(self) -> None:
        exits = {header: self._main_exit(header) for header in self.loops}
        for block in list(self.order)[1:]:
            owner = self.dominator[block]
            arrivals = sum(each not in self.loops.get(block, ()) for each in self.sources[block])
            # The loops that it is outside of, though it would be written in them.
            left = [
                header
                for header, body in self.loops.items()
                if owner in body and block not in body and (arrivals > 1 or exits[header] is block)
            ]
            if left or arrivals > 1:
                (self.after_loop[left[0]] if left else self.after[owner]).append(block)
                self.placed.add(block)

    def _main_exit(self, header: CBlock) -> CBlock | None:
        """That of the test at the top, or else the last."""
        body = self.loops[header]
        blocks = [header, *sorted(body, key=self.order.__getitem__, reverse=True)]
        return next((x for block in blocks for x in block.successors if x not in body), None)

    def _sequence(self, blocks: list[CBlock], around: _Around) -> list[Item]:
        """The blocks in turn, with their labels. A chain is followed with no recursion."""
        items: list[Item] = []
        waiting = blocks[::-1]
        while waiting:
            block = waiting.pop()
            items.append(Label(block))
            if block in self.loops:
                waiting += self.after_loop[block][::-1]
                inner = _Around(block, block, waiting[-1] if waiting else around.next)
                rest = self.after[block]
                body = self._block(block, inner._replace(next=rest[0]) if rest else inner)
                items.append(CLoop(body + self._sequence(rest, inner)))
                continue
            waiting += self.after[block][::-1]
            if len(block.successors) == 1 and self._is_in_place(block, block.successors[0]):
                items += block.statements
                waiting += block.successors
            else:
                items += self._block(
                    block, around._replace(next=waiting[-1]) if waiting else around
                )
        return items

    def _is_in_place(self, source: CBlock, target: CBlock) -> bool:
        return target not in self.placed and self.order[target] > self.order[source]

    def _block(self, block: CBlock, around: _Around) -> list[Item]:
        items: list[Item] = [*block.statements]
        if not block.successors:
            return [*items, Leave("return", block.tested)]
        *arms, rest = (self._jump(block, target, around) for target in block.successors)
        for condition, arm in reversed(list(zip(_conditions(block), arms, strict=True))):
            rest = [If(condition, arm, rest)]
        return items + rest

    def _jump(self, source: CBlock, target: CBlock, around: _Around) -> list[Item]:
        if self._is_in_place(source, target):
            return self._sequence([target], around)
        if target is around.next:
            return []
        if target is around.header or target is around.exit:
            return [Leave("continue" if target is around.header else "break")]
        if not target.statements and not target.successors:
            return [Leave("return", target.tested)]
        self.gotos[target] += 1
        self.goes_back |= self.order[target] <= self.order[source]
        return [Leave("goto", target=target)]


def _conditions(block: CBlock) -> list[Expr]:
    if not block.tested:
        return []
    return [joined(block.tested, "==", case) for case in block.cases] or [block.tested]


def _simplify(entry: CBlock) -> None:
    """Skip empty blocks, and find `&&` and `||`."""

    def skipped(block: CBlock) -> CBlock:
        seen = set()
        while not block.statements and len(block.successors) == 1 and block not in seen:
            seen.add(block)
            block = block.successors[0]
        return block

    for block in reverse_postorder(entry):
        block.successors = [*map(skipped, block.successors)]
    blocks = reverse_postorder(entry)
    arrivals = Counter(each for block in blocks for each in block.successors)
    for block in reversed(blocks):
        while _join_tests(block, arrivals):
            pass


def _join_tests(block: CBlock, arrivals: Counter[CBlock]) -> bool:
    if len(block.successors) != 2 or block.cases or not block.tested:
        return False
    for side, inner in enumerate(block.successors):
        other = block.successors[1 - side]
        is_bare_test = (
            inner.tested and not (inner.statements or inner.cases) and arrivals[inner] == 1
        )
        if is_bare_test and inner.tested and inner is not block and other in inner.successors:
            is_aligned = inner.successors[1 - side] is other
            second = inner.tested if is_aligned else negation(inner.tested)
            block.tested = joined(block.tested, "||" if side else "&&", second)
            block.successors = inner.successors[:: 1 if is_aligned else -1]
            arrivals[other] -= 1
            return True
    return False
