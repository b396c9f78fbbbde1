"""Handing out the lessons from the installed package."""

from collections.abc import Mapping
from pathlib import Path

from vectutor.support.errors import VectutorError
from vectutor.support.files import write_new
from vectutor.support.site import PACKAGE

# A wheel has this folder inside the package, with only the solutions. A checkout has it beside the
# package, with the student copies too, for GitHub and Binder to show.
LESSONS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent) / "notebooks"
SOLUTIONS = LESSONS / "solutions"


def lesson_files(solutions: bool = False) -> dict[Path, bytes]:
    """The notebooks, by their paths in a student's folder."""
    solved = sorted(SOLUTIONS.glob("*.ipynb"))
    files = {Path(path.name): student_file(path) for path in solved}
    if solutions:
        files |= {path.relative_to(LESSONS): path.read_bytes() for path in solved}
    return files


def student_file(solved: Path) -> bytes:
    """The content of a student's copy of the solved notebook at this path."""
    # nbformat is slow to import, and `vectutor --help` loads this module.
    import nbformat

    from vectutor.classroom.answers import student_copy

    notebook = student_copy(nbformat.read(solved, as_version=4))
    return f"{nbformat.writes(notebook)}\n".encode()


def hand_out(files: Mapping[Path, bytes], folder: Path) -> str:
    """Write those of `files` that `folder` lacks, and say what was done."""
    if folder.exists() and not folder.is_dir():
        raise VectutorError(f"{folder} is a file, and the lessons need a folder.")
    written = sum(write_new(folder / name, content) for name, content in files.items())
    kept = len(files) - written
    report = f"Wrote {written} of {len(files)} files to {folder}."
    return f"{report} Kept the {kept} already there, unchanged." if kept else report
