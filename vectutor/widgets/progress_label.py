"""A message that shows in a notebook while something slow runs, and leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.display import display
from ipywidgets import Label

from .live_widget import WIDGET_VIEW, close_whole


@contextmanager
def progress_label(message: str) -> Iterator[None]:
    # With no text beside it, the widget is no part of the cell's checked output.
    label = Label(message)
    shown = display(
        {WIDGET_VIEW: label._repr_mimebundle_()[WIDGET_VIEW]}, raw=True, display_id=True
    )
    try:
        yield
    finally:
        shown.update({}, raw=True)
        close_whole(label)
