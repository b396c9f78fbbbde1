"""Prove that B may stand in for A, or show an input on which it may not.

The exit status is the verdict: 0 proved, 1 different, 3 reordered (equal only if float arithmetic
may be reassociated), 4 tested (no proof, and no difference found). 2 is an error.

examples:
  vectutor compare before.mlir after.mlir
  vectutor compare kernels.c kernels.c --function scalar --function neon --set n=19
"""

import argparse
from typing import Any

from vectutor.read import arguments

from . import files

STATUS = {"proved": 0, "different": 1, "reordered": 3, "tested": 4}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help=files.KINDS)
    parser.add_argument("second", metavar="B", help="the same; a second --function is for B")
    parser.add_argument("--seconds", type=float, default=10, help="for the proof; default: 10")
    arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from vectutor.verify import compare

    first = files.read_source(args.first, args)
    second = first if args.second == args.first else files.read_source(args.second, args)
    p = arguments.read_program(first, _but(args, function=args.function[:1]))
    q = arguments.read_program(
        second, _but(args, function=args.function[1:] or args.function, set=[])
    )
    fixed: dict[str, Any] = {
        key: p.examples[key] for key in (name.removeprefix("%") for name, _ in args.set)
    }
    verdict = compare(p, q, seconds=args.seconds, **fixed)
    print(verdict)
    return STATUS[verdict.kind]


def _but(args: argparse.Namespace, **changes: object) -> argparse.Namespace:
    return argparse.Namespace(**vars(args) | changes)
