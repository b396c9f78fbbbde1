"""What clang gave for the lessons' own C, for a build that has no clang to carry.

An outcome is filed under all that went into it, so changed C or a changed command finds none.
`python -m tools.record_clang` writes the archive.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path

from vectutor.read.c.process import ZigOutcome

ARCHIVE = Path(__file__).with_name("recorded.zip")


def key(arguments: list[str], files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([arguments, files]).encode()).hexdigest()


def recalled(arguments: list[str], files: Mapping[str, str]) -> ZigOutcome | None:
    if not ARCHIVE.exists():
        return None
    with zipfile.ZipFile(ARCHIVE) as archive:
        entry = zipfile.Path(archive, key(arguments, files))
        return ZigOutcome(*json.loads(entry.read_bytes())) if entry.exists() else None
