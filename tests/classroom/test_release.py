"""What `nbgrader generate_assignment` takes, refuses and hands out."""

import contextlib
import logging
import textwrap

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, LoggingConfigurable

from vectutor.classroom.converters import folder_of
from vectutor.classroom.marking import configure
from vectutor.classroom.release import Release

OWN = """\
import vectutor as vt

@vt.exercises.add("triple", vt.vec([1, 2]), reason="Because of 12345.")
def triple(v):
    "Triple it."
    return v * (12345 - 12342)
"""
ANSWER = """\
@vt.exercise("triple")
def triple(v):
    ### BEGIN SOLUTION
    return v + v + v  # 12345
    ### END SOLUTION"""
TRIED = '@vt.exercise("triple")\ndef triple(v):\n    return v * 3'


def graded(cell, name, **changes):
    roles = {"grade": True, "solution": True, "locked": False, "task": False, "points": 1}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": name, **roles, **changes}
    return cell


def answer(source=ANSWER, **changes):
    return graded(new_code_cell(source), "triple", **changes)


@pytest.fixture
def release(tmp_path, caplog):
    """Releases some files, with a notebook of these cells if there are any; gives what came out."""

    def generate(files, *cells, minor=5, **settings):
        source = tmp_path / "source/week"
        for name, text in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(text.encode())
        if cells:
            source.mkdir(parents=True, exist_ok=True)
            notebook = new_notebook(cells=list(cells))
            for cell in notebook.cells if minor < 5 else ():
                del cell["id"]
            nbformat.write(
                nbformat.from_dict(notebook | {"nbformat_minor": minor}), source / "a.ipynb"
            )
        configure(config := Config(settings))
        app = LoggingConfigurable(config=config, log=logging.getLogger(__name__))
        course = CourseDirectory(root=str(tmp_path), assignment_id="week")
        with contextlib.suppress(NbGraderException):
            Release(course, parent=app, force=True).start()
        folder = tmp_path / "release/week"
        found = [path for path in folder.rglob("*") if path.is_file()]
        return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in found}

    return generate


def sources(text):
    return [cell.source for cell in nbformat.reads(text, 4).cells]


def test_it_takes_what_nbgrader_takes(release):
    written = new_markdown_cell("Why?\n=== BEGIN SOLUTION\n12345\n=== END SOLUTION ")
    plain = new_code_cell("x = 1\n# BEGIN SOLUTION\nx = 12345\n# END SOLUTION")
    test = new_code_cell("assert x\n### BEGIN HIDDEN TESTS\n12345\n### END HIDDEN TESTS")
    cells = answer(ANSWER.replace("SOLUTION", "SOLUTION ")), graded(written, "why")
    cells += graded(plain, "x", grade=False), graded(test, "test-x", solution=False, locked=True)
    files = release({"own.py": OWN}, *cells, minor=4)
    assert sources(files["a.ipynb"]) == [
        '@vt.exercise("triple")\ndef triple(v):\n    ...  # your answer',
        "Why?\nYOUR ANSWER HERE",
        "x = 1\n# YOUR CODE HERE\nraise NotImplementedError()",
        "assert x",
    ]
    assert nbformat.reads(files["a.ipynb"], 4).cells[-1].metadata.tags == ["raises-exception"]


@pytest.mark.parametrize(
    ("files", "cells", "words"),
    [
        ({}, [new_code_cell("# BEGIN SOLUTION\n12345\n# END SOLUTION")], "non-solution cell"),
        ({}, [new_code_cell(ANSWER.replace("triple", "reverse-4", 1))], "non-solution cell"),
        ({"own.py": OWN}, [new_code_cell(ANSWER)], "has points for triple"),
        ({"own.py": OWN}, [answer(grade=False)], "has points for triple"),
        ({"own.py": OWN}, [answer(ANSWER.replace("###", "#").replace("SOLUTION", ""))], "round"),
        ({"own.py": OWN}, [answer(ANSWER.replace("triple", "tripel", 1))], "Did you mean triple"),
        (
            {"own.py": OWN},
            [new_code_cell("from own import triple"), answer()],
            "only the exercises",
        ),
        ({"own.py": OWN}, [answer(), new_code_cell(TRIED)], "a cell that students would get"),
        ({"own.py": OWN, "mine.py": TRIED}, [answer(), new_markdown_cell("mine.py")], "names it"),
        ({"own.py": OWN}, [answer(ANSWER.replace("return", "# stub: return"))], "as it is"),
        ({"own.py": OWN, "own-Copy1.py": OWN}, [], "move that away"),
        ({}, [new_code_cell(OWN), answer()], "would hand its reference out"),
        ({"own.py": OWN.replace("return ", "")}, [], "returns nothing and stores nothing"),
        ({"own.py": OWN + "1 / 0"}, [], "ZeroDivisionError"),
        ({"week-3.py": OWN}, [], "cannot import week-3.py"),
        ({"json.py": OWN}, [], "another module called json"),
        (
            {"own.py": OWN + OWN.replace('triple",', 'b",').replace("reason=", "secret=not ")},
            [],
            "whole",
        ),
        ({"own.py": OWN, "a.ipynb": "{"}, [], "is not a notebook"),
    ],
)
def test_what_would_leak_or_be_worth_nothing_is_refused(release, caplog, files, cells, words):
    assert release(files, *cells) == {}
    assert words in caplog.text


WRAPPER = OWN.replace("import vectutor as vt", "import vectutor as vt, shared\nfrom {} import f")
WRAPPER = WRAPPER.replace("v * (12345 - 12342)", "f(v)")
SOLUTION = "def f(v):\n    return v * (12345 - 12342)"


@pytest.mark.parametrize(
    ("declaring", "others"),
    [
        ("own.py", ["refs.py", "refs.py~", ".refs.py.swp", "test_refs.py"]),
        ("own.py", ["keys/x86.py", ".ipynb_checkpoints/own-checkpoint.py"]),
        ("own/__init__.py", ["own/solutions.py"]),
    ],
)
def test_students_get_only_the_python_that_they_need(release, declaring, others):
    module = others[0].removesuffix(".py").replace("/", ".")
    needed = {
        "shared.py": "from lib import a",
        "lib/__init__.py": "",
        "lib/a.py": "from . import b",
    }
    needed |= {"lib/b.py": "", "named.py": "", "data.csv": "1"}
    files = {declaring: WRAPPER.format(module), **dict.fromkeys(others, SOLUTION), **needed}
    files |= dict.fromkeys(["a.ipynb~", "a.md"], ANSWER)
    imports = new_code_cell("%time 1\nimport own, shared\nfrom vectutor import x86")
    hidden = answer(ANSWER.replace("return", f"import {module}; return"))
    files = release(files, imports, new_markdown_cell("Read named.py and own.ipynb."), hidden)
    assert set(files) == {"a.ipynb", declaring, *needed}
    assert "12345" not in str(files) and "Triple it." in files[declaring]


def test_a_reference_in_a_module_that_students_get_is_refused(release, caplog):
    files = {"own.py": WRAPPER.format("shared"), "shared.py": SOLUTION}
    assert release(files, new_code_cell("import own, shared"), answer()) == {}
    assert "The reference of triple is in" in caplog.text


def test_what_the_header_imports_is_handed_out(release, tmp_path):
    nbformat.write(new_notebook(cells=[new_code_cell("import util")]), tmp_path / "header.ipynb")
    files = {"own.py": "import util\n" + OWN, "util.py": ""}
    assert "util.py" in release(files, answer(), IncludeHeaderFooter={"header": "header.ipynb"})


def test_a_file_may_read_one_beside_it(release):
    assert "own.py" in release({"own.py": "open('lanes.txt').close()\n" + OWN, "lanes.txt": ""})


@pytest.mark.parametrize("structure", ["{assignment_id}/{nbgrader_step}/{student_id}", None])
def test_a_course_may_be_laid_out_in_another_way(tmp_path, structure):
    configure(config := Config())
    layout = {"directory_structure": structure} if structure else {}
    layout = layout or {"source_directory": str(tmp_path / "elsewhere")}
    (tmp_path / "course").mkdir()
    course = CourseDirectory(root=str(tmp_path / "course"), assignment_id="week", **layout)
    folder_of(course, "source", "week").mkdir(parents=True)
    (folder_of(course, "source", "week") / "own.py").write_text(OWN)
    Release(course, config=config).start()
    released = {
        path.name: path.read_text() for path in folder_of(course, "release", "week").iterdir()
    }
    assert set(released) == {"own.py", "week.ipynb"} and "12345" not in str(released)


def test_an_exercise_that_no_notebook_sets_is_kept_for_later(release, caplog):
    later = OWN.replace('"triple"', '"next-week"').replace("Triple it", "Surprise")
    assert "Surprise" not in release({"own.py": OWN + later}, answer())["own.py"]
    assert "sets the exercise next-week" in caplog.text


def test_a_file_that_is_not_secret_is_handed_out_whole(release):
    public = OWN.replace("reason=", "secret=False, reason=")
    assert release({"own.py": public}, answer())["own.py"] == public


def test_a_file_as_windows_saves_it_is_read_and_an_edit_is_seen(release):
    assert "Triple it." in release({"own.py": "\ufeff" + OWN.replace("\n", "\r\n")})["own.py"]
    assert "Treble it." in release({"own.py": OWN.replace("Triple", "Treble")})["own.py"]


STUBBED = """
def given(w):
    twice = w + w

    return {}

vt.exercises.add("2-bugs", vt.vec([1]), kind="bug", stub=given)(lambda v: v * 3)
vt.exercises.add_prediction("vt")(lambda: vt.vec([1]) + 1)
"""


def test_a_written_notebook_has_each_stub(release):
    files = release({"own.py": OWN + "vec = 0" + STUBBED.format("twice - vt.vec([1])")})
    body = textwrap.indent("twice = w + w\n\nreturn twice - vt.vec([1])", "    ")
    assert sources(files["week.ipynb"])[5:-1:2] == [
        f'@vt.exercise("2-bugs")\ndef answer(w):\n{body}',
        '@vt.exercise("vt")\ndef answer():\n    ...  # your answer',
    ]


def test_a_stub_that_students_could_not_run_is_refused(release, caplog):
    assert release({"own.py": OWN + STUBBED.format("triple(twice)")}) == {}
    assert "uses triple, which students do not get" in caplog.text
