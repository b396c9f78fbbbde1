"""Steps as files to take away."""

from __future__ import annotations

import io
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from matplotlib.backends.backend_pdf import PdfPages
from PIL.GifImagePlugin import getdata, getheader

from vectutor.drawing.layout.scene import Scene
from vectutor.drawing.layout.step_page import StepPages
from vectutor.support.errors import VectutorError
from vectutor.support.files import FilePath, whole_file
from vectutor.support.limits import limits

from .figure import Picture
from .svg import behaviour, svg

_QUIET_SECONDS = 2.0  # seconds before an export starts to report its progress
_FRAME_MS, _LAST_FRAME_MS = 1100, 3000
_GIF_DPI = 144


def save(pages: StepPages, path: FilePath, number: int) -> None:
    """Write every step, or the step `number`, in the format that the suffix names."""
    path = Path(path)
    suffix = path.suffix.lower()
    with whole_file(path) as file:
        if suffix in _WRITERS:
            count = len(pages.timeline.steps)
            limits.check("exported_steps", count, f"An export of {count:,} steps")
            _WRITERS[suffix](pages, path.name, file)
        elif suffix in (".svg", ".png"):
            Picture(pages.alone(number)).savefig(file, format=suffix[1:], dpi="figure")
        else:
            raise VectutorError(
                f"{path.name} must end in .html, .gif or .pdf for every step, or .svg or .png for "
                "one."
            )


def _scenes(pages: StepPages, name: str) -> Iterator[Scene]:
    count, due = len(pages.timeline.steps), time.monotonic() + _QUIET_SECONDS
    reported = False
    for number in range(min(count, 1), count + 1):
        yield pages.page(number)
        if time.monotonic() >= due or (reported and number == count):
            end = "\n" if number == count else ""
            print(f"\r{name}: step {number} of {count}", end=end, file=sys.stderr, flush=True)
            due, reported = time.monotonic() + 0.25, True


def _html(pages: StepPages, name: str, file: io.BytesIO) -> None:
    timeline = pages.timeline
    first = min(len(timeline.steps), 1)
    frames = [
        f'<div class="vt-frame{"" if number > first else " vt-current"}">{svg(scene, number)}</div>'
        for number, scene in enumerate(_scenes(pages, name), first)
    ]
    groups = [
        f'<option value="{start}">{escape(text)}</option>' for text, start in timeline.groups()
    ]
    template = Template((files(__package__) / "page.html").read_text(encoding="utf-8"))
    page = template.substitute(
        title=escape(timeline.trace.name or "vectutor"),
        first=first,
        last=len(timeline.steps),
        groups="".join(groups),
        frames="\n".join(frames),
        behaviour=behaviour(),
    )
    file.write(page.encode(errors="replace"))


def _pdf(pages: StepPages, name: str, file: io.BytesIO) -> None:
    with PdfPages(file, metadata={"CreationDate": None}) as document:
        for scene in _scenes(pages, name):
            document.savefig(Picture(scene))


def _gif(pages: StepPages, name: str, file: io.BytesIO) -> None:
    """Frame by frame, because Pillow's `save_all` would hold every one in memory."""
    sizes = [(scene.width, scene.height) for scene in _scenes(pages, f"{name}, measuring")]
    width, height = map(max, zip(*sizes, strict=True))
    for number, scene in enumerate(_scenes(pages, name), 1):
        picture = Picture(replace(scene, width=width, height=height))
        picture.set_dpi(_GIF_DPI)
        image = picture.image()
        if number == 1:  # every picture has the same palette
            file.writelines(getheader(image.copy(), info={"loop": 0, "optimize": False})[0])
        duration = _LAST_FRAME_MS if number == len(sizes) else _FRAME_MS
        file.writelines(getdata(image, duration=duration))
    file.write(b";")


_WRITERS = {".html": _html, ".gif": _gif, ".pdf": _pdf}
