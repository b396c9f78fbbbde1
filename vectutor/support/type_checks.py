"""Holds the arguments of a public function to its annotations, so that a slip is named at once."""

import functools
import inspect
import numbers
import operator
import os
import reprlib
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from .errors import VectutorError, did_you_mean

P = ParamSpec("P")
R = TypeVar("R")

# The number in an `Annotated` is the least that is allowed.
Natural = Annotated[int, 0]
Positive = Annotated[int, 1]

_WORDS: dict[object, str] = {
    type(None): "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    np.ndarray: "an array of numbers",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
}


def type_checked(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse a call that does not suit the signature. The body gets the types that it declares."""
    who = function.__name__

    @functools.wraps(function)
    def call(*given: P.args, **named: P.kwargs) -> R:
        bound = bind(function, given, named)
        for name, value in bound.arguments.items():
            kind, hint = bound.signature.parameters[name].kind, _hints(function).get(name, Any)
            if kind is inspect.Parameter.VAR_POSITIONAL:
                value = tuple(accept(each, hint, who, f"each of its {name}") for each in value)
            elif kind is inspect.Parameter.VAR_KEYWORD:
                value = {key: accept(each, hint, who, key) for key, each in value.items()}
            else:
                value = accept(value, hint, who, name)
            bound.arguments[name] = value
        return function(*bound.args, **bound.kwargs)

    return call


def bind(
    function: Callable[..., object], given: Sequence[object], named: Mapping[str, object]
) -> inspect.BoundArguments:
    """The arguments by parameter, or an error that says what the function takes."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        message = f"There is no telling what {function!r} takes. Call it from a def or a lambda."
        raise VectutorError(message) from None
    try:
        return signature.bind(*given, **named)
    except TypeError as error:
        known = {
            name: str(each.replace(annotation=each.empty, default=each.empty))
            for name, each in signature.parameters.items()
            if name != "self"
        }
        advice = "".join(did_you_mean(name, known) for name in named if name not in known)
        who = getattr(function, "__qualname__", "The function").rpartition("<locals>.")[2]
        raise VectutorError(
            f"{who} takes ({', '.join(known.values())}): {error}.{advice}"
        ) from None


def accept(value: object, hint: Any, who: str, name: str) -> Any:
    """`value` as the type `hint`, or an error that says what `who` wants for `name`."""
    choices = get_args(hint) if get_origin(hint) in (types.UnionType, Union) else (hint,)
    for choice in choices:
        with suppress(TypeError, ValueError):
            return _converted(value, choice)
    wanted = " or ".join(map(_in_words, choices))
    raise VectutorError(f"{who} wants {wanted} for {name}, and got {_shown(value)}.")


@functools.cache
def _hints(function: Callable[..., object]) -> dict[str, Any]:
    return get_type_hints(function, include_extras=True)


def _converted(value: Any, hint: Any) -> Any:
    """As lenient as Python: numpy's numbers are numbers, and anything iterable is a sequence."""
    kind = get_origin(hint) or hint
    if kind is Annotated:
        plain, least = get_args(hint)
        if (number := _converted(value, plain)) >= least:
            return number
    elif kind is int:
        return operator.index(value)
    elif kind is bool and isinstance(value, numbers.Integral | np.bool_):
        return bool(value)
    elif kind is np.ndarray and value is not None:  # which numpy would take for a NaN
        return np.ma.filled(np.asanyarray(value, float), np.nan)  # a masked number is none
    elif kind is Sequence and isinstance(value, Iterable):
        return tuple(_converted(each, *get_args(hint)) for each in value)
    elif kind is Any or isinstance(value, numbers.Real if kind is float else kind):
        return value
    raise TypeError


def _in_words(hint: Any) -> str:
    kind = get_origin(hint) or hint
    if kind is Annotated:
        plain, least = get_args(hint)
        return f"{_in_words(plain)} from {least} up"
    if kind is Sequence:
        [item] = get_args(hint)
        return "a list" if item is Any else f"a list of {_in_words(item).removeprefix('a ')}s"
    return _WORDS.get(kind, f"a {kind.__name__}")


def _shown(value: object) -> str:
    is_plain = isinstance(value, numbers.Number | str | bytes | list | tuple | None)
    return reprlib.repr(value) if is_plain else f"a {type(value).__name__}"
