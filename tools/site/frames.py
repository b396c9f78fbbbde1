"""A stepper on the site is the page that it saves, in a frame.

This module is also an IPython extension, with which a lesson's steppers display as those pages.
"""

import tempfile
from html import escape
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from vectutor.widgets.explorer import Explorer
from vectutor.widgets.lowering_stepper import LoweringStepper
from vectutor.widgets.stepper import Stepper

PAGE = "text/x-stepper-page"

# From local files, a page may not measure its frames, so each frame says how tall it is.
_IN_A_FRAME = """<script>
const report = () => parent.postMessage(document.documentElement.offsetHeight, "*");
new ResizeObserver(report).observe(document.documentElement);
if (document.querySelectorAll(".vt-frame").length === 1)
  document.querySelector(".vt-controls").style.display = "none";
for (const picture of document.querySelectorAll(".vt-picture"))  // a small one fits a phone whole
  picture.style.minWidth = `${Math.min(560, 0.7 * picture.getAttribute("width"))}px`;
</script>"""


def page_of(widget: Stepper | LoweringStepper | Explorer) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stepper.html")
        (widget.stepper if isinstance(widget, Explorer) else widget).save(path)
        return path.read_text(encoding="utf-8")


def frame(page: str, path: Path, title: str) -> str:
    """Write `page`, and give the tag that shows it on a page beside `path`'s folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page.replace("</body>", f"{_IN_A_FRAME}</body>"), encoding="utf-8")
    source = f"{path.parent.name}/{path.name}"
    return f'<iframe class="stepper" title="{escape(title)}" data-src="{source}"></iframe>'


def load_ipython_extension(shell: InteractiveShell) -> None:
    assert shell.display_formatter
    for kind in (Stepper, LoweringStepper, Explorer):
        shell.display_formatter.mimebundle_formatter.for_type(kind, lambda w: {PAGE: page_of(w)})
