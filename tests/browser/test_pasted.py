"""`%%lanes` in a real JupyterLab."""

import pytest

from tests.browser.jupyterlab import SHOWN
from tests.test_magic import CELL

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_choosing_a_function_and_editing_an_input(lab):
    from playwright.sync_api import expect

    notebook = lab.open(["import vectutor as vt", "%%lanes\n" + CELL])
    cell = notebook.cell(1)
    picture = cell.locator(SHOWN)
    expect(picture).to_contain_text("%loaded = vector.load %m[%i]")

    cell.get_by_text("Inputs", exact=True).click()
    box = cell.get_by_label("%m", exact=True)
    box.fill("0, 7001, 7002, 7003, 7004")
    box.press("Enter")
    expect(picture).to_contain_text("7004")

    chooser = cell.locator(".vt-function select")
    chooser.select_option(label="unknown")
    expect(cell.locator(".vt-message")).to_contain_text("The op gpu.barrier")
    expect(picture).to_be_hidden()
    chooser.select_option(label="greet")
    expect(cell.locator(".vt-output")).to_contain_text("<b>hello</b>")
    expect(picture).to_contain_text("vector.step")
    assert not notebook.script_errors


def test_a_fault_opens_on_the_step_that_fails(lab):
    from playwright.sync_api import expect

    source = """%%lanes c
float ends(const float *p) {
  float t[8];
  _mm256_store_ps(t, _mm256_loadu_ps(p));
  return t[0] + t[7];
}"""
    notebook = lab.open(["import vectutor as vt", source])
    expect(notebook.cell(1).locator(SHOWN)).to_contain_text("only promised 16")
    assert not notebook.script_errors
