import vectutor as vt
from vectutor import vector
from vectutor.core.trace import history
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
    from IPython.core.interactiveshell import InteractiveShell

    shell, shown = InteractiveShell(), []
    shell._showtraceback = lambda _type, _value, lines: shown.extend(lines)
    shell.run_cell("import vectutor as vt\nvt.vec([1], 'u8') + 300")
    assert shown[0] == "line 2: vt.vec([1], 'u8') + 300"
    assert len(shown) == 2
    assert "300 does not fit u8" in shown[1]
