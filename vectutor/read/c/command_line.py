"""What a whole program is started with: its arguments, and its standard input."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Value, vec
from vectutor.ir.program import Program
from vectutor.read.example_maker import parameter_name
from vectutor.support.errors import VectutorError
from vectutor.support.types import U8, Type

_PROGRAM_NAME = "./a.out"


class CommandLine(NamedTuple):
    arguments: tuple[str, ...] = ()  # after the program's own name
    stdin: bytes = b""

    @classmethod
    def taken_from(
        cls, inputs: Mapping[str, Any], is_main: bool
    ) -> tuple[CommandLine, dict[str, Any]]:
        """It, and the other inputs. Only main's `argv` is more than the name of a parameter."""
        others = dict(inputs)
        text, words = others.pop("stdin", b""), others.pop("argv", ()) if is_main else ()
        if not isinstance(text, str | bytes):
            raise VectutorError(f"stdin is text or bytes, and got {text!r}.")
        return cls(_words(words), text.encode() if isinstance(text, str) else text), others

    def give_to(self, main: Program) -> None:
        """Make the examples for main's parameters: argc, argv, and an empty environment."""
        pointees = [slot.element.pointee for slot in main.inputs]
        if not pointees or pointees[0] or not all(each and each.pointee for each in pointees[1:]):
            return
        count, *lists = main.inputs
        words = (_PROGRAM_NAME, *self.arguments)
        main.examples[parameter_name(count)] = vec(len(words), count.element, count.name)
        for slot, strings in zip(lists, (words, ()), strict=False):
            texts = [word.encode() + b"\0" for word in strings]
            main.examples[parameter_name(slot)] = _pointers_to(texts, slot)


NO_ARGUMENTS = CommandLine()


def _words(given: object) -> tuple[str, ...]:
    words = given if isinstance(given, list | tuple) else [given]
    if isinstance(given, str):
        try:
            words = shlex.split(given)
        except ValueError as error:
            raise VectutorError(f"For argv: {error}.") from None
    if not all(isinstance(word, str | int | float) and "\0" not in str(word) for word in words):
        raise VectutorError(f"argv is text, or a list of words or numbers, and got {given!r}.")
    return tuple(map(str, words))


def _pointers_to(strings: list[bytes], slot: Value) -> Buffer:
    """A list of them, which ends with a null pointer."""
    text = np.frombuffer(b"".join(strings), np.uint8)
    rows = Buffer(Type(U8, text.shape), text, f"*{slot.name}", storage="static")
    starts = list(itertools.accumulate(map(len, strings), initial=rows.address))
    addresses = np.array([*starts[:-1], 0], np.uint64)
    type = Type(slot.element.pointee or U8, addresses.shape)
    pointers = Buffer(type, addresses, slot.name, storage="static")
    pointers.rows = rows
    return pointers
