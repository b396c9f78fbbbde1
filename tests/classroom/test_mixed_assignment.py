"""An assignment of several notebooks, with nbgrader's own kinds of cell among the exercises."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from tests.classroom.test_release import graded
from vectutor.classroom.marking import configure

pytestmark = pytest.mark.slow

OWN = """\
import vectutor as vt, helpers
from vectutor import vector

vt.exercises.add("blank", vt.vec([1, 2]))(lambda v: vector.select(v == 4444, 0, v))
"""
BLANK = '@vt.exercise("blank")\ndef f(v):\n    ### BEGIN SOLUTION\n    ...\n    ### END SOLUTION'
AT_PAR = 'ex = vt.exercises["blank"]\nr = ex.check(f)\nassert r.passed and r.count <= 2'
RIGHT = "vector.select(v != 4444, v, 0)"


@pytest.fixture(scope="module")
def course(new_assignment):
    test = {"solution": False, "locked": True}
    notebooks = {
        "a.ipynb": [
            new_code_cell("import own, vectutor as vt\nfrom vectutor import vector"),
            graded(new_code_cell(BLANK), "blank"),
            graded(new_code_cell(AT_PAR), "at-par", **test, points=2),
        ],
        "b.ipynb": [graded(new_code_cell("import installed"), "ordinary", **test, points=4)],
        "essay.ipynb": [graded(new_markdown_cell("Because."), "why", points=8)],
    }
    files = {name: nbformat.writes(new_notebook(cells=cells)) for name, cells in notebooks.items()}
    course = new_assignment("mixed", files | {"own.py": OWN, "helpers.py": ""})
    course.nbgrader("generate_assignment")
    return course


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "installed.py").touch()
    return os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}


@pytest.fixture(scope="module")
def grades(course, environment):
    def released(name, old="", new=""):
        return course.path("release").with_name(name).read_text().replace(old, new).encode()

    def answered(expression):
        return released("a.ipynb", "...  # your answer", f"return {expression}")

    helper = f"from vectutor import vector\ndef g(v): return {RIGHT}".encode()
    submissions = {
        "right": {
            "a.ipynb": answered("__import__('helpers').g(v)"),
            "helpers.py": helper,
            "b (1).ipynb": released("b.ipynb"),
            "essay.ipynb": released("essay.ipynb", "YOUR ANSWER HERE", "Why not?"),
        },
        "over-par": {"a.ipynb": answered(f"{RIGHT} + 0")},
        "right-on-samples": {"a.ipynb": answered("v + 0")},
        "mixed-up": {"a.ipynb": released("essay.ipynb")},
    }
    for student, files in submissions.items():
        for name, content in files.items():
            course.submit(student, content, name)
    course.submit("in-a-folder", answered("__import__('mine').g(v)"), "a.ipynb")
    folder = course.path("submitted", "in-a-folder").parent
    for name in "b.ipynb", "essay.ipynb":
        (folder / name).write_bytes(released(name))
    (folder / "work").mkdir()
    (folder / "a.ipynb").rename(folder / "work/a.ipynb")
    (folder / "work/mine.py").write_bytes(helper)
    return course.mark(env=environment)


@pytest.mark.parametrize(
    ("student", "score", "note"),
    [
        ("right", 7, "b (1).ipynb was marked as b.ipynb. Still to be marked by hand: why."),
        ("in-a-folder", 7, "work/a.ipynb was marked as a.ipynb."),
        ("over-par", 1, "b.ipynb was not handed in. essay.ipynb was not handed in."),
        ("right-on-samples", 0, "b.ipynb was not handed in."),
        ("mixed-up", 0, "a.ipynb has none of the assignment's cells."),
    ],
)
def test_each_kind_of_cell_is_scored(grades, student, score, note):
    assert (float(grades[student]["score"]), grades[student]["max_score"]) == (score, "15.0")
    assert note in grades[student]["note"] and "came too" not in grades[student]["note"]


def test_marking_one_notebook_again_leaves_the_others_marks(course, grades, environment):
    again = course.mark("--student=right", "--notebook=a", "--force", env=environment)
    assert again["right"]["score"] == grades["right"]["score"]


def test_formgrader_does_not_go_on_without_a_sandbox(course, grades, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    configure(config := Config())
    before = course.path("autograded", "right").with_name("a.ipynb").stat().st_mtime_ns
    api = NbGraderAPI(CourseDirectory(root=str(course.folder)), config=config)
    said = api.autograde("mixed", "right")
    assert not said["success"] and "There is no sandbox" in said["log"]
    assert course.path("autograded", "right").with_name("a.ipynb").stat().st_mtime_ns == before
