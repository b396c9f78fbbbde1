"""Optimised C in a real JupyterLab, and as a saved page."""

import pytest

import vectutor as vt
from tests.browser.jupyterlab import HANDLE, SHOWN
from tests.read.c.test_optimised import SUM

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_controls_change_the_lanes_the_remarks_and_the_assembly(lab):
    source = f'{SUM}\n#ifdef __AVX512F__\n#error "too wide"\n#endif'
    notebook = lab.open(["import vectutor as vt", f"%%lanes c -O2 --set n=67\n{source}"])
    cell = notebook.cell(1)
    picture, listings = cell.locator(SHOWN), cell.locator(".vt-listings")
    expect(listings).to_contain_text("loop not vectorized")

    cell.get_by_label("-ffast-math").check()
    expect(listings).to_contain_text("vectorization width: 8")
    expect(picture).to_contain_text("vector body")
    expect(listings.locator(".vt-here").first).to_contain_text("ymm")
    expect(cell.locator(".vt-trips .widget-readout")).to_have_text("67")

    cell.locator(".vt-target select").select_option(label="AVX-512")
    expect(cell.locator(".vt-message")).to_contain_text("too wide")
    for stale in picture, listings.locator("pre").first, cell.locator(".vt-trips"):
        expect(stale).to_be_hidden()

    cell.locator(".vt-target select").select_option(label="NEON")
    expect(listings).to_contain_text(".4s")
    expect(picture).to_be_visible()
    cell.locator(HANDLE).press("End")
    last = notebook.evaluate("print(len(Out[2].timeline.steps))")
    expect(picture).to_contain_text(f"Step {last} of {last}")
    assert not notebook.script_errors


def test_a_saved_page_has_the_remarks_and_follows_the_assembly(page, tmp_path):
    vt.steps(vt.read_c(SUM, options="-O2 -ffast-math", n=33)).save(tmp_path / "sum.html")
    page.goto((tmp_path / "sum.html").as_uri())
    expect(page.get_by_text("vectorization width: 8")).to_be_visible()
    expect(page.get_by_text("clang -O2 --target=avx2 -ffast-math")).to_be_visible()
    expect(page.locator(".vt-here").first).to_contain_text("ymm")
    page.keyboard.press("End")
    expect(page.locator(".vt-here").first).to_contain_text("vaddss")
