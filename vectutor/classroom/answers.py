"""Turning a solved notebook into the one that a student gets.

An answer lies between nbgrader's `### BEGIN SOLUTION` and `### END SOLUTION` lines. Any
`# stub: CODE` lines among them are what the student starts from, such as a kernel with a bug.
"""

import copy
import re

from nbformat import NotebookNode

from vectutor.course.puzzles.names import PER_STUDENT
from vectutor.support.errors import VectutorError

SPOILER = "spoiler"  # the tag of a cell whose output gives away a prediction
SOLUTION = "solution"  # the tag of a cell that students do not get at all

# As nbgrader reads them: a marker is any line that has the two words in it.
_ANSWER = re.compile(
    r"^([ \t]*)[^\n]*BEGIN SOLUTION[^\n]*\n(.*?)^[^\n]*END SOLUTION[^\n]*", re.M | re.S
)
_MARKER = re.compile(r"(BEGIN|END) SOLUTION")
QUOTED_NAME = rf"""f?["']([\w-]+|{PER_STUDENT})["']"""
_ANSWERED = re.compile(rf"^[ \t]*@(?:\w+\.)?exercise\(\s*(?:name\s*=\s*)?{QUOTED_NAME}", re.M)
_STUB = re.compile(r"^([ \t]*)# stub:(?: |$)(.*)$", re.M)
_BLANK = "...  # your answer"


def has_answer(cell: NotebookNode) -> bool:
    return _MARKER.search(cell.source) is not None


def has_stub(source: str) -> bool:
    return _STUB.search(source) is not None


def answered_in(source: str) -> list[str]:
    """The exercises that this code gives an answer to, by name as it is written there."""
    return _ANSWERED.findall(source)


def without_answers(source: str) -> str:
    """`source`, with each answer replaced by its stub."""
    stubbed = _ANSWER.sub(_stub, source)
    if any(_MARKER.search(text) for text in [stubbed, *(m[2] for m in _ANSWER.finditer(source))]):
        raise VectutorError(
            "Each answer needs one ### BEGIN SOLUTION line, then one ### END SOLUTION line:\n"
            + source
        )
    return stubbed


def only_answers(source: str) -> str:
    """`source`, less its markers and stubs."""
    lines = source.split("\n")
    return "\n".join(line for line in lines if not (_MARKER.search(line) or _STUB.match(line)))


def _stub(answer: re.Match[str]) -> str:
    lines = [(indent + code).rstrip() for indent, code in _STUB.findall(answer[2])]
    return "\n".join(lines) or answer[1] + _BLANK


def student_copy(solved: NotebookNode) -> NotebookNode:
    """The notebook with its pictures, but no answers, nor outputs that would give one away."""
    notebook = copy.deepcopy(solved)
    notebook.cells = for_students(notebook.cells)
    for cell in notebook.cells:
        if cell.cell_type == "code" and (has_answer(cell) or SPOILER in tags(cell)):
            cell.update(outputs=[], execution_count=None)
        cell.source = without_answers(cell.source)
    return notebook


def for_students(cells: list[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if SOLUTION not in tags(cell)]


def tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))
