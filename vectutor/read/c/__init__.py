"""Reads C and C++ into Programs: clang makes LLVM IR of it, and the LLVM reader reads that."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Vec, vec
from vectutor.ir.program import Program
from vectutor.read.c import argument_order, diagnostics, outline
from vectutor.read.c.attempts import compile_source
from vectutor.read.c.clang import ClangOutput
from vectutor.read.c.command_line import NO_ARGUMENTS, CommandLine
from vectutor.read.c.debug import DebugInfo
from vectutor.read.c.guesses import has_intrinsics
from vectutor.read.c.hidden import why_hidden
from vectutor.read.c.installation import find_zig
from vectutor.read.c.linker import CLinker
from vectutor.read.c.options import Options
from vectutor.read.c.prelude import PREFIX
from vectutor.read.c.program import CompiledProgram, remarks_of
from vectutor.read.c.sizes import choose_sizes, trip_count
from vectutor.read.c.stages import has_vector_body, reaches_vector_body
from vectutor.read.llvm.entities import Entities
from vectutor.read.module import Module, glimpse
from vectutor.read.pasting import only_code
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.types import Element

_SCALES = (2, 4, 8)  # of the default trip count
_CALL = re.compile(r"\b(\w+)\s*\(")


@dataclass(frozen=True)
class _CompiledModule(Module):
    options: Options  # as they were given
    compiled: ClangOutput

    def program(self, function: str | None = None, /, **inputs: Any) -> Program:
        """A helper never stands in for a kernel that cannot be read: the first is always meant."""
        name = str(function).removeprefix("@") if function else None
        if name not in self.functions if name else not self.functions:
            self._tell_why_absent(name)
        program = self._sized(function or next(iter(self.functions), None), inputs)
        if not function:
            self.tell_of_mistakes(program.name)
        assert isinstance(program, CompiledProgram) and program.functions
        program.given_inputs = inputs
        readers = {name: partial(self.program, name) for name in self.functions}  # each sized anew
        program.functions = {**readers, program.name: program.functions[program.name]}
        if self.options.target is None and _is_plain(self.source):
            program.for_target = partial(self._for_target, program.name, inputs)
        return program

    def tell_of_mistakes(self, guess: str) -> None:
        """The kernel may also be one that an #if hides."""
        super().tell_of_mistakes(guess)
        if guess != "main":
            defined = set(outline.functions(only_code(self.source.text)).values())
            if reason := why_hidden(
                self.source, self.compiled.options, defined - {*self.functions}
            ):
                print(f"Chose {guess}, but {reason}", file=sys.stderr)

    def _tell_why_absent(self, name: str | None) -> None:
        if reason := why_hidden(self.source, self.compiled.options, [name] if name else None):
            raise VectutorError(reason)
        if self.compiled.left_out:
            raise diagnostics.CompileError(self.compiled.left_out)
        if not self.functions and "template" in self.source.text:
            raise VectutorError(
                f"There is no function with a body in {self.source.name}. A template has none "
                "until it is used: call it, or instantiate it, as in "
                "`template void f<4>(float *);`."
            )

    def _sized(self, function: str | None, inputs: Mapping[str, Any]) -> Program:
        """A loop that strides, or that runs to n / 4, needs a larger n to reach its vector body."""
        command_line, inputs = CommandLine.taken_from(inputs, is_main=function == "main")
        given = {name: _element_of(value) for name, value in inputs.items()}

        def read(scale: int) -> Program:
            how = given, scale, command_line
            builders = {name: partial(link, *how) for name, link in self.functions.items()}  # type: ignore[call-arg]
            return Module(self.source, builders).program(function, **inputs)

        program = read(1)
        count = None if self.options.as_written else trip_count(program)
        is_ours = count is not None and count.name not in inputs and _is_plain(self.source)
        if is_ours and has_vector_body(program):
            tried = chain([program], map(read, _SCALES))
            return next((each for each in tried if reaches_vector_body(glimpse(each))), program)
        return program

    def _for_target(self, function: str, inputs: Mapping[str, Any], target: str) -> Program:
        module = compiled_module(self.source, replace(self.options, target=target))
        return module.program(function, **inputs)


@lru_cache(maxsize=1)  # it is asked for each function that is read
def _is_plain(source: Source) -> bool:
    return not has_intrinsics(only_code(source.text))


def _element_of(value: Any) -> Element | None:
    if isinstance(value, np.ndarray):
        return Element.of_dtype(value.dtype)
    return (value.element.pointee or value.element) if isinstance(value, Vec | Buffer) else None


def read_module(source: Source, options: Sequence[str] = (), language: str = "c") -> Module:
    """`options` are clang-like words, such as -O2, -DN=4, -Iinclude or --target=neon."""
    return compiled_module(source, Options.parse(options, language))


def compiled_module(source: Source, options: Options) -> Module:
    # The assembly takes a second compile. Optimised code shows it, so there the two run together.
    assemble: Callable[[], ClangOutput] = partial(compile_source, source, options, assembly=True)
    with ThreadPoolExecutor() as beside:
        if not options.as_written and find_zig():  # a browser has no zig, and no threads
            assemble = beside.submit(assemble).result
        compiled = compile_source(source, options)
    entities = Entities(Source(compiled.text, f"the IR of {source.name}"))
    remarks = remarks_of(compiled, source)
    vectorised = {line for line, text in remarks if text.startswith("vectorized loop")}

    def link(
        symbol: str,
        given: Mapping[str, Element | None] = {},
        scale: int = 1,
        command_line: CommandLine = NO_ARGUMENTS,
    ) -> Program:
        linked = CLinker(entities, source, compiled.options, given, vectorised, command_line).link(
            symbol
        )
        program = CompiledProgram(**vars(linked))
        if symbol == "main":
            argument_order.add_note(program, source, compiled.options)
        program.pasted, program.options = source, compiled.options
        program.symbol, program.remarks, program.assemble = symbol, remarks, assemble
        program.target, program.is_optimised = compiled.options.target, not options.as_written
        program.compiler_flags = options.flags
        # Linking with it flushes denormals to zero, and intrinsics as written carry no flags.
        program.dropped |= dict.fromkeys(["-ffast-math"] * options.fast_math)
        # A kernel that is written with intrinsics has sizes of its own in mind.
        messages = compiled.messages if _is_plain(source) else ""
        for value, size in choose_sizes(program, messages, scale).items():
            program.examples.setdefault(str(value.name), vec(size, value.element, value.name))
        return program

    def refuse(*_: object) -> Program:
        raise diagnostics.CompileError(compiled.left_out)

    symbols = _pasted_functions(entities, source)
    functions: dict[str, Callable[[], Program]] = {
        name: partial(link, symbol) for name, symbol in symbols.items()
    }
    for name in _functions_with_errors(source, compiled.left_out):
        functions.setdefault(name, refuse)
    return _CompiledModule(source, functions, options, compiled)


def _functions_with_errors(source: Source, messages: str) -> list[str]:
    """clang gives the line of each error, and not the name of the function around it."""
    lines = [error.line for error in diagnostics.errors(messages) if error.file == source.name]
    starts = outline.functions(only_code(source.text)) if lines else {}
    before = ([start for start in starts if start <= line] for line in lines)
    return [starts[each[-1]] for each in before if each]


def _pasted_functions(entities: Entities, source: Source) -> dict[str, str]:
    """Symbols by name, the likeliest kernel first: main, or a function that no later one calls."""
    debug, ranked = DebugInfo(entities), []
    code = only_code(source.text)
    last_called = {
        name: line for line, text in enumerate(code.split("\n"), 1) for name in _CALL.findall(text)
    }
    for symbol, entity in entities.by_kind["function"].items():
        described = debug.attached(entity.text)
        is_own = debug.is_pasted(described) or symbol == "main"  # a line marker may move it
        if is_own and "DIFlagArtificial" not in described.get("flags", ""):
            line, name = int(described.get("line", 0)), described.get("name", symbol)
            name = name.removeprefix(PREFIX)  # one of its own, with the name of an intrinsic
            is_helper = last_called.get(name, 0) > line
            is_static = entity.text.startswith(("define internal", "define linkonce"))
            order = -line if is_static else line
            ranked.append((name != "main", is_helper, is_static, order, name, symbol))
    symbols: dict[str, str] = {}
    for *_, line, name, symbol in sorted(ranked):
        symbols[f"{name}:{abs(line)}" if name in symbols else name] = symbol  # an overload
    return symbols


def read_c(
    source: str | Path,
    function: str | None = None,
    *,
    options: str | Sequence[str] | None = None,
    **inputs: Any,
) -> CompiledProgram:
    """Read a function of C or C++, from text or a Path: the one named, or main, or the kernel.

    `options` are as for gcc: "-O2" shows what the optimiser makes of it, and there are -mavx2,
    -ffast-math, -DNAME=VALUE, -IFOLDER and --target=neon, avx2 or avx512. Arguments get example
    inputs; give your own by name, as numbers or numpy arrays.
    """
    is_cpp = isinstance(source, Path) and source.suffix in (".cc", ".cpp", ".cxx", ".hpp")
    words = options.split() if isinstance(options, str) else options or ()
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise VectutorError(
            f'The options are text, such as "-O2", or a list of it: not {options!r}.'
        )
    module = read_module(Source.of(source), words, "c++" if is_cpp else "c")
    program = module.program(function, **inputs)
    assert isinstance(program, CompiledProgram)
    return program
