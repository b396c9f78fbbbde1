"""What releasing and marking both need of nbgrader's converters."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory

from vectutor.support.errors import VectutorError

Resources = dict[str, Any]


def folder_of(course: CourseDirectory, step: str, assignment: str, student: str = ".") -> Path:
    """`step` is "source", "release", "submitted", "autograded" or "feedback"."""
    return Path(course.format_path(getattr(course, f"{step}_directory"), student, assignment))


def gradebook_of(course: CourseDirectory) -> Gradebook:
    return Gradebook(course.db_url, course.course_id)


def matching(pattern: str) -> list[str]:
    """Folders, spelt as the pattern is, because nbgrader reads ids back out of them."""
    return sorted(each for each in glob.glob(pattern) if Path(each).is_dir())  # noqa: PTH207


def misplaced(folder: Path, notebooks: Iterable[str]) -> str:
    """A sentence, if a submission's `folder` is missing and one of its notebooks is beside it."""
    found = [path for name in notebooks if (path := folder.with_name(f"{name}.ipynb")).exists()]
    if folder.exists() or not found:
        return ""
    return f"Not marked. {found[0].name} has to be in a folder called {folder.name}."


@contextmanager
def explaining(converter: BaseConverter) -> Iterator[None]:
    """A mistake in the course ends the command with its message, and no traceback."""
    try:
        yield
    except VectutorError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None


def put(path: Path, content: bytes) -> None:
    """In a folder that nbgrader generates, where it leaves files read-only."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content)
