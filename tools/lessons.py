"""Run solved lessons, store their outputs, and write the student copies.

python -m tools.lessons                     every notebook in notebooks/solutions/
python -m tools.lessons 01-lanes 07         those whose names start so
python -m tools.lessons draft/01-lanes.py   import a jupytext percent draft as that lesson
"""

import argparse
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from vectutor.classroom.answers import student_copy
from vectutor.classroom.handout import LESSONS, SOLUTIONS, student_file
from vectutor.support.files import whole_file
from vectutor.widgets.live_widget import WIDGET_VIEW

CELL_TIMEOUT = 180  # seconds
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def execute(notebook: NotebookNode) -> NotebookNode:
    """Run every cell in an empty folder, as a student would, and fail on the first error."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=CELL_TIMEOUT,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": folder}},
        )
        return client.execute()


def normalise(notebook: NotebookNode) -> NotebookNode:
    """Drop all that differs between two runs, or that needs the kernel that made it."""
    notebook.update(metadata=METADATA, nbformat_minor=5)
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        # An id follows its cell's text, so that adding a cell renames no other.
        seen[cell.source] += 1
        cell.id = f"{zlib.crc32(cell.source.encode(), seen[cell.source]):08x}"
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
        if "outputs" in cell:  # the sign of a slow compile leaves an empty display
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
            if output.output_type == "error":  # a traceback names this machine's files
                output.traceback = [f"{output.ename}: {output.evalue}"]
    return notebook


def formatted(notebook: NotebookNode) -> NotebookNode:
    """The notebook with its code as `ruff format` leaves it."""
    ruff = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(SOLUTIONS / "a.ipynb")]
    text = subprocess.check_output(ruff, input=nbformat.writes(notebook), encoding="utf-8")
    tidy: NotebookNode = nbformat.reads(text, as_version=4)
    return tidy


def rebuild(source: Path) -> None:
    notebook = formatted(normalise(jupytext.read(source)))
    student_copy(notebook)  # refuses stray markers before the slow part
    normalise(execute(notebook))
    name = f"{source.stem}.ipynb"
    with whole_file(SOLUTIONS / name) as file:
        file.write(f"{nbformat.writes(notebook)}\n".encode())
    with whole_file(LESSONS / name) as file:
        file.write(student_file(SOLUTIONS / name))
    print(f"{name}: {len(notebook.cells)} cells, {(SOLUTIONS / name).stat().st_size // 1000} kB")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=[""])
    for name in parser.parse_args().names:
        sources = [Path(name)] if Path(name).is_file() else SOLUTIONS.glob(f"{name}*.ipynb")
        for source in sorted(sources) or parser.error(f"no lesson or draft is named {name!r}"):
            try:
                rebuild(source)
            except CellExecutionError as error:
                sys.exit(f"{source} was not rebuilt. {error}")


if __name__ == "__main__":
    main()
