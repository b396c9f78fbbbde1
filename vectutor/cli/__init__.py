"""The `vectutor` command.

Each subcommand is a module of this package, with `configure(parser)` and `run(args)`. The first
line of its docstring is its summary, and the rest is shown by `--help`.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from vectutor.read.arguments import FlagParser
from vectutor.support.errors import VectutorError

COMMANDS = ("lab", "lessons", "run", "draw", "lower", "compare")

FAILED = 2  # as argparse's own errors; 1 is left for a command's "no"
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return the exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # a caller may have put anything there
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if "passed_on" in args:  # this command hands the options it does not know to another program
        args.passed_on = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        return int(args.run(args))
    except (VectutorError, OSError) as error:
        print(f"vectutor: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="vectutor", description="See where every SIMD lane goes.")
    parser.add_argument("--version", action="version", version=f"vectutor {version('vectutor')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=FlagParser)
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        summary, _, examples = (module.__doc__ or "").partition("\n")
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
