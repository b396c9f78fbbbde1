"""`%%lanes`: a notebook cell of MLIR, LLVM IR or C, shown in the stepper."""

import argparse
import shlex
from typing import Any, NoReturn

from vectutor.read import arguments
from vectutor.read.languages import LANGUAGES
from vectutor.read.source import Source
from vectutor.widgets.steps import steps

from .support.errors import VectutorError
from .widgets.stepper import Stepper


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise VectutorError(f"%%lanes: {message}.\n{self.format_usage().replace('%%%%', '%%')}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="%%lanes", add_help=False)
    parser.add_argument("named", nargs="?", choices=LANGUAGES)
    parser.add_argument("--as", dest="variable", metavar="NAME")
    parser.add_argument("--labels", default="values")
    parser.add_argument("--lane0", default="left")
    arguments.add_arguments(parser)
    return parser


def lanes(line: str, cell: str, variables: dict[str, Any]) -> Stepper:
    try:
        args = _parser().parse_args(shlex.split(line))
    except ValueError as error:
        raise VectutorError(f"%%lanes: {error}.") from None
    if args.variable is not None and not args.variable.isidentifier():
        raise VectutorError(f"%%lanes --as wants the name of a variable, not {args.variable!r}.")
    args.language = args.named or args.language
    arguments.set_limits(args)
    program = arguments.read_program(Source.of(cell, "<cell>"), args, variables)
    if args.variable:
        variables[args.variable] = program
    return steps(program, labels=args.labels, lane0=args.lane0)
