"""The base of every widget that also has a still picture."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from vectutor.drawing.render.figure import Picture
from vectutor.support.files import FilePath
from vectutor.support.services import MimeBundle
from vectutor.support.type_checks import type_checked


class LiveWidget(widgets.VBox):  # type: ignore[misc]
    """Widgets that are live in JupyterLab. Elsewhere the cell shows what `still()` displays as."""

    children: Any

    def __init__(self, children: Sequence[Any], still: Callable[[], Picture]) -> None:
        super().__init__(list(children))
        self._still = still

    def _repr_mimebundle_(self, **options: Any) -> MimeBundle:
        data, metadata = self._still()._repr_mimebundle_()
        return {**super()._repr_mimebundle_(**options), **data, "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return repr(self._still())

    @type_checked
    def save(self, path: FilePath) -> None:
        """Save what is on show."""
        self._still().savefig(path)
