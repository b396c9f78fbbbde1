"""A function's loops, ifs and statements, as lines of text."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from .expressions import Assignment, CBlock, Expr
from .names import comment, free_name
from .operators import negation
from .structure import CLoop, If, Item, Label, Leave, Structure
from .types import scalar
from .variables import Variables

WIDTH, INDENT = 100, "    "


def wrapped(line: str, indent: str = "") -> list[str]:
    """Broken after commas."""
    pieces = re.sub(r"(?<!,) ", "\0", line)
    lines = textwrap.wrap(
        pieces,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [each.replace("\0", " ") for each in lines]


def _leaves(items: list[Item]) -> bool:
    return bool(items) and isinstance(items[-1], Leave)


def _continues(items: list[Item]) -> bool:
    return any(
        _continues(each.then + each.otherwise)
        if isinstance(each, If)
        else isinstance(each, Leave) and each.word == "continue"
        for each in items
    )


def _exit_test(item: Item) -> Expr | None:
    """For `if (c) break;`, the condition for going on."""
    match item:
        case If(condition, [Leave("break")], []):
            return negation(condition)
    return None


class Printer:
    def __init__(self, entry: CBlock, parameters: list[Expr], outer: Collection[str]) -> None:
        self.variables = Variables(entry, parameters)
        self.structure = Structure(entry)
        self.names: dict[Expr, str] = {}
        self.scopes: list[set[str]] = [set(outer)]
        self.labels = {
            block: f"label{number}"
            for number, block in enumerate(
                (each for each in self.structure.order if each in self.structure.labelled), 1
            )
        }
        self.stage, self.temporaries = "", 0
        for parameter in parameters:
            self.declare(parameter)

    def declare(self, variable: Expr) -> str:
        if not variable.name:
            self.temporaries += 1
        name = free_name(variable.name or f"t{self.temporaries}", *self.scopes)
        self.names[variable] = name
        self.scopes[-1].add(name)
        return name

    def lines(self, arrays: list[tuple[Expr, int, int]]) -> list[str]:
        items = self._tidied(self.structure.items)
        if items and isinstance(items[-1], Leave) and items[-1].word == "return":
            items = items if items[-1].value else items[:-1]
        self.totals = Counter(self._mentions(items))
        lines = []
        for array, length, alignment in arrays:
            if self.totals[array] and (element := array.type.element.pointee):
                aligned = f"_Alignas({alignment}) " if alignment > element.size else ""
                lines.append(f"{aligned}{scalar(element).declare(self.declare(array))}[{length}];")
        if self.structure.goes_back:  # past a declaration, it would lose the value
            lines += [self._bare(each) for each in self.totals if each not in self.names]
        return [INDENT + line for line in lines] + self._sequence(items, INDENT)

    def _tidied(self, items: list[Item]) -> list[Item]:
        """With no `else` after a jump, and with each loop's test and step in its heading."""
        done: list[Item] = []
        for item in items:
            if isinstance(item, If):
                done += self._tidied_if(item)
            elif isinstance(item, CLoop):
                done.append(self._tidied_loop(item, done))
            elif not isinstance(item, Label) or item.block in self.labels:
                done.append(item)
        return done

    def _tidied_if(self, item: If) -> list[Item]:
        condition, then, otherwise = item.condition, *map(self._tidied, (item.then, item.otherwise))
        is_shorter = not _leaves(then) or len(otherwise) < len(then)
        if not then or (_leaves(otherwise) and is_shorter):
            condition, then, otherwise = negation(condition), otherwise, then
        if _leaves(then):
            return [If(condition, then), *otherwise]
        return [If(condition, then, otherwise)] if then else []

    def _tidied_loop(self, loop: CLoop, before: list[Item]) -> CLoop:
        body = self._tidied(loop.body)
        if body and (condition := _exit_test(body[0])):
            loop = CLoop(body[1:], condition)
        elif body and (condition := _exit_test(body[-1])) and not _continues(body):
            return CLoop(body[:-1], condition, tests_last=True)
        else:
            return CLoop(body)
        last, find = loop.body[-1] if loop.body else None, self.variables.find
        if isinstance(last, Assignment) and last.target and not _continues(body):
            counter = find(last.target)
            if counter in set(self.variables.mentioned(condition)):
                loop.body, loop.step = loop.body[:-1], last
                first = before[-1] if before else None
                if isinstance(first, Assignment) and first.target and find(first.target) is counter:
                    loop.start = first
                    before.pop()
        return loop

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
                lines.append(f"{indent[len(INDENT) :]}{self.labels[item.block]}:;")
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
        text = self.text(value)
        if not statement.target:
            return text
        target = self.variables.find(statement.target)
        if target not in self.names:
            if value.is_braced and not value.is_kept:
                text = text.removeprefix(f"({target.type.spelling})")
            return f"{target.type.declare(self.declare(target))} = {text}"
        name = self.names[target]
        is_operator = value.symbol in ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")
        if is_operator and not value.is_kept and self.variables.find(value.operands[0]) is target:
            change = self.text(value.operands[1])
            if change == "1" and value.symbol in "+-" and not target.type.lanes:
                return name + 2 * value.symbol
            return f"{name} {value.symbol}= {change}"
        return f"{name} = {text}"

    def text(self, expr: Expr, least: int = 0) -> str:
        if expr.is_kept or expr.template is None:
            return self.names[self.variables.find(expr)]
        if expr.template == "{}":
            return self.text(expr.operands[0], least)
        needs = [*expr.needs, *[0] * len(expr.operands)]
        text = expr.template.format(*map(self.text, expr.operands, needs))
        return f"({text})" if expr.level < least else text
