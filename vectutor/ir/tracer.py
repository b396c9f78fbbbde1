"""Turns a Python function into a Program."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec, vec
from vectutor.support.encoding import encode
from vectutor.support.errors import VectutorError

from .builder import Builder
from .program import Program


def program(function: Callable[..., Any], *examples: Any) -> Program:
    """Trace `function` into a Program. Nothing runs: the function sees types, and no lanes.

    There is one example for each argument: a vector, a buffer, a number or a numpy array. It gives
    the input its type, its name and its default.
    """
    if not callable(function):
        raise VectutorError(f"vt.program wants a function first, and got {function!r}.")
    name = getattr(function, "__name__", "kernel").strip("<>")
    signature = inspect.signature(function)
    try:
        bound = signature.bind(*examples)
    except TypeError as error:
        raise VectutorError(
            f"vt.program needs an example for each argument of {name}{signature}: {error}."
        ) from None
    parameters = []
    for key, value in bound.arguments.items():
        variadic = signature.parameters[key].kind is inspect.Parameter.VAR_POSITIONAL
        parameters += [f"{key}{i}" for i in range(len(value))] if variadic else [key]
    defaults = list(map(_default, examples, parameters))
    distinct = len({default.name for default in defaults}) == len(defaults)
    with Builder(name, reads_python=True) as builder:
        for parameter, default in zip(parameters, defaults, strict=True):
            builder.input(parameter, default, default.name if distinct else None)
        results = as_tuple(function(*builder.program.inputs))
    for result in results:
        if not isinstance(result, Value):
            raise VectutorError(
                f"{name} must return a vector, a tuple of vectors or None, and it returned "
                f"{'a numpy array' if isinstance(result, np.ndarray) else repr(result)}."
            )
    return builder.finish(*results)


def _default(example: Any, parameter: str) -> Vec | Buffer:
    if isinstance(example, Buffer):
        return example.copy()  # so that later stores do not change the program
    if isinstance(example, Vec) and example.element.pointee and not example.shape:
        return Buffer(*encode(example.numpy(), None, "buffer_bytes"))
    return example if isinstance(example, Vec) else vec(example, name=parameter)
