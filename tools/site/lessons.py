"""A solved lesson as a page of the site."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools.lessons import execute, normalise
from vectutor.classroom.answers import SOLUTION, SPOILER, has_answer, only_answers, without_answers

from .frames import PAGE, frame

_LOAD_EXTENSION = f"""\
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
%load_ext tools.site.frames"""

_NO_GUESSES = "show.without_guessing()"

_NOTE = """\
```{note}
The steppers on this page work as they are. To edit a cell, use a menu or have an exercise
checked, [open the lesson in JupyterLab](../docs/install.md).
```"""


def lesson_page(path: Path, frames: Path | None) -> NotebookNode:
    """Given a folder for its frames, the lesson is run; if not, it keeps its stored pictures."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    if frames:
        notebook.cells.insert(0, new_code_cell(_LOAD_EXTENSION))
        del normalise(execute(notebook)).cells[0]
        _frame_steppers(notebook, frames)
    notebook.cells = [folded for cell in notebook.cells for folded in _fold_answers(cell)]
    notebook.cells.insert(1, new_markdown_cell(_NOTE))
    return notebook


def _frame_steppers(notebook: NotebookNode, frames: Path) -> None:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    for number, output in enumerate((each for each in outputs if PAGE in each.get("data", {})), 1):
        tag = frame(output.data[PAGE], frames / f"{number}.html", f"Stepper {number}")
        output.data = {"text/html": tag}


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
