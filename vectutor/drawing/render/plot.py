"""A chart that matplotlib's own Axes draw, as a notebook shows it."""

import io

from matplotlib.figure import Figure

from vectutor.support.services import MimeBundle

from .figure import PIXELS_PER_INCH, SHARPNESS, png_metadata


class Plot:
    """A figure, and the same facts as text for screen readers and for nbval."""

    def __init__(self, figure: Figure, text: str, is_diagram: bool = True) -> None:
        self.figure, self.text, self._is_diagram = figure, text, is_diagram

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        png = io.BytesIO()
        paper = "white" if self._is_diagram else "none"
        self.figure.savefig(png, format="png", dpi=SHARPNESS * PIXELS_PER_INCH, facecolor=paper)
        width = self.figure.get_figwidth() * PIXELS_PER_INCH
        metadata = png_metadata(width, self.text, self._is_diagram)
        return {"image/png": png.getvalue(), "text/plain": self.text}, metadata
