"""Copying the lessons out of the installed package."""

from collections.abc import Mapping
from pathlib import Path

from vectutor.support.errors import VectutorError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the notebooks inside the package; in a checkout they lie beside it.
LESSONS = (_PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent) / "notebooks"
SOLUTIONS = LESSONS / "solutions"


def lesson_files(solutions: bool = False) -> dict[Path, bytes]:
    """The notebooks, by their paths in a student's folder."""
    paths = LESSONS.glob("*.ipynb")
    solved = SOLUTIONS.glob("*.ipynb") if solutions else ()
    return {path.relative_to(LESSONS): path.read_bytes() for path in sorted([*paths, *solved])}


def hand_out(files: Mapping[Path, bytes], folder: Path) -> str:
    """Write those of `files` that `folder` lacks, and say what was done."""
    if folder.exists() and not folder.is_dir():
        raise VectutorError(f"{folder} is a file, and the lessons need a folder.")
    written = sum(_write_new(folder / name, content) for name, content in files.items())
    kept = len(files) - written
    report = f"Wrote {written} of {len(files)} files to {folder}."
    return f"{report} Kept the {kept} already there, unchanged." if kept else report


def _write_new(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # the next run would take half a notebook for the student's work
        raise
    return True
