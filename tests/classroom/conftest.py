import re
from pathlib import Path

import pytest

from tests.classroom.course import Course

MANUAL = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="session")
def week3_source():
    """The manual's own exercise, with the folder and the command that it gives for it."""
    page = (MANUAL / "exercises.md").read_text(encoding="utf-8")
    [source] = [x for x in re.findall(r"(?s)```python\n(.*?)```", page) if "swap-halves" in x]
    page = (MANUAL / "marking.md").read_text(encoding="utf-8")
    assert "`source/week3/week3.py`" in page and "nbgrader generate_assignment week3 " in page
    return source


@pytest.fixture(scope="module")
def new_assignment(tmp_path_factory):
    """Makes assignments in one course, from the files that a lecturer saves in `source`."""
    folder = tmp_path_factory.mktemp("course")

    def make(name, files):
        course = Course(folder, name)
        for file, text in files.items():
            path = course.path("source").parent / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return course

    return make
