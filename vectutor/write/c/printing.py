"""A function's loops, ifs and statements, as lines of text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from .expressions import Assignment, CBlock, Expr
from .lines import INDENT, comment, wrapped
from .names import free_name
from .structure import CLoop, If, Item, Label, Leave, Structure
from .tidying import Tidier
from .types import scalar
from .variables import Variables


class Printer:
    def __init__(self, entry: CBlock, parameters: list[Expr], outer: Collection[str]) -> None:
        self.variables = Variables(entry, parameters)
        self.structure = Structure(entry)
        self.names: dict[Expr, str] = {}
        self.scopes: list[set[str]] = [set(outer)]
        self.labels: dict[CBlock, str] = {}
        self.stage, self.temporaries = "", 0
        targets = (each.target for block in self.variables.blocks for each in block.statements)
        self.users_names = {each.name or "" for each in targets if each and each.is_users}
        for parameter in parameters:
            self.declare(parameter)

    def declare(self, variable: Expr) -> str:
        if not variable.name:
            self.temporaries += 1
            while f"t{self.temporaries}" in self.users_names:
                self.temporaries += 1
        others = set() if variable.is_users else self.users_names
        name = free_name(variable.name or f"t{self.temporaries}", others, *self.scopes)
        self.names[variable] = name
        self.scopes[-1].add(name)
        return name

    def lines(self, arrays: list[tuple[Expr, int, int]]) -> list[str]:
        items = Tidier(self.structure, self.variables).tidied(self.structure.items)
        if items and isinstance(items[-1], Leave) and items[-1].word == "return":
            items = items if items[-1].value else items[:-1]
        targets = (block for block in self.structure.order if self.structure.gotos[block])
        self.labels = {block: f"label{number}" for number, block in enumerate(targets, 1)}
        self.totals = Counter(self._mentions(items))
        lines = []
        for array, length, alignment in arrays:
            if self.totals[array] and (element := array.type.element.pointee):
                aligned = f"_Alignas({alignment}) " if alignment > element.size else ""
                lines.append(f"{aligned}{scalar(element).declare(self.declare(array))}[{length}];")
        if self.structure.goes_back:  # past a declaration, it would lose the value
            lines += [self._bare(each) for each in self.totals if each not in self.names]
        return [INDENT + line for line in lines] + self._sequence(items, INDENT)

    def _mentions(self, items: Iterable[Item | None]) -> Iterator[Expr]:
        mentioned = self.variables.mentioned
        for item in items:
            if isinstance(item, Assignment):
                yield from mentioned(item.value)
                yield from [self.variables.find(item.target)] if item.target else ()
            elif isinstance(item, If):
                yield from mentioned(item.condition)
                yield from self._mentions(item.then + item.otherwise)
            elif isinstance(item, CLoop):
                yield from mentioned(item.condition)
                yield from self._mentions([item.start, item.step, *item.body])
            elif isinstance(item, Leave):
                yield from mentioned(item.value)

    def _bare(self, variable: Expr) -> str:
        return f"{variable.type.declare(self.declare(variable))};"

    def _undeclared(self, item: Item) -> list[Expr]:
        """The variables that an if or a loop mentions first, and that no one part of it owns."""
        parts: list[list[Item]] = []
        if isinstance(item, If):
            parts = [item.then, item.otherwise]
        elif isinstance(item, CLoop):
            parts = [item.body]
        else:
            return []
        owned = {
            x
            for part in parts
            for x, n in Counter(self._mentions(part)).items()
            if n == self.totals[x]
        }
        counts = Counter(self._mentions([item]))
        if isinstance(item, CLoop) and item.start and item.start.target:
            counter = self.variables.find(item.start.target)
            owned.add(counter) if counts[counter] == self.totals[counter] else None
        return [each for each in counts if each not in self.names and each not in owned]

    def _sequence(self, items: list[Item], indent: str) -> list[str]:
        lines: list[str] = []
        for item in items:
            if isinstance(item, CLoop) and (start := item.start) and start.target:
                counter = self.variables.find(start.target)
                if counter in self._undeclared(item):  # it outlives the loop
                    lines.append(f"{indent}{self._assignment(start)};")
                    item.start = None
                    self.totals[counter] -= 1
            lines += [indent + self._bare(each) for each in self._undeclared(item)]
            if isinstance(item, Assignment):
                if item.stage and item.stage != self.stage:
                    lines += [""] * bool(lines) + [indent + comment(item.stage)]
                    self.stage = item.stage
                lines += wrapped(f"{self._assignment(item)};", indent)
            elif isinstance(item, If):
                lines += self._if(item, indent)
            elif isinstance(item, CLoop):
                lines += self._loop(item, indent)
            elif isinstance(item, Label):
                label = self.labels.get(item.block)
                lines += [f"{indent[len(INDENT) :]}{label}:;"] if label else []
            else:
                lines += wrapped(self._leave(item), indent)
        return lines

    def _leave(self, item: Leave) -> str:
        what = self.labels[item.target] if item.target else item.value and self.text(item.value)
        return f"{item.word} {what};" if what else f"{item.word};"

    def _nested(self, items: list[Item], indent: str) -> list[str]:
        self.scopes.append(set())
        lines = self._sequence(items, indent + INDENT)
        self.scopes.pop()
        return lines

    def _if(self, item: If, indent: str) -> list[str]:
        heading = f"if ({self.text(item.condition)})"
        if not item.otherwise and len(item.then) == 1 and isinstance(item.then[0], Leave):
            return wrapped(f"{heading} {self._leave(item.then[0])}", indent)
        lines = [*wrapped(heading + " {", indent), *self._nested(item.then, indent)]
        while len(item.otherwise) == 1 and isinstance(inner := item.otherwise[0], If):
            if self._undeclared(inner):
                break
            lines += wrapped(f"}} else if ({self.text(inner.condition)}) {{", indent)
            lines += self._nested(inner.then, indent)
            item = inner
        if item.otherwise:
            lines += [f"{indent}}} else {{", *self._nested(item.otherwise, indent)]
        return [*lines, f"{indent}}}"]

    def _loop(self, loop: CLoop, indent: str) -> list[str]:
        self.scopes.append(set())
        start = self._assignment(loop.start) if loop.start else ""
        condition = self.text(loop.condition) if loop.condition else ""
        heading, ending = f"while ({condition}) {{" if condition else "for (;;) {", "}"
        if loop.tests_last:
            heading, ending = "do {", f"}} while ({condition});"
        elif loop.step:
            heading = f"for ({start}; {condition}; {self._assignment(loop.step)}) {{"
        lines = [*wrapped(heading, indent), *self._nested(loop.body, indent), indent + ending]
        self.scopes.pop()
        return lines

    def _assignment(self, statement: Assignment) -> str:
        value = statement.value
        if not statement.target:
            if value.template == "{} = {}":
                return self._update(self.text(value.operands[0]), value.operands[1])
            return self.text(value)
        target = self.variables.find(statement.target)
        if target in self.names:
            return self._update(self.names[target], value)
        text = self.text(value)
        if value.is_braced and not value.is_kept:
            text = text.removeprefix(f"({target.type.spelling})")
        return f"{target.type.declare(self.declare(target))} = {text}"

    def _update(self, place: str, value: Expr) -> str:
        is_operator = value.symbol in ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")
        if value.is_kept or not is_operator or self.text(value.operands[0]) != place:
            return f"{place} = {self.text(value)}"
        change = self.text(value.operands[1])
        if change == "1" and value.symbol in "+-" and not value.type.lanes and place[0] != "*":
            return place + 2 * value.symbol
        return f"{place} {value.symbol}= {change}"

    def text(self, expr: Expr, least: int = 0) -> str:
        if expr.is_kept or expr.template is None:
            return self.names[self.variables.find(expr)]
        if expr.template == "{}":
            return self.text(expr.operands[0], least)
        needs = [*expr.needs, *[0] * len(expr.operands)]
        text = expr.template.format(*map(self.text, expr.operands, needs))
        return f"({text})" if expr.level < least else text
