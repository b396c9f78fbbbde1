"""What the ops of the vector dialect share."""

import inspect
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vectutor.core import arithmetic
from vectutor.core.errors import VectutorError, did_you_mean
from vectutor.core.instruction import Instruction
from vectutor.core.limits import limits
from vectutor.core.parameters import Parameter
from vectutor.core.types import I1, I64, Shape, Type
from vectutor.core.value import Value, constant

Numbers = tuple[Any, ...]  # all ints, or all Values


def op(kind: str, *parameters: Parameter) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an instruction of a body. Its docstring's first paragraph is shown in pictures."""

    def declare(body: Callable[..., Any]) -> Callable[..., Any]:
        name = f"vector.{body.__name__}"
        meaning, _, doc = inspect.cleandoc(body.__doc__ or "").partition("\n\n")

        def checked(*arguments: Any) -> Any:
            try:
                return body(*arguments)
            except WantsError as error:
                raise VectutorError(f"{name} wants {error}.") from None

        instruction = Instruction(name, parameters, checked, meaning, doc=doc, kind=kind)
        return instruction.function("vectutor.vector")

    return declare


class WantsError(Exception):
    """What an op wanted and did not get; `op` adds its name."""


def want(condition: object, wanted: str, got: object) -> None:
    if not condition:
        raise WantsError(f"{wanted}, and got {list(got) if type(got) is tuple else got}")


def want_type(value: Value, type: Type) -> None:
    want(value.type == type, f"{type} for {value.name or 'an operand'}", value.type)


def want_mask(mask: Value, shape: Shape) -> None:
    want_type(mask, Type(I1, shape))


@dataclass(frozen=True)
class Integers(Parameter):
    """A list of whole numbers, or just one. If `dynamic`, they may be values of the program."""

    least: int | None = 0
    dynamic: bool = False

    @property
    def wants(self) -> str:
        return "whole numbers" + ("" if self.least is None else f" from {self.least} up")

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Numbers | None:
        if value is None and self.default is None:
            return None
        several = isinstance(value, list | tuple | range) or bool(getattr(value, "shape", ()))
        if isinstance(value, range):
            limits.check("lanes", len(value), f"The {self.name} of {who}")
        items = list(value) if several and not isinstance(value, Value) else [value]
        if self.dynamic and any(isinstance(item, Value) for item in items):
            values = [item if isinstance(item, Value) else constant(item, I64) for item in items]
            if any(item.shape or not item.element.is_integer for item in values):
                raise self.refuse(value, who)
            return tuple(values)
        if several and isinstance(value, Value):
            items = value.numpy().tolist()
        for item in items:
            if not isinstance(item, numbers.Integral | Value):
                raise self.refuse(item, who)
            if self.least is not None and int(item) < self.least:
                raise self.refuse(int(item), who)
        return tuple(map(int, items))


@dataclass(frozen=True)
class Sizes(Integers):
    """The shape of a result."""

    least: int | None = 1

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        shape: Any = super().accept(value, who, given)
        if shape:
            limits.check("lanes", Type(I1, shape).lanes, f"The shape {list(shape)} of {who}")
        return shape


@dataclass(frozen=True)
class Choice(Parameter):
    options: Sequence[Any]

    @property
    def wants(self) -> str:
        return f"one of {', '.join(map(repr, self.options))}"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        if not isinstance(value, str | int) or value not in self.options:
            raise self.refuse(value, who, did_you_mean(str(value), map(str, self.options)).strip())
        return value


def index(number: int | Value) -> Value:
    """A whole number, known or not, as an i64."""
    return arithmetic.convert(number, I64) if isinstance(number, Value) else constant(number, I64)
