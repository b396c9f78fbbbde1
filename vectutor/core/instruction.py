"""A named instruction: one step for the learner, however many primitives it takes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .errors import VectutorError
from .parameters import REQUIRED, Parameter, Registers
from .program import Op, building, current_stage, map_values, operands_of
from .recipe import Recipe, tracing
from .site import Caller
from .trace import Step
from .types import Type
from .value import Value


@dataclass(frozen=True, eq=False, repr=False)
class Instruction:
    """Call it to run it now, or, inside a `Builder`, to add it to a program.

    `body` gets one argument for each parameter: operands as Values whose lanes it cannot see, and
    immediates as numbers. It works with primitives and other instructions, and returns a value, a
    tuple or None. It stores at most once, so that a failed store changes nothing.
    """

    name: str
    parameters: tuple[Parameter, ...]
    body: Callable[..., Any]
    meaning: str | Callable[..., str]  # one sentence, or a function of the arguments that gives one
    _: KW_ONLY
    doc: str = ""  # the per-lane formula, and anything else for help()
    isa: str = "vector"
    kind: str = "arithmetic"  # for counting: load, store, shuffle, arithmetic, reduce, convert...
    syntax: str = ""  # how Python writes it, if not as a call: "{} + {}"
    quiet: bool = False  # bookkeeping, such as `px + 3`, that the stepper folds away

    def __call__(self, *given: Any, **named: Any) -> Any:
        arguments = self.bind(given, named)
        if tracing.get() is not None:
            return self.body(*arguments)
        recipe, builder = self.recipe(arguments), building.get()
        op = (Op if builder else Step)(self, arguments, stage=current_stage.get(), quiet=self.quiet)
        names: Sequence[str | None] = [None] * len(recipe.results)
        if builder is None or builder.reads_python:
            caller = Caller(is_call=not self.syntax.startswith(("{} ", "{}[", "-", "~")))
            if not self.syntax.startswith("{}."):
                caller.name_arguments(given)
            op.site, names = caller.site, caller.result_names(len(names), recipe.returns_tuple)
        if builder:
            builder.append(op, [result.type for result in recipe.results], names)
        elif isinstance(op, Step):
            op.run(recipe, names)
        return op.results if recipe.returns_tuple else op.results[0] if op.results else None

    def bind(self, given: Sequence[Any], named: dict[str, Any]) -> tuple[Any, ...]:
        omitted = self.parameters[len(given) :]
        if omitted and not named and omitted[0].default is not REQUIRED:  # Signature.bind is slow
            given = [*given, *[parameter.default for parameter in omitted]]
        if named or len(given) != len(self.parameters):
            try:
                bound = self.signature.bind(*given, **named)
            except TypeError as error:
                names = ", ".join(parameter.name for parameter in self.parameters)
                raise VectutorError(f"{self.name} takes ({names}): {error}.") from None
            bound.apply_defaults()
            given = bound.args
        arguments = dict(zip(self.signature.parameters, given, strict=True))
        for parameter in self.parameters:
            value = arguments[parameter.name]
            arguments[parameter.name] = parameter.accept(value, self.name, arguments)
        return tuple(arguments.values())

    def recipe(self, arguments: tuple[Any, ...]) -> Recipe:
        """The primitives for these immediates and these types of operand."""
        return _recipe(self, map_values(lambda value: _Slot(value.type), arguments))

    @cached_property
    def takes_registers(self) -> bool:
        return any(isinstance(parameter, Registers) for parameter in self.parameters)

    @cached_property
    def signature(self) -> inspect.Signature:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            [inspect.Parameter(each.name, kind, default=each.default) for each in self.parameters]
        )

    def function(self, module: str) -> Callable[..., Any]:
        """A plain function, which `help` and editors understand. `.instruction` leads back."""

        def call(*given: Any, **named: Any) -> Any:
            return self(*given, **named)

        call.__name__ = call.__qualname__ = self.name.rpartition(".")[2]
        call.__module__ = module
        summary = self.meaning if isinstance(self.meaning, str) else ""
        call.__doc__ = f"{summary}\n\n{self.doc}".strip()
        vars(call).update(__signature__=self.signature, instruction=self)
        return call

    def __repr__(self) -> str:
        return self.name


class _Slot(NamedTuple):
    """Stands for an operand in the key of a recipe."""

    operand: Type


@lru_cache(maxsize=8192)
def _recipe(instruction: Instruction, key: tuple[Any, ...]) -> Recipe:
    def placeholder(part: Any, name: str) -> Any:
        if type(part) is tuple:
            return tuple(placeholder(item, name) for item in part)
        return Value(part.operand, name) if isinstance(part, _Slot) else part

    arguments = tuple(map(placeholder, key, instruction.signature.parameters))
    return Recipe(operands_of(arguments), lambda: instruction.body(*arguments))
