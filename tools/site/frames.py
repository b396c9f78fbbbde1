"""A stepper on the site is the page that it saves, in a frame.

This module is also an IPython extension, with which a lesson's steppers display as those pages,
and each output names the controls that it lacks without a kernel.
"""

import tempfile
from html import escape
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from vectutor.support.services import MimeBundle
from vectutor.widgets.explorer import Explorer
from vectutor.widgets.sliders import ControlledPicture
from vectutor.widgets.stepper import Stepper

PAGE = "text/x-stepper-page"
LACKS = "text/x-lacks"  # HTML that starts a sentence, which goes on "… run this lesson"

# From local files, a page may not measure its frames, so each frame says how tall it is.
_IN_A_FRAME = """<script>
const report = () => parent.postMessage(document.documentElement.offsetHeight, "*");
new ResizeObserver(report).observe(document.documentElement);
addEventListener("load", report); // the observer waits until the frame is in view
</script>"""


def page_of(widget: Stepper | Explorer) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stepper.html")
        widget.save(path)
        return path.read_text(encoding="utf-8")


def frame(page: str, path: Path, title: str) -> str:
    """Write `page`, and give the tag that shows it on a page beside `path`'s folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page.replace("</body>", f"{_IN_A_FRAME}</body>"), encoding="utf-8")
    source = f"{path.parent.name}/{path.name}"
    return f'<iframe class="stepper" title="{escape(title)}" data-src="{source}"></iframe>'


def _saved(widget: Stepper | Explorer) -> dict[str, str]:
    data = {PAGE: page_of(widget)}
    if isinstance(widget, Explorer):
        data[LACKS] = "For the explorer's buttons and menus,"
    elif widget.panels:
        data[LACKS] = "To change this code's inputs or settings,"
    return data


def _still(picture: ControlledPicture) -> MimeBundle:
    data, metadata = picture.still()
    chosen = (escape(f"{name} = {each.label}") for name, each in picture.inputs.items())
    settings = ", ".join(f"<code>{each}</code>" for each in chosen)
    return {**data, LACKS: f"This is with {settings}. For the controls,"}, metadata


def load_ipython_extension(shell: InteractiveShell) -> None:
    assert shell.display_formatter
    for kind in (Stepper, Explorer):
        shell.display_formatter.mimebundle_formatter.for_type(kind, _saved)
    shell.display_formatter.mimebundle_formatter.for_type(ControlledPicture, _still)
