"""Each lesson, as a student gets it, in a real JupyterLab."""

import re
from pathlib import Path

import nbformat
import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSONS = [path for path in sorted(NOTEBOOKS.glob("*.ipynb")) if path.stem != "glossary"]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_opens_on_pictures_and_its_steppers_work(lab, lesson):
    cells = nbformat.read(lesson, 4).cells
    if any("read_c" in cell.source or "%%lanes c" in cell.source for cell in cells):
        pytest.importorskip("ziglang")
    notebook = lab.open(lesson, run=False)
    page = notebook.page
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()

    notebook.run_all()
    errors = page.locator("[data-mime-type$='jupyter.error'], [data-mime-type$='jupyter.stderr']")
    expect(errors).to_have_count(
        sum("raises-exception" in c.metadata.get("tags", ()) for c in cells)
    )
    buttons = page.get_by_role("button", name="Show the answer")
    hidden = sum(cell.source.startswith("show.after_guess(") for cell in cells)
    for left in range(hidden, 0, -1):
        expect(buttons).to_have_count(left)
        buttons.first.click()
    asking = [i for i, cell in enumerate(cells) if cell.cell_type == "code" and _asks(cell.source)]
    assert asking
    for index in asking:
        _drive(notebook.cell(index).locator(".vt-stepper:has(.vt-slider)").first)
    assert not notebook.script_errors


def test_the_tours_first_slider_mirrors_the_pixels(lab):
    notebook = lab.open([_source("00-tour", "import vectutor")])
    stepper = notebook.steppers()
    picture = stepper.locator(SHOWN)
    expect(picture).to_contain_text("Step 1 of 5")
    stepper.locator(HANDLE).press("End")
    expect(picture).to_contain_text("Step 5 of 5")
    expect(_lanes(picture, "pixels[0]")).to_contain_text("R7")


def test_lane_7_of_the_running_sum_can_be_followed_back(lab):
    parts = "import vectutor", "v, zeros = ", "rain = [", "earlier = "
    notebook = lab.open([_source("05-reductions", part) for part in parts])
    stepper = notebook.cell(3).locator(".vt-stepper:has(.vt-slider)")
    picture = stepper.locator(SHOWN)
    stepper.locator(HANDLE).press("End")
    expect(picture).to_have_attribute("data-step", "7")
    _lanes(picture, "sums[7] = 25").click()
    notebook.page.mouse.move(0, 0)
    for step in 6, 5, 4, 3:
        stepper.locator(".vt-previous").click()
        expect(picture).to_have_attribute("data-step", str(step))
    # Of the first round's sums, these have each day once.
    expect(_lanes(picture, "sums[").and_(picture.locator(".lit"))).to_have_text(
        [re.compile(rf"d{day}\+d{day + 1}") for day in (0, 2, 4, 6)]
    )


def _source(lesson, part):
    """The first cell of code that has this in it."""
    cells = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", 4).cells
    return next(cell.source for cell in cells if cell.cell_type == "code" and part in cell.source)


def _lanes(picture, tip):
    return picture.locator(f".vt-lane[data-id][data-tip^='{tip}']")


def _asks(source):
    """Whether a cell ends by showing a stepper."""
    return source.startswith("%%lanes") or source.splitlines()[-1].startswith(
        ("vt.steps(", "stepper")
    )


def _drive(stepper):
    picture, handle = stepper.locator(SHOWN), stepper.locator(HANDLE)
    expect(picture).to_be_attached()
    here, last = (round(float(handle.get_attribute(f"aria-value{k}"))) for k in ("now", "max"))
    if here < last:
        before = picture.get_attribute("aria-label")
        handle.press("End")
        expect(picture).to_have_attribute("data-step", str(last))
        assert picture.get_attribute("aria-label") != before
    lane = picture.locator(".vt-lane[data-id], .vt-lane[data-path]").first
    lane.hover()
    expect(lane).to_contain_class("lit")
