"""Compiles pasted text in the likeliest way, and then in others, until one fits.

If none does, the errors are those of the way that came closest.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from vectutor.read import foreign
from vectutor.read.c import clang, diagnostics, guesses, outline, repairs
from vectutor.read.c.clang import ClangOutput
from vectutor.read.c.diagnostics import CompileError
from vectutor.read.c.hidden import why_hidden
from vectutor.read.c.options import Options
from vectutor.read.c.prelude import PREFIX, WRONG_HEADER, Prelude, with_own_lines
from vectutor.read.pasting import only_code
from vectutor.read.source import Source

_MOST_REPAIRS = 6
_MOST_ABSENT = 12  # headers; each takes a compile to find
_NOT_FOUND = re.compile(r"'(.+)' file not found")


class _Failure(NamedTuple):
    options: Options
    prelude: Prelude
    messages: str

    def badness(self) -> tuple[int, int]:
        """Of two with as many errors, the better is the one that got further."""
        errors = diagnostics.errors(self.messages)
        is_hopeless = not errors or WRONG_HEADER in self.messages
        return (10**6, 0) if is_hopeless else (len(errors), -errors[0].line)


def compile_source(source: Source, options: Options, assembly: bool = False) -> ClangOutput:
    """An unchanged source is compiled once, unless a header of the user's may have changed."""
    is_cached = not clang.reads_files(source, options)
    return (_compile if is_cached else _compile.__wrapped__)(source, options, assembly)


@lru_cache(maxsize=64)
def _compile(source: Source, asked: Options, assembly: bool) -> ClangOutput:
    source = replace(source, text=with_own_lines(source.text))
    code = only_code(source.text)
    target = asked.target or guesses.likely_targets(code)[0]
    language = "c++" if guesses.is_like_cpp(code) else asked.language
    ways = [replace(asked, target=target, language=language)]
    failures: list[_Failure] = []
    is_strict = asked.target != asked.machine.target  # it was named by --target
    for options in ways:  # which grows as it is walked
        outcome = _attempt(source, options, assembly, is_strict)
        if isinstance(outcome, ClangOutput):
            return outcome
        failures.append(outcome)
        if min(failures, key=_Failure.badness) is outcome:
            ways += [way for way in _other_ways(outcome, asked, code) if way not in ways]
    return _as_pasted(source, min(failures, key=_Failure.badness), assembly)


def _attempt(
    source: Source, options: Options, assembly: bool, is_strict: bool
) -> ClangOutput | _Failure:
    prelude = repairs.first_prelude(source, options)
    for _ in range(_MOST_REPAIRS):
        try:
            return clang.compiled(source, prelude, options, assembly, is_strict)
        except CompileError as error:
            failure = _Failure(options, prelude, str(error))
        if advice := foreign.other_language(source.text):
            raise CompileError(advice)
        prelude = repairs.repaired(prelude, failure.messages, source, options)
        if prelude == failure.prelude or WRONG_HEADER in failure.messages:
            break
    return failure


def _other_ways(failure: _Failure, asked: Options, code: str) -> Iterator[Options]:
    options, messages = failure.options, failure.messages
    is_unfit = diagnostics.lacks_feature(messages) or WRONG_HEADER in messages
    if options.target == "avx2" and diagnostics.lacks_feature(messages):
        if not asked.target or (asked.machine.is_open and asked.target == asked.machine.target):
            yield replace(options, target="avx512")
    elif not asked.target:
        if WRONG_HEADER in messages:
            yield replace(options, target="avx2" if options.target == "neon" else "neon")
        elif not is_unfit:
            yield from (replace(options, target=each) for each in guesses.likely_targets(code))
    errors = diagnostics.errors(messages)
    if is_unfit or all(_is_in_any_language(error.text) for error in errors):
        return
    has_standard = any(re.match(r"-std=\w+\+\+", flag) for flag in options.flags)
    if asked.language == "c" and not has_standard:
        yield replace(options, language="c++" if options.language == "c" else "c")
    if options.language == "c++" and not has_standard:  # g++ 12's own, before C++20's keywords
        yield replace(options, flags=(*options.flags, "-std=gnu++17"))


def _is_in_any_language(error: str) -> bool:
    absent = _NOT_FOUND.match(error)
    is_c_header = absent and absent[1].endswith(".h")
    return bool(is_c_header) or any(map(diagnostics.is_intrinsic, diagnostics.undeclared(error)))


def _as_pasted(source: Source, failure: _Failure, assembly: bool) -> ClangOutput:
    """The errors may all be in functions that nothing calls, which clang drops unless it is told.

    If they are not, the message must be about the text as it was pasted, and have no warnings.
    """
    options, prelude, messages = failure
    if not prelude.keeps_functions and not re.search(f"{PREFIX}|warning: ", messages):
        raise CompileError(_explained(source, failure))
    quiet = replace(options, flags=(*options.flags, "-w"))
    unkept = replace(prelude, keeps_functions=False)
    if unkept != prelude and options.as_written:
        with suppress(CompileError):
            output = clang.compiled(source, unkept, quiet, assembly, is_strict=True)
            return output._replace(options=options, left_out=_explained(source, failure))
    plain = replace(unkept, declares_intrinsics=False)
    try:
        output = clang.compiled(source, plain, quiet, assembly)
    except CompileError as error:
        raise CompileError(_explained(source, _Failure(options, plain, str(error)))) from None
    return output._replace(options=options, left_out=_explained(source, failure))


def _explained(source: Source, failure: _Failure) -> str:
    options, _, messages = failure
    if advice_on_vectors := foreign.other_extension(messages):
        return advice_on_vectors
    if WRONG_HEADER in messages:
        return diagnostics.other_architecture(options.target != "neon", options)
    absent, rest, shorter = _without_absent_headers(source, failure)
    code = only_code(source.text)
    names = diagnostics.missing_names(rest, code)
    with suppress(CompileError):
        expanded = only_code(clang.preprocessed(shorter, options)) if names else ""
        names += [each for each in diagnostics.unexpanded(code, expanded) if each not in names]
    hidden = {name: why for name in names if (why := why_hidden(source, options, [name]))}
    advice = [*diagnostics.about_feature(messages, options), *hidden.values()]
    if absent:
        advice.append(
            f"Cannot find {', '.join(absent)}. Give the folder with -I, or delete the #include"
            + (". Without it:" if rest else ": the code compiles without.")
        )
    advice += diagnostics.about_names([name for name in names if name not in hidden], options)
    if not outline.functions(code) and re.search(r"(?m)^\s*(for|while|do|if|return)\b", code):
        advice.append(diagnostics.NO_FUNCTION)
    if absent and rest and not names:
        advice.append(diagnostics.shortened(rest))
    return "\n".join([diagnostics.shortened(messages), *advice])


def _without_absent_headers(source: Source, failure: _Failure) -> tuple[list[str], str, Source]:
    """Their names, and the errors and the source that are left. clang stops at the first one."""
    absent, messages, lines = list[str](), failure.messages, list(source.lines)
    while len(absent) < _MOST_ABSENT and (errors := diagnostics.errors(messages)):
        header = _NOT_FOUND.match(errors[-1].text)
        if not header or errors[-1].file != source.name:
            break
        absent.append(header[1])
        lines[errors[-1].line - 1] = ""
        quiet = replace(failure.options, flags=(*failure.options.flags, "-w"))
        outcome = _attempt(replace(source, text="\n".join(lines)), quiet, False, is_strict=False)
        messages = outcome.messages if isinstance(outcome, _Failure) else ""
    return absent, messages, replace(source, text="\n".join(lines))
