"""The stepper in JupyterLab and Notebook 7, with Chromium and Firefox: keys, and the second day."""

import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN, jupyterlab
from tests.browser.test_stepper import KERNEL, check_stepping_and_hover

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [
    pytest.mark.browser,
    pytest.mark.slow,
    pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True),
    pytest.mark.parametrize("app", ["jupyterlab", "notebook"]),
]
CRASH = {"code": "import os; os._exit(1)"}
CONTROL = "from vectutor.course import show\nshow.control(lambda n: a + n, n=range(3))"


def test_keys_work_wherever_one_last_clicked(browser, app, tmp_path):
    with jupyterlab(tmp_path, browser, app) as lab:
        notebook = lab.open(["# A heading", KERNEL, "vt.steps(a, b)", "1 + 1"])
        page, stepper = notebook.page, notebook.steppers()
        picture = stepper.locator(SHOWN)
        check_stepping_and_hover(page, stepper, HANDLE)
        places = [
            ".vt-next",
            ".slider-container",
            ".vt-frames",
            ".vt-slider label",
            "select >> nth=1",
        ]
        for place in places:
            stepper.locator(HANDLE).press("End")
            stepper.locator(place).first.click()
            if place.startswith("select"):
                page.keyboard.press("Enter")  # which closes its list
            here = int(float(stepper.locator(HANDLE).get_attribute("aria-valuenow")))
            page.keyboard.press("ArrowLeft")
            page.keyboard.press("ArrowLeft")
            expect(picture).to_have_attribute("data-step", str(here - 2))
            expect(picture).to_be_visible()
        expect(stepper.get_by_label("labels")).to_have_value("values")

        track = stepper.locator(".slider-container").bounding_box()
        page.mouse.move(track["x"] + 40, track["y"] + track["height"] / 2)
        page.mouse.down()
        page.mouse.move(track["x"] + 40, track["y"] - 30)  # and let go outside the stepper
        page.mouse.up()
        page.keyboard.press("End")
        expect(picture).to_have_attribute("data-step", "40")

        stepper.locator(".vt-frames").click()
        page.keyboard.press("ArrowDown")  # the notebook keeps the keys that we do not use
        expect(notebook.cell(3)).to_contain_class("jp-mod-active")
        assert not notebook.script_errors
        lab.close_notebooks()


def test_a_saved_notebook_opens_on_its_pictures_and_a_restart_is_said(browser, app, tmp_path):
    cells = [KERNEL, "vt.steps(a, b, step=3)", CONTROL, "show.after_guess()\nvt.steps(a)"]
    with jupyterlab(tmp_path, browser, app) as lab:
        notebook = lab.open(cells)
        expect(notebook.page.get_by_role("button", name="Show the answer")).to_be_visible()
        notebook.on_panel("context.save()")
        same_day = lab.visit(notebook.file)  # the kernel still runs, so the widgets are live
        same_day.cell(1).locator(HANDLE).press("End")
        expect(same_day.cell(1).locator(SHOWN)).to_have_attribute("data-step", "40")
        same_day.page.close()
        notebook.close()

    with jupyterlab(tmp_path, browser, app) as lab:
        notebook = lab.visit(notebook.file)
        page, stepper = notebook.page, notebook.cell(1)
        expect(stepper.get_by_alt_text("Step 3 of 40")).to_be_visible()
        expect(notebook.cell(2).locator("img")).to_be_visible()
        expect(notebook.cell(3)).to_contain_text("The answer is hidden")
        expect(page.get_by_text("Run this cell to use its controls")).to_have_count(3)
        assert not page.get_by_text("model not found").count()

        notebook.run_all()
        stepper.locator(HANDLE).press("ArrowRight")
        expect(stepper.locator(SHOWN)).to_have_attribute("data-step", "4")
        notices = page.get_by_text("Run it again").locator("visible=true")
        expect(notices).to_have_count(0)
        notebook.on_panel("sessionContext.restartKernel()")
        expect(notices).to_have_count(3)
        stepper.locator(".vt-frames").click()
        page.keyboard.press("End")
        expect(stepper.locator(HANDLE)).to_have_attribute("aria-valuenow", "4.0")
        expect(stepper.locator(SHOWN)).to_have_attribute("data-step", "4")
        expect(notebook.cell(2).locator("[inert] [role=slider]")).to_be_attached()

        notebook.run_all()
        expect(notices).to_have_count(0)
        stepper.locator(".fa-play").click()
        notebook.on_panel(f"sessionContext.session.kernel.requestExecute({CRASH}) && null")
        expect(notices).to_have_count(3)
        expect(stepper.locator(".fa-pause")).to_have_count(0)
        notebook.on_panel("sessionContext.shutdown()")
        expect(page.get_by_text("Run this cell to use its controls")).to_have_count(3)
        lab.close_notebooks()
