"""Copy the lessons into a folder, keeping every file that is already there.

examples:
  vectutor lessons simd
  vectutor lessons simd --solutions
  vectutor lessons course --nbgrader
"""

import argparse
from pathlib import Path

from vectutor.classroom import handout


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    layout = parser.add_mutually_exclusive_group()
    layout.add_argument("--solutions", action="store_true", help="add the solved notebooks")
    layout.add_argument("--nbgrader", action="store_true", help="lay out a course for marking")


def run(args: argparse.Namespace) -> int:
    if args.nbgrader:
        from vectutor.classroom.assignments import course_files  # nbformat is slow to import

        files = course_files()
    else:
        files = handout.lesson_files(solutions=args.solutions)
    print(handout.hand_out(files, args.folder))
    return 0
