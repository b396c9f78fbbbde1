"""Runs the clang of the ziglang wheel. It writes LLVM IR or assembly, and nothing is executed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vectutor.read.c import as_written, guesses, installation, own_headers, recorded
from vectutor.read.c.diagnostics import CompileError
from vectutor.read.c.machine import enabling
from vectutor.read.c.options import OPENMP, Options
from vectutor.read.c.prelude import FILE, PREFIX, Prelude, as_pasted, without_comments
from vectutor.read.c.process import run_zig
from vectutor.read.c.vector_casts import unknown_alignment, with_aligned_casts
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError

_ALWAYS = [
    *("-g", "-S", "-fno-discard-value-names", "-fno-color-diagnostics", "-ferror-limit=200"),
    *("-Xclang", "-fexperimental-assignment-tracking=disabled"),
    *("-fno-sanitize=all", "-fno-stack-protector", "-fno-exceptions"),
    # Each operation is rounded as it is written, and sqrtf is an instruction, not a call.
    *("-ffp-contract=off", "-fno-math-errno", "-fcomplex-arithmetic=improved"),
    *("-D__NO_INLINE__", "-UNDEBUG"),  # or glibc turns putchar into putc, and zig drops asserts
]
_FOR_LANGUAGE = {
    "c": ["-fgnu89-inline"],
    # try and throw compile, but nothing unwinds. A static object is destroyed by atexit.
    "c++": [
        *("-std=gnu++20", "-fexceptions", "-fignore-exceptions"),
        *("-fno-threadsafe-statics", "-fno-use-cxa-atexit"),
    ],
}
# Errors to clang, of which gcc 12 at most warns.
_LET_PASS = """
    c++11-narrowing implicit-int incompatible-function-pointer-types incompatible-pointer-types
    int-conversion missing-template-arg-list-after-template-kw register
    reserved-user-defined-literal return-mismatch
""".split()  # noqa: SIM905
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
# The optimiser deletes a block that it sees through, and its faults with it.
_HEAP = [
    *("malloc", "calloc", "realloc", "free", "aligned_alloc", "memalign", "valloc"),
    *(f"_Zn{x}m{rest}" for x in "wa" for rest in ("", "St11align_val_t", "RKSt9nothrow_t")),
    *(f"_Zd{x}Pv{m}{rest}" for x in "la" for m in ("", "m") for rest in ("", "St11align_val_t")),
]
_UNKNOWN_HEAP = [
    word
    for name in _HEAP
    for word in ("-Xclang", "-default-function-attr", "-Xclang", f"no-builtin-{name}")
]
_REMARKS = ["-Rpass=vectorize", "-Rpass-missed=loop-vectorize", "-Rpass-analysis=loop-vectorize"]
_SYSTEM_HEADER = re.compile(r"#\s*include\s*<\w+([/.+-]\+?\w*)?(\.h)?>")
_READS_A_FILE = re.compile(r"(\b|__has_)(include|include_next|import|embed)\b")


class ClangOutput(NamedTuple):
    text: str  # LLVM IR, or assembly
    messages: str
    options: Options  # with the target filled in
    left_out: str = ""  # the errors in functions that nothing calls, which clang then dropped


def reads_files(source: Source, options: Options) -> bool:
    rest = _SYSTEM_HEADER.sub("", source.text.replace("\\\n", ""))
    return bool(_READS_A_FILE.search(rest)) or any(flag[:2] == "-I" for flag in options.flags)


def compiled(
    source: Source, prelude: Prelude, options: Options, assembly: bool, is_strict: bool = False
) -> ClangOutput:
    """`is_strict` holds even the intrinsics that we model to the features of the target."""
    if not options.as_written:
        prelude = replace(prelude, declares_intrinsics=False)
    is_staged = options.as_written and not assembly
    more = ["-Xclang", "-disable-llvm-passes"] * is_staged + ["-emit-llvm"] * (not assembly)
    more += ["-masm=intel"] if assembly and options.target != "neon" else []
    text, messages = _front_end(source, prelude, options, *more)
    # clang folds such a constant before there is any IR, unless it is to trap where it is reached.
    if is_staged and "[-Winteger-overflow]" in messages and "-fwrapv" not in options.flags:
        more.append("-ftrapv")
        text, messages = _front_end(source, prelude, options, *more)
    # Only the header's own know what they need. To ask takes a compile, so it needs a reason.
    is_too_wide = re.search(rf"(?m)^declare .*@{PREFIX}_mm.*\b(byval|sret)\b", text)
    if is_too_wide or (is_strict and options.target == "avx2" and f"@{PREFIX}" in text):
        _front_end(source, replace(prelude, declares_intrinsics=False), options, *more)
    _check_registers(text, source)
    if is_staged and options.target != "neon":

        def again(expanded: str) -> str:
            arguments = [*_arguments_for_c(source, options), *more, "-Xclang", "-undef"]
            return _clang(arguments, {FILE: expanded}, source.name)[0]

        try:
            text = with_aligned_casts(
                text, lambda: _front_end(source, prelude, options, "-E")[0], again
            )
        except CompileError as error:
            raise unknown_alignment(str(error)) from None
    if is_staged:
        text = as_written.tidied(text, partial(optimised, options))
    return ClangOutput(text, messages, options)


def preprocessed(source: Source, options: Options) -> str:
    return _front_end(source, Prelude(declares_intrinsics=False), options, "-E")[0]


def _check_registers(ir: str, source: Source) -> None:
    """clang would pass such a vector in memory, and only warn."""
    for width, feature in ("512", "avx512f"), ("256", "avx"):
        type = re.search(rf'name: "(__m{width}[id]?)"', ir)
        if type and not re.search(rf'"target-features"="[^"]*\+{feature}[,"]', ir):
            line = source.text.count("\n", 0, max(source.text.find(type[1]), 0)) + 1
            place = f"{source.name}:{line}:{max(source.lines[line - 1].find(type[1]), 0) + 1}"
            raise CompileError(f"{place}: error: '{type[1]}' requires target feature '{feature}'")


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
        *(_INLINING if options.as_written else _REMARKS + _UNKNOWN_HEAP),
    ]


def _arguments_for_c(source: Source, options: Options) -> list[str]:
    is_cpp = options.language == "c++"
    # As written, a vector passes in a register only if the whole file is compiled for its width.
    features = guesses.features_asked_for(without_comments(source.text), options.as_written)
    # Any command that reads no file of the user's is the same in every folder.
    folder = Path(source.name).absolute().parent if reads_files(source, options) else None
    return [
        *_arguments(options),
        *enabling(*features if options.target != "neon" else ()),
        *_FOR_LANGUAGE[options.language],
        *(f"-Wno-error={warning}" for warning in _LET_PASS),
        "-fdeclspec",
        *(["-ffast-math", "-ffp-contract=fast"] if options.fast_math else []),
        *(flag for flag in options.flags if flag[:5] != "-std=" or ("++" in flag) == is_cpp),
        *([] if options.machine.can_fuse(options.target) else ["-ffp-contract=off"]),
        *(["-fopenmp-simd"] if OPENMP in options.flags and not options.as_written else []),
        *own_headers.arguments(options.language),
        *(["-iquote", str(folder)] if folder else []),
        *("-x", options.language, FILE),
    ]


def _front_end(source: Source, prelude: Prelude, options: Options, *more: str) -> tuple[str, str]:
    assert options.target
    files = own_headers.files(options.language) | prelude.files(source.text, options.target)
    arguments = [*_arguments_for_c(source, options), "-include", "prelude.h", *more]
    return _clang(arguments, files, source.name)


def optimised(options: Options, ir: str, *skipped: str) -> str:
    return _clang([*_arguments(options, *skipped), "-emit-llvm", "in.ll"], {"in.ll": ir}, FILE)[0]


def _clang(arguments: list[str], files: Mapping[str, str], shown_name: str) -> tuple[str, str]:
    """What clang writes and what it says."""
    zig = installation.find_zig()
    outcome = run_zig(zig, arguments, files) if zig else recorded.recalled(arguments, files)
    if outcome is None:
        raise VectutorError(installation.advice())
    messages = re.sub(r"(?m)^zig: warning: .*\n", "", outcome.messages).replace(FILE, shown_name)
    messages = as_pasted(messages, files.get("prelude.h", ""))
    if outcome.output is None:
        raise CompileError(messages.strip() or "clang failed, with no message.")
    return outcome.output, messages
