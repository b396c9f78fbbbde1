"""Keeps clang's passes from tidying away a fault in code that is to run as it was written.

Inlining and keeping variables in registers take a program to be right. They delete a store past
the end of an array, fold a sum that overflows, and give a variable that was never set whichever
value suits them. So such things are hidden behind calls and loads that no pass can see through,
and put back afterwards.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection
from functools import partial

from vectutor.read.c import guards
from vectutor.read.c.guards import LOCAL

_DIVISIONS = ("sdiv", "udiv", "srem", "urem")
_SIGNED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
}
_DECLARATIONS = {
    **{name: f"declare void @vectutor.{name}()\n" for name in ("hidden", "witness", "keep")},
    "unset": f"{guards.UNSET} = external global i8\n",
}
_OPCODES = [*(f"{name} nsw" for name in _SIGNED), *_DIVISIONS]
_MOST_ROUNDS = 4  # each sees through one more pointer that a variable holds

# Each of these starts with its line, so that none matches in a string.
_OPERAND = rf"{LOCAL}|-?\d+|<[^<>]*>|splat \([^()]*\)|zeroinitializer"
_TYPE = r"i\d+|<\d+ x i\d+>"
_OPERATION = re.compile(
    rf"(?m)^(?P<result>  {LOCAL}) = (?P<opcode>{'|'.join(_OPCODES)}) (?P<type>{_TYPE}) "
    rf"(?P<a>{_OPERAND}), (?P<b>{_OPERAND})(?=,|$)"
)
_GAINED = r"(?:noundef |range\([^)]*\) )*"  # what inlining may add to a call
# The opcode stands between the operands, as a float, since a constant can have commas in it.
_ARGUMENTS = (
    rf"\((?P<type>{_TYPE}) {_GAINED}(?P<a>.+), half {_GAINED}0xH000(?P<opcode>\d), "
    rf"(?P=type) {_GAINED}(?P<b>.+)\)"
)
_HIDDEN = re.compile(rf"(?m)^(?P<result>  {LOCAL}) = .*@vectutor\.hidden{_ARGUMENTS}(?: #\d+)?")
_WITNESS = re.compile(
    rf"(?m)^  %witness(?P<at>\d+)(?P<inlined>\.i)?.*@vectutor\.witness{_ARGUMENTS}"
)
_CONSTANT = re.compile(r"(?m)^(@\S+ = [a-z_ ]*?)constant ")
_HIDDEN_CONSTANT = re.compile(r"(?m)^(@\S+ = [a-z_ ]*?)externally_initialized constant ")
_SCAFFOLD = re.compile(r"(?m)^(?:  .*|declare .*)?@vectutor\..*\n")
# The inside of a map or a string is read once, and not at each use. A vector is always inlined, so
# that its pointer stays in a register and keeps its lane type.
_LIBRARYS = re.compile(rf"(?m)^define [^@]*{guards.OF_THE_LIBRARY}(?!3__16vector).* #\d+")
_SELDOM_INLINED = r'\g<0> "function-inline-threshold"="50"'

Passes = Callable[..., str]  # from IR, and the names of passes to leave out, to IR


def tidied(ir: str, passes: Passes) -> str:
    """The front end's IR, with helpers inlined and with variables in registers where it is safe."""
    front, front_metadata = _parts(ir)
    front = _LIBRARYS.sub(_SELDOM_INLINED, front)
    front = guards.guard_registers(_CONSTANT.sub(r"\1externally_initialized constant ", front))
    # Folding gives a helper's indices their numbers. Any other sum that is inlined is hidden, and
    # then what is computed from it has no number either.
    unsafe: set[int] = set()
    while True:
        witnessed = guards.USERS_FUNCTION.sub(partial(_with_witnesses, unsafe), front)
        code, metadata = _parts(passes(_declared(witnessed) + front_metadata, "sroa"))
        found = {int(each["at"]) for each in _WITNESS.finditer(code) if not _is_safe(each)}
        if found <= unsafe:
            break
        unsafe |= found
    for round in range(_MOST_ROUNDS):
        code, frees_some = guards.guard_memory(code, is_again=round > 0)
        if not frees_some:
            break
        code, metadata = _parts(passes(_declared(code) + metadata))
    code = _HIDDEN_CONSTANT.sub(r"\1constant ", _HIDDEN.sub(_restored, code))
    return _SCAFFOLD.sub("", guards.with_undef(code)) + metadata


def _parts(ir: str) -> tuple[str, str]:
    """The code, and the metadata after it, which is most of what C++ makes."""
    end = ir.find("\n!") + 1 or len(ir)
    return ir[:end], ir[end:]


def _declared(ir: str) -> str:
    """With each declaration that is not there, since a pass drops those that are unused."""
    there = set(re.findall(r"(?m)^(?:declare .*)?@vectutor\.(\w+)", ir))
    return ir + "".join(text for name, text in _DECLARATIONS.items() if name not in there)


def _arguments(op: re.Match[str]) -> str:
    opcode = _OPCODES.index(op["opcode"])
    return f"({op['type']} {op['a']}, half 0xH000{opcode}, {op['type']} {op['b']})"


def _hidden(op: re.Match[str]) -> str:
    return f"{op['result']} = call {op['type']} @vectutor.hidden{_arguments(op)}"


def _with_witnesses(unsafe: Collection[int], function: re.Match[str]) -> str:
    return _OPERATION.sub(partial(_witnessed, unsafe, function.start()), function[0])


def _witnessed(unsafe: Collection[int], start: int, op: re.Match[str]) -> str:
    """Hidden, if it starts at one of these places in the IR or is a division that can trap.

    Any other sum comes after a call that shows its operands, and is named for its place.
    """
    if op["opcode"] in _DIVISIONS:
        return op[0] if re.fullmatch(r"[1-9]\d*", op["b"]) else _hidden(op)
    if (at := start + op.start()) in unsafe:
        return _hidden(op)
    return f"  %witness{at} = call i1 @vectutor.witness{_arguments(op)}\n{op[0]}"


def _is_safe(witness: re.Match[str]) -> bool:
    """Whether the sum fits, or else is left alone: only the inliner simplifies."""
    if not re.fullmatch(r"-?\d+ -?\d+", f"{witness['a']} {witness['b']}"):
        return not witness["inlined"]
    compute = list(_SIGNED.values())[int(witness["opcode"])]
    half = 1 << (int(witness["type"][1:]) - 1)
    return -half <= compute(int(witness["a"]), int(witness["b"])) < half


def _restored(op: re.Match[str]) -> str:
    return f"{op['result']} = {_OPCODES[int(op['opcode'])]} {op['type']} {op['a']}, {op['b']}"
