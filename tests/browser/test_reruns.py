"""Running a cell again, in a real JupyterLab."""

import pytest

from tests.browser.jupyterlab import HANDLE, SHOWN

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_rerun_leaks_no_widget_and_says_why_there_are_more_steps(lab):
    start = "import vectutor as vt\nfrom vectutor import neon\npx = vt.buffer(range(16), 'u8')"
    store = "neon.vst1q_u8(px, neon.vrev64q_u8(neon.vld1q_u8(px)))\nvt.steps(px)"
    notebook = lab.open([start, store])
    cell = notebook.cell(1)
    count = "from ipywidgets.widgets.widget import _instances; print(len(_instances))"
    expect(cell.locator(SHOWN)).to_contain_text("Step 1 of 3")
    expect(cell).not_to_contain_text("runs of one cell")
    before = notebook.evaluate(count)

    notebook.run_cell(1)
    expect(cell).to_contain_text("2 runs of one cell, and the last begins at step 4")
    expect(cell.locator(SHOWN)).to_contain_text("Step 4 of 6")
    assert notebook.evaluate(count) == before

    notebook.run_all()
    expect(cell.locator(SHOWN)).to_contain_text("Step 1 of 3")
    expect(cell).not_to_contain_text("runs of one cell")
    assert not notebook.script_errors


def test_a_stepper_that_was_kept_in_a_list_works_when_it_is_shown_again(lab):
    start = "import vectutor as vt\nv, kept = vt.vec([1, 2]), []"
    notebook = lab.open([start, "kept.append(vt.steps(v + 1 + 2))", "kept[0]"], run=False)
    for index in 0, 1, 1, 2:
        notebook.run_cell(index)
    notebook.cell(2).locator(HANDLE).press("End")
    expect(notebook.cell(2).locator(SHOWN)).to_contain_text("Step 2 of 2")
