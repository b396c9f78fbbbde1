"""A message that shows in a notebook while something slow runs, and leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.display import display
from ipywidgets import Label

_WIDGET = "application/vnd.jupyter.widget-view+json"


@contextmanager
def progress_label(message: str) -> Iterator[None]:
    # With no text beside it, the widget is no part of the cell's checked output.
    label = Label(message)
    shown = display({_WIDGET: label._repr_mimebundle_()[_WIDGET]}, raw=True, display_id=True)
    try:
        yield
    finally:
        shown.update({}, raw=True)
        label.close()
