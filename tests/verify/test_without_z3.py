"""With no Z3 to import, what needs it is tested, and says why."""

import sys

import pytest

import vectutor as vt
from vectutor import neon, vector
from vectutor.verify import symbolic

ROW = vt.vec(range(8), "u8")


@pytest.fixture(params=["ModuleNotFoundError", "Exception"])
def lose_z3(request, monkeypatch, tmp_path):
    """It is not installed, or its library will not load."""

    def lose():
        (tmp_path / "z3.py").write_text(f"raise {request.param}('it is gone')")
        monkeypatch.syspath_prepend(tmp_path)
        for name in "z3", "vectutor.verify.symbolic.solver":
            monkeypatch.delitem(sys.modules, name, raising=False)
        monkeypatch.delattr(symbolic, "solver", raising=False)

    return lose


def halved(a, b):
    return neon.vhadd_u8(a, b)


def by_bits(a, b):
    return (a & b) + ((a ^ b) >> 1)


def compared(p, q, *examples):
    return vt.compare(*(vt.program(each, *examples or (ROW, ROW)) for each in (p, q)))


def test_what_z3_would_prove_is_tested(lose_z3):
    assert "Z3, has ruled out" in compared(halved, by_bits).sentence
    lose_z3()
    verdict = compared(halved, by_bits)
    assert verdict.kind == "tested" and verdict.tests >= 100
    assert "because the theorem prover Z3 could not be imported (it is gone)" in verdict.sentence


def test_a_difference_that_only_z3_finds_is_not_proved_away(lose_z3):
    def rare(a):
        return vector.select(a * 3 == 0x12345679, a + 1, a)

    words = vt.vec(range(4), "u32")
    assert compared(lambda a: a, rare, words).kind == "different"
    lose_z3()
    assert compared(lambda a: a, rare, words).kind == "tested"


def test_samples_still_refute_and_equal_formulas_still_prove(lose_z3):
    lose_z3()
    assert compared(halved, lambda a, b: (a + b) >> 1).kind == "different"
    assert "the same formula" in compared(lambda a, b: a + b, lambda a, b: b + a).sentence


def test_a_table_whose_size_z3_would_find_is_not_proved_for_every_index(lose_z3):
    source = """define i32 @f(ptr %table, i32 %i) {
      %at = getelementptr i32, ptr %table, i32 %i
      %x = load i32, ptr %at
      ret i32 %x
    }"""
    lose_z3()
    verdict = vt.compare(vt.read_llvm(source), vt.read_llvm(source))
    assert "table of" in verdict.headline


def test_an_exercise_passes_as_tested(lose_z3, monkeypatch):
    monkeypatch.setattr(vt.exercises, "_by_name", dict(vt.exercises))
    vt.exercises.add("mean-of-two", ROW, ROW)(halved)
    lose_z3()
    result = vt.exercises["mean-of-two"].check(by_bits)
    assert result.passed and result.reason.startswith("Tested, not proved: right on")
    assert "Z3 could not be imported" in result.reason
    assert not vt.exercises["mean-of-two"].check(lambda a, b: (a + b) >> 1).passed
