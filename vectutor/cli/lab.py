"""Copy the lessons into a folder, and open the first in JupyterLab.

Your work in the folder is kept. A folder with an nbgrader_config.py is a course: it is opened
for Formgrader, and gets no lessons. Any other --option=value is passed on to JupyterLab.

examples:
  vectutor lab
  vectutor lab simd --no-browser --port 8890
  vectutor lab course
"""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from vectutor.classroom import handout
from vectutor.support.errors import VectutorError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path("vectutor-lessons"),
        help="made if it does not exist (default: %(default)s)",
    )
    parser.add_argument("--port", type=int, help="the port to listen on")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(passed_on=[])


def run(args: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    options = [f"--ServerApp.root_dir={args.folder.resolve()}"]
    if (args.folder / "nbgrader_config.py").is_file():
        _enter_course(args.folder)
    else:
        files = handout.lesson_files()
        print(handout.hand_out(files, args.folder), flush=True)
        options.append(f"--LabApp.default_url=/lab/tree/{min(files)}")
    if args.port is not None:
        options.append(f"--port={args.port}")
    if args.no_browser:
        options.append("--no-browser")
    # Containers often have no other user, and JupyterLab would refuse to start.
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in args.passed_on:
        options.append("--allow-root")
    LabApp.launch_instance(options + args.passed_on)
    return 0


def _enter_course(folder: Path) -> None:
    if find_spec("nbgrader") is None:
        raise VectutorError(
            f"{folder} is a course, which needs nbgrader. "
            'In vectutor\'s own folder, run: python -m pip install ".[teach]"'
        )
    print(f"{folder} is a course. Formgrader is in JupyterLab's Nbgrader menu.", flush=True)
    os.chdir(folder)  # nbgrader looks for its configuration, and the course, only there
