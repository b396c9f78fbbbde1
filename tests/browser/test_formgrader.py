import os
import subprocess
import sys

import pytest

from tests.browser.jupyterlab import PATIENCE_MS
from tests.servers import running_server
from vectutor.cli import main

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_formgrader_lists_the_assignments_of_a_course(browser, tmp_path):
    from playwright.sync_api import expect

    course, runtime = tmp_path / "course", tmp_path / "runtime"
    assert main(["lessons", str(course), "--nbgrader"]) == 0
    assignments = sorted(path.name for path in (course / "source").iterdir())
    command = [sys.executable, "-m", "vectutor", "lab", "course", "--no-browser", "--port=0"]
    command += ["--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    settings = {"JUPYTER_RUNTIME_DIR": runtime, "JUPYTER_CONFIG_DIR": tmp_path / "config"}
    env = os.environ | settings | {"JUPYTER_TOKEN": "secret"}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as lab, browser.new_page() as page:
        try:
            page.set_default_timeout(PATIENCE_MS)
            page.goto(f"{running_server(lab, runtime)['url']}?token=secret")
            page.get_by_role("menuitem", name="Nbgrader").click()
            page.get_by_role("menuitem", name="Formgrader", exact=True).click()
            names = page.frame_locator("#formgrader iframe").locator("td.name")
            expect(names).to_have_text(assignments)
        finally:
            lab.terminate()
    assert "01-lanes" in assignments
    assert not list(course.glob("*.ipynb"))
