"""Ways for a run to end before its function returns."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.core.instruction import instruction
from vectutor.core.moves import require
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.trace import ExitError
from vectutor.core.value import Value, Vec, constant
from vectutor.isa.llvm.strings import needed, read_string
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import I1, I32, Type


def _refuse(node: Node, _: Effects) -> None:
    raise UnsupportedError(node.attribute)


def _exit(_: Node, effects: Effects, status: Data) -> None:
    message = f"{effects.who} ends the program before the function has returned."
    raise ExitError(message, Vec(Type(I32), status))


def _say(node: Node, effects: Effects, text: Data) -> None:
    raise node.attribute(read_string(effects.who, needed(effects, text)))


_SAY = Primitive("stop", {"text": "control"}, _say, pure=False)
_REFUSE = Primitive("refusal", {}, _refuse, pure=False)
_EXIT = Primitive("exit", {"status": "data"}, _exit, pure=False)


@instruction("llvm.refuse", Parameter("message"), isa="llvm", kind="trap")
def refuse(message: str) -> None:
    """Stop, since what comes next is not modelled."""
    _REFUSE.emit_effect(attribute=message)
    require(constant(False, I1), "is not modelled")  # so that formulas go no further either


@instruction("llvm.stop_saying", Address("text"), Parameter("error"), isa="llvm", kind="trap")
def stop_saying(text: Value, error: Callable[[str], Exception]) -> None:
    """Stop with an error that is made from a string of the program's."""
    _SAY.emit_effect(text, attribute=error)
    require(constant(False, I1), "stops the program")


@instruction("llvm.exit", Operand("status", I32), isa="llvm", kind="check", quiet=True)
def exit_with(status: Value) -> None:
    """End the program."""
    _EXIT.emit_effect(status)
