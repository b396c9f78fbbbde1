"""Where students' code runs: in bubblewrap, with no network and only its own folder."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from traitlets import Bool, List, Unicode
from traitlets.config import Configurable

from vectutor.course.handover import MARKING

_PACKAGE = Path(__file__).parent.parent
_ISOLATION = "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"
_FRESH = "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"
# Programs and libraries, and of /etc only what finds them.
_SYSTEM = "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"
_SETTINGS = "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"
_OF_A_PREFIX = "bin", "lib", "lib64", "pyvenv.cfg"  # it may be a home folder, with more in it
_VARIABLES = "PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TZ", "NBGRADER_EXECUTION", MARKING


class Sandbox(Configurable):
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

    def around(self, command: Sequence[str], scratch: Path, course: Path) -> list[str]:
        """The command, able to write only in `scratch`, and to read nothing in `course`."""
        if self.absence:
            return list(command)
        program = Path(shutil.which(command[0]) or command[0])
        prefixes = sys.prefix, sys.base_prefix, program.parent.parent, program.resolve().parents[1]
        readable = [Path(prefix, part) for prefix in prefixes for part in _OF_A_PREFIX]
        packages = [*site.getsitepackages(), *filter(sys.path.__contains__, [site.USER_SITE or ""])]
        readable += [_PACKAGE, *map(Path, [*_SYSTEM, *_SETTINGS, *packages, *self.readable])]
        variables = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
        variables |= {"HOME": str(scratch), "PYTHONUSERBASE": site.getuserbase()}
        if _PACKAGE.parent not in map(Path, packages):  # a checkout, however it was put on the path
            variables["PYTHONPATH"] = str(_PACKAGE.parent)
        # With --clearenv, bubblewrap's own first process would keep ours for anyone to read.
        words = ["env", "-i", *map("=".join, variables.items()), shutil.which("bwrap"), *_ISOLATION]
        return [
            *map(str, [*words, *_mounts(readable, course), "--bind", scratch, scratch]),
            *command,
        ]


def _mounts(readable: Iterable[Path], hidden: Path | None) -> list[str]:
    """Outermost first, since a course may be inside what is readable, or have a venv inside it."""
    mounts = {
        path.absolute(): ["--ro-bind", path, path.absolute()] for path in readable if path.exists()
    }
    for path in {hidden, hidden.resolve()} if hidden else ():
        if any(outer in path.parents for outer in mounts):
            mounts[path] = ["--tmpfs", path]
    return [*_FRESH, *(str(word) for path in sorted(mounts) for word in mounts[path])]
