import importlib
import sys
from pathlib import Path
from unittest import mock

import executing
import pytest
from IPython.core.interactiveshell import InteractiveShell

import vectutor as vt
from vectutor import vector, x86
from vectutor.core.trace import history
from vectutor.course.guard import guarded
from vectutor.drawing.analysis.timeline import Timeline


def calls(*things):
    return [repr(step) for step in history(*things).shown]


def test_results_and_operands_take_the_users_names():
    a, b = vt.vec([1, 2]), vt.vec([3, 4], name="$b<")
    even, odd = vector.deinterleave(vector.interleave(a, b))
    pair = vector.deinterleave(a)
    odd += even
    assert calls(odd, *pair) == [
        "_ = vector.interleave(a, $b<)",
        "even, odd = vector.deinterleave(_)",
        "pair[0], pair[1] = vector.deinterleave(a)",
        "odd = odd + even",
    ]


def test_an_index_is_spelt_with_its_value():
    rows = [vt.vec([i]) for i in range(4)]
    sums = [None, None]
    for i in range(2):
        sums[i] = rows[2 * i] + rows[2 * i + 1]
    assert calls(*sums) == ["sums[0] = rows[0] + rows[1]", "sums[1] = rows[2] + rows[3]"]


def test_a_call_over_several_lines_keeps_its_name_and_its_hex():
    x = vt.buffer(range(32), "u8")
    # fmt: off
    picked = (vector
              .extract(vector.load(x + 4, 20), 0x10))
    # fmt: on
    assert picked.name == "picked"
    assert calls(picked)[0] == "_ = vector.load(x + 4, 20)"


def test_code_with_no_source_still_runs_and_gets_numbered_names():
    scope = {"vt": vt}
    exec("a = vt.vec([1]); b = a + a", scope)
    assert Timeline.of(scope["b"]).name_of(scope["b"]) == "v1"


def test_stages_label_their_steps():
    a = vt.vec([1])
    with vt.stage("double"):
        b = a + a
    assert [step.stage for step in history(b * b).steps] == ["double", ""]


def test_a_notebook_shows_the_users_line_and_none_of_ours():
    shell, shown = InteractiveShell(), []
    shell._showtraceback = lambda _type, _value, lines: shown.extend(lines)
    shell.run_cell("import vectutor as vt\nvt.vec([1], 'u8') + 300")
    assert shown[0] == "line 2: vt.vec([1], 'u8') + 300"
    assert len(shown) == 2
    assert "300 does not fit u8" in shown[1]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("b = a + a; c = b * b; d = -c; found = b, c, d", ["b", "c", "d"]),
        ("é = a + a; ü = é * é\nfound = é, ü", ["é", "ü"]),
        ("b, (c, d) = a + a, (a - a, abs(a))\nfound = b, c, d", ["b", "c", "d"]),
        ("found = [a + a, -a]", ["found[0]", "found[1]"]),
        ("b: int = a[1:]\nfound = b, (c := a < a), sum([a, a])", ["b", "c", None]),
    ],
)
def test_a_notebooks_cell_names_its_values(cell, names):
    shell = InteractiveShell(user_ns={"a": vt.vec([1, 2])})
    shell.run_cell(cell, store_history=True).raise_error()
    assert [value.name for value in shell.user_ns["found"]] == names


def test_names_come_from_the_user_through_each_of_our_entry_points():
    memory = vt.buffer(range(16), "f32")
    row = x86._mm_loadu_ps(memory)
    element, pointer = memory[1], memory + 1
    unnamed = [x86._mm_loadu_ps(memory + 4 * i) for i in range(2)]
    first, second = unnamed
    vt.draw(first)
    vt.steps(second)
    named = [memory, row, element, pointer, first, second]
    assert [each.name for each in named] == [
        "memory",
        "row",
        "element",
        "pointer",
        "first",
        "second",
    ]
    assert x86._MM_TRANSPOSE4_PS(row, row, row, row)[0].step.site.file == __file__


def test_finding_names_is_not_watched_as_if_it_were_a_students_code():
    """The guard on an answer follows its code opcode by opcode, which is slow."""
    a = vt.vec([1])
    watched = set()

    def note(frame, event, _):
        if event == "return" and frame.f_trace:
            watched.add(frame.f_globals["__name__"])

    sys.setprofile(note)
    try:
        guarded(lambda: a + a)
    finally:
        sys.setprofile(None)
    assert __name__ in watched
    assert not [name for name in watched if name.startswith("executing")]


def test_the_source_of_a_call_in_a_loop_is_looked_up_once():
    a = vt.vec([1])
    with mock.patch("executing.executing.Executing", wraps=executing.Executing) as looked_up:
        for _ in range(10):
            a = a + a
    assert looked_up.call_count == 1


KERNELS = """from vectutor import x86
def double(a):
    twice = a + a
    return twice
def swap(a):
    return x86._mm_shuffle_ps(a, a, 0x4E)
"""


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    (tmp_path / "edited_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("edited_kernels")
    del sys.modules["edited_kernels"]


@pytest.mark.parametrize("has_run", [False, True])
def test_an_edited_module_is_shown_as_it_ran(kernels, has_run):
    a = vt.vec(range(4), "f32", "a")
    if has_run:
        kernels.double(a)
    # With a new size, Python cannot take the file for the one that it has compiled.
    Path(kernels.__file__).write_text(KERNELS.replace("0x4E", "0x00") + "\n")
    assert calls(kernels.swap(a)) == ["_ = _mm_shuffle_ps(a, a, 78)"]
    assert calls(kernels.double(a)) == ["twice = a + a"]
    assert calls(importlib.reload(kernels).swap(a)) == ["_ = _mm_shuffle_ps(a, a, 0x00)"]


def test_a_module_saved_half_edited_still_runs(kernels):
    Path(kernels.__file__).write_text(KERNELS + "def unfinished(")
    assert calls(kernels.double(vt.vec([1], name="a"))) == ["_ = a + a"]
