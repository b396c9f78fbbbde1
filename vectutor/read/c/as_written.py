"""Keeps clang's passes from tidying away a fault in code that is to run as it was written.

Inlining and keeping variables in registers take a program to be right. They delete a store past
the end of an array, fold a sum that overflows, and give a variable that was never set whichever
value suits them. So such things are hidden behind calls that no pass can see through, and put
back afterwards.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable

from vectutor.read.c.unsafe_locals import unsafe_locals
from vectutor.read.llvm.entities import Entities
from vectutor.read.source import Source

_DECLARATIONS = "".join(
    f"declare void @vectutor.{name}()\n" for name in ("add", "sub", "mul", "undef")
)
_LOCAL = r"%[-\w$.]+"
_GAINED = r"(?:noundef |range\([^)]*\) )*"  # what inlining may add to a call
# Each of these starts with its line, so that none matches in a string.
_SIGNED = re.compile(
    rf"(?m)^(  {_LOCAL}) = (add|sub|mul) nsw (i\d+) ({_LOCAL}|-?\d+), ({_LOCAL}|-?\d+)(?=,|$)"
)
_HIDDEN_SIGNED = re.compile(
    rf"(?m)^(  {_LOCAL}) = call {_GAINED}(i\d+) @vectutor\.(add|sub|mul)"
    rf"\(\2 {_GAINED}(.+?), \2 {_GAINED}(.+?)\)(?: #\d+)?(?=,|$)"
)
_CONSTANT = re.compile(r"(?m)^(@\S+ = [a-z_ ]*?)constant ")
_HIDDEN_CONSTANT = re.compile(r"(?m)^(@\S+ = [a-z_ ]*?)externally_initialized constant ")
_REGISTER = re.compile(rf"(?m)^  ({_LOCAL}) = alloca (\w+|<\d+ x \w+>), align")
_SCOPE_START = re.compile(rf"(?m)^  call void @llvm\.lifetime\.start\.p0\(ptr ({_LOCAL})\).*\n")
_FUNCTION = re.compile(r"(?ms)^define .*?^}")
_SCAFFOLD = re.compile(r"(?m)^(?:  .* @vectutor\.(?:undef|keep)|declare .* @vectutor\.\w+)\(.*\n")

Passes = Callable[..., str]  # from IR, and the names of passes to leave out, to IR


def tidied(ir: str, passes: Passes) -> str:
    """The front end's IR, with helpers inlined and with variables in registers where it is safe."""
    ir = _SIGNED.sub(r"\1 = call \3 @vectutor.\2(\3 \4, \3 \5)", ir)
    ir = _CONSTANT.sub(r"\1externally_initialized constant ", ir)
    ir = passes(_FUNCTION.sub(lambda function: _unset(function[0]), ir) + _DECLARATIONS, "sroa")
    ir = passes(_kept_in_memory(ir))
    ir = _HIDDEN_SIGNED.sub(r"\1 = \3 nsw \2 \4, \5", ir)
    ir = re.sub(r"%vectutor\.undef[\w.]*", "undef", _SCAFFOLD.sub("", ir))
    return _HIDDEN_CONSTANT.sub(r"\1constant ", ir)


def _unset(function: str) -> str:
    """Each scalar or vector variable starts its scope with a value that passes cannot choose."""
    types, numbers = dict(_REGISTER.findall(function)), itertools.count()

    def start(marker: re.Match[str]) -> str:
        if (type := types.get(marker[1])) is None:
            return marker[0]
        value = f"%vectutor.undef{next(numbers)}"
        call = f"  {value} = call {type} @vectutor.undef()\n"
        return f"{marker[0]}{call}  store {type} {value}, ptr {marker[1]}, align 1\n"

    return _SCOPE_START.sub(start, function)


def _kept_in_memory(ir: str) -> str:
    """A variable whose address is passed to a call stays where it is, with every access to it."""
    entities = Entities(Source(ir))
    for name, (text, _) in entities.by_kind["function"].items():
        if " = alloca " in text and (unsafe := unsafe_locals(entities, name)):
            names = "|".join(map(re.escape, unsafe))
            pattern = rf'(?m)^  (%"?(?:{names})"?) = alloca .*\n'
            kept = re.sub(pattern, r"\g<0>  call void @vectutor.keep(ptr \1)\n", text)
            ir = ir.replace(text, kept)
    return ir + "declare void @vectutor.keep()\n"
