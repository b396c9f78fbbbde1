"""The one place that writes a user's files: each whole or not at all, and never over an input."""

import io
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .errors import VectutorError

FilePath = str | os.PathLike[str]

# The name of each file that was read as source, by what is the same under every name and link.
_inputs: dict[tuple[int, ...], str] = {}


def protect_input(file: IO[bytes] | io.BufferedIOBase, name: str) -> None:
    """Refuse from now on to replace this open file."""
    with suppress(io.UnsupportedOperation):  # a stream in memory is no file
        _inputs[_identity(os.fstat(file.fileno()))] = name


@contextmanager
def whole_file(path: Path) -> Iterator[io.BytesIO]:
    """A buffer that becomes the file at `path` if the block ends well.

    The path is checked first, so that a slip does not cost a long export.
    """
    with _explained(path):
        _check(path)
    content = io.BytesIO()
    yield content
    with _explained(path):
        target = Path(os.path.realpath(path))  # a link stays a link
        if path.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            path.write_bytes(content.getvalue())
            return
        with _draft(target, content.getvalue()) as draft:
            draft.replace(target)


def write_new(path: Path, content: bytes) -> bool:
    """Write a file and its folders, unless something has that name. Says whether it did."""
    with _explained(path):
        if os.path.lexists(path):
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        with _draft(path, content) as draft, suppress(FileExistsError):
            try:
                os.link(draft, path)  # unlike a rename, it fails if the name was taken meanwhile
            except OSError:  # FAT and some shared folders have no hard links
                _claim(path, draft)
            return True
    return False


def _claim(path: Path, draft: Path) -> None:
    """An empty file holds the name, and must not outlast a failure."""
    path.touch(exist_ok=False)
    try:
        draft.replace(path)
    except BaseException:
        path.unlink()
        raise


def _identity(status: os.stat_result) -> tuple[int, ...]:
    """With the size and time, since a new file may be given the inode of a deleted one."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _check(path: Path) -> None:
    if not path.parent.is_dir():
        raise VectutorError(f"There is no folder {path.parent} to put {path.name} in.")
    try:
        status = path.stat()
    except FileNotFoundError:
        return
    if path.is_dir():
        raise VectutorError(f"{path} is a folder. Give the name of a file.")
    if path.is_file() and (source := _inputs.get(_identity(status))):
        raise VectutorError(f"Writing {path} would replace the input {source}. Give another name.")
    if not os.access(path, os.W_OK):  # a rename asks only the folder
        raise VectutorError(f"Cannot write {path}: it is read-only.")


@contextmanager
def _draft(target: Path, content: bytes) -> Iterator[Path]:
    """A finished file beside `target`, with its permissions, or the umask's if it is new."""
    draft = target.with_name(f".vectutor-{uuid.uuid4().hex}.part")
    file = draft.open("xb")
    try:
        with file:
            with suppress(OSError):  # there is no earlier file, or this disk keeps no permissions
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some disks say only now that they are full
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # the second is for a character that no name may have
        cause = getattr(error, "strerror", None) or error
        raise VectutorError(f"Cannot write {path}: {cause}.") from None
