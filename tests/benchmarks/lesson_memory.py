"""The peak memory of each lesson's kernel, beside that of a kernel that has run nothing."""

import sys

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from tools.lessons import execute
from vectutor.classroom.handout import SOLUTIONS

BUDGET_MB = 400

# As the browser would ask, if a keen student dragged every stepper from end to end.
DRAG_EVERY_STEPPER = """
import gc
from vectutor.widgets.stepper import Stepper
steppers = [each for each in gc.get_objects() if issubclass(type(each), Stepper)]
print(sum(bool(each.pages.page(n)) for each in steppers for n in each.timeline.numbers))
"""
PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
# A new process starts with its parent's peak, which is more than an empty kernel uses.
RESIDENT = "import psutil; print(psutil.Process().memory_info().rss)"


def probe(cells, *probes):
    """The number that each probe prints, in a kernel that has run `cells`."""
    added = [new_code_cell(source) for source in probes]
    ran = execute(new_notebook(cells=cells + added)).cells
    return [int(cell.outputs[0].text) for cell in ran[len(cells) :]]


def main():
    empty = probe([], RESIDENT)[0] / 1e6
    print(f"an empty kernel: {empty:.0f} MB; the budget: {BUDGET_MB} MB")
    print(f"{'lesson':26}{'slider stops':>12}{'peak':>10}{'× empty':>9}")
    for path in sorted(SOLUTIONS.glob("*.ipynb")):
        stops, peak = probe(nbformat.read(path, as_version=4).cells, DRAG_EVERY_STEPPER, PEAK)
        size = peak * PEAK_UNIT / 1e6
        verdict = "" if size < BUDGET_MB else "  over budget"
        print(f"{path.stem:26}{stops:12}{size:7.0f} MB{size / empty:9.1f}{verdict}")


if __name__ == "__main__":
    main()
