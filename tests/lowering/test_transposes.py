import itertools
from collections import Counter

import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import lanes, names, transpose
from tests.marks import slow_except
from vectutor import x86

RULES = [f"transpose-{how}" for how in ("eltwise", "shuffle", "flat", "avx2", "16x16")]


def lowered(rule, shape, permutation=(1, 0), element="f32"):
    return vt.lower(transpose(shape, permutation, element), rule).program


def shuffles(program):
    return [op for op in program.ops if op.name == "vector.shuffle"]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("element", slow_except(["f32"], ["f32", "u8", "bf16"]))
def test_every_lane_arrives_where_numpy_puts_it(rule, element):
    rewritten = 0
    for shape in (), (5,), (2, 3), (1, 8, 8), (4, 1, 8), (16, 16, 1), (2, 3, 1, 2):
        for order in itertools.permutations(range(len(shape))):
            program = lowered(rule, shape, order, element)
            rewritten += "vector.transpose" not in names(program)
            (result,) = program.run().results
            assert np.array_equal(result.numpy(), lanes(shape, element).transpose(order))
            assert not result.data.undefined.any()
    assert bool(rewritten) == (rule != "transpose-avx2" or element == "f32")


@pytest.mark.parametrize(
    ("shape", "permutation", "pairs"),
    [
        ((2, 3), (1, 0), 6),
        ((1, 8, 8), (1, 0, 2), 8),
        ((8, 1, 8), (1, 0, 2), 8),
        ((1, 1, 8, 8), (1, 0, 2, 3), 0),
    ],
)
def test_trailing_dimensions_that_stay_move_whole(shape, permutation, pairs):
    program = lowered("transpose-eltwise", shape, permutation)
    assert names(program) == ["vector.extract", "vector.insert"] * pairs


def test_one_shuffle_between_two_casts():
    program = lowered("transpose-shuffle", (2, 4))
    assert names(program) == ["vector.shape_cast", "vector.shuffle", "vector.shape_cast"]
    assert program.ops[1].arguments[2] == (0, 4, 1, 5, 2, 6, 3, 7)


def test_flat_prints_the_llvm_intrinsic():
    assert lowered("transpose-flat", (2, 4)).to_mlir().count("llvm.intr.matrix.transpose") == 1


@pytest.mark.parametrize(
    ("rule", "shape", "stages"),
    [
        ("transpose-avx2", (4, 8), [4, 4, 4]),
        ("transpose-avx2", (8, 8), [8, 4, 8, 8]),
        ("transpose-16x16", (16, 16), [16, 16, 16, 16]),
    ],
)
def test_shuffles_come_in_stages_and_are_the_intrinsic_that_labels_them(rule, shape, stages):
    program = lowered(rule, shape)
    assert list(Counter(op.stage for op in shuffles(program)).values()) == stages
    for step in program.run().steps:
        if step.name == "vector.shuffle":
            name, *immediate = step.note.split()
            operands = [v if name.endswith("_ps") else v.view("i32") for v in step.operands]
            real = getattr(x86, name)(*operands, *[int(text, 16) for text in immediate])
            assert np.array_equal(real.view("f32").numpy(), step.results[0].numpy())


def test_shuffles_of_other_lane_sizes_are_labelled_with_no_intrinsic():
    assert {op.note for op in shuffles(lowered("transpose-16x16", (16, 16), element="i8"))} == {""}


@pytest.mark.parametrize(
    ("rule", "shape", "permutation", "element", "reason"),
    [
        ("transpose-avx2", (1, 8, 8), (1, 0, 2), "f32", "does not swap"),
        ("transpose-avx2", (8, 8), (1, 0), "i32", "of f32"),
        ("transpose-avx2", (8, 4), (1, 0), "f32", "4 × 8 and 8 × 8"),
        ("transpose-16x16", (8, 8), (1, 0), "f32", "16 × 16"),
        ("transpose-shuffle", (2, 2, 2), (2, 1, 0), "f32", "has 3"),
        ("transpose-flat", (1, 2, 4), (0, 2, 1), "f32", "2-D"),
    ],
)
def test_a_rule_that_declines_says_why(rule, shape, permutation, element, reason):
    program = transpose(shape, permutation, element)
    lowering = vt.lower(program, rule)
    assert lowering.program is program
    assert reason in lowering.reasons[0]


def test_a_transpose_too_large_to_run_by_elements_is_refused():
    with pytest.raises(vt.VectutorError, match="limit"):
        lowered("transpose-eltwise", (256, 256))
