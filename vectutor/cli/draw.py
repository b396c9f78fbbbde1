"""Draw the steps of MLIR, LLVM IR or C.

The suffix of OUT says what to write: .html is a stepper that needs no kernel and no network, .gif
an animation, .pdf a page for each step, and .svg or .png one step. If the run fails, the failing
step is drawn too.

examples:
  vectutor draw transpose.mlir -o transpose.html
  vectutor draw ld3.ll -o step2.svg --step 2 --labels origins
"""

import argparse
from pathlib import Path

from vectutor.support.errors import UndefinedBehaviourError

from . import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True)
    parser.add_argument("--step", type=int, default=-1, help="for .svg and .png; default: the last")
    parser.add_argument("--labels", default="values", help="values, origins or hex")
    parser.add_argument("--lane0", default="left", help="left, or right as in Intel's manuals")
    files.configure(parser)


def run(args: argparse.Namespace) -> int:
    from vectutor.widgets.steps import steps

    def save(thing: object, step: int | None) -> None:
        steps(thing, step=step, labels=args.labels, lane0=args.lane0).save(args.output)

    program = files.read_program(args)
    trace = program.try_run()
    if trace.error:
        if isinstance(trace.error, UndefinedBehaviourError):
            save(trace, None)
        raise trace.error
    is_one_picture = args.output.suffix.lower() in (".svg", ".png")
    save(trace, args.step if is_one_picture and trace.steps else None)
    return 0
