"""An exercise as a student meets it."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyterlab import SHOWN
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


def test_the_answer_to_a_prediction_is_behind_a_click_and_then_is_live(lab):
    settle = 'show.after_guess("set-order")\nprint("6 times 7 is", 6 * 7)\n'
    imports = "import vectutor as vt\nfrom vectutor.course import show"
    notebook = lab.open([imports, f"{settle}vt.steps((vt.vec([1, 2]) + 1) * 2)"])
    cell = notebook.cell(1)
    button = cell.get_by_role("button", name="Show the answer")
    expect(button).to_be_visible()
    expect(cell.locator(".vt-stepper, img")).to_have_count(0)
    expect(cell).not_to_contain_text("is 42")
    button.click()
    expect(cell).to_contain_text("is 42")
    expect(cell.locator(SHOWN)).to_have_attribute("data-step", "1")
    cell.locator(".vt-next").click()  # which only the kernel can answer
    expect(cell.locator(SHOWN)).to_have_attribute("data-step", "2")
    assert not notebook.script_errors


def test_dollars_in_a_card_stay_text(lab):
    card = r'''
import vectutor as vt
from IPython.display import HTML

@vt.exercises.add("prices", vt.vec([1, 2]), hints="$1 or $2", reason=r"$$3$$ or \(4\)")
def prices(v):
    """From $5 to $6."""
    return v + v

@vt.exercise("prices")
def answer(v):
    raise ValueError("$7 or $8")

vt.exercises["prices"].reveal()
vt.exercises["prices"]'''
    notebook = lab.open([card, 'HTML("<p>$x$</p>")'])
    expect(notebook.cell(1).locator("mjx-container")).to_be_visible()  # so MathJax has run
    shown = notebook.cell(0).locator(".jp-OutputArea")
    for text in "$1 or $2", r"$$3$$ or \(4\)", "From $5 to $6.", "$7 or $8":
        expect(shown).to_contain_text(text)
    expect(shown.locator("mjx-container")).to_have_count(0)
