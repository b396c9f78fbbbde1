"""Optimised C in a real JupyterLab."""

import pytest

from tests.browser.jupyterlab import SHOWN
from tests.read.c.test_optimised import SUM

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_controls_change_the_lanes_the_remarks_and_the_assembly(lab):
    from playwright.sync_api import expect

    notebook = lab.open(["import vectutor as vt", "%%lanes c -O2\n" + SUM])
    cell = notebook.cell(1)
    picture, listings = cell.locator(SHOWN), cell.locator(".vt-listings")
    expect(listings).to_contain_text("loop not vectorized")

    cell.get_by_label("-ffast-math").check()
    expect(listings).to_contain_text("vectorization width: 8")
    expect(picture).to_contain_text("vector body")

    cell.locator(".vt-target select").select_option(label="NEON")
    expect(listings).to_contain_text(".4s")
    assert not notebook.script_errors
