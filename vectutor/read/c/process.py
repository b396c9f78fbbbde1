"""Runs zig, as which the ziglang wheel ships clang, under a time limit."""

from __future__ import annotations

import importlib.util
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from vectutor.read.c.progress import showing_progress
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.limits import limits

_PATIENCE = 2  # seconds before a compile says that it is working
# No other variable gets through: CPATH and its many relatives change what is compiled.
_INHERITED = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")


def run_zig(arguments: list[str], folder: Path) -> tuple[int, str]:
    """The exit status and the messages."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # zig's cache goes in the folder too: it would swallow the remarks of a second compile.
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(folder / "cache"))
    with subprocess.Popen(
        [_zig(), *arguments],
        cwd=folder,
        env=inherited | caches,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            messages = _messages(process)
        except BaseException:
            _stop(process)
            raise
    return process.returncode, messages.decode(errors="replace")


def _messages(process: subprocess.Popen[bytes]) -> bytes:
    with suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=min(_PATIENCE, limits.compile_seconds))[1]
    with showing_progress(), suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=max(limits.compile_seconds - _PATIENCE, 0))[1]
    raise LimitError(
        f"The compile is past the limit of {limits.compile_seconds} seconds. To raise it, set "
        "vt.limits.compile_seconds, or give the command --limit compile_seconds=N."
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:  # zig runs clang as a child of its own
        os.killpg(process.pid, signal.SIGKILL)


def _zig() -> str:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise VectutorError(
            'Reading C needs clang, which is in the extra "c". Install it with: '
            'python -m pip install ziglang (or, in a checkout, ".[c]").'
        )
    return str(Path(spec.origin).with_name("zig"))
