"""What a cell of C says of itself in a real JupyterLab: its stages, lines and mistakes."""

import pytest

from tests.browser.jupyterlab import SHOWN
from tests.read.c.test_optimised import TWO_LOOPS

pytestmark = [pytest.mark.browser, pytest.mark.slow]

LONG_RUN = f"%%lanes c -O2 --set n=255\n{TWO_LOOPS}"
BROKEN_KERNEL = """
%%lanes c -O2 --target avx2

float twice(float x) { return x + x; }
static __m512 kernel(float *y) { return _mm512_loadu_ps(y); }"""
MISSPELT = "\n%%lanes c -O2\nint f(int x) {\n  return z;\n}"


def test_every_stage_is_offered_and_every_mistake_is_told_at_its_line(lab):
    from playwright.sync_api import expect

    notebook = lab.open(["import vectutor as vt", LONG_RUN, BROKEN_KERNEL, MISSPELT])

    cell = notebook.cell(1)
    menu = cell.get_by_label("stage")
    for stage in ("vector body", "vector tail", "scalar loop"):
        option = menu.locator("option", has_text=stage).first
        expect(option).to_be_attached()
        menu.select_option(index=option.evaluate("option => option.index"))
        expect(cell.locator(SHOWN)).to_contain_text(stage)
    expect(cell).to_contain_text("5  for (int i = 0; i < n / 7; i++)")

    expect(notebook.cell(2)).to_contain_text("Chose twice, but there is an error in")
    expect(notebook.cell(2)).to_contain_text("<cell>:5:")
    expect(notebook.cell(2).locator(".vt-stepper")).to_be_visible()
    expect(notebook.cell(3)).to_contain_text("<cell>:4:10: error: use of undeclared identifier")
    assert not notebook.script_errors
