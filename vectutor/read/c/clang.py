"""Runs the clang of the ziglang wheel. It writes LLVM IR or assembly, and nothing is executed."""

from __future__ import annotations

import importlib.util
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vectutor.isa.catalogue import INTRINSICS
from vectutor.read.c import prelude
from vectutor.read.c.options import TARGETS, Options, guess_target
from vectutor.read.c.progress import showing_progress
from vectutor.read.source import Source
from vectutor.support.errors import LimitError, VectutorError, did_you_mean
from vectutor.support.limits import limits

FILE = "pasted-source"
_PATIENCE = 2  # seconds before a compile says that it is working
_ALWAYS = [
    *(
        "-g",
        "-S",
        "-fno-discard-value-names",
        "-fno-color-diagnostics",
        "-ferror-limit=5",
        "-w",
    ),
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
# variables in registers, so it removes the spills of -O0 and rewrites no operation.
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


class CompileError(VectutorError):
    """clang's own message."""


class ClangOutput(NamedTuple):
    text: str  # LLVM IR, or assembly
    messages: str
    options: Options  # with the target filled in


def compile_source(source: Source, options: Options, assembly: bool = False) -> ClangOutput:
    """An unchanged source is compiled once, unless a header of the user's may have changed."""
    reads_files = re.search(r'#\s*include\s*"', source.text) or "-I" in {
        f[:2] for f in options.flags
    }
    return (_compile.__wrapped__ if reads_files else _compile)(source, options, assembly)


@lru_cache(maxsize=64)
def _compile(source: Source, options: Options, assembly: bool) -> ClangOutput:
    if options.target:
        return _compile_for_target(source, options, assembly)
    guess = guess_target(prelude.without_comments(source.text))
    try:
        return _compile_for_target(source, replace(options, target=guess), assembly)
    except CompileError as error:
        if guess != "avx2" or not re.search("target feature|avx512", str(error)):
            raise
    return _compile_for_target(source, replace(options, target="avx512"), assembly)


def _compile_for_target(source: Source, options: Options, assembly: bool) -> ClangOutput:
    assert options.target
    code = prelude.without_comments(source.text)
    headers = prelude.includes(code, options.target)
    additions = prelude.KEEPING
    if options.as_written and re.search("intrin|neon", headers):
        additions += prelude.declarations("neon" if options.target == "neon" else "x86")
    has_main = re.search(r"\bmain\s*\(", code)
    text = source.text if has_main else prelude.keeping_functions(source.text)
    try:
        return _run(replace(source, text=text), headers + additions, options, assembly)
    except CompileError:  # the message must be about the text as it was pasted
        return _run(source, headers, options, assembly)


def _arguments(options: Options, assembly: bool) -> list[str]:
    assert options.target
    level = "-O1" if options.as_written else options.level
    # A table of offsets to strings serves only to make code position-independent.
    skipped = ["rel-lookup-table-converter", *_REWRITING_PASSES * options.as_written]
    return [
        "c++" if options.language == "c++" else "cc",
        *(level, "-Xclang", level),  # zig itself makes -O2 of every level
        *TARGETS[options.target],
        *_ALWAYS,
        *_FOR_LANGUAGE[options.language],
        *("-mllvm", f"-opt-disable={','.join(skipped)}"),
        *(_INLINING if options.as_written else _REMARKS),
        *(["-ffast-math", "-ffp-contract=fast"] if options.fast_math else []),
        *([] if assembly else ["-emit-llvm"]),
        *(["-masm=intel"] if assembly and options.target != "neon" else []),
        *options.flags,
    ]


def _run(source: Source, front: str, options: Options, assembly: bool) -> ClangOutput:
    with tempfile.TemporaryDirectory(prefix="vectutor-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / FILE).write_text(source.text, encoding="utf-8", errors="replace")
        (folder / "prelude.h").write_text(front, encoding="utf-8")
        command = [_zig(), *_arguments(options, assembly), "-include", "prelude.h"]
        command += ["-iquote", str(Path(source.name).absolute().parent)]
        failed, messages = _wait([*command, "-o", "out", "-x", options.language, FILE], folder)
        messages = re.sub(r"(?m)^zig: warning: .*\n", "", messages).replace(FILE, source.name)
        if failed:
            raise CompileError(_with_advice(messages.strip() or "clang failed, with no message."))
        return ClangOutput((folder / "out").read_text("utf-8", "replace"), messages, options)


def _with_advice(messages: str) -> str:
    unknown = re.search(r"undeclared \w+ '(_mm\w{1,60}|v\w{1,60}_[a-z]+\d+\w*)'", messages)
    advice = did_you_mean(unknown[1], INTRINSICS.keys() - {unknown[1]}) if unknown else ""
    return f"{messages}\n{advice.strip()}".strip()


def _wait(command: list[str], folder: Path) -> tuple[int, str]:
    # zig's cache goes in the folder too: it would swallow the remarks of a second compile.
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(folder / "cache"))
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | caches,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            messages = _messages(process)
        except BaseException:
            _stop(process)
            raise
    return process.returncode, messages.decode(errors="replace")


def _messages(process: subprocess.Popen[bytes]) -> bytes:
    with suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=min(_PATIENCE, limits.compile_seconds))[1]
    with showing_progress(), suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=max(limits.compile_seconds - _PATIENCE, 0))[1]
    raise LimitError(
        f"The compile is past the limit of {limits.compile_seconds} seconds. To raise it, set "
        "vt.limits.compile_seconds, or give the command --limit compile_seconds=N."
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:  # zig runs clang as a child of its own
        os.killpg(process.pid, signal.SIGKILL)


def _zig() -> str:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise VectutorError(
            'Reading C needs clang, which is in the extra "c". Install it with: '
            'python -m pip install ziglang (or, in a checkout, ".[c]").'
        )
    return str(Path(spec.origin).with_name("zig"))
