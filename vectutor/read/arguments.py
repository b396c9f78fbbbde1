"""The options that the commands and `%%lanes` share, and the Program that they ask for."""

from __future__ import annotations

import argparse
import dataclasses
import re
import shlex
from collections.abc import Callable, Mapping
from itertools import islice, pairwise
from typing import Any

from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.program import Program
from vectutor.read.languages import LANGUAGES, TAKE_A_VALUE, read_module
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits

_LIMITS = [field.name for field in dataclasses.fields(limits)]
_COMPILER_FLAG = re.compile(
    r"-(?!h$|o)[A-Za-z].*|--std=.*|/(arch:|std:|fp:|EH|O[12dx]$|W\d$|openmp$)[^/]*", re.DOTALL
)
_FOR_THE_COMPILER = """\
Flags are as for gcc: -O2 steps through what the optimiser makes, and there
are -DNAME=VALUE, -IFOLDER, -std=, -ffast-math, -mavx2, -march= and more.
Those that change nothing here, such as -Wall and -lm, are dropped."""


class FlagParser(argparse.ArgumentParser):
    """A compiler's flags do not follow argparse's rules, so each is handed over whole."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.get_default("options") is None:  # this command compiles nothing
            return super().parse_known_args(args, namespace)
        words, remaining = list[str](), iter(args)
        for word in remaining:
            if word == "--":  # the rest is for main, unless the file's name is yet to come
                is_for_main = self._names_a_file(words) or self.prog.startswith("%")
                words += (
                    [f"--set=argv={shlex.join(remaining)} "] if is_for_main else [word, *remaining]
                )
            elif _COMPILER_FLAG.fullmatch(word):
                value = islice(remaining, word in TAKE_A_VALUE)
                words += [f"--flag={each}" for each in (word, *value)]
            else:
                words.append(word)
        return super().parse_known_args(words, namespace)

    def _names_a_file(self, words: list[str]) -> bool:
        valued = {name for each in self._actions if each.nargs != 0 for name in each.option_strings}
        return any(
            (word == "-" or word[:1] != "-") and before not in valued
            for before, word in pairwise(["", *words])
        )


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
        help="give an input, as in n=5 or mask=1,0,1,1; words after -- are the arguments of main",
    )
    parser.add_argument(
        "--limit",
        action="append",
        default=[],
        type=_limit,
        metavar="NAME=N",
        help=f"change a limit: {', '.join(_LIMITS)}",
    )
    compiler = parser.add_argument_group("for C and C++", _FOR_THE_COMPILER)
    compiler.add_argument(
        "--flag", dest="options", action="append", default=[], help=argparse.SUPPRESS
    )
    compiler.add_argument(
        "--target",
        dest="options",
        action="append",
        type="--target=".__add__,
        metavar="TARGET",
        help="neon, avx2 or avx512; plain from the intrinsics if there are any",
    )


def ignore_output(parser: argparse.ArgumentParser) -> None:
    """For a command that writes no file, -o is the compiler's, and came with its other flags."""
    parser.add_argument(
        "-o", dest="options", action="append", type="-o".__add__, help=argparse.SUPPRESS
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
    source: Source,
    args: argparse.Namespace,
    variables: Mapping[str, Any] | None = None,
    standard_input: Callable[[], bytes] | None = None,
) -> Program:
    """A value of --set may be the name of one of `variables`.

    `standard_input` may wait for ever, so it is called only for a program that can read it.
    """
    if len(args.function) > 1:
        raise VectutorError("Give --function once.")
    inputs = {name: (variables or {}).get(value, value) for name, value in args.set}
    module = read_module(source, args.language, args.options)
    program = module.program(*args.function, **inputs)
    if standard_input and "stdin" not in inputs and _reads_standard_input(program):
        return module.program(*args.function, **inputs, stdin=standard_input())
    return program


def _reads_standard_input(program: Program) -> bool:
    held = captured_buffers(program) if program.language in ("c", "c++") else []
    return any(each.name == "stdin" and not each.element.pointee for each in held)
