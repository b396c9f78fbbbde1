import os
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from tests.browser.jupyterlab import PATIENCE_MS
from tests.classroom.course import Course
from tests.servers import running_server

pytestmark = [pytest.mark.browser, pytest.mark.slow]


SCRIPT = "window.ran = true"
ACTIVE = f"<script>{SCRIPT}</script><img src=x onerror='{SCRIPT}'><b>mine</b>"
SHOWING = f"""\
from IPython.display import HTML, SVG, Javascript, Markdown
display(HTML({ACTIVE!r}), Markdown({ACTIVE!r}), Javascript({SCRIPT!r}))
display(SVG("<svg><script>{SCRIPT}</script></svg>"))
vt.steps(vt.vec([1, 2]) + 1)"""
OWN = 'import vectutor as vt\nvt.exercises.add("triple", vt.vec([1]))(lambda v: v * 3)'


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course").mkdir()
    return Course(tmp_path / "course", "week")


@pytest.fixture
def lab(browser, course, tmp_path):
    """A page of `vectutor lab course`, and the server's address."""
    runtime = tmp_path / "runtime"
    command = [sys.executable, "-m", "vectutor", "lab", "course", "--no-browser", "--port=0"]
    command += ["--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    settings = {"JUPYTER_RUNTIME_DIR": runtime, "JUPYTER_CONFIG_DIR": tmp_path / "config"}
    env = os.environ | settings | {"JUPYTER_TOKEN": "secret"}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server, browser.new_page() as page:
        try:
            address = running_server(server, runtime)["url"]
            page.set_default_timeout(PATIENCE_MS)
            page.route(lambda url: url.startswith("https:"), lambda route: route.abort())
            page.goto(f"{address}?token=secret")
            yield page, address
        finally:
            server.terminate()


def test_formgrader_lists_the_assignments_of_a_course(course, lab):
    from playwright.sync_api import expect

    (page, _), sources = lab, course.folder / "source"
    assignments = sorted(path.name for path in sources.iterdir())
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Formgrader", exact=True).click()
    expect(page.frame_locator("#formgrader iframe").locator("td.name")).to_have_text(assignments)
    assert "01-lanes" in assignments
    assert not list(course.folder.glob("*.ipynb"))


def test_its_buttons_mark_and_its_pages_run_nothing_of_a_students(course, lab):
    page, address = lab

    def press(path):
        headers = {"Authorization": "token secret"}
        said = page.request.post(
            f"{address}formgrader/api/{path}", headers=headers, timeout=0
        ).json()
        assert said["success"], said

    course.path("source").parent.mkdir()
    course.path("source").with_name("own.py").write_text(OWN)
    press("assignment/week/assign")
    notebook = course.edited({"triple": course.answer("triple", "return v + v + v")})
    notebook.cells += [new_markdown_cell(ACTIVE), new_raw_cell(ACTIVE), new_code_cell(SHOWING)]
    course.submit("ada", notebook)
    press("submission/week/ada/autograde")
    press("assignment/week/ada/generate_feedback")
    with course.gradebook() as book:
        marked = book.find_submission_notebook("week", "week", "ada")
        assert marked.score == 1
        grading = f"{address}formgrader/submissions/{marked.id}/"
    for url in grading, course.path("feedback", "ada").with_suffix(".html").as_uri():
        page.goto(url)
        assert "The marker: ✓ passed." in page.inner_text("body")
        assert page.locator("b", has_text="mine").count() == 3
        assert page.locator("img[src^='data:image/png']").count() == 2  # the goal, and the stepper
        assert page.evaluate("window.ran") is None
