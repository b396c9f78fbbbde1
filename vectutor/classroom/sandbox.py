"""Where students' code runs: in bubblewrap, with no network and only its own folder."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from traitlets import Bool, List, Unicode
from traitlets.config import LoggingConfigurable

from vectutor.support.errors import VectutorError
from vectutor.support.marking import MARKING
from vectutor.support.site import PACKAGE

_SECONDS_TO_STOP = 5
_ISOLATION = "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"
_FRESH = "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"
# Programs and libraries, and of /etc only what finds them.
_SYSTEM = "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"
_SETTINGS = "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"
_OF_A_PREFIX = "bin", "lib", "lib64", "pyvenv.cfg"  # it may be a home folder, with more in it
_VARIABLES = "PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TZ", "NBGRADER_EXECUTION", MARKING


class Sandbox(LoggingConfigurable):
    enabled = Bool(True, help="Whether students' code runs in bubblewrap.").tag(config=True)
    readable = List(Unicode(), help="Other paths that it may read.").tag(config=True)

    @cached_property
    def absence(self) -> str:
        """Why there is none, in words that can follow "because"; empty if there is one."""
        if not self.enabled:
            return "c.Sandbox.enabled is false"
        if sys.platform != "linux":
            return "only Linux has the one that vectutor uses, bubblewrap"
        if not shutil.which("bwrap"):
            return "bubblewrap is not installed"
        trial = ["bwrap", *_ISOLATION, *_mounts(map(Path, _SYSTEM), None), "true"]
        tried = subprocess.run(trial, capture_output=True, text=True, errors="replace")
        return f"bubblewrap fails here ({tried.stderr.strip()})" if tried.returncode else ""

    def say_if_absent(self, is_command: bool) -> None:
        if not self.absence:
            return
        danger = f"WITH YOUR FILES AND YOUR NETWORK. There is no sandbox, because {self.absence}."
        if self.enabled and not is_command:
            raise VectutorError(  # Formgrader shows a warning only when all has run
                f"Students' code would run {danger} To mark all the same, run nbgrader autograde "
                "in a terminal, or put c.Sandbox.enabled = False in nbgrader_config.py."
            )
        self.log.warning("Students' code is about to run %s", danger)
        if self.enabled and sys.stderr.isatty():
            self.log.warning("You have %s seconds to press Ctrl+C.", _SECONDS_TO_STOP)
            time.sleep(_SECONDS_TO_STOP)

    def around(self, command: Sequence[str], scratch: Path, course: Path) -> list[str]:
        """The command, able to write only in `scratch`, and to read nothing in `course`."""
        if self.absence:
            return list(command)
        program = Path(shutil.which(command[0]) or command[0])
        prefixes = sys.prefix, sys.base_prefix, program.parent.parent, program.resolve().parents[1]
        readable = [Path(prefix, part) for prefix in prefixes for part in _OF_A_PREFIX]
        readable += [PACKAGE, *map(Path, [*_SYSTEM, *_SETTINGS, *self.readable])]
        elsewhere = [x for x in map(Path, sys.path[1:]) if x.is_absolute()]
        elsewhere = [x for x in elsewhere if not any(map(x.is_relative_to, [*readable, course]))]
        readable += [path for folder in elsewhere for path in _importable(folder)]
        variables = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
        variables["PYTHONPATH"] = os.pathsep.join(map(str, elsewhere))
        variables |= {"HOME": str(scratch), "JPY_PARENT_PID": "1"}  # so the kernel starts quietly
        # With --clearenv, bubblewrap's own first process would keep ours for anyone to read.
        words: list[object] = [
            "env",
            "-i",
            *map("=".join, variables.items()),
            shutil.which("bwrap"),
            *_ISOLATION,
        ]
        words += [*_mounts(readable, course), "--bind", scratch, scratch]
        return [*map(str, words), *command]


def _importable(folder: Path) -> list[Path]:
    """Of a folder on Python's path, which may be a checkout or a home, only the modules."""
    if folder.name in ("site-packages", "dist-packages"):
        return [folder]
    return [*folder.glob("*.py"), *(path.parent for path in folder.glob("*/__init__.py"))]


def _mounts(readable: Iterable[Path], hidden: Path | None) -> list[str]:
    """Outermost first, since a course may be inside what is readable, or have a venv inside it."""
    mounts = {
        path.absolute(): ["--ro-bind", path, path.absolute()] for path in readable if path.exists()
    }
    for path in {hidden, hidden.resolve()} if hidden else ():
        if any(outer in path.parents for outer in mounts):
            mounts[path] = ["--tmpfs", path]
    return [*_FRESH, *(str(word) for path in sorted(mounts) for word in mounts[path])]
