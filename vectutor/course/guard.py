"""Runs a student's code, and turns whatever goes wrong in it into a reason."""

import inspect
import os
import site
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar

from vectutor.support.errors import UnknownLanesError, VectutorError
from vectutor.support.limits import cpu_seconds, limits
from vectutor.support.site import PACKAGE

from .rejection import Rejected, not_attempted

T = TypeVar("T")
# In a browser the standard library is in an archive, and the user has no folder of packages.
_STANDARD = str(Path(inspect.__file__).parent)
_INSTALLED = filter(None, [_STANDARD, *site.getsitepackages(), site.getusersitepackages()])
_LIBRARIES = ("<frozen ", f"{PACKAGE}{os.sep}", *_INSTALLED)  # how their files' paths start
_barred: ContextVar[CodeType | None] = ContextVar("barred", default=None)


class _Stop(BaseException):
    """Not an Exception, so that `except Exception` in an endless loop cannot swallow it."""


@contextmanager
def barring(reference: Callable[..., Any] | None) -> Iterator[None]:
    """Meanwhile, guarded work is rejected if it calls this function, under whatever name."""
    function = reference and inspect.unwrap(reference)
    is_instruction = hasattr(function, "instruction")  # they all share their code
    token = _barred.set(None if is_instruction else getattr(function, "__code__", None))
    try:
        yield
    finally:
        _barred.reset(token)


def guarded(work: Callable[[], T]) -> T:
    """What `work` returns. If it fails or never ends, `Rejected` says why and where."""
    try:
        return _watched(work)
    except _Stop as stop:
        raise Rejected(str(stop)) from None
    except RecursionError:
        raise Rejected("Your function calls itself without end.") from None
    except NotImplementedError:
        raise not_attempted("Your function raises NotImplementedError.") from None
    except UnknownLanesError as error:
        raise Rejected(
            f"Your function reads lanes as Python or numpy numbers{_where(error)}. A kernel has "
            "to work on lanes that it cannot see, so use instructions alone. In place of an "
            "`if` or `np.where`, compare and select; in place of `and`, join masks with `&`."
        ) from None
    except VectutorError as error:
        raise Rejected(f"Your function stopped{_where(error)}: {error}") from None
    except (Exception, SystemExit) as error:
        what = f"{type(error).__name__}{_where(error)}: {error}".removesuffix(": ")
        raise Rejected(f"Your function raised {what}") from None


def _watched(work: Callable[[], T]) -> T:
    """A trace function can stop a loop on any system and in any thread, which a signal cannot."""
    # CPU time, so that a busy machine fails no one; and the clock too, for a loop that sleeps.
    cpu_deadline = cpu_seconds() + limits.answer_seconds
    deadline = time.monotonic() + 6 * limits.answer_seconds
    barred, stops = _barred.get(), list[_Stop]()

    def watch(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code is barred:
            stops.append(_Stop("Your function calls the exercise's own solution. Write your own."))
        elif frame.f_code.co_filename.startswith(_LIBRARIES):
            return None  # which would be slow to watch, and unsafe to stop halfway
        elif cpu_seconds() > cpu_deadline or time.monotonic() > deadline:
            stops.append(_Stop(_too_long()))
        if stops:
            raise stops[0]
        frame.f_trace_opcodes = True  # `while True: pass` on one line starts no new line
        return watch

    before = sys.gettrace()
    sys.settrace(watch)
    try:
        return work()
    finally:
        sys.settrace(before)
        if stops:  # even if a bare `except:` caught it
            raise stops[0]


def _too_long() -> str:
    return (
        f"Your function was stopped after {limits.answer_seconds} s (vt.limits.answer_seconds)."
        " It seems to be in an endless loop."
    )


def _where(error: BaseException) -> str:
    """The line at which the student's own function stood."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if PACKAGE not in Path(frame.filename).parents]
    own = [frame.line for frame in outside if frame.filename == outside[0].filename]
    return f" at `{own[-1]}`" if own and own[-1] else ""
