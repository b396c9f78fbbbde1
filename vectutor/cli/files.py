"""What run, draw, lower and compare share: from a file's name to a Program."""

import argparse
import sys
from pathlib import Path

from vectutor.ir.program import Program
from vectutor.read import arguments
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits

KINDS = ".mlir, .ll, .c, .cc, .cpp or .h; - is standard input"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=KINDS)
    arguments.add_arguments(parser)


def read_source(name: str, args: argparse.Namespace) -> Source:
    arguments.set_limits(args)
    if name != "-":
        return Source.of(Path(name))
    if sys.stdin is None:
        raise VectutorError("Cannot read <stdin>: it is closed.")
    return Source.read(sys.stdin.buffer, "<stdin>")


def read_program(args: argparse.Namespace) -> Program:
    source = read_source(args.file, args)
    is_free = args.file != "-" and sys.stdin is not None
    return arguments.read_program(source, args, standard_input=_standard_input if is_free else None)


def _standard_input() -> bytes:
    """All of it, since the run cannot wait for more."""
    if sys.stdin.isatty():
        end = "Ctrl-Z" if sys.platform == "win32" else "Ctrl-D"
        print(f"The program reads standard input. Type all of it, and then {end}.", file=sys.stderr)
    content = sys.stdin.buffer.read(int(min(limits.source_characters, 2**31)) + 1)
    limits.check("source_characters", len(content), "<stdin>")
    return content
