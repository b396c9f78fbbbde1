import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN

pytestmark = [pytest.mark.browser, pytest.mark.slow]
CELL = """
import vectutor as vt
from vectutor import vector

def lift(table, pixel):
    return vector.gather(table, pixel, pixel < 8, pixel)

program = vt.program(lift, vt.buffer(range(8), "i32"), vt.vec([2, 13, 5], "i32"))
vt.steps(vt.lower(program, "gather-avx2"))
"""


def test_both_sliders_and_the_side_buttons_work_in_jupyterlab(lab):
    notebook = lab.open([CELL])
    page = notebook.page
    sides, step = page.locator(".vt-sides"), page.locator(SHOWN)
    sides.filter(has_text="All 2 rewrites").wait_for()
    page.locator(".vt-rewrite [role=slider]").press("ArrowRight")
    sides.filter(has_text="Rewrite 1 of 2").wait_for()
    step.filter(has_text="Step 1 of 6").wait_for()
    page.locator(HANDLE).press("ArrowRight")
    step.filter(has_text="wide_indices = ").wait_for()
    sides.filter(has_text="▶+ wide_indices = ").wait_for()
    page.locator(".vt-side").get_by_role("button", name="before").click()
    step.filter(has_text="Step 1 of 2").wait_for()
    assert not notebook.script_errors
