"""Running a cell again, and opening an old notebook, in a real JupyterLab."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import vectutor as vt
from tests.browser.jupyterlab import HANDLE, SHOWN

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]
COUNT = "from ipywidgets.widgets.widget import _instances; print(len(_instances))"


def test_a_rerun_leaks_no_widget_and_says_why_there_are_more_steps(lab):
    start = "import vectutor as vt\nfrom vectutor import neon\npx = vt.buffer(range(16), 'u8')"
    store = "neon.vst1q_u8(px, neon.vrev64q_u8(neon.vld1q_u8(px)))\nvt.steps(px)"
    notebook = lab.open([start, store])
    cell = notebook.cell(1)
    expect(cell.locator(SHOWN)).to_contain_text("Step 1 of 3")
    expect(cell).not_to_contain_text("runs of one cell")
    before = notebook.evaluate(COUNT)

    notebook.run_cell(1)
    expect(cell).to_contain_text("2 runs of one cell, and the last begins at step 4")
    expect(cell.locator(SHOWN)).to_contain_text("Step 4 of 6")
    assert notebook.evaluate(COUNT) == before

    notebook.run_all()
    expect(cell.locator(SHOWN)).to_contain_text("Step 1 of 3")
    expect(cell).not_to_contain_text("runs of one cell")
    assert not notebook.script_errors


def test_a_box_in_another_cell_keeps_its_stepper_and_a_callback_leaks_none(lab):
    start = "import vectutor as vt\nfrom ipywidgets import VBox, interact\nv = vt.vec([1, 2])"
    callback = "interact(lambda k=0: vt.steps(v + k), k=(0, 9));"
    notebook = lab.open([start, "box = VBox([vt.steps(v + 1 + 2)])", "box", callback])
    expect(notebook.cell(2).locator(SHOWN)).to_be_visible()
    notebook.run_cell(1)
    notebook.cell(2).locator(HANDLE).press("End")
    expect(notebook.cell(2).locator(SHOWN)).to_contain_text("Step 2 of 2")

    counts = set()
    for k in 1, 2, 3:
        notebook.cell(3).get_by_role("slider").first.press("ArrowRight")
        expect(notebook.cell(3).locator(SHOWN)).to_contain_text(f"v + {k}")
        counts.add(notebook.evaluate(COUNT))
    assert len(counts) == 1


def test_a_stepper_that_was_kept_in_a_list_works_when_it_is_shown_again(lab):
    start = "import vectutor as vt\nv, kept = vt.vec([1, 2]), []"
    notebook = lab.open([start, "kept.append(vt.steps(v + 1 + 2))", "kept[0]"], run=False)
    for index in 0, 1, 1, 2:
        notebook.run_cell(index)
    notebook.cell(2).locator(HANDLE).press("End")
    expect(notebook.cell(2).locator(SHOWN)).to_contain_text("Step 2 of 2")


def test_a_stepper_saved_in_format_1_opens_as_its_still_and_others_are_left(lab, tmp_path):
    data, _ = vt.steps(vt.vec([1, 2]) + 1)._repr_mimebundle_()
    ours, others = {"image/png": {"width": 300, "alt": "Step 1 of 1"}}, {}
    cells = [
        new_code_cell(outputs=[new_output("display_data", data, metadata=metadata)])
        for metadata in (ours, others)
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), tmp_path / "old.ipynb")
    notebook = lab.open(tmp_path / "old.ipynb", run=False)
    expect(notebook.cell(0)).to_contain_text("Run this cell to use its controls")
    expect(notebook.cell(0).locator("img")).to_be_visible()
    first, second = notebook.on_panel("model.toJSON().cells.map((cell) => cell.outputs[0].data)")
    assert set(second) == set(data) > set(first)
