"""Steps as files to take away."""

from __future__ import annotations

import io
import sys
import time
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template

from matplotlib.backends.backend_pdf import PdfPages
from PIL import Image

from vectutor.core.errors import VectutorError
from vectutor.core.limits import limits

from .figure import Picture
from .page import Pages, single
from .scene import Scene
from .svg import behaviour, svg

_PATIENCE = 2.0  # seconds before an export starts to report its progress
_FRAME_MS, _LAST_FRAME_MS = 1100, 3000
_GIF_SCALE = 1.5


def save(pages: Pages, path: str | PathLike[str], number: int) -> None:
    """The file is written only when it is complete, so an interrupted export spoils nothing."""
    path = Path(path)
    suffix, file = path.suffix.lower(), io.BytesIO()
    if suffix not in (*_WRITERS, ".svg", ".png"):
        raise VectutorError(
            f"{path.name} must end in .html, .gif or .pdf for every step, or .svg or .png for one."
        )
    if not path.parent.is_dir():
        raise VectutorError(f"There is no folder {path.parent} to put {path.name} in.")
    if suffix in _WRITERS:
        count = len(pages.story.steps)
        limits.check("exported_steps", count, f"An export of {count:,} steps")
        _WRITERS[suffix](pages, _scenes(pages, path.name), file)
    else:
        picture = Picture(single(pages.tones, pages.style, number))
        picture.savefig(file, format=suffix[1:], dpi="figure")
    path.write_bytes(file.getvalue())


def _scenes(pages: Pages, name: str) -> Iterator[Scene]:
    count, due = len(pages.story.steps), time.monotonic() + _PATIENCE
    reported = False
    for number in range(min(count, 1), count + 1):
        yield pages.page(number)
        if time.monotonic() >= due or (reported and number == count):
            end = "\n" if number == count else ""
            print(f"\r{name}: step {number} of {count}", end=end, file=sys.stderr, flush=True)
            due, reported = time.monotonic() + 0.25, True


def _html(pages: Pages, scenes: Iterator[Scene], file: io.BytesIO) -> None:
    story = pages.story
    first = min(len(story.steps), 1)
    frames = [
        f'<div class="vt-frame{" vt-current" * (number == first)}">{svg(scene, number)}</div>'
        for number, scene in enumerate(scenes, first)
    ]
    groups = [f'<option value="{start}">{escape(name)}</option>' for name, start in story.groups()]
    template = Template((files(__package__) / "page.html").read_text(encoding="utf-8"))
    page = template.substitute(
        title=escape(story.trace.program.name if story.trace.program else "vectutor"),
        first=first,
        last=len(story.steps),
        groups="".join(groups),
        frames="\n".join(frames),
        behaviour=behaviour(),
    )
    file.write(page.encode(errors="replace"))


def _pdf(_: Pages, scenes: Iterator[Scene], file: io.BytesIO) -> None:
    with PdfPages(file, metadata={"CreationDate": None}) as document:
        for scene in scenes:
            document.savefig(Picture(scene))


def _gif(pages: Pages, scenes: Iterator[Scene], file: io.BytesIO) -> None:
    every = [pages.page(number) for number in range(len(pages.story.steps) + 1)][
        -len(pages.story.steps) or -1 :
    ]
    width, height = max(each.width for each in every), max(each.height for each in every)

    def image(scene: Scene) -> Image.Image:
        scene.width, scene.height = width, height
        picture = Picture(scene)
        picture.set_dpi(96 * _GIF_SCALE)
        return picture.image()

    frames = map(image, scenes)
    durations = [_FRAME_MS] * (len(every) - 1) + [_LAST_FRAME_MS]
    next(frames).save(file, "gif", save_all=True, append_images=frames, duration=durations, loop=0)


_WRITERS = {".html": _html, ".gif": _gif, ".pdf": _pdf}
