"""A notebook as a student handed it in, and the tidy one that is marked in its place."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, v4
from nbformat.reader import reads
from nbgrader.api import Notebook

from vectutor.classroom.answers import answered_in, tags
from vectutor.classroom.record import Record
from vectutor.course.progress import shown_results
from vectutor.support.errors import VectutorError
from vectutor.support.words import listed

_MOST_BYTES = 200 << 20
_MAKERS: dict[str, Callable[..., NotebookNode]] = {
    "code": v4.new_code_cell,
    "markdown": v4.new_markdown_cell,
    "raw": v4.new_raw_cell,
}
_SKIP = "skip-execution"


def digest(folder: Path) -> str:
    """Changes when anything that was handed in does."""
    whole = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        whole.update(bytes(path.relative_to(folder)))
        with suppress(OSError), path.open("rb") as file:  # marking will say what it cannot read
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def notebook_in(path: Path, expected: Collection[str], record: Record) -> Path | None:
    """The file that stands for `path`, which is one of the `expected` notebooks of its folder.

    There is none if the student handed in others of them, and nothing else.
    """
    folder = path.parent
    found = [x.relative_to(folder) for x in sorted(folder.rglob("*.ipynb"))]
    found = [x for x in found if not {".ipynb_checkpoints", "__MACOSX"} & set(x.parts)]
    others = [x for x in found if x.parent.parts or x.stem not in expected]
    missing = len(expected) - (len(found) - len(others))
    if Path(path.name) in found:
        if others and not missing:
            record.notes.append(f"{listed(map(str, others))} came too, and was not marked.")
        return path
    if found and not others:
        record.notes.append(f"{path.name} was not handed in.")
        return None
    likely = [x for x in others if x.stem == path.stem] or (others if missing == 1 else [])
    if len(likely) == 1:
        record.notes.append(f"{likely[0]} was marked as {path.name}.")
        return folder / likely[0]
    there = [*map(str, others)] or sorted(x.name for x in folder.iterdir()) or ["nothing"]
    raise VectutorError(f"There is no {path.name}. The folder has {listed(there)}.")


class Submission:
    """Of what was handed in, only the cells' types and texts are kept, and which cell each is."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.cells = path, list[NotebookNode]()
        self.saved: dict[str, str] = {}  # the status that the student last saw, for each exercise
        self._claims: list[object] = []  # the grade id that each cell says it has
        if path is None:
            return
        if path.stat().st_size > _MOST_BYTES:
            raise VectutorError(f"{path.name} is larger than {_MOST_BYTES >> 20} MB.")
        try:
            self._take(nbformat.convert(reads(path.read_bytes()), 4).cells)
        except Exception as error:  # nbformat lets out whatever a damaged file makes it raise
            cause = str(error.__cause__ or error).partition("\n")[0][:200]
            raise VectutorError(f"{path.name} is damaged, or is no notebook: {cause}") from None

    def _take(self, cells: Sequence[NotebookNode]) -> None:
        for cell in cells:
            claim = _within(cell.metadata.get("nbgrader"), "grade_id")
            tidy = _MAKERS.get(cell.cell_type, _MAKERS["raw"])(cell.get("source", ""))
            if tidy.cell_type == "markdown" and cell.get("attachments"):
                tidy.attachments = cell.attachments
            if _SKIP in tags(cell) and not claim and not answered_in(tidy.source):
                tidy.metadata.tags = [_SKIP]
            self.cells.append(tidy)
            self._claims.append(claim)
        for cell in sorted(cells, key=lambda cell: cell.get("execution_count") or 0):
            self.saved |= {x: y for x, y in shown_results(cell) if y != "not attempted"}

    def notebook(self, source: Notebook, record: Record) -> NotebookNode:
        """With each cell of the gradebook's once: as the student has it, or else put back."""
        cells, metadata = list(self.cells), _metadata(source)
        places = {each.name: self._cell_for(each, metadata) for each in source.source_cells}
        if self.path and places and not any(places.values()):
            record.notes.append(f"{self.path.name} has none of the assignment's cells.")
        at = min((i for i, x in enumerate(cells) if "nbgrader" in x.metadata), default=len(cells))
        for original in source.source_cells:
            own = metadata[original.name]
            if cell := places[original.name]:
                at = [each is cell for each in cells].index(True) + 1
            elif own["grade"] or own["solution"] or own["task"]:
                # A stub that ran could undo what the student wrote elsewhere.
                restored = {"nbgrader": own, "tags": [_SKIP] if own["solution"] else []}
                cells.insert(at, _MAKERS[original.cell_type](original.source, metadata=restored))
                at += 1
        notebook: NotebookNode = v4.new_notebook()
        notebook.cells = cells
        return notebook

    def _cell_for(self, original: Any, metadata: dict[str, dict[str, Any]]) -> NotebookNode | None:
        """Find the student's copy of a cell, and give it the original's metadata."""
        own, pairs = metadata[original.name], zip(self.cells, self._claims, strict=True)
        free = [(cell, claim) for cell, claim in pairs if "nbgrader" not in cell.metadata]
        found = [cell for cell, claim in free if claim == original.name]
        if not found and own["solution"] and (names := answered_in(original.source)):
            unclaimed = (cell for cell, claim in free if claim not in list(metadata))
            found = [
                x for x in unclaimed if x.cell_type == "code" and names[0] in answered_in(x.source)
            ]

        def likeness(cell: NotebookNode) -> tuple[bool, bool]:
            is_untouched = cell.source == original.source
            return cell.cell_type == original.cell_type, is_untouched != own["solution"]

        if cell := max(reversed(found), key=likeness, default=None):
            cell.metadata = NotebookNode(nbgrader=NotebookNode(own))
        return cell


def _within(mapping: object, key: str) -> object:
    return mapping.get(key) if isinstance(mapping, dict) else None


def _metadata(source: Notebook) -> dict[str, dict[str, Any]]:
    """nbgrader's, for each cell in the gradebook."""
    points = {cell.name: cell.max_score for cell in [*source.grade_cells, *source.task_cells]}
    grades, solutions, tasks = (
        {cell.name for cell in cells}
        for cells in (source.grade_cells, source.solution_cells, source.task_cells)
    )
    return {
        cell.name: {
            "schema_version": 3,
            "grade_id": cell.name,
            "grade": cell.name in grades,
            "solution": cell.name in solutions,
            "task": cell.name in tasks,
            "locked": cell.locked,
            "checksum": cell.checksum,
            "cell_type": cell.cell_type,
        }
        | ({"points": points[cell.name]} if cell.name in points else {})
        for cell in source.source_cells
    }
