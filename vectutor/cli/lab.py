"""Copy the lessons into a folder, and open the first in JupyterLab.

Your work in the folder is kept. Any other --option=value is passed on to JupyterLab.

examples:
  vectutor lab
  vectutor lab simd --no-browser --port 8890
"""

import argparse
import os
from pathlib import Path

from vectutor.classroom import handout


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

    files = handout.lesson_files()
    print(handout.hand_out(files, args.folder), flush=True)
    options = [
        f"--ServerApp.root_dir={args.folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{min(files)}",
    ]
    if args.port is not None:
        options.append(f"--port={args.port}")
    if args.no_browser:
        options.append("--no-browser")
    # Containers often have no other user, and JupyterLab would refuse to start.
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in args.passed_on:
        options.append("--allow-root")
    LabApp.launch_instance(options + args.passed_on)
    return 0
