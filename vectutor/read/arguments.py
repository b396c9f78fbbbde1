"""The options that the commands and `%%lanes` share, and the Program that they ask for."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Mapping
from typing import Any

from vectutor.ir.program import Program
from vectutor.read.languages import LANGUAGES, read_module
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits

_LIMITS = [field.name for field in dataclasses.fields(limits)]
_FOR_THE_COMPILER = {
    "-O": ("LEVEL", "-O2 steps through what the optimiser makes"),
    "-D": ("NAME=VALUE", "define a macro"),
    "-I": ("FOLDER", "look for headers here"),
    "-f": ("FLAG", "such as -ffast-math"),
    "-std": ("STANDARD", "such as -std=c++20"),
    "--target": ("TARGET", "neon, avx2 or avx512; plain from the intrinsics if there are any"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--function",
        action="append",
        default=[],
        metavar="NAME",
        help="default: main, or the first",
    )
    parser.add_argument("--language", choices=LANGUAGES, help="default: plain from the file")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_assignment,
        metavar="NAME=NUMBERS",
        help="give an input, as in n=5 or mask=1,0,1,1",
    )
    parser.add_argument(
        "--limit",
        action="append",
        default=[],
        type=_limit,
        metavar="NAME=N",
        help=f"change a limit: {', '.join(_LIMITS)}",
    )
    compiler = parser.add_argument_group("for C and C++")
    for flag, (value, purpose) in _FOR_THE_COMPILER.items():
        prefix = flag if len(flag) == 2 else flag + "="
        compiler.add_argument(
            flag, dest="options", action="append", type=prefix.__add__, metavar=value, help=purpose
        )


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _limit(text: str) -> tuple[str, float]:
    name, value = _assignment(text)
    if name not in _LIMITS:
        raise argparse.ArgumentTypeError(f"the limits are {', '.join(_LIMITS)}")
    try:
        return name, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a number") from None


def set_limits(args: argparse.Namespace) -> None:
    for name, amount in args.limit:
        setattr(limits, name, amount)


def read_program(
    source: Source, args: argparse.Namespace, variables: Mapping[str, Any] | None = None
) -> Program:
    """A value of --set may be the name of one of `variables`."""
    if len(args.function) > 1:
        raise VectutorError("Give --function once.")
    inputs = {name: (variables or {}).get(value, value) for name, value in args.set}
    module = read_module(source, args.language, args.options or ())
    return module.program(*args.function, **inputs)
