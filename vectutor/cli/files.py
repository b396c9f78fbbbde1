"""What run, draw, lower and compare share: from a file's name to a Program."""

import argparse
import sys
from pathlib import Path

from vectutor.ir.program import Program
from vectutor.read import arguments
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError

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
    return arguments.read_program(read_source(args.file, args), args)
