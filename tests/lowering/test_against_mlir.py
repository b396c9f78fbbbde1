"""Our lowerings against MLIR's: as recorded, and afresh where the tools are installed."""

import json

import pytest

import vectutor as vt
from tests.lowering import mlir_reference as mlir
from tests.lowering import programs
from tests.read.mlir.tools import SEED
from vectutor.lowering import RULES

RECORDED = json.loads(mlir.RECORD.read_text(encoding="utf-8"))
FALLBACKS = {"transpose-16x16": "transpose-shuffle"}


def assert_same_transposes(cases, theirs):
    """Where we decline, MLIR must have fallen back on its next simpler strategy."""
    applied = set()
    for case in cases:
        program = programs.transpose(*case)
        for rule in mlir.STRATEGIES:
            lowering, wanted = vt.lower(program, rule), theirs[mlir.key(rule, case)]
            if lowering.rewrites:
                assert mlir.summary(mlir.our_moves(lowering.program)) == wanted, (rule, case)
                applied.add(rule)
            else:
                assert rule != "transpose-eltwise", case  # the last resort
                fallback = FALLBACKS.get(rule, "transpose-eltwise")
                assert wanted == theirs[mlir.key(fallback, case)], (rule, case)
        moves = mlir.our_moves(vt.lower(program, "transpose-flat").program)
        assert (mlir.summary(moves) if moves else "none") == theirs[
            mlir.key("transpose-flat", case)
        ], case
    assert applied == set(mlir.STRATEGIES)


def assert_same_folds(theirs):
    for case in mlir.chains():
        ours = programs.names(vt.lower(programs.chain(*case), "fold-reductions").program)
        assert [ours.count("vector.reduction"), ours.count("arith.add")] == theirs[str(case)], case


def assert_same_output(theirs):
    ours = {name: mlir.with_main(program).run().output for name, program in mlir.runs().items()}
    assert ours == theirs and all(theirs.values())
    assert {name.split()[0] for name in ours} == set(RULES)


def test_masks_wiring_and_counts_are_the_recorded_ones():
    assert_same_transposes(mlir.transposes(seed=0), RECORDED["transposes"])


def test_folds_have_the_recorded_counts():
    assert_same_folds(RECORDED["reductions"])


def test_lowered_programs_print_what_mlir_runner_did():
    assert_same_output(RECORDED["printed"])


@pytest.mark.differential
def test_masks_wiring_and_counts_are_mlir_opts():
    cases = mlir.transposes(SEED + 1)
    assert_same_transposes(cases, mlir.lowered_by_mlir(cases))


@pytest.mark.differential
def test_folds_have_mlir_opts_counts():
    assert_same_folds(mlir.folded_by_mlir())


@pytest.mark.differential
def test_lowered_programs_print_what_mlir_runner_does():
    assert_same_output(mlir.printed_by_mlir())
