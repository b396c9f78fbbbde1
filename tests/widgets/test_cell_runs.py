"""Widgets and steps of earlier runs, in a real kernel that is told which cell it runs."""

import pytest
from jupyter_client.manager import run_kernel

START = """
import ipywidgets
import vectutor as vt
from ipywidgets.widgets.widget import _instances
from vectutor.course import show
v = vt.vec([1, 2])
IR = "define i8 @f(i8 %a) {\\nret i8 %a\\n}"
"""


@pytest.fixture(scope="module")
def run():
    with run_kernel() as client:

        def run(cell, code, value="None"):
            """Run code as that cell, and give the repr of `value`."""
            content = {"code": code, "silent": False, "user_expressions": {"value": value}}
            message = client.session.msg("execute_request", content, metadata={"cellId": cell})
            client.shell_channel.send(message)
            replies = iter(lambda: client.get_shell_msg(timeout=120), None)
            reply = next(each["content"] for each in replies if each["msg_type"] == "execute_reply")
            assert reply["status"] == "ok", reply
            return reply["user_expressions"]["value"]["data"]["text/plain"]

        run("start", START)
        yield run


@pytest.mark.parametrize(
    "code",
    [
        "vt.steps(v + 1)",
        "%%capture\nvt.steps(v + 1)",
        "vt.steps(vt.lower(vt.program(lambda v: -v, v), lambda op: 0 - op.a))",
        "e = vt.explore('vrev64q_s32'); e.links.children[1].click(); e",
        "show.control(lambda n: v + n, n=range(2))",
        "show.after_guess(); vt.steps(v + 1)",
        "s = vt.steps(vt.read_llvm(IR)); s.panels[0].edit('a', '3')",
    ],
)
def test_running_a_cell_again_leaves_no_more_widgets(run, code):
    nothing = run("cell", "pass", "len(_instances)")
    assert run("cell", code, "len(_instances)") == run("cell", code, "len(_instances)") != nothing
    assert run("cell", "pass", "len(_instances)") == nothing


@pytest.mark.parametrize("showing", ["old", "ipywidgets.HBox([old])"])
def test_a_stepper_stays_open_while_any_cell_has_it(run, showing):
    is_open = "old.slider.comm is not None"
    run("makes", "old = vt.steps(v + 1)")
    assert run("shows", showing, is_open) == run("shows", showing, is_open) == "True"
    assert run("makes", "pass", is_open) == "True"
    assert run("shows", "pass", is_open) == "False"
    assert run("shows", showing, is_open) == "True"


def test_only_steps_from_two_runs_of_one_cell_are_a_repeat(run):
    opens_on = "vt.steps(w).slider.value"
    run("first", "w = v + 1")
    run("first", "w = v + 1")
    assert run("second", "w = w + 1 + 1", opens_on) == "1"
    assert run("third", "w = w + 1 + 1", opens_on) == "1"
    assert run("second", "w = w * 2", opens_on) == "6"
