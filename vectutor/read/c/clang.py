"""Runs the clang of the ziglang wheel. It writes LLVM IR or assembly, and nothing is executed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from vectutor.isa.catalogue import INTRINSICS
from vectutor.read.c import as_written, installation, own_headers, prelude, recorded
from vectutor.read.c.options import OPENMP, Options, guess_target
from vectutor.read.c.prelude import FILE
from vectutor.read.c.process import run_zig
from vectutor.read.c.vector_casts import unknown_alignment, with_aligned_casts
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError, did_you_mean

_ALWAYS = [
    *("-g", "-S", "-fno-discard-value-names", "-fno-color-diagnostics", "-ferror-limit=5"),
    *("-Xclang", "-fexperimental-assignment-tracking=disabled"),
    *("-fno-sanitize=all", "-fno-stack-protector", "-fno-exceptions"),
    # Each operation is rounded as it is written, and sqrtf is an instruction, not a call.
    *("-ffp-contract=off", "-fno-math-errno", "-fcomplex-arithmetic=improved"),
    *("-D__NO_INLINE__", "-UNDEBUG"),  # or glibc turns putchar into putc, and zig drops asserts
]
_FOR_LANGUAGE = {
    "c": ["-fgnu89-inline", "-Wno-error=incompatible-pointer-types"],
    "c++": ["-std=gnu++20", "-fno-threadsafe-statics", "-fno-c++-static-destructors"],
}
# "As written" is clang's -O1 without these passes. What is left inlines helpers and keeps
# variables in registers, so it removes the spills of -O0. as_written.py keeps it from doing more.
_REWRITING_PASSES = """
    adce bdce called-value-propagation constmerge deadargelim div-rem-pairs early-cse
    elim-avail-extern float2int function-attrs globalopt indvars infer-alignment inferattrs
    instcombine instsimplify ipsccp lcssa libcalls-shrinkwrap licm loop-deletion loop-distribute
    loop-idiom loop-idiom-vectorize loop-instsimplify loop-load-elim loop-rotate loop-simplify
    loop-simplifycfg loop-sink loop-unroll loop-unroll-full loop-vectorize memcpyopt reassociate
    sccp simple-loop-unswitch simplifycfg slp-vectorizer tailcallelim
    vector-combine
""".split()  # noqa: SIM905
_INLINING = ["-mllvm", "-inline-threshold=5000", "-mllvm", "-inlinehint-threshold=5000"]
_REMARKS = ["-Rpass=vectorize", "-Rpass-missed=loop-vectorize", "-Rpass-analysis=loop-vectorize"]
_SYSTEM_HEADER = re.compile(r"#\s*include\s*<\w+([/.+-]\+?\w*)?(\.h)?>")
_READS_A_FILE = re.compile(r"(\b|__has_)(include|include_next|import|embed)\b")


class CompileError(VectutorError):
    """clang's own message."""


class ClangOutput(NamedTuple):
    text: str  # LLVM IR, or assembly
    messages: str
    options: Options  # with the target filled in
    left_out: str = ""  # the errors in functions that nothing calls, which clang then dropped


def compile_source(source: Source, options: Options, assembly: bool = False) -> ClangOutput:
    """An unchanged source is compiled once, unless a header of the user's may have changed."""
    is_cached = not _reads_files(source, options)
    return (_compile if is_cached else _compile.__wrapped__)(source, options, assembly)


def _reads_files(source: Source, options: Options) -> bool:
    rest = _SYSTEM_HEADER.sub("", source.text.replace("\\\n", ""))
    return bool(_READS_A_FILE.search(rest)) or any(flag[:2] == "-I" for flag in options.flags)


@lru_cache(maxsize=64)
def _compile(source: Source, options: Options, assembly: bool) -> ClangOutput:
    if options.target:
        return _compile_for_target(source, options, assembly)
    guess = guess_target(prelude.without_comments(source.text))

    def wants_avx512(errors: str) -> bool:
        return guess == "avx2" and bool(re.search("target feature|avx512", errors))

    try:
        compiled = _compile_for_target(source, replace(options, target=guess), assembly)
        if not wants_avx512(compiled.left_out):
            return compiled
    except CompileError as error:
        if not wants_avx512(str(error)):
            raise
    return _compile_for_target(source, replace(options, target="avx512"), assembly)


def _compile_for_target(source: Source, options: Options, assembly: bool) -> ClangOutput:
    assert options.target
    source = replace(source, text=prelude.with_own_lines(source.text))
    code = prelude.without_comments(source.text)
    headers = prelude.includes(code, options.target)
    additions = prelude.KEEPING
    if options.as_written and re.search("intrin|neon", headers):
        additions += prelude.declarations("neon" if options.target == "neon" else "x86")
    has_main = re.search(r"\bmain\s*\(", code)
    text = source.text if has_main else prelude.keeping_functions(source.text)
    pasted = replace(source, text=text), headers + additions
    try:
        compiled = _run(*pasted, options, assembly)
    except CompileError as error:
        # The message must be about the text as it was pasted, and have no warnings.
        quiet = replace(options, flags=(*options.flags, "-w"))
        left_out = prelude.as_pasted(str(error))
        return _run(source, headers, quiet, assembly)._replace(options=options, left_out=left_out)
    # clang folds such a constant before there is any IR, unless it is to trap where it is reached.
    overflows = "[-Winteger-overflow]" in compiled.messages and "-fwrapv" not in options.flags
    if overflows and options.as_written and not assembly:
        trapping = replace(options, flags=(*options.flags, "-ftrapv"))
        return _run(*pasted, trapping, assembly)._replace(options=options)
    return compiled


def _arguments(options: Options, *also_skipped: str) -> list[str]:
    """For C and for IR alike."""
    assert options.target
    level = "-O1" if options.as_written else options.level
    # A table of offsets to strings serves only to make code position-independent.
    skipped = ["rel-lookup-table-converter", *_REWRITING_PASSES * options.as_written, *also_skipped]
    return [
        "c++" if options.language == "c++" else "cc",
        *(level, "-Xclang", level),  # zig itself makes -O2 of every level
        *options.machine.arguments(options.target),
        *_ALWAYS,
        *("-mllvm", f"-opt-disable={','.join(skipped)}"),
        *(_INLINING if options.as_written else _REMARKS),
    ]


def _arguments_for_c(options: Options, assembly: bool) -> list[str]:
    return [
        *_arguments(options),
        *_FOR_LANGUAGE[options.language],
        *(["-ffast-math", "-ffp-contract=fast"] if options.fast_math else []),
        *([] if assembly else ["-emit-llvm"]),
        *(["-masm=intel"] if assembly and options.target != "neon" else []),
        *options.flags,
        *([] if options.machine.can_fuse(options.target) else ["-ffp-contract=off"]),
        *(["-fopenmp-simd"] if OPENMP in options.flags and not options.as_written else []),
        *own_headers.arguments(options.language),
    ]


def _run(source: Source, front: str, options: Options, assembly: bool) -> ClangOutput:
    is_staged = options.as_written and not assembly
    arguments = _arguments_for_c(options, assembly)
    arguments += ["-Xclang", "-disable-llvm-passes"] * is_staged
    if _reads_files(source, options):  # any other command is the same in every folder
        arguments += ["-iquote", str(Path(source.name).absolute().parent)]
    arguments += ["-x", options.language, FILE]

    def front_end(text: str, before: str, *more: str) -> tuple[str, str]:
        files = {FILE: text, "prelude.h": before, **own_headers.files(options.language)}
        return _clang([*arguments, "-include", "prelude.h", *more], files, source.name)

    text, messages = front_end(source.text, front)
    if is_staged and options.target != "neon":
        try:
            text = with_aligned_casts(
                text,
                lambda: front_end(source.text, front, "-E")[0],
                lambda expanded: front_end(expanded, "", "-Xclang", "-undef")[0],
            )
        except CompileError as error:
            raise unknown_alignment(str(error)) from None
    if is_staged:
        text = as_written.tidied(text, partial(_passes, options))
    return ClangOutput(text, messages, options)


def _passes(options: Options, ir: str, *skipped: str) -> str:
    return _clang([*_arguments(options, *skipped), "-emit-llvm", "in.ll"], {"in.ll": ir}, FILE)[0]


def _clang(arguments: list[str], files: Mapping[str, str], shown_name: str) -> tuple[str, str]:
    """What clang writes and what it says."""
    zig = installation.find_zig()
    outcome = run_zig(zig, arguments, files) if zig else recorded.recalled(arguments, files)
    if outcome is None:
        raise VectutorError(installation.advice())
    messages = re.sub(r"(?m)^zig: warning: .*\n", "", outcome.messages).replace(FILE, shown_name)
    if outcome.output is None:
        raise CompileError(_with_advice(messages.strip() or "clang failed, with no message."))
    return outcome.output, messages


def _with_advice(messages: str) -> str:
    unknown = re.search(r"undeclared \w+ '(_mm\w{1,60}|v\w{1,60}_[a-z]+\d+\w*)'", messages)
    advice = did_you_mean(unknown[1], INTRINSICS.keys() - {unknown[1]}) if unknown else ""
    return f"{messages}\n{advice.strip()}".strip()
