"""A student's notebook as a page that runs nothing.

Formgrader shows it with the lecturer's login, which a script could use to change marks.
"""

from typing import Any

import jinja2
import nh3
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from vectutor.classroom.converters import Resources
from vectutor.support.markup import code

_INERT = "text/plain", "text/html", "text/markdown", "image/png", "image/jpeg"
_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {"*": {"class", "style", "title"}}
_STYLES = {"border", "border-left", "border-radius", "color", "cursor", "line-height", "margin"}
_STYLES |= {"max-width", "padding", "text-align", "white-space"}


def _clean(html: str) -> str:
    schemes = {"data", "http", "https", "mailto"}
    return nh3.clean(
        html, attributes=_ATTRIBUTES, url_schemes=schemes, filter_style_properties=_STYLES
    )


@jinja2.pass_context
def markdown_to_html(context: jinja2.runtime.Context, source: str) -> str:
    """In the place of nbconvert's filter, which lets any HTML through."""
    attachments = context.get("cell", {}).get("attachments", {})
    renderer = IPythonRenderer(escape=False, attachments=attachments, exclude_anchor_links=True)
    try:
        return _clean(MarkdownWithMath(renderer=renderer).render(source))
    except Exception:  # an attachment that is missing or damaged must not cost the whole page
        return code(source)


class InertOutputs(Preprocessor):
    """With no widget, a stepper shows as its still picture."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Resources]:
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            if cell.cell_type == "raw":
                cell.source = code(cell.source)
            for output in (each for each in cell.get("outputs", []) if "data" in each):
                output.data = {kind: output.data[kind] for kind in _INERT if kind in output.data}
                if "text/html" in output.data:
                    output.data["text/html"] = _clean(str(output.data["text/html"]))
        return nb, resources
