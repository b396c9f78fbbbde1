"""clang's errors, taken apart, and what there is to add to them."""

from __future__ import annotations

import difflib
import re
from typing import NamedTuple

from vectutor.isa.catalogue import INTRINSICS
from vectutor.read.c.guesses import NEON_NAME, X86_NAME
from vectutor.read.c.options import Options
from vectutor.support.errors import VectutorError, did_you_mean

NO_FUNCTION = "Statements need a function round them, as in `void f(float *a, int n) { ... }`."
_MOST_SHOWN = 5
_ERROR = re.compile(
    r"(?m)^(?:In file included from .*\n)*(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): "
    r"(?:fatal )?error: (?P<text>.*)"
)
_UNDECLARED = re.compile(
    r"(?:undeclared (?:identifier|(?:library )?function)|unknown type name"
    r"|no template named) '(\w+)'"
)
_FEATURE = re.compile(r"'(\w+)' (?:requires|needs) target feature '?([\w.]+)")
_OF_SVML = re.compile(
    r"_mm\d*_(mask_)?((a?(sin|cos|tan)[hd2]?|sincos|(exp|log)(2|10|m1|1p)?|pow|cbrt|invsqrt|hypot"
    r"|erfc?)_p[sd]|(i?div|i?rem)_ep[iu]\d+)"
)


class CompileError(VectutorError):
    """clang's own message."""


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    text: str


def errors(messages: str) -> list[Diagnostic]:
    found = _ERROR.finditer(messages)
    return [Diagnostic(x["file"], int(x["line"]), int(x["column"]), x["text"]) for x in found]


def undeclared(messages: str) -> list[str]:
    return list(dict.fromkeys(_UNDECLARED.findall(messages)))


def lacks_feature(messages: str) -> bool:
    return bool(_FEATURE.search(messages))


def is_intrinsic(name: str) -> bool:
    """Whether it looks like one, or like the type of one."""
    return bool(NEON_NAME.fullmatch(name) or X86_NAME.fullmatch(name))


def shortened(messages: str) -> str:
    """All the errors are wanted for the names in them, and only the first few for reading."""
    starts = [found.start() for found in _ERROR.finditer(messages)]
    if len(starts) <= _MOST_SHOWN:
        return messages
    return f"{messages[: starts[_MOST_SHOWN]]}… and {len(starts) - _MOST_SHOWN} more errors."


def missing_names(messages: str, code: str) -> list[str]:
    """Not counting the variables that a missing type was to declare."""
    names = undeclared(messages)
    declarations = re.findall(
        rf"(?:^|[;{{}}]|\bfor\s*\()\s*(?:const\s+)?(?:{'|'.join(names)})\b([\s*&]+\w[^;]*)", code
    )
    outermost = re.sub(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", "", ",".join(declarations))
    variables = re.findall(r"(?:^|,)[\s*&]*(?:const\s+)?(\w+)", outermost)
    return [name for name in names if name not in variables]


def unexpanded(code: str, preprocessed: str) -> list[str]:
    """What is called like a macro and is none. clang is silent on one with a broken argument."""

    def is_only_called(name: str) -> bool:
        words_before = re.findall(rf"(?:(\w+)[\s*&]*|[^\w\s])\s*\b{name}\b", preprocessed)
        return bool(words_before) and set(words_before) <= {"", "return", "else"}

    called = re.findall(r"(?<![\w.>:~])(?!U?INT\w+_C\b)([A-Z][A-Z\d_]{2,})\s*\(", code)
    return [name for name in dict.fromkeys(called) if is_only_called(name)]


def about_names(names: list[str], options: Options) -> list[str]:
    sentences = [_about_intrinsic(name, options) for name in names if is_intrinsic(name)]
    of_gcc = [name for name in names if name.startswith("__builtin_")]
    sentences += [f"clang has no {name}. Use the intrinsic that stands for it." for name in of_gcc]
    if others := [name for name in names if not is_intrinsic(name) and name not in of_gcc]:
        sentences.append(
            f"Nothing here defines {', '.join(others)}. Paste the definitions above the code, or "
            "give a macro or a type as -DNAME=VALUE."
        )
    return list(dict.fromkeys(sentences))[-_MOST_SHOWN:]


def _about_intrinsic(name: str, options: Options) -> str:
    is_neon = bool(NEON_NAME.fullmatch(name))
    if is_neon != (options.target == "neon"):
        return other_architecture(is_neon, options)
    if _OF_SVML.fullmatch(name):
        return (
            f"{name} is no instruction, but a function of Intel's SVML library, which gcc and "
            "clang lack. Work it out lane by lane, or paste a definition."
        )
    nearest = did_you_mean(name, INTRINSICS.keys() - {name})
    changes = difflib.ndiff(name, nearest.removeprefix(" Did you mean ").removesuffix("?"))
    is_near = sum(change[0] != " " for change in changes) <= 3  # a wrong letter counts twice
    return f"There is no {name} in clang's headers.{nearest if is_near else ''}"


def other_architecture(is_neon: bool, options: Options) -> str:
    name, target = ("NEON", "neon") if is_neon else ("x86", "avx2")
    return f"This is {name} code, and the target is {options.target}. Use --target={target}."


def about_feature(messages: str, options: Options) -> list[str]:
    if not (found := _FEATURE.search(messages)):
        return []
    name, feature = found.groups()
    has_flags = options.machine.target == options.target and options.machine.cpu != "native"
    if options.target == "neon":
        feature = feature.replace("fullfp16", "fp16")
        remedy = f"Use -march=armv8.6-a+{feature}."
    elif has_flags or options.target == "avx512" or not feature.startswith("avx512"):
        remedy = f"Add -m{feature}."
    else:
        remedy = "Use --target=avx512."
    lacking = "the -m options leave out" if has_flags else f"the target {options.target} lacks"
    return [f"{name} needs {feature}, which {lacking}. {remedy}"]
