"""Tells the code of C++'s library from the program's own, and says why it stops a run."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vectutor.core.value import Value
from vectutor.isa.llvm import ending, output
from vectutor.read.c.debug import DebugInfo
from vectutor.read.c.symbols import ClangSymbols
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.read.pasting import only_code
from vectutor.support.errors import UndefinedBehaviourError, UnsupportedError, VectutorError

_UNNAMED = "C++'s library"
_HAS_POINTERS = re.compile(
    r"(?:basic_)?(vector|valarray|span|string\w*|\w+_ptr|\w*(map|set|list|stream)|deque|function)<"
)
_MAKES_BLOCKS = re.compile(r"vector|valarray|make_unique|allocat")
# How libc++ puts it, when it is built not to throw.
_THROWN = re.compile(r'(\w+) was thrown in -fno-exceptions mode(?: with message ".*")?')

# Functions with no body. Our headers call those that begin __vectutor, and clang the others.
REFUSED = {
    "__vectutor_read_file": "std::ifstream is not supported: a program here never touches the "
    "machine's files. Put the data in the source, or read it from std::cin and give that as stdin.",
    "__vectutor_start_thread": "std::thread is not supported: a program here has one thread. Call "
    "its function instead.",
    "__cxa_allocate_exception": "throw is not supported: a program may have one, but a run stops "
    "when it comes to it.",
    "__dynamic_cast": "dynamic_cast is not supported. Use a virtual function.",
}


def is_read_once(debug: DebugInfo, table: ClangSymbols, symbol: str) -> bool:
    """Any other function that allocates is read for each call, to give its blocks their names."""
    is_ours = debug.is_in_cpp_library(table.described(symbol))
    return is_ours and not _MAKES_BLOCKS.search(table.source_name(symbol))


def called(debug: DebugInfo, table: ClangSymbols, operation: LlvmOperation) -> str:
    """If an instruction is the library's bookkeeping, what the program called: std::vector::at.

    Vector code in an algorithm is none: it is what the optimiser made of the program's loop.
    """
    outermost, location = None, debug.attached(operation.notes)
    while debug.is_in_cpp_library(scope := debug.node(location.get("scope"))):
        outermost, location = scope, debug.node(location.get("inlinedAt"))
    if outermost is None:
        return ""
    names = [name.replace("basic_", "") for name in table.qualified(outermost) if name != "__1"]
    types = [operation.type, *(operand.type for operand in operation.operands)]
    if len(names) == 2 and any(each and each.kind == "vector" for each in types):
        return ""
    if names[-2:-1] == names[-1:]:  # a constructor
        names = names[:-1]
    return "::".join(names) if names and all(name[0] != "_" for name in names) else _UNNAMED


def require_plain_inputs(debug: DebugInfo, function: Metadata) -> None:
    """It is about to get example inputs, and made-up bytes would be no valid container."""
    for parameter in (each for each in debug.items(function.get("retainedNodes")) if "arg" in each):
        declared = debug.node(parameter.get("type"))
        type = debug.plain(debug.pointee(declared) or declared)
        if owner := debug.is_in_cpp_library(type) and _HAS_POINTERS.match(type.get("name", "")):
            raise UnsupportedError(
                f"{parameter.get('name', 'A parameter')} is a std::{owner[1]}, and no example of "
                "one is made. Paste a main that calls this function too."
            )


def throw(who: str, source: str, template: Value, values: Sequence[Value]) -> None:
    """Stop where the library would throw. That is a fault, unless the program may catch it."""
    may_catch = re.search(r"\bcatch\s*\(", only_code(source))

    def error(text: str) -> VectutorError:
        message = f"{who or _UNNAMED} throws std::" + _THROWN.sub(r"\1", text)
        if may_catch:
            return UnsupportedError(
                f"{message}. Exceptions are not supported, so it is not caught."
            )
        return UndefinedBehaviourError(f"{message}.")

    ending.stop_saying(output.format_text(template, values), error)
