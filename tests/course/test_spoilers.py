"""`show.after_guess`, in a real kernel."""

import json

import pytest
from nbformat.v4 import new_code_cell, new_notebook

import vectutor as vt
from tools.lessons import execute
from vectutor.course import show
from vectutor.widgets.live_widget import WIDGET_VIEW

GUESS = '@vt.exercise("set-order")\ndef guess():\n    return {}'
SETTLE = """\
show.after_guess("set-order")
print("first")
display(show.tail(3, 4))
print("then")
vt.steps(vt.x86._mm_set_epi32(1, 2, 3, 4))"""
CELLS = {
    "imports": "import json, vectutor as vt\nfrom vectutor.course import show",
    "unasked": SETTLE,
    "click": """\
import gc
[curtain] = [each for each in gc.get_objects() if type(each).__name__ == "Curtain"]
curtain.front.children[1].click()
print(json.dumps(curtain.front.children[0].outputs))""",
    "dots": GUESS.format("..."),
    "blank": SETTLE,
    "twice": f"show.after_guess()\n{SETTLE}",
    "error": "show.after_guess()\nprint('secret')\n1 / 0",
    "afterwards": "print(1)\ndisplay(2)\n3",
    "a wrong guess": GUESS.format([1, 2, 3, 4]),
    "wrong": SETTLE,
    "a right guess": GUESS.format([4, 3, 2, 1]),
    "right": SETTLE,
    "nameless": "show.after_guess()\n42",
    "solved": "show.without_guessing()\nshow.after_guess()\n42",
}


@pytest.fixture(scope="module")
def outputs():
    tags = {"error": ["raises-exception"]}
    cells = [new_code_cell(code, metadata={"tags": tags.get(k, [])}) for k, code in CELLS.items()]
    ran = execute(new_notebook(cells=cells)).cells
    return {key: cell.outputs for key, cell in zip(CELLS, ran, strict=True)}


def texts(outputs):
    return [each.get("text") or each["data"]["text/plain"] for each in outputs]


@pytest.mark.parametrize("cell", ["unasked", "blank", "twice", "nameless"])
def test_with_no_guess_there_is_a_button_and_no_picture_or_text(outputs, cell):
    [output] = outputs[cell]
    assert set(output.data) == {"text/plain", WIDGET_VIEW}
    assert output.data["text/plain"].startswith("The answer is hidden. Make")


@pytest.mark.parametrize("cell", ["wrong", "right"])
def test_any_guess_shows_the_outputs(outputs, cell):
    assert "[4, 3, 2, 1]" in texts(outputs[cell])[-1]


def test_a_click_shows_the_outputs_in_order_with_their_pictures_and_widgets(outputs):
    shown = json.loads(outputs["click"][0].text)
    assert [text[:5] for text in texts(shown)] == ["first", "3 of ", "then\n", "1 ste"]
    assert shown[1]["data"]["image/png"].startswith("iVBOR")
    assert WIDGET_VIEW in shown[3]["data"]


def test_an_error_shows_and_the_next_cell_is_as_ever(outputs):
    error, button = outputs["error"]
    assert error.ename == "ZeroDivisionError" and "is hidden" in button.data["text/plain"]
    assert texts(outputs["afterwards"]) == ["1\n", "2", "3"]
    assert outputs["afterwards"][-1].output_type == "execute_result"


def test_a_solved_notebook_hides_nothing(outputs):
    assert texts(outputs["solved"]) == ["42"]


def test_a_script_hides_nothing(capsys):
    show.after_guess()
    print("shown")
    assert capsys.readouterr().out == "shown\n"


def test_a_misspelt_name_is_refused():
    with pytest.raises(vt.VectutorError, match="Did you mean set-order"):
        show.after_guess("set-ordr")
