"""Finding exercises, a teacher's own, and progress."""

import re
from pathlib import Path

import nbformat
import pytest

import vectutor as vt
from tests.course.edits import defined
from vectutor import x86

MANUAL = Path(__file__).parents[2] / "docs" / "exercises.md"


def test_a_misspelt_name_offers_the_nearest():
    with pytest.raises(vt.VectutorError, match="Did you mean reverse-4"):
        vt.exercise("reverse4")
    assert "reverse4" not in vt.exercises and vt.exercises.get("reverse4") is None


def test_the_decorator_wants_a_name():
    with pytest.raises(vt.VectutorError, match="which exercise"):
        vt.exercise(lambda v: v)


def test_outside_a_notebook_the_decorator_prints_and_returns_the_function(scratch_registry, capsys):
    def answer(v):
        return v

    assert vt.exercise("reverse-4")(answer) is answer
    assert capsys.readouterr().out.startswith("reverse-4: failed. In lane 0")


def test_the_manuals_exercise_takes_ten_lines_and_works(scratch_registry):
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    [source] = [block for block in blocks if "swap-halves" in block]
    assert len(source.splitlines()) <= 10
    for _ in range(2):  # a teacher runs a cell more than once
        defined(source, "swap_halves", {})
    exercise = vt.exercises["swap-halves"]
    assert exercise.par == 1
    assert exercise.check(lambda v: x86._mm256_permute2f128_ps(v, v, 0x23)).passed
    assert exercise.check(lambda v: x86._mm256_permute_ps(v, 0x4E)).status == "failed"


def test_a_plain_reference_may_state_its_par(scratch_registry):
    vt.exercises.add("mirror", vt.vec([1, 2], "f64"), allowed="x86", par=2)(lambda v: v[::-1])
    result = vt.exercises["mirror"].check(lambda v: x86._mm_shuffle_pd(v, v, 1))
    assert "1 under the par of 2" in result.reason


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("reverse-4", {}, "04-shuffles already has"),
        ("two words", {}, "letters, digits and hyphens"),
        ("mine", {"kind": "bug"}, "with a stub"),
        ("mine", {"allowed": "x86 shufle"}, "matches no instruction. Did you mean x86 shuffle?"),
        ("mine", {"allowed": ["neon", "not vld5*"]}, r"'not vld5\*' matches no instruction"),
    ],
)
def test_a_bad_definition_is_refused(scratch_registry, name, options, words):
    with pytest.raises(vt.VectutorError, match=words):
        vt.exercises.add(name, vt.vec([1]), **options)(lambda v: v)


def test_a_reference_that_does_nothing_is_refused(scratch_registry):
    def forgetful(v):
        v[0] + 1

    for add in vt.exercises.add("mine", vt.vec([1])), vt.exercises.add("mine", vt.buffer([1])):
        with pytest.raises(vt.VectutorError, match="returns nothing and stores nothing"):
            add(forgetful)
    with pytest.raises(vt.VectutorError, match="returns nothing"):
        vt.exercises.add_prediction("mine")(lambda: None)
    with pytest.raises(vt.VectutorError, match="rewrites none"):
        vt.exercises.add_rule("mine", vt.program(forgetful, vt.vec([1])))(lambda op: None)
    assert "mine" not in vt.exercises


def save(path, shown, **answers):
    """A notebook that holds what checking these answers displayed."""
    cell = nbformat.v4.new_code_cell()
    for name, answer in answers.items():
        outputs = shown(lambda n=name, a=answer: vt.exercise(n.replace("_", "-"))(a))
        cell.outputs += [nbformat.v4.new_output("display_data", data) for data in outputs]
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)
    vt.exercises._latest.clear()  # as in a new kernel


def test_progress_adds_up_the_saved_notebooks_and_this_kernel(shown, tmp_path):
    save(tmp_path / "a.ipynb", shown, set_order=lambda: [4, 3, 2, 1], reverse_4=lambda v: v)
    save(tmp_path / "a-copy.ipynb", shown, set_order=lambda: None, padded_minimum=lambda: 0)
    (tmp_path / "half-saved.ipynb").write_text('{"cells": [')
    progress = vt.exercises.progress(folder=tmp_path)
    assert progress.passed == ["set-order", "padded-minimum"]
    assert repr(progress).startswith(f"2 of {len(vt.exercises)} exercises passed")
    assert "✗ reverse-4" in repr(progress) and "✓ set-order" in progress._repr_html_()

    shown(lambda: vt.exercise("reverse-4")(lambda v: x86._mm_permute_ps(v, 0x1B)))
    assert vt.exercises.progress("04-shuffles", tmp_path).passed == ["reverse-4"]


def test_progress_names_the_nearest_lesson():
    with pytest.raises(vt.VectutorError, match="Did you mean 03-masks"):
        vt.exercises.progress("3-masks")
