"""Runs zig, as which the ziglang wheel ships clang, under a time limit."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vectutor.support import progress
from vectutor.support.errors import LimitError
from vectutor.support.limits import limits

_PATIENCE = 2  # seconds before a compile says that it is working
# No other variable gets through: CPATH and its many relatives change what is compiled.
_INHERITED = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")


class ZigOutcome(NamedTuple):
    output: str | None  # None if it failed
    messages: str


def run_zig(zig: str, arguments: list[str], files: Mapping[str, str]) -> ZigOutcome:
    """For a command that writes text."""
    output, messages = zig_bytes(zig, arguments, files)
    text = None if output is None else output.decode(errors="replace").replace("\r\n", "\n")
    return ZigOutcome(text, messages)


def zig_bytes(zig: str, arguments: list[str], files: Mapping[str, str]) -> tuple[bytes | None, str]:
    """It runs in a folder that has only these files."""
    with tempfile.TemporaryDirectory(prefix="vectutor-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8", errors="replace")
        failed, messages = _run([zig, *arguments, "-o", "out"], folder)
        return None if failed else (folder / "out").read_bytes(), messages


def _run(command: list[str], folder: Path) -> tuple[int, str]:
    """The exit status and the messages."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # zig's cache goes in the folder too: it would swallow the remarks of a second compile.
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(folder / "cache"))
    with subprocess.Popen(
        command,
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
    with progress.showing("clang is compiling…"), suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=max(limits.compile_seconds - _PATIENCE, 0))[1]
    raise LimitError(
        f"The compile is past the limit of {limits.compile_seconds} seconds. To raise it, set "
        "vt.limits.compile_seconds, or give the command --limit compile_seconds=N."
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    """zig runs clang as a child of its own, which would outlive it."""
    import psutil  # type: ignore[import-untyped]  # only here, since a browser lacks it

    tree = [process.pid] if process.poll() is None else []
    for pid in tree:  # which grows as it is walked
        with suppress(psutil.NoSuchProcess):
            each = psutil.Process(pid)
            each.suspend()  # so that it starts no more children
            tree += [child.pid for child in each.children()]
            each.kill()
