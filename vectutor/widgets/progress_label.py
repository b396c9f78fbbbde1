"""A message that shows in a notebook while something slow runs, and leaves nothing behind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from IPython.display import display
from ipywidgets import Label

from .live_widget import WIDGET_VIEW, close_whole


@contextmanager
def progress_label(message: str) -> Iterator[Callable[[str], None]]:
    # With no text beside it, the widget is no part of the cell's checked output.
    label = Label(message)
    shown = display(
        {WIDGET_VIEW: label._repr_mimebundle_()[WIDGET_VIEW]}, raw=True, display_id=True
    )
    try:
        yield partial(setattr, label, "value")
    finally:
        shown.update({}, raw=True)
        close_whole(label)
