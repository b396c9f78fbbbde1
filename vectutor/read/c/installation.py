"""Finds the zig of the ziglang wheel, or says what to do where there is none."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import platform
import sys
from functools import cache
from pathlib import Path

REQUIREMENT = "ziglang>=0.17.1,<0.18"
_OLDEST_ZIG = [0, 17]  # the first with clang 22, which can leave passes out by name
_OLDEST_MACOS = 13  # that has a wheel of it; on an older one, a bare `ziglang` gives clang 21


def find_zig() -> str | None:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        return None
    zig = Path(spec.origin).with_name("zig")
    return str(zig) if _is_new(spec.origin, Path(spec.origin).stat().st_mtime) else None


@cache
def _is_new(origin: str, changed: float) -> bool:
    """Package metadata is slow to read. A new install, which a notebook may make, is a new key."""
    return _numbers(importlib.metadata.version("ziglang")) >= _OLDEST_ZIG


def advice(
    work: str = "Reading C", otherwise: str = "paste LLVM IR, which needs no compiler"
) -> str:
    """For when there is no zig."""
    if sys.platform == "emscripten":
        return (
            f"{work} needs clang, which cannot run in a browser. Install vectutor on a computer, "
            f"or {otherwise}."
        )
    macos = platform.mac_ver()[0]
    if macos and _numbers(macos)[0] < _OLDEST_MACOS:
        return (
            f"{work} needs clang 22 from the ziglang wheel, and macOS {macos} has no such wheel. "
            f"Use macOS 15 or later, a Linux container or a hub; or {otherwise}."
        )
    return (
        f'{work} needs clang 22, which is in the extra "c". Install it with: '
        f'python -m pip install "{REQUIREMENT}" (or, in a checkout, ".[c]").'
    )


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]
