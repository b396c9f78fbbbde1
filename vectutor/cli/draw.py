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

    stepper = steps(files.read_program(args), labels=args.labels, lane0=args.lane0)
    timeline = stepper.timeline
    if args.output.suffix.lower() in (".svg", ".png") and timeline.steps and not timeline.error:
        stepper.slider.value = timeline.number(args.step)
    if isinstance(timeline.error, UndefinedBehaviourError | None):
        stepper.save(args.output)
    if timeline.error:
        raise timeline.error
    return 0
