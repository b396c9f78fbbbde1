"""Which expressions become variables, and which of those can be one and the same."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from vectutor.ir.control_flow import reverse_postorder

from .expressions import Assignment, CBlock, Expr


class Variables:
    """Gives each block its statements. Afterwards an expression `is_kept` if it is a variable."""

    def __init__(self, entry: CBlock, parameters: list[Expr]) -> None:
        self.blocks, self.parameters = reverse_postorder(entry), parameters
        self._merged: dict[Expr, Expr] = {}
        self._drop_unused_copies()
        self._users: set[Expr] = set()  # the variables with names that the user chose
        self._fold()
        for block in self.blocks:
            block.statements += self._in_sequence(block)
        self._merge()

    def find(self, variable: Expr) -> Expr:
        """The variable that stands for this one."""
        while variable in self._merged:
            variable = self._merged[variable]
        return variable

    def mentioned(self, expr: Expr | None) -> Iterator[Expr]:
        waiting = [expr] if expr else []
        while waiting:
            each = waiting.pop()
            if each.is_kept or each.template is None:
                yield self.find(each)
            else:
                waiting += each.operands

    def _drop_unused_copies(self) -> None:
        sources = defaultdict(list)
        for target, value in (copy for block in self.blocks for copy in block.copies):
            sources[target].append(value)
        waiting = [node for block in self.blocks for node in block.nodes if node.is_effect]
        waiting += [block.tested for block in self.blocks if block.tested]
        used = set[Expr]()
        while waiting:
            if (expr := waiting.pop()) not in used:
                used.add(expr)
                waiting += [*expr.operands, *sources.get(expr, ())]
        for block in self.blocks:
            block.copies = [(x, value) for x, value in block.copies if x in used and x is not value]

    def _fold(self) -> None:
        """Backwards, so that all the uses of an expression are known when it is reached."""
        counts = Counter[Expr]()
        places: dict[Expr, set[tuple[CBlock, int]]] = defaultdict(
            set
        )  # where it would be worked out
        inside = set[Expr]()  # other expressions

        for block in self.blocks:
            for value in (block.tested, *(value for _, value in block.copies)):
                if value:
                    counts[value] += 1
                    places[value].add((block, block.epoch))
        for block in reversed(self.blocks):
            for node in reversed(block.nodes):
                if not (counts[node] or node.is_effect):
                    continue
                if node.is_kept and node.name:
                    self._users.add(node)
                is_here = all(
                    place is block and (epoch == node.epoch or not node.reads)
                    for place, epoch in places[node]
                )
                # Commas in braces would split the arguments of an intrinsic that is a macro.
                stays = counts[node] > 1 or not is_here or (node.is_braced and node in inside)
                node.is_kept |= bool(counts[node]) and (
                    node.is_effect or (stays and not node.is_cheap)
                )
                is_statement = node.is_kept or node.is_effect
                if is_statement:
                    value = node.definition() if counts[node] else node
                    block.statements.append(
                        Assignment(node if counts[node] else None, value, node.stage)
                    )
                    node.is_kept = bool(counts[node])
                for operand in node.operands:
                    counts[operand] += 1 if is_statement else counts[node]
                    places[operand] |= {(block, node.epoch)} if is_statement else places[node]
                if (not (node.template or "").endswith("{} = {}") and not node.is_braced) or (
                    node in inside and not is_statement
                ):
                    inside.update(node.operands)
            block.statements.reverse()

    def _in_sequence(self, block: CBlock) -> list[Assignment]:
        """Copies happen at once, so each waits for those that read its target. Counters go last."""
        waiting = sorted(block.copies, key=lambda copy: _is_counter(copy[0]))
        reads = {target: set(self.mentioned(value)) - {target} for target, value in waiting}
        done = []
        while waiting:
            read = set[Expr]().union(*reads.values())
            target, value = next((x for x in waiting if x[0] not in read), waiting[0])
            at = [x[0] for x in waiting].index(target)
            stage = value.stage if value.block is block and not value.is_kept else ""
            if target in read:  # they go round in a circle
                for at, (target, value) in enumerate(waiting):
                    spare = Expr(target.type, name=f"next_{target.name or 'value'}")
                    done.append(Assignment(spare, value, stage))
                    waiting[at], reads[target] = (target, spare), set()
            else:
                done.append(Assignment(target, value, stage))
                del waiting[at], reads[target]
        return done

    def _clashes(self) -> dict[Expr, set[Expr]]:
        """For each variable, those that are still needed when it is set."""
        live_in: dict[CBlock, set[Expr]] = {block: set() for block in self.blocks}
        clashes: dict[Expr, set[Expr]] = defaultdict(set)
        has_grown = True
        while has_grown:
            has_grown = False
            for block in reversed(self.blocks):
                live = set(self.mentioned(block.tested)).union(
                    *map(live_in.__getitem__, block.successors)
                )
                for statement in reversed(block.statements):
                    if target := statement.target:
                        live.discard(target)
                        for other in live - {statement.value}:
                            clashes[target].add(other)
                            clashes[other].add(target)
                    live.update(self.mentioned(statement.value))
                has_grown |= len(live) > len(live_in[block]) and len(self.blocks) > 1
                live_in[block] = live
        for each in live_in[self.blocks[0]] | set(self.parameters):  # arrays too
            clashes[each].update(self.parameters)
            if each not in self.parameters:
                self._fixed.add(each)
        return clashes

    def _merge(self) -> None:
        """A value shares the variable that it is copied to, or an earlier one of the same name."""
        self._fixed = set[Expr]()
        clashes = self._clashes()
        statements = [each for block in self.blocks for each in block.statements if each.target]
        self._users.update(
            x.target
            for x in statements
            if x.target and x.target.template is None and x.target.is_kept
        )
        self._users.update(self.parameters)

        def join(a: Expr, b: Expr) -> bool:
            a, b = self.find(a), self.find(b)
            if a is b or a.type != b.type or not self._fixed.isdisjoint((a, b)):
                return False
            if a in self._users and b in self._users and a.name != b.name:
                return False
            if any(self.find(each) is b for each in clashes[a]):
                return False
            if b in self.parameters or (
                a not in self.parameters
                and b.name
                and (
                    not a.name or (b in self._users and a not in self._users and b.template is None)
                )
            ):
                a, b = b, a
            self._merged[b] = a
            clashes[a] |= clashes[b]
            return True

        for each in reversed(statements):  # so that a loop's own copies come first
            if each.target and (each.value.is_kept or each.value.template is None):
                join(each.target, each.value)
        for block in self.blocks:
            latest: dict[str | None, Expr] = {}
            for each in block.statements:
                if each.target in self._users and each.target:
                    name = each.target.name
                    earlier = [x for x in self.mentioned(each.value) if x.name == name]
                    any(join(x, each.target) for x in [*earlier, latest.get(name)] if x)
                    latest[name] = each.target
        for block in self.blocks:
            block.statements = [
                each
                for each in block.statements
                if not each.target or self.find(each.target) is not self.find(each.value)
            ]


def _is_counter(variable: Expr) -> bool:
    return not variable.type.lanes and not variable.type.element.is_float
