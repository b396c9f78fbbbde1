"""What a rule is given: one op, and a way to look around it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from vectutor.core.op import Op
from vectutor.core.value import Value, Vec
from vectutor.ir.builder import fold_constants
from vectutor.support.errors import UnknownNameError, VectutorError
from vectutor.support.type_checks import type_checked
from vectutor.support.types import Array

from .editor import Editor

# The op's new results; or new values by old, which may be other ops'; or why not; or None.
Outcome = Value | Sequence[Value] | Mapping[Value, Value] | str | None
Pattern = Callable[["Match"], Outcome]


class Match:
    """One op of a program. Its arguments are attributes, by parameter name: `op.mask`."""

    def __init__(self, op: Op, editor: Editor) -> None:
        self.op, self._editor = op, editor
        self.sentence = ""

    @property
    def name(self) -> str:
        """The instruction, such as "vector.gather" or "arith.add", in any source language."""
        return self.op.instruction.name

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.op.arguments

    @property
    def result(self) -> Value:
        if len(self.op.results) != 1:
            raise VectutorError(f"{self.name} has {len(self.op.results)} results, not one.")
        result: Value = self.op.results[0]
        return result

    def __getattr__(self, name: str) -> Any:
        names = [parameter.name for parameter in self.op.instruction.parameters]
        if name not in names:
            raise UnknownNameError(
                f"{self.name} has no {name}; its arguments are {', '.join(names)}. A rule is "
                "called on every op, so test op.name first."
            )
        return self.arguments[names.index(name)]

    def definition(self, value: Value | None) -> Match | None:
        """The op that gives a value; None for an input, a constant, or an argument left out."""
        op = self._editor.definitions.get(value) if isinstance(value, Value) else None
        return Match(op, self._editor) if op else None

    def users(self, value: Value) -> list[Match | None]:
        """The op at each use of a value; None stands for a return, a jump or a call."""
        users = self._editor.users[value] if isinstance(value, Value) else []
        return [Match(user, self._editor) if isinstance(user, Op) else None for user in users]

    def program_values(self) -> list[Value]:
        """Every value that the program has now, in an order that a rerun repeats."""
        blocks = [block for function in self._editor.functions for block in function.blocks]
        made = (
            value for block in blocks for op in block.ops for value in (*op.operands, *op.results)
        )
        return [*(value for block in blocks for value in block.inputs), *made]

    def constant(self, value: Value | None) -> Array | None:
        """The lanes of a value, if they are the same on every run."""
        known = self.folded(value) if isinstance(value, Value) else None
        return known.numpy() if isinstance(known, Vec) and not known.element.pointee else None

    @type_checked
    def explain(self, sentence: str) -> None:
        """Say what changes and why that is legal, in place of the rule's docstring."""
        self.sentence = sentence

    def folded(self, value: Value) -> Value:
        """A constant with the lanes of `value` if it is computed from constants, or else itself."""
        known: dict[Value, Vec] = {}
        waiting = [value]
        while waiting:
            wanted = waiting.pop()
            if isinstance(wanted, Vec) or wanted in known:
                continue
            op = self._editor.definitions.get(wanted)
            if op is None or not op.recipe.is_pure:
                return value
            if any(operand.element.pointee for operand in op.operands):
                return value  # an address differs from run to run
            operands = [known.get(operand, operand) for operand in op.operands]
            if missing := [operand for operand in operands if not isinstance(operand, Vec)]:
                waiting += [wanted, *missing]
                continue
            known.update(zip(op.results, fold_constants(op, operands), strict=True))
        return known.get(value, value)

    def __repr__(self) -> str:
        return repr(self.op)


def only(name: str) -> Callable[[Pattern], Pattern]:
    """Keep a pattern to the ops of one instruction."""

    def restrict(pattern: Pattern) -> Pattern:
        return functools.wraps(pattern)(lambda op: pattern(op) if op.name == name else None)

    return restrict
