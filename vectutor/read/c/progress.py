"""A sign that a slow compile is at work."""

import sys
from contextlib import AbstractContextManager, nullcontext

from vectutor.support import services

_MESSAGE = "clang is compiling…"


def showing_progress() -> AbstractContextManager[None]:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return services.notebook_progress(_MESSAGE)
    if sys.stderr.isatty():
        print(_MESSAGE, file=sys.stderr, flush=True)
    return nullcontext()
