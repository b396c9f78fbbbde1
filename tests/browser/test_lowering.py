import runpy

import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]
CELL = """
import vectutor as vt
from vectutor import vector

def lift(table, pixel):
    return vector.gather(table, pixel, pixel < 8, pixel)

program = vt.program(lift, vt.buffer(range(8), "i32"), vt.vec([2, 13, 5], "i32"))
vt.steps(vt.lower(program, "gather-avx2"))
"""


def check_rewrites_and_sides(page, rewrite, slider, choose_before):
    step = page.locator(SHOWN)
    expect(step).to_contain_text("All 2 rewrites")
    page.locator(rewrite).first.press("ArrowRight")
    expect(step).to_contain_text("Rewrite 1 of 2")
    expect(step).to_contain_text("Step 1 of 6")
    page.locator(slider).press("ArrowRight")
    expect(step).to_contain_text("Step 2 of 6")
    expect(step).to_contain_text("▶+ wide_indices = ")
    choose_before()
    expect(step).to_contain_text("Step 1 of 2")


def test_both_sliders_and_the_side_buttons_work_in_jupyterlab(lab):
    notebook = lab.open([CELL])
    before = notebook.page.locator(".vt-side").get_by_role("button", name="before")
    check_rewrites_and_sides(notebook.page, ".vt-rewrite [role=slider]", HANDLE, before.click)
    assert not notebook.script_errors


def test_they_work_in_a_saved_page_too(page, tmp_path):
    (tmp_path / "cell.py").write_text(f"{CELL.rstrip()}.save(path)")
    runpy.run_path(str(tmp_path / "cell.py"), {"path": tmp_path / "lowering.html"})
    page.goto((tmp_path / "lowering.html").as_uri())
    side = page.get_by_role("slider", name="lanes of")
    check_rewrites_and_sides(
        page, ".vt-chooser input", "input.vt-slider", lambda: side.press("Home")
    )
