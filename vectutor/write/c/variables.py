"""Which expressions become variables, and which of those can be one and the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from vectutor.ir.control_flow import reverse_postorder
from vectutor.support.graphs import reached

from .expressions import Assignment, CBlock, Expr
from .jumps import backwards, live_out, mentioned, straightened


class _Mention(NamedTuple):
    """Where an expression would be worked out, if it were folded in."""

    block: CBlock
    epoch: int
    is_argument: bool


class Variables:
    """Gives each block its statements. Afterwards an expression `is_kept` if it is a variable."""

    def __init__(self, entry: CBlock, parameters: list[Expr]) -> None:
        self.blocks, self.parameters = reverse_postorder(entry), parameters
        self._merged: dict[Expr, Expr] = {}
        self._drop_unused_copies()
        self._fold()
        for block in self.blocks:
            block.statements += self._in_sequence(block)
        self.blocks = straightened(entry)
        self._clashes = self._find_clashes()
        self._merge()

    def find(self, variable: Expr) -> Expr:
        """The variable that stands for this one."""
        while variable in self._merged:
            variable = self._merged[variable]
        return variable

    def mentioned(self, expr: Expr | None) -> Iterator[Expr]:
        return map(self.find, mentioned(expr))

    def _drop_unused_copies(self) -> None:
        sources = defaultdict(list)
        for target, value in (copy for block in self.blocks for copy in block.copies):
            sources[target].append(value)
        roots = [node for block in self.blocks for node in block.nodes if node.is_effect]
        roots += [block.tested for block in self.blocks if block.tested]
        used = reached(roots, lambda expr: (*expr.operands, *sources.get(expr, ())))
        for block in self.blocks:
            block.copies = [(x, value) for x, value in block.copies if x in used and x is not value]

    def _fold(self) -> None:
        """Backwards, so that all the uses of an expression are known when it is reached."""
        uses: dict[Expr, list[_Mention]] = defaultdict(list)
        for block in self.blocks:
            for value in filter(None, (block.tested, *(value for _, value in block.copies))):
                uses[value].append(_Mention(block, block.epoch, False))
        for block in reversed(self.blocks):
            steps = {x for target, x in block.copies if _is_counter(x) and x.name == target.name}
            for node in (x for x in reversed(block.nodes) if uses[x] or x.is_effect):
                own = uses[node]
                if node in steps and len(own) == 1 and _can_fold(node, own):
                    node.is_kept = False  # so that it can be the step of a `for`
                node.is_kept = bool(own) and (node.is_kept or not _can_fold(node, own))
                if node.is_kept or node.is_effect:
                    target = node if node.is_kept else None
                    block.statements.append(Assignment(target, node.definition(), node.stage))
                    own = [_Mention(block, node.epoch, False)]
                is_call = (node.template or "").endswith(")")
                for operand in node.operands:
                    uses[operand] += [x._replace(is_argument=True) for x in own] if is_call else own
            block.statements.reverse()

    def _in_sequence(self, block: CBlock) -> list[Assignment]:
        """Copies happen at once, so each waits for those that read its target. Counters go last."""
        waiting = dict(sorted(block.copies, key=lambda copy: _is_counter(copy[0])))
        reads = {target: set(self.mentioned(waiting[target])) - {target} for target in waiting}
        done = []
        while waiting:
            read = set[Expr]().union(*reads.values())
            if target := next((each for each in waiting if each not in read), None):
                value, _ = waiting.pop(target), reads.pop(target)
                is_new = value.block is block and not value.is_kept
                done.append(Assignment(target, value, value.stage if is_new else ""))
                continue
            target = next(each for each in waiting if reads[each])  # they go round in a circle
            spare = Expr(target.type, name=f"next_{target.name or 'value'}")
            done.append(Assignment(spare, waiting[target]))
            waiting[target], reads[target] = spare, set()
        return done

    def _find_clashes(self) -> dict[Expr, set[Expr]]:
        """For each variable, those that are still needed when it is set."""
        clashes: dict[Expr, set[Expr]] = defaultdict(set)
        for block, live in live_out(self.blocks).items():
            for statement in backwards(block, live):
                if target := statement.target:
                    for other in live - {target, statement.value}:
                        clashes[target].add(other)
                        clashes[other].add(target)
        for each in self.parameters:
            clashes[each].update(self.parameters)
        return clashes

    def _merge(self) -> None:
        """A value shares the variable that it is copied to, or an earlier one of the same name."""
        targets = [(x.target, x.value) for each in self.blocks for x in each.statements if x.target]
        settable = {*self.parameters, *(target for target, _ in targets)}  # as no array is
        for target, value in reversed(targets):  # so that a loop's own copies come first
            if value in settable:
                self._join(target, value)
        for block in self.blocks:
            latest: dict[str | None, Expr] = {}
            for each in block.statements:
                if each.target and each.target.is_users:
                    target = each.target
                    earlier = [x for x in self.mentioned(each.value) if x.name == target.name]
                    for other in (*earlier, latest.get(target.name)):
                        if other and other in settable:
                            self._join(other, target)
                    latest[target.name] = target
        for block in self.blocks:
            block.statements = [
                each
                for each in block.statements
                if not each.target or self.find(each.target) is not self.find(each.value)
            ]

    def _join(self, a: Expr, b: Expr) -> None:
        """If they are never needed at once, and no name of the user's would be lost."""
        a, b = self.find(a), self.find(b)
        if a is b or a.type != b.type or (a.is_users and b.is_users and a.name != b.name):
            return
        if all(self.find(each) is not b for each in self._clashes[a]):
            is_first = [
                (x in self.parameters, x.template is None and bool(x.name), x.is_users)
                for x in (a, b)
            ]
            a, b = (b, a) if is_first[1] > is_first[0] or not a.name else (a, b)
            self._merged[b] = a
            self._clashes[a] |= self._clashes[b]


def _can_fold(node: Expr, uses: list[_Mention]) -> bool:
    if node.is_cheap or node.is_effect:
        return node.is_cheap
    block, epoch, is_argument = uses[0]
    is_in_time = block is node.block and (epoch == node.epoch or not node.reads)
    # Commas in braces would split the arguments of an intrinsic that is a macro.
    return len(uses) == 1 and is_in_time and not (node.is_braced and is_argument)


def _is_counter(variable: Expr) -> bool:
    return not variable.type.lanes and not variable.type.element.is_float
