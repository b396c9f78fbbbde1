"""Keeps clang's passes from tidying away a fault in code that is to run as it was written.

Inlining and keeping variables in registers take a program to be right. They delete a store past
the end of an array, fold a sum that overflows, and give a variable that was never set whichever
value suits them. So such things are hidden behind calls and loads that no pass can see through,
and put back afterwards.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable

from vectutor.read.c.safe_locals import safe_locals
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.source import Source

_UNSET = "@vectutor.unset"  # what a variable holds when its scope begins
_DECLARATIONS = {
    **{name: f"declare void @vectutor.{name}()\n" for name in ("add", "sub", "mul", "keep")},
    "unset": f"{_UNSET} = external global i8\n",
}
_LOCAL = r'%(?:[-\w$.]+|"[^"\n]*")'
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
_FUNCTION = re.compile(r"(?ms)^define .*?^}")
_ALLOCA = re.compile(rf"(?m)^  ({_LOCAL}) = alloca .*\n")
_REGISTER = re.compile(rf"(?m)^  ({_LOCAL}) = alloca (\w+|<\d+ x \w+>), align")
_SCOPE_START = re.compile(rf"(?m)^  call void @llvm\.lifetime\.start\.p0\(ptr ({_LOCAL})\).*\n")
_UNSET_VALUE = re.compile(rf"(?m)^  ({_LOCAL}) = load .*{_UNSET}")
_SCAFFOLD = re.compile(r"(?m)^(?:  .*|declare .*)?@vectutor\..*\n")

Passes = Callable[..., str]  # from IR, and the names of passes to leave out, to IR


def tidied(ir: str, passes: Passes) -> str:
    """The front end's IR, with helpers inlined and with variables in registers where it is safe."""
    ir = _SIGNED.sub(r"\1 = call \3 @vectutor.\2(\3 \4, \3 \5)", ir)
    ir = _CONSTANT.sub(r"\1externally_initialized constant ", ir)
    ir = passes(_declared(_FUNCTION.sub(_with_unset_registers, ir)), "sroa")
    ir = passes(_declared(_with_guarded_memory(ir)))
    ir = _HIDDEN_SIGNED.sub(r"\1 = \3 nsw \2 \4, \5", ir)
    ir = _HIDDEN_CONSTANT.sub(r"\1constant ", ir)
    return _SCAFFOLD.sub("", _FUNCTION.sub(_with_undef, ir))


def _declared(ir: str) -> str:
    """With each declaration that is not there, since a pass drops those that are unused."""
    there = set(re.findall(r"(?m)^(?:declare .*)?@vectutor\.(\w+)", ir))
    return ir + "".join(text for name, text in _DECLARATIONS.items() if name not in there)


def _with_unset_registers(function: re.Match[str]) -> str:
    types, numbers = dict(_REGISTER.findall(function[0])), itertools.count()

    def unset(marker: re.Match[str]) -> str:
        if (type := types.get(marker[1])) is None:
            return marker[0]
        value = f"%unset.{next(numbers)}"
        load = f"  {value} = load {type}, ptr {_UNSET}, align 1\n"
        return f"{marker[0]}{load}  store {type} {value}, ptr {marker[1]}, align 1\n"

    return _SCOPE_START.sub(unset, function[0])


def _with_guarded_memory(ir: str) -> str:
    """What is left in memory after inlining: arrays, structs, and whatever a pointer reaches."""
    entities = Entities(Source(ir))
    for name, (text, _) in entities.by_kind["function"].items():
        if _ALLOCA.search(text):
            ir = ir.replace(text, _guarded(text, safe_locals(entities, name)))
    return ir


def _guarded(function: str, safe_sizes: dict[str, int]) -> str:
    """A variable whose address goes to a call stays where it is, with every access to it."""

    def keep(alloca: re.Match[str]) -> str:
        is_safe = unquoted(alloca[1]) in safe_sizes
        return alloca[0] if is_safe else f"{alloca[0]}  call void @vectutor.keep(ptr {alloca[1]})\n"

    def unset(marker: re.Match[str]) -> str:
        if (size := safe_sizes.get(unquoted(marker[1]))) is None:
            return marker[0]
        operands = f"ptr {marker[1]}, ptr {_UNSET}, i64 {size}, i1 false"
        return f"{marker[0]}  call void @llvm.memcpy.p0.p0.i64({operands})\n"

    return _SCOPE_START.sub(unset, _ALLOCA.sub(keep, function))


def _with_undef(function: re.Match[str]) -> str:
    unset = set(_UNSET_VALUE.findall(function[0]))
    return re.sub(_LOCAL, lambda local: "undef" if local[0] in unset else local[0], function[0])
