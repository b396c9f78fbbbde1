"""Loops and ifs in the forms that a person would choose."""

from __future__ import annotations

from .expressions import CHOICE, LEVELS, Assignment, CBlock, Expr
from .lines import WIDTH
from .operators import joined, negation
from .structure import CLoop, If, Item, Label, Leave, Structure
from .types import BOOL
from .variables import Variables

_NEARBY = 32  # statements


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


def _choice(target: Expr, condition: Expr, a: Expr, b: Expr) -> Expr | None:
    """For two ways to set a variable, `&&`, `||` or `?:` if that is as plain."""
    if target.type == BOOL and b.bits == 0:
        return joined(condition, "&&", a)
    if target.type == BOOL and a.bits == 1:
        return joined(condition, "||", b)
    # A bare operand would be converted to the other's type, and not the target's.
    is_plain = all(x.type == target.type and not x.is_braced for x in (a, b))
    if not is_plain or sum(x.width for x in (condition, a, b) if not x.is_variable) > WIDTH // 2:
        return None
    needs = LEVELS["=="], CHOICE + 1, CHOICE
    return Expr(target.type, "{} ? {} : {}", (condition, a, b), level=CHOICE, needs=needs)


class Tidier:
    def __init__(self, structure: Structure, variables: Variables) -> None:
        self.gotos, self.variables = structure.gotos, variables

    def tidied(self, items: list[Item]) -> list[Item]:
        """With no `else` after a jump, and with each loop's test and step in its heading."""
        done: list[Item] = []
        for item in items:
            if isinstance(item, If):
                done += self._tidied_if(item)
            elif isinstance(item, CLoop):
                done.append(self._tidied_loop(item, done))
            elif not isinstance(item, Label) or self.gotos[item.block]:
                done.append(item)
        return done

    def _tidied_if(self, item: If) -> list[Item]:
        condition, then, otherwise = item.condition, *map(self.tidied, (item.then, item.otherwise))
        is_shorter = not _leaves(then) or len(otherwise) < len(then)
        if not then or (_leaves(otherwise) and is_shorter):
            condition, then, otherwise = negation(condition), otherwise, then
        if _leaves(then):
            return [If(condition, then), *otherwise]
        match then, otherwise:
            case [Assignment(Expr() as x, a, stage)], [Assignment(Expr() as y, b)] if (
                self.variables.find(x) is self.variables.find(y)
                and (choice := _choice(x, condition, a, b))
            ):
                return [Assignment(x, choice, stage)]
        return [If(condition, then, otherwise)] if then else []

    def _tidied_loop(self, loop: CLoop, before: list[Item]) -> CLoop:
        body = self.tidied(loop.body)
        if body and (condition := _exit_test(body[0])):
            loop = CLoop(body[1:], condition)
        elif body and (condition := _exit_test(body[-1])) and not _continues(body):
            return CLoop(body[:-1], condition, tests_last=True)
        else:
            return CLoop(body)
        if not _continues(body) and (step := self._take_step(condition, loop.body)):
            assert step.target
            loop.step, loop.start = step, self._take_start(self.variables.find(step.target), before)
            if loop.body and isinstance(label := loop.body[-1], Label):
                self._continue_for(label.block, loop.body)
        return loop

    def _take_step(self, condition: Expr, body: list[Item]) -> Assignment | None:
        """What changes a variable of the test last of all, or may as well."""
        mentioned, read, written = self.variables.mentioned, set[Expr](), set[Expr]()
        for at, item in reversed([*enumerate(body)][-_NEARBY:]):
            if not (isinstance(item, Assignment) and item.target) or item.value.is_effect:
                break
            counter, needed = self.variables.find(item.target), set(mentioned(item.value))
            is_free = counter not in read | written and needed.isdisjoint(written)
            if is_free and counter in needed and counter in mentioned(condition):
                del body[at]
                return item
            read |= needed
            written.add(counter)
        return None

    def _take_start(self, counter: Expr, before: list[Item]) -> Assignment | None:
        """What sets the counter just before its loop. A number may come past other assignments."""
        for at, item in reversed([*enumerate(before)][-_NEARBY:]):
            if not isinstance(item, Assignment):
                break
            if item.target and self.variables.find(item.target) is counter:
                if item is not before[-1] and item.value.bits is None:
                    break
                del before[at]
                return item
            if counter in self.variables.mentioned(item.value):
                break
        return None

    def _continue_for(self, step: CBlock, items: list[Item]) -> None:
        """A jump to the step of a `for` is a `continue`, unless it is from an inner loop."""
        for item in items:
            if isinstance(item, If):
                self._continue_for(step, item.then + item.otherwise)
            elif isinstance(item, Leave) and item.target is step:
                item.word, item.target = "continue", None
                self.gotos[step] -= 1
