"""A named instruction: one step for the learner, however many primitives it takes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar, cast

from vectutor.support.caller import Caller
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type

from .op import Op, current_stage, map_values, operands_of
from .parameters import REQUIRED, Parameter
from .primitive import tracing
from .recipe import Recipe, Returned
from .recording import current_recorder
from .trace import run_now
from .value import Value

R = TypeVar("R", bound=Returned, covariant=True)


class WantsError(Exception):
    """Raised in a body with what it wanted and did not get. The instruction adds its name."""


@dataclass(frozen=True, eq=False, repr=False)
class Instruction(Generic[R]):
    """Call it to run it now, or, while a `Recorder` is set, to add it to a program.

    `body` gets one argument for each parameter: operands as Values whose lanes it cannot see, and
    immediates as numbers. It works with primitives and other instructions, and returns a value, a
    tuple or None. It stores at most once, so that a failed store changes nothing.
    """

    name: str
    parameters: tuple[Parameter, ...]
    body: Callable[..., R]
    meaning: str | Callable[..., str]  # one sentence, or a function of the arguments that gives one
    _: KW_ONLY
    doc: str = ""  # the per-lane formula, and anything else for help()
    isa: str = "vector"
    kind: str = "arithmetic"  # for counting: load, store, shuffle, arithmetic, reduce, convert...
    syntax: str = ""  # how Python writes it, if not as a call: "{} + {}"
    quiet: bool = False  # bookkeeping, such as `px + 3`, that the stepper folds away

    def __call__(self, *given: object, **named: object) -> R:
        arguments = self.bind(given, named)
        if tracing.get() is not None:  # inside another instruction, it is just more primitives
            return self.expand(arguments)
        recipe, recorder = self.recipe(arguments), current_recorder.get()
        op = Op(self, arguments, stage=current_stage.get(), quiet=self.quiet)
        names: Sequence[str | None] = [None] * len(recipe.results)
        if recorder is None or recorder.reads_python:
            caller = Caller(is_call=not self.syntax or self.syntax.endswith(")"))
            if not self.syntax.startswith("{}."):  # a method's call does not list its operand
                caller.name_arguments(given)
            op.site, names = caller.site, caller.result_names(len(names), recipe.returns_tuple)
        if recorder:
            results = recorder.record(op, [result.type for result in recipe.results], names)
        else:
            results = run_now(op, recipe, names)
        if recipe.returns_tuple:
            return cast(R, results)
        return cast(R, results[0] if results else None)

    def expand(self, arguments: Sequence[Any]) -> R:
        """Emit the primitives of the body into the recipe being traced."""
        try:
            return self.body(*arguments)
        except WantsError as error:
            who = self.syntax.format(*self.signature.parameters) or self.name
            raise VectutorError(f"{who} wants {error}.") from None

    def bind(self, given: Sequence[Any], named: dict[str, Any]) -> tuple[Any, ...]:
        """One checked argument for each parameter."""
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
        return _recipe(self, map_values(lambda value: _OperandType(value.type), arguments))

    @cached_property
    def takes_registers(self) -> bool:
        return any(parameter.is_register_list for parameter in self.parameters)

    @cached_property
    def signature(self) -> inspect.Signature:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            [inspect.Parameter(each.name, kind, default=each.default) for each in self.parameters]
        )

    def __repr__(self) -> str:
        return self.name


def instruction(
    name: str,
    *parameters: Parameter,
    meaning: str = "",
    isa: str = "vector",
    kind: str = "arithmetic",
    syntax: str = "",
    quiet: bool = False,
) -> Callable[[Callable[..., R]], Instruction[R]]:
    """Make an Instruction of the body below.

    The first paragraph of its docstring is the sentence that pictures show, and the rest is for
    `help`. A body that serves several instructions is given a `meaning` for each instead.
    """

    def declare(body: Callable[..., R]) -> Instruction[R]:
        sentence, _, doc = inspect.cleandoc(meaning or body.__doc__ or "").partition("\n\n")
        return Instruction(
            name,
            parameters,
            body,
            sentence.replace("\n", " "),
            doc=doc,
            isa=isa,
            kind=kind,
            syntax=syntax,
            quiet=quiet,
        )

    return declare


class _OperandType(NamedTuple):
    """Stands for an operand in the key of a recipe."""

    type: Type


@lru_cache(maxsize=8192)
def _recipe(instruction: Instruction[Returned], key: tuple[Any, ...]) -> Recipe:
    def placeholder(part: object, name: str) -> object:
        if type(part) is tuple:
            return tuple(placeholder(item, name) for item in part)
        return Value(part.type, name) if isinstance(part, _OperandType) else part

    arguments = tuple(map(placeholder, key, instruction.signature.parameters))
    return Recipe(operands_of(arguments), lambda: instruction.expand(arguments))
