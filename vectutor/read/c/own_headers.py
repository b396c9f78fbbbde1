"""Headers of our own, which clang finds before zig's.

Those in include/ are for C and C++, and those in include/c++/ for C++ alone. Each says
`#pragma GCC system_header`, and can reach zig's header of the same name with `#include_next`.
They are copied to the compile's folder, so that its arguments hold no path of the machine.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

FOLDER = "vectutor-include"  # what clang calls include/
_OURS = Path(__file__).with_name("include")


def arguments(language: str) -> list[str]:
    """zig puts its own folders before any that -isystem names."""
    return [f"-I{FOLDER}/c++"] * (language == "c++") + [f"-I{FOLDER}"]


@cache
def files(language: str) -> dict[str, str]:
    """The text of each header, by its path in the compile's folder."""
    paths = (path.relative_to(_OURS) for path in sorted(_OURS.rglob("[!.]*")))
    return {
        f"{FOLDER}/{path.as_posix()}": (_OURS / path).read_text("utf-8")
        for path in paths
        if (_OURS / path).is_file() and (language == "c++" or path.parts[0] != "c++")
    }
