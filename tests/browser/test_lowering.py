import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN

pytestmark = pytest.mark.browser
CELL = """
import vectutor as vt
from vectutor import vector

def lift(table, pixel):
    return vector.gather(table, pixel, pixel < 8, pixel)

program = vt.program(lift, vt.buffer(range(8), "i32"), vt.vec([2, 13, 5], "i32"))
vt.steps(vt.lower(program, "gather-avx2"))
"""


def test_both_sliders_and_the_side_buttons_work_in_jupyterlab(lab):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    notebook = lab.open([CELL])
    page = notebook.page
    sides, step = page.locator(".vt-sides"), page.locator(SHOWN)
    expect(sides).to_contain_text("All 2 rewrites")
    page.locator(".vt-rewrite [role=slider]").press("ArrowRight")
    expect(sides).to_contain_text("Rewrite 1 of 2")
    expect(step).to_contain_text("Step 1 of 6")
    page.locator(HANDLE).press("ArrowRight")
    expect(step).to_contain_text("wide_indices = ")
    expect(sides).to_contain_text("▶+ wide_indices = ")
    page.locator(".vt-side").get_by_role("button", name="before").click()
    expect(step).to_contain_text("Step 1 of 2")
    assert not notebook.script_errors
