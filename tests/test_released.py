"""What users wrote and stored with a release keeps working. Each release is read from git."""

import copy
import io
import operator
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import pytest
from matplotlib.figure import Figure

import vectutor as vt
from tests.classroom.course import Course, grade_id, run
from tools.lessons import execute
from vectutor import vector
from vectutor.course import samples, show

ROOT = Path(__file__).parent.parent
FORMAT_1 = "955c0c1"
LESSONS = [f"{number:02}" for number in range(13)] + ["glossary", "playground"]
RESULT = re.compile(r"([\w-]+): (passed|failed|not attempted)\. ")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder with the released project in it."""
    archive = subprocess.run(["git", "archive", FORMAT_1], cwd=ROOT, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"git has no commit {FORMAT_1}")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def texts(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.get("data", {}).get("text/plain", "") for output in outputs]


def results(notebook):
    return [found.groups() for text in texts(notebook) if (found := RESULT.match(text))]


def test_every_dotted_name_in_the_docs_and_lessons_is_still_there(released):
    pages = [*released.glob("*.md"), *released.glob("docs/*.md"), *released.rglob("*.ipynb")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    names = set(re.findall(r"(?<![\w./])(vt|samples|show)\.([a-z_]\w*(?:\.[a-z_]\w*)*)", text))
    assert len(names) > 30
    for start, rest in names:
        operator.attrgetter(rest)({"vt": vt, "samples": samples, "show": show}[start])


@pytest.mark.parametrize("module", ["neon", "x86", "vector"])
def test_every_instruction_is_still_there_with_its_parameters(released, module):
    script = (
        f"import inspect; from vectutor import {module} as isa\n"
        "for name in dir(isa):\n"
        "    found = getattr(isa, name)\n"
        "    print(name, *(inspect.signature(found).parameters if callable(found) else [found]))"
    )
    then, now = (
        set(subprocess.check_output([sys.executable, "-c", script], cwd=folder).splitlines())
        for folder in (released, ROOT)
    )
    assert len(then) >= 39
    assert then <= now


def test_results_still_have_the_attributes_that_the_docs_show():
    memory, lanes = vt.buffer(range(4), "i32"), vt.vec([[1, 2], [3, 4]])
    p = vt.program(lambda m: vector.transpose(m, [1, 0]), lanes)
    lowering = vt.lower(p, "transpose-shuffle")
    verdict = vt.compare(*(vt.program(lambda x: x[i], memory) for i in (0, 4)))  # noqa: B023
    exercise = vt.exercises["reverse-4"]
    documented = [
        (lanes, "numpy view type shape"),
        (memory, "numpy view copy"),
        (p, "run to_mlir to_c"),
        (p.run(), "results"),
        (vt.read_c("int f(int a) { return a; }"), "remarks assembly"),
        (lowering, "program programs rewrites reasons _draw_ _steps_"),
        (lowering.rewrites[0], "rule sentence before after"),
        (verdict, "kind summary assumptions counterexample trees tests _draw_ _steps_"),
        (verdict.counterexample, "inputs place lane expected actual wrong traces error"),
        (verdict.counterexample.error, "lane buffer offset"),
        (vt.steps(p), "slider figure show save"),
        (vt.steps(lowering), "save"),
        (exercise, "check steps reveal"),
        (exercise.check(lambda v: v), "passed status reason count"),
    ]
    missing = [
        name for thing, names in documented for name in names.split() if not hasattr(thing, name)
    ]
    assert missing == []


def test_a_users_class_is_drawn_and_stepped_by_its_own_methods():
    class Mine:
        def _draw_(self, *others, **options):
            return Figure(label=f"{others} {options}")

        def _steps_(self, **options):
            return vt.steps(vt.vec([1]) + 1, **options)

    assert vt.draw(Mine(), 5, step=2).get_label() == "(5,) {'step': 2}"
    assert vt.steps(Mine(), labels="hex").labels.value == "hex"


def test_saved_results_still_count(released):
    solved = released / "notebooks/solutions"
    saved = {pair for path in solved.glob("*.ipynb") for pair in results(nbformat.read(path, 4))}
    passed = {name for name, status in saved if status == "passed"}
    assert len(passed) == 87
    script = f"import vectutor as vt; print(*vt.exercises.progress(folder={str(solved)!r}).passed)"
    now = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert set(now.split()) == passed


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_released_notebook_runs_and_its_answers_still_pass(released, lesson):
    [path] = (released / "notebooks/solutions").glob(f"{lesson}*.ipynb")
    saved = results(nbformat.read(path, 4))
    assert results(execute(nbformat.read(path, 4))) == saved  # which raises on an error


OWN_EXERCISE = """\
import vectutor as vt

start = vt.vec([1, 2, 3])

@vt.exercises.add("triple", start, allowed=["operators", "x86 permute"])
def triple(v):
    return v * 3
"""
OWN_ANSWER = """\
import own

@vt.exercise("triple")
def triple(v):
    ### BEGIN SOLUTION
    return v + v + v + (own.start - own.start)
    ### END SOLUTION"""


@pytest.mark.slow
def test_a_course_that_the_release_laid_out_still_marks(released, tmp_path):
    run(released, "vectutor", "lessons", tmp_path, "--nbgrader")  # -m finds the release first
    course = Course(tmp_path, "01-lanes")
    # The lecturer has added an exercise, on the pattern of the others.
    source = course.notebook("source")
    answer, test = copy.deepcopy([cell for cell in source.cells if grade_id(cell)][:2])
    answer.update(id="own", source=OWN_ANSWER)
    test.update(id="own-test", source='assert vt.exercises["triple"].check(triple).passed')
    answer.metadata.nbgrader.grade_id, test.metadata.nbgrader.grade_id = "triple", "test-triple"
    source.cells += [answer, test]
    nbformat.write(source, course.path("source"))
    course.path("source").with_name("own.py").write_text(OWN_EXERCISE)
    course.nbgrader("generate_assignment", env=os.environ | {"PYTHONPATH": str(released)})

    right, tests = course.solutions, {f"test-{name}": None for name in course.solutions}
    bare = {name: re.sub("@vt.exercise.*", "", cell) for name, cell in right.items()}
    renamed = {name: cell.replace("def ", "def my_") for name, cell in right.items()}
    calling = course.answer("triple", "return own.triple(v)")
    course.submit("right", source)
    course.submit("undecorated", course.edited(bare))
    course.submit("untidy", course.edited(renamed | tests | {"fade-in": None, "triple": calling}))
    blank = course.edited({})
    for cell in (each for each in blank.cells if grade_id(each) in tests):
        cell.metadata.tags = ["skip-execution"]
    course.submit("blank", blank)
    marks = {student: float(row["score"]) for student, row in course.mark().items()}
    full = len(results(nbformat.read(released / "notebooks/solutions/01-lanes.ipynb", 4))) + 1
    assert marks == {"right": full, "undecorated": full, "untidy": full - 2, "blank": 0}
