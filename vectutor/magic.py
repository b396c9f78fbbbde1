"""`%%lanes`: a notebook cell of MLIR, LLVM IR or C, shown in the stepper or given a verdict."""

import argparse
import shlex
from dataclasses import replace
from typing import Any, NoReturn

from IPython.core.getipython import get_ipython

from vectutor.read import arguments
from vectutor.read.languages import LANGUAGES
from vectutor.read.llvm import alive2
from vectutor.read.source import Source
from vectutor.verify import Verdict, compare
from vectutor.widgets.steps import steps

from .support.errors import VectutorError
from .widgets.stepper import Stepper


class _Parser(arguments.FlagParser):
    def error(self, message: str) -> NoReturn:
        raise VectutorError(f"%%lanes: {message}.\n{self.format_usage().replace('%%%%', '%%')}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="%%lanes", add_help=False)
    parser.add_argument("named", nargs="?", choices=LANGUAGES)
    parser.add_argument("--as", dest="variable", metavar="NAME")
    parser.add_argument("--labels")
    parser.add_argument("--lane0", default="left")
    parser.add_argument("--show-all", action="store_true")
    parser.add_argument("--highlight", action="append", metavar="LANE")
    parser.add_argument("--any-nan", action="store_true")
    arguments.add_arguments(parser)
    arguments.ignore_output(parser)
    return parser


def _numbered_as_shown(cell: str) -> Source:
    """The body after a blank for each line above it, so that its lines have the editor's numbers.

    IPython drops the lines before the magic's, and only its history has the cell as it was typed.
    """
    body = Source.of(cell, "<cell>")
    history = getattr(get_ipython(), "history_manager", None)
    typed = history.input_hist_raw[-1].rstrip().split("\n") if history else []
    above = typed[: -len(cell.rstrip().split("\n"))]
    is_this_cell = above and " ".join(typed[len(above) :]).split() == cell.split()
    return replace(body, text="\n" * (len(above) if is_this_cell else 1) + body.text)


def lanes(line: str, cell: str, variables: dict[str, Any]) -> Stepper | Verdict:
    try:
        args = _parser().parse_args(shlex.split(line))
    except ValueError as error:
        raise VectutorError(f"%%lanes: {error}.") from None
    if args.variable is not None and not args.variable.isidentifier():
        raise VectutorError(f"%%lanes --as wants the name of a variable, not {args.variable!r}.")
    args.language = args.named or args.language
    arguments.set_limits(args)
    source = _numbered_as_shown(cell)
    inputs = {name: variables.get(value, value) for name, value in args.set}
    may_be_pair = args.language in (None, "llvm") and not args.options
    if may_be_pair and not args.function and (pair := alive2.read_pair(source, **inputs)):
        if args.variable:
            variables[args.variable] = pair
        fixed: dict[str, Any] = {
            key: pair[0].examples[key] for key in (name.removeprefix("%") for name in inputs)
        }
        return compare(*pair, any_nan=args.any_nan, **fixed)
    if args.any_nan:
        raise VectutorError("%%lanes --any-nan is for comparing a pair, such as @src and @tgt.")
    if may_be_pair and len(args.function) == 1 and (module := alive2.read_module(source)):
        program = module.program(*args.function, **inputs)
    else:
        program = arguments.read_program(source, args, variables)
    if args.variable:
        variables[args.variable] = program
    options = {"lane0": args.lane0, "highlight": args.highlight}
    options |= {} if args.labels is None else {"labels": args.labels}
    return steps(program, fold=not args.show_all, **options)
