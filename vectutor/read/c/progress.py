"""A sign that a slow compile is at work, which leaves nothing behind in a notebook."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MESSAGE = "clang is compiling…"
_WIDGET = "application/vnd.jupyter.widget-view+json"


@contextmanager
def showing_progress() -> Iterator[None]:
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        if sys.stderr.isatty():
            print(_MESSAGE, file=sys.stderr, flush=True)
        yield
        return
    from IPython.display import display
    from ipywidgets import Label

    # With no text beside it, the widget is no part of the cell's checked output.
    label = Label(_MESSAGE)
    shown = display({_WIDGET: label._repr_mimebundle_()[_WIDGET]}, raw=True, display_id=True)
    try:
        yield
    finally:
        shown.update({}, raw=True)
        label.close()
