"""Prove that B may stand in for A, or show an input on which it may not.

The exit status is the verdict: 0 proved, 1 different, 3 reordered (equal only if float arithmetic
may be reassociated), 4 tested (no proof, and no difference found). 2 is an error.

examples:
  vectutor compare before.mlir after.mlir
  vectutor compare kernels.c kernels.c --function scalar --function neon --set n=19
  vectutor compare port.c port.c --target=avx2 --target=neon --any-nan
  vectutor compare report.ll -o verdict.png  # @src and @tgt, or two functions with => between them
"""

import argparse
from pathlib import Path
from typing import Any

from vectutor.ir.program import Program
from vectutor.read import arguments
from vectutor.support.errors import VectutorError
from vectutor.support.files import whole_file

from . import files

STATUS = {"proved": 0, "different": 1, "reordered": 3, "tested": 4}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help=files.KINDS)
    parser.add_argument(
        "second", metavar="B", nargs="?", help="the same; a second --function or --target is for B"
    )
    parser.add_argument("--seconds", type=float, default=10, help="for the proof; default: 10")
    parser.add_argument("--any-nan", action="store_true", help="one NaN is as good as another")
    parser.add_argument("--ulps", type=float, help="floats may be this far apart")
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path, help="its picture: .png or .svg"
    )
    arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from vectutor.verify import compare

    if args.output and args.output.suffix.lower() not in (".png", ".svg"):
        raise VectutorError(f"{args.output.name} must end in .png or .svg.")
    p, q = _programs(args)
    given = (name.removeprefix("%") for name, _ in args.set)
    fixed: dict[str, Any] = {key: p.examples[key] for key in given if key in p.examples}
    verdict = compare(p, q, seconds=args.seconds, any_nan=args.any_nan, ulps=args.ulps, **fixed)
    print(verdict)
    if args.output:
        from vectutor.drawing.figures import draw

        with whole_file(args.output) as file:
            draw(verdict).savefig(file, format=args.output.suffix.lower()[1:], dpi="figure")
    return STATUS[verdict.kind]


def _programs(args: argparse.Namespace) -> tuple[Program, Program]:
    first = files.read_source(args.first, args)
    options = args.options
    targets = [option for option in options if option.startswith("--target=")]
    if len(targets) > 2:
        raise VectutorError("Give --target once, or once for each program.")
    if args.second is None and len(args.function) < 2 and len(targets) < 2:
        from vectutor.read.llvm.alive2 import read_pair

        if pair := read_pair(first, **dict(args.set)):
            return pair
        raise VectutorError(
            f"There is just one program in {first.name}. Give a second file, two of --function or "
            "of --target, or LLVM IR with @src and @tgt."
        )
    second = first if args.second in (None, args.first) else files.read_source(args.second, args)
    others = [option for option in options if option not in targets]
    of_a = _but(args, function=args.function[:1], options=others + targets[:1])
    of_b = _but(args, function=args.function[1:] or args.function, options=others + targets[-1:])
    of_b.set = [each for each in args.set if each[0] in ("argv", "stdin")]  # the rest are A's
    return arguments.read_program(first, of_a), arguments.read_program(second, of_b)


def _but(args: argparse.Namespace, **changes: object) -> argparse.Namespace:
    return argparse.Namespace(**vars(args) | changes)
