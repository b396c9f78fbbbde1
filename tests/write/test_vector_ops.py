"""Each op of `vectutor.vector` gives the bits that mlir-runner does."""

import json

import pytest

from tests.read.mlir.tools import SEED
from tests.write import recorded
from tests.write.driver import bits_of, model_outcome, read_back, runner_outcomes
from tests.write.vector_cases import CASES, make_cases
from vectutor import vector
from vectutor.core import instruction
from vectutor.core.value import Vec
from vectutor.isa.vector import arith, memory, reductions

CHECKSUMS = json.loads(recorded.FILE.read_text())["checksums"]
# MLIR has no op of these names; arith's ops stand for them.
IN_ARITH = {"convert", "maximum", "maxnum", "minimum", "minnum", "select", "sqrt"}


def bits(program):
    outcome = model_outcome(program)
    assert not any(thing.data.undefined.any() for thing in outcome if isinstance(thing, Vec))
    return [bits_of(thing) for thing in outcome]


def model_checksums(name):
    cases = make_cases(name, recorded.SEED, recorded.COUNT)
    return [recorded.checksum(case, bits(case.program)) for case in cases]


def test_every_op_has_cases():
    assert {f"vector.{name}" for name in vector.__all__} <= set(CASES) == set(CHECKSUMS)


@pytest.mark.parametrize("name", CASES)
def test_the_model_gives_the_recorded_bits(name):
    assert model_checksums(name) == CHECKSUMS[name].split()


@pytest.mark.parametrize("name", sorted(set(vector.__all__) - IN_ARITH))
def test_the_record_is_of_mlirs_own_op(name):
    """Were the recipe printed instead, the model would only be compared with itself."""
    texts = [case.program.to_mlir() for case in make_cases(f"vector.{name}", recorded.SEED, 12)]
    own = [text for text in texts if f" vector.{name} " in text]
    assert len(own) >= (2 if name in ("load", "store") else 12)  # in n-D those are transfers


@pytest.mark.parametrize("name", CASES)
def test_printing_and_reading_round_trips(name):
    for case in make_cases(name, recorded.SEED, 4):
        expected = recorded.comparable(case, bits(case.program))
        assert recorded.comparable(case, bits(read_back(case.program))) == expected


@pytest.mark.parametrize(
    ("name", "module", "attribute", "wrong"),
    [
        ("vector.fma", arith.arithmetic, "fma", lambda a, b, c: a * b + c),
        ("vector.expandload", memory, "on_before", lambda mask: vector.step(mask.shape) // 2),
        ("vector.scan", reductions, "combiner", lambda kind, v: lambda a, b: a + b),
    ],
)
def test_a_broken_op_is_caught(monkeypatch, name, module, attribute, wrong):
    monkeypatch.setattr(module, attribute, wrong)
    instruction._recipe.cache_clear()
    try:
        assert model_checksums(name) != CHECKSUMS[name].split()
    finally:
        instruction._recipe.cache_clear()


@pytest.mark.differential
@pytest.mark.parametrize("name", CASES)
def test_fresh_cases_agree_with_mlir_runner(name):
    cases = make_cases(name, f"fresh {SEED}", 40)
    outcomes = runner_outcomes([case.program for case in cases], inline=True)
    for case, real in zip(cases, outcomes, strict=True):
        expected = recorded.comparable(case, real)
        assert recorded.comparable(case, bits(case.program)) == expected, case.program.to_mlir()
