"""A flag, such as `nsw`, is a promise about an op. A lane that breaks it is poison."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from vectutor.support.types import Type

from .moves import poison_where
from .recipe import Recipe
from .value import Value


class Flag(NamedTuple):
    """With no `is_broken`, it only gives a compiler some freedom, as `reassoc` does."""

    name: str
    is_broken: Callable[..., Value] | None = None  # the lanes, given the result and the operands
    fault: str = ""  # what has happened in such a lane


@lru_cache(maxsize=1024)
def flag_check(flags: tuple[Flag, ...], types: tuple[Type, ...]) -> Recipe:
    """From an op's result and operands, which have these types, to the result with its poison."""
    inputs = [Value(type) for type in types]

    def body() -> Value:
        result = inputs[0]
        for flag in flags:
            if flag.is_broken:
                result = poison_where(flag.is_broken(*inputs), result, flag.fault)
        return result

    return Recipe(inputs, body)
