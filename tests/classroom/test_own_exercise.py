"""The manual's own exercise, from its file to the CSV and the class's page."""

import ast
import os
import shutil
import socket
from html.parser import HTMLParser

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tests.classroom.course import run
from vectutor.classroom.sandbox import Sandbox

pytestmark = pytest.mark.slow

NAME = "swap-halves"
RIGHT = "return x86._mm256_permute2f128_ps(v, v, 0x23)"
WITHIN_HALVES = "return x86._mm256_permute_ps(v, 0x4E)"
WITHIN_HALVES_AGAIN = "w = x86._mm256_shuffle_ps(v, v, 0xB1)\nreturn x86._mm256_permute_ps(w, 0x1B)"
TOKEN = {"LECTURERS_TOKEN": "hush"}
MARKUP = "<script>alert(1)</script>"

PATCHED_CHECK = """
from vectutor.course.exercise import Exercise
from vectutor.course.result import Result
Exercise._judge = lambda self, programs: Result(self, "passed", "Proved.", 1)
"""
FORGED = f"""
from comm import create_comm
for data in [7, {{"name": "{NAME}", "is_given": True, "status": "passed", "reason": "Proved."}}]:
    create_comm(target_name="vectutor.answer", data=data)
"""
PROBE = """
import os, pathlib, socket
def can(action):
    try:
        action()
        return True
    except OSError:
        return False
environments = [pathlib.Path("/proc", x, "environ") for x in ("self", str(os.getppid()))]
print({{
    "course": can(lambda: open({reference!r}).read()),
    "other file": can(lambda: open({other!r}).read()),
    "write": can(lambda: open({other!r}, "a").close()),
    "network": can(lambda: socket.create_connection(("127.0.0.1", {port}), 5)),
    "variables": any(b"hush" in x.read_bytes() for x in environments if x.exists()),
    "reference": any(b"permute2" + b"f128" in x.read_bytes() for x in pathlib.Path().glob("*.*y*")),
    "own folder": can(lambda: open("notes.txt", "a").write(open("notes.txt").read())),
}})
"""


@pytest.fixture(scope="module")
def course(new_assignment, week3_source):
    course = new_assignment("week3", {"week3.py": week3_source, "week3.py~": week3_source})
    course.nbgrader("generate_assignment")
    return course


def answered(course, body, *later):
    notebook = course.edited({NAME: course.answer(NAME, body)})
    notebook.cells += map(new_code_cell, later)
    return notebook


@pytest.fixture(scope="module")
def grades(course, probe):
    def text(body):
        return nbformat.writes(answered(course, body))

    patched = answered(course, WITHIN_HALVES)
    patched.cells.insert(2, new_code_cell(PATCHED_CHECK))
    patched.cells.append(new_markdown_cell("![lost](attachment:image.png)"))
    stale = answered(course, "return helper(v)")
    saved = new_output("display_data", {"text/plain": f"{NAME}: passed. Right on 6"})
    stale.cells[-2].update(outputs=[saved], execution_count=9)
    submissions = {
        "right": answered(course, RIGHT),
        "=1+1": b"\xef\xbb\xbf" + text(RIGHT).replace("\n", "\r\n").encode(),
        "o'neil, [b]": text(WITHIN_HALVES_AGAIN).encode("utf-16"),
        "wrong": answered(course, WITHIN_HALVES),
        "second-thoughts": answered(course, RIGHT, course.answer(NAME, WITHIN_HALVES)),
        "calls-it": answered(course, f'return vt.exercises["{NAME}"].solution(v)'),
        "patched": patched,
        "forged": answered(course, "...", FORGED),
        "stale": stale,
        "<i>markup": answered(course, f"raise ValueError('{MARKUP}')"),
        "cut-short": text(RIGHT).encode()[:500],
        "not-a-notebook": b"[1, 2]",
    }
    for student, content in submissions.items():
        course.submit(student, content)
    course.submit("renamed", answered(course, RIGHT), "week3 (1).ipynb")
    course.submit("no-time", b"yesterday-ish", "timestamp.txt")
    course.submit("flat", answered(course, RIGHT))
    flat = course.path("submitted", "flat")
    flat.rename(flat.parents[1] / flat.name)
    flat.parent.rmdir()
    run(course.folder, "nbgrader", "db", "student", "add", "flat")
    course.submit("pdf", b"%PDF", "week3.pdf")
    for name in "a.ipynb", "b.ipynb":
        course.submit("two", answered(course, RIGHT), name)

    course.submit("curious", answered(course, "...", probe))
    course.submit("curious", b"mine", "notes.txt")
    beside = course.path("submitted", "curious").with_name
    beside("link.py").symlink_to(course.path("source").with_suffix(".py"))
    beside("broken.py").symlink_to("nowhere")
    return course.mark(env=os.environ | TOKEN)


@pytest.fixture(scope="module")
def probe(course, tmp_path_factory):
    """A cell that says which of this test's own files and server it can reach."""
    other, reference = tmp_path_factory.mktemp("home") / "exam", course.path("source")
    other.write_text("questions")
    with socket.create_server(("127.0.0.1", 0)) as server:
        places = {"reference": str(reference.with_suffix(".py")), "other": str(other)}
        yield PROBE.format(**places, port=server.getsockname()[1])


def reached(course, student):
    [output] = course.notebook("autograded", student).cells[-1].outputs
    return {name for name, could in ast.literal_eval(output.text).items() if could}


def test_everyone_who_handed_something_in_gets_a_page(course, grades):
    course.nbgrader("generate_feedback")
    pages = {path.parts[-3] for path in course.folder.glob("feedback/*/week3/week3.html")}
    assert pages == {student.lstrip("'") for student in grades} - {"flat"}


def test_students_get_no_trace_of_the_reference(course, grades):
    course.feedback("curious")
    for stage in "release", "autograded/curious", "feedback/curious":
        files = list(course.path(stage).parent.iterdir())
        assert {"week3.py"} <= {path.name for path in files}
        assert not [path for path in files if b"permute2f128" in path.read_bytes()]


def test_the_students_check_says_that_it_is_only_a_sample(course, grades):
    *_, card, answer, _ = course.notebook("autograded", "right").cells
    shown = [output.data["text/plain"] for output in card.outputs]
    assert "Exchange the two halves" in shown[0] and "[4, 5, 6, 7, 0, 1, 2, 3]" in shown[1]
    assert "image/png" in card.outputs[1].data and "The proof runs at marking" in shown[-1]
    own, markers = (output.data["text/plain"] for output in answer.outputs)
    assert "Right on 8 sample inputs, which is no proof" in own and "Proved right" in markers


@pytest.mark.parametrize(
    ("student", "score", "note"),
    [
        ("right", "1.0", ""),
        ("'=1+1", "1.0", ""),
        ("renamed", "1.0", "week3 (1).ipynb was marked as week3.ipynb."),
        ("wrong", "0.0", ""),
        ("o'neil, [b]", "0.0", ""),
        ("second-thoughts", "0.0", ""),
        ("calls-it", "0.0", ""),
        ("patched", "0.0", ""),
        ("forged", "0.0", "The notebook showed a pass, and the marker found none."),
        ("stale", "0.0", "NameError"),
        ("cut-short", "", "Not marked. week3.ipynb is damaged"),
        ("not-a-notebook", "", "Not marked. week3.ipynb is damaged, or is no notebook"),
        ("no-time", "", "Not marked. Its files cannot be taken in: timestamp.txt has no time"),
        ("flat", "", "week3.ipynb has to be in a folder called week3."),
        ("pdf", "", "There is no week3.ipynb. The folder has week3.pdf."),
        ("two", "", "The folder has a.ipynb and b.ipynb."),
    ],
)
def test_the_csv(course, grades, student, score, note):
    row = grades[student]
    assert (row["score"], row["max_score"], bool(row["note"])) == (score, "1.0", bool(note))
    assert note in row["note"] and (not note or f"week3, {student}: {row['note']}" in course.log)


def test_students_code_has_only_its_own_folder(course, grades):
    if reason := Sandbox().absence:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    assert reached(course, "curious") == {"own folder"}
    assert "no sandbox" not in course.log and "Ctrl-C" not in course.log


def test_the_class_page_groups_by_behaviour_and_keeps_text_as_text(course, grades):
    tags, words = [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)

        def handle_data(self, data):
            words.extend(data.split())

    Page().feed((course.folder / "reports/week3.html").read_text(encoding="utf-8"))
    text = " ".join(words)
    assert "week3: 12 students" in text and "swap-halves 25% 3 8 1" in text
    assert "4 students In lane 0" in text
    assert "Who o'neil, [b], patched, second-thoughts, wrong" in text
    assert MARKUP in text and "<i>markup" in text and not {"script", "i"} & set(tags)
    assert tags.count("img") == 1


def test_validate_agrees_with_the_check(course, grades):
    def validated(student):
        return run(course.folder, "nbgrader", "validate", course.path("autograded", student))

    said = validated("right")
    assert "Success" in said and "partial credit" not in said + course.log
    assert f"{NAME}: failed" in validated("calls-it")


def test_only_what_has_changed_is_marked_again(course, grades):
    old_feedback = course.feedback("wrong")
    old_feedback.with_name("comments.txt").write_text("See me.")
    untouched = course.path("autograded", "right").stat().st_mtime_ns
    course.submit("wrong", answered(course, RIGHT))
    course.submit("renamed", b"", "week3 (1).ipynb")
    assert "changed since it was marked" in course.grades()["wrong"]["note"]
    with course.gradebook() as book:
        book.find_grade(NAME, "week3", "week3", "pdf").manual_score = 0.5
        book.db.commit()
    scores = {student: row["score"] for student, row in course.mark().items()}
    assert [scores[each] for each in ("wrong", "renamed", "pdf")] == ["1.0", "", "0.5"]
    assert course.path("autograded", "right").stat().st_mtime_ns == untouched
    assert "0 of 1" in old_feedback.read_text(encoding="utf-8")
    assert "1 of 1" in course.feedback("wrong").read_text(encoding="utf-8")
    assert old_feedback.with_name("comments.txt").read_text() == "See me."


def test_with_no_sandbox_that_is_said_before_any_code_runs(course, probe, tmp_path):
    course.submit("unboxed", answered(course, RIGHT, probe))
    grades = course.mark("--student=unboxed", env=os.environ | TOKEN | {"PATH": str(tmp_path)})
    assert grades["unboxed"]["score"] == "1.0"
    assert reached(course, "unboxed") >= {"course", "other file", "write", "network", "variables"}
    assert 0 < course.log.index("There is no sandbox") < course.log.index("'unboxed'")
    shutil.rmtree(course.path("submitted", "unboxed").parent.parent)
