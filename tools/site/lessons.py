"""A solved lesson as a page of the site."""

from base64 import b64decode
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

from tools.lessons import execute, normalise
from vectutor.classroom.answers import SOLUTION, SPOILER, has_answer, only_answers, without_answers

from .frames import LACKS, PAGE, frame
from .launch import Launch

_LOAD_EXTENSION = f"""\
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
%load_ext tools.site.frames"""

_NO_GUESSES = "show.without_guessing()"
_PNG = "image/png"
_PROGRESS = "vt.exercises.progress("

_NOTE = """\
```{{note}}
The steppers on this page work as they are. To edit a cell, change a picture's labels or its lane 0,
or have an exercise checked, {run}.
```"""


def lesson_page(path: Path, folder: Path, launch: Launch, stored: bool) -> NotebookNode:
    """Its frames and pictures go in `folder`. A `stored` lesson is not run, and has only stills."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    run = f"run this lesson {launch.links(path.name, '..')}"
    if not stored:
        notebook.cells.insert(0, new_code_cell(_LOAD_EXTENSION))
        del normalise(execute(notebook)).cells[0]
        _say_what_needs_a_kernel(notebook, run)
    _write_pictures(notebook, folder)
    for cell in notebook.cells:
        if cell.source.startswith(_PROGRESS):  # the score is that of our solutions
            cell.update(metadata={}, outputs=[_caption(f"For your own score, {run}.")])
    notebook.cells = [folded for cell in notebook.cells for folded in _fold_answers(cell)]
    title, opening = notebook.cells[0].source.split("\n", 1)
    notebook.cells[0].source = f"{title}\n\n{_NOTE.format(run=run)}\n{opening}"
    return notebook


def _say_what_needs_a_kernel(notebook: NotebookNode, run: str) -> None:
    for cell in notebook.cells:
        for place, output in reversed(list(enumerate(cell.get("outputs", [])))):
            if lacks := output.get("data", {}).pop(LACKS, None):
                cell.outputs.insert(place + 1, _caption(f"{lacks} {run}."))


def _caption(html: str) -> NotebookNode:
    data = {"text/html": f'<p class="needs-kernel">{html}</p>'}
    caption: NotebookNode = new_output("display_data", data)
    return caption


def _write_pictures(notebook: NotebookNode, folder: Path) -> None:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    for number, output in enumerate((each for each in outputs if PAGE in each.get("data", {})), 1):
        tag = frame(output.data[PAGE], folder / f"{number}.html", f"Stepper {number}")
        output.data = {"text/html": tag}
    for number, output in enumerate((each for each in outputs if _PNG in each.get("data", {})), 1):
        output.data = {"text/html": _still(output, folder / f"{number}.png")}


def _still(output: NotebookNode, path: Path) -> str:
    """MyST-NB's own tag has no description, and no height to keep the picture's place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b64decode(output.data[_PNG]))
    facts = output.metadata[_PNG]
    with Image.open(path) as image:
        size = f'width="{facts.width}" height="{facts.width * image.height // image.width}"'
    kind = "diagram" if facts.get("vectutor_diagram") else "image"
    source = f"{path.parent.name}/{path.name}"
    return f'<img class="{kind}" src="{source}" {size} alt="{escape(facts.alt)}">'


def _fold_answers(cell: NotebookNode) -> list[NotebookNode]:
    """What a student's notebook leaves out is here behind a click."""
    tags = cell.metadata.get("tags", [])
    if cell.cell_type != "code":
        if SOLUTION in tags:
            cell.source = (
                f"<details><summary>Show the solution</summary>\n\n{cell.source}\n\n</details>"
            )
    elif cell.source == _NO_GUESSES:  # which is for the kernel, and tells a reader nothing
        return []
    elif SOLUTION in tags:
        _fold(cell, "hide-cell", "solution")
    elif has_answer(cell):
        stub = new_code_cell(without_answers(cell.source))
        cell.source = only_answers(cell.source)
        return [stub, _fold(cell, "hide-cell", "solution")]
    elif SPOILER in tags:
        _fold(cell, "hide-output", "answer")
    return [cell]


def _fold(cell: NotebookNode, tag: str, what: str) -> NotebookNode:
    cell.metadata.tags = [*cell.metadata.get("tags", []), tag]
    prompts = {"code_prompt_show": f"Show the {what}", "code_prompt_hide": f"Hide the {what}"}
    cell.metadata.mystnb = prompts
    return cell
