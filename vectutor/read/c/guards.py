"""Edits to IR that keep a variable's faults through clang's passes. See as_written.py.

A variable whose address goes to a call stays in memory, with every access to it. One that is
copied from an external global holds a value that no pass can choose, and which becomes `undef`.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection

from vectutor.read.c.safe_locals import safe_locals
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.source import Source

LOCAL = r'%(?:[-\w$.]+|"[^"\n]*")'
UNSET = "@vectutor.unset"

# How the name of a function of C++'s library begins. Its own variables have no faults to keep.
OF_THE_LIBRARY = r'@"?_ZZ*(?:N[KRO]*)?St'
_FROM_ITS_NAME = r'(?P<name>@(?:"[^"]*"|[^(]*)).*\n(?:(?!}).*\n)*+}'
_FUNCTION = re.compile(rf"(?m)^define [^@]*{_FROM_ITS_NAME}")
USERS_FUNCTION = re.compile(rf"(?m)^define [^@]*(?!{OF_THE_LIBRARY}){_FROM_ITS_NAME}")
_ALLOCA = re.compile(rf"(?m)^  ({LOCAL}) = alloca .*\n")
_REGISTER = re.compile(rf"(?m)^  ({LOCAL}) = alloca (\w+|<\d+ x \w+>), align")
_SCOPE_START = re.compile(rf"(?m)^  call void @llvm\.lifetime\.start\.p0\(ptr ({LOCAL})\).*\n")
_STORED_ADDRESS = re.compile(rf"(?m)^  store ptr ({LOCAL}),")
_UNNAMED = re.compile(r"%(__|retval|(ref\.|agg\.)?tmp|coerce|this)")
_DERIVED = re.compile(rf"(?m)^  ({LOCAL}) = getelementptr .*?, ptr ({LOCAL})")
_NO_BRANCH = re.compile(r"(?m)^  (?!br |switch |ret |unreachable|\]|  i\d).*\n")
_KEEP = re.compile(rf"(?m)^  call void @vectutor\.keep\(ptr ({LOCAL})\).*\n")
_UNSET_VALUE = re.compile(rf"(?m)^  ({LOCAL}) = load .*{UNSET}")


def guard_registers(ir: str) -> str:
    """For the front end's IR: the scalars and vectors, which the first passes put in registers."""

    def guard(function: re.Match[str]) -> str:
        types, numbers = dict(_REGISTER.findall(function[0])), itertools.count()

        def unset(variable: str) -> str:
            value, type = f"%unset.{next(numbers)}", types[variable]
            load = f"  {value} = load {type}, ptr {UNSET}, align 1\n"
            return f"{load}  store {type} {value}, ptr {variable}, align 1\n"

        variables = {name for name in types if not name.endswith(".addr")}  # not the parameters
        text = _where_scopes_begin(function[0], variables, unset)
        return _after(_ALLOCA, text, set(_STORED_ADDRESS.findall(text)), _keep)

    return USERS_FUNCTION.sub(guard, ir)


def guard_memory(ir: str, is_again: bool) -> tuple[str, bool]:
    """For inlined IR: what is left in memory. It also says whether any of that may now leave.

    When it `is_again`, the passes have left all that was free then, so only what was kept counts.
    """
    entities, frees_some = Entities(Source(_FUNCTION.sub(_outline, _KEEP.sub("", ir)))), False

    def guard(function: re.Match[str]) -> str:
        nonlocal frees_some
        text, name = _KEEP.sub("", function[0]), unquoted(function["name"])
        variables, kept = _watched(function), set(_KEEP.findall(function[0]))
        frees_some = frees_some or not (is_again or variables == set(_ALLOCA.findall(text)))
        safe = safe_locals(entities, name) if variables else {}
        free = {variable for variable in variables if unquoted(variable) in safe}
        frees_some = frees_some or bool(free & (kept if is_again else free))

        def unset(variable: str) -> str:
            operands = f"ptr {variable}, ptr {UNSET}, i64 {safe[unquoted(variable)]}, i1 false"
            return f"  call void @llvm.memcpy.p0.p0.i64({operands})\n"

        return _after(_ALLOCA, _where_scopes_begin(text, free, unset), variables - free, _keep)

    return _FUNCTION.sub(guard, ir), frees_some


def _watched(function: re.Match[str]) -> set[str]:
    """Its variables. In a function of the library, those of the program's code that it inlined."""
    is_librarys = re.match(OF_THE_LIBRARY, function["name"])
    return {x for x in _ALLOCA.findall(function[0]) if not (is_librarys and _UNNAMED.match(x))}


def _outline(function: re.Match[str]) -> str:
    """Only its branches and the uses of its variables, since parsing is slow."""
    pointers = _watched(function)
    derived = _DERIVED.findall(function[0]) if pointers else []
    while more := {name for name, base in derived if base in pointers} - pointers:
        pointers |= more

    def kept(line: re.Match[str]) -> str:
        is_use = "#dbg_" not in line[0] and not pointers.isdisjoint(re.findall(LOCAL, line[0]))
        return line[0] if is_use else ""

    return _NO_BRANCH.sub(kept, function[0]) if pointers else ""


def with_undef(ir: str) -> str:
    def restore(function: re.Match[str]) -> str:
        unset = set(_UNSET_VALUE.findall(function[0]))
        if not unset:
            return function[0]
        return re.sub(LOCAL, lambda local: "undef" if local[0] in unset else local[0], function[0])

    return _FUNCTION.sub(restore, ir)


def _keep(variable: str) -> str:
    return f"  call void @vectutor.keep(ptr {variable})\n"


def _where_scopes_begin(function: str, variables: set[str], lines: Callable[[str], str]) -> str:
    """clang marks no scope for a function's result, or for a variable that a jump can pass."""
    unmarked = variables - set(_SCOPE_START.findall(function))
    return _after(_ALLOCA, _after(_SCOPE_START, function, variables, lines), unmarked, lines)


def _after(
    line: re.Pattern[str], function: str, variables: Collection[str], lines: Callable[[str], str]
) -> str:
    return line.sub(lambda at: at[0] + (lines(at[1]) if at[1] in variables else ""), function)
