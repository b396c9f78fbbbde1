"""An exercise as a student meets it."""

import pytest
from playwright.sync_api import expect

from vectutor.classroom.handout import LESSONS

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_hints_open_one_at_a_time_in_a_notebook_that_has_not_been_run(lab):
    page = lab.open(LESSONS / "01-lanes.ipynb", run=False).page
    card = page.locator(".jp-CodeCell", has_text='vt.exercises["bytes-as-pairs"]').first
    first, second = card.get_by_text("two neighbouring bytes"), card.get_by_text("counts 256s")
    expect(first).to_be_hidden()
    expect(card.get_by_text("Hint 2 of 2")).to_be_hidden()
    card.get_by_text("Hint 1 of 2").click()
    expect(first).to_be_visible()
    expect(second).to_be_hidden()
    card.get_by_text("Hint 2 of 2").click()
    expect(second).to_be_visible()


def test_a_wrong_answer_is_drawn_and_a_saved_right_one_counts_in_another_notebook(lab):
    answer = '@vt.exercise("{}")\ndef answer(v):\n    return x86._mm_permute_ps(v, {})'
    imports = "import vectutor as vt\nfrom vectutor import x86"
    cells = [imports, answer.format("reverse-4", 0x4B), answer.format("reverse-4", 0x1B)]
    notebook = lab.open(cells)
    expect(notebook.cell(1)).to_contain_text("Failed. In lane 2")
    expect(notebook.cell(1).locator("img")).to_be_visible()
    expect(notebook.cell(2)).to_contain_text("Passed. Proved")
    notebook.command("docmanager:save")

    other = lab.open([imports, 'vt.exercises.progress("04-shuffles")'])
    expect(other.cell(1).get_by_title("passed")).to_have_text("✓ reverse-4")


def test_a_control_redraws(lab):
    cell = "from vectutor.course import show\nshow.control(show.tail, elements=[13], lanes=[4, 32])"
    page = lab.open([cell]).page
    expect(page.get_by_alt_text("13 of 16 lanes are busy")).to_be_visible()
    page.locator(".widget-slider [role=slider]").last.press("ArrowRight")
    expect(page.get_by_alt_text("13 of 32 lanes are busy")).to_be_visible()
