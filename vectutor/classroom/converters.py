"""What releasing and marking both need of nbgrader's converters."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory

from vectutor.support.errors import VectutorError

Resources = dict[str, Any]


def folder_of(course: CourseDirectory, step: str, assignment: str, student: str = ".") -> Path:
    """`step` is "source", "release", "submitted", "autograded" or "feedback"."""
    return Path(course.format_path(getattr(course, f"{step}_directory"), student, assignment))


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
