import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import chain, names
from vectutor import vector

A, B = vt.vec([3, 1, 4, 1], "i32"), vt.vec([5, 9, 2, 6], "i32")


def folded(function, *examples):
    return vt.lower(vt.program(function, *examples), "fold-reductions")


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("element", ["f32", "i32", "i16"])
@pytest.mark.parametrize("acc", [False, True])
def test_a_chain_becomes_adds_and_one_reduction(count, element, acc):
    program = chain(count, element, acc)
    lowering = vt.lower(program, "fold-reductions")
    assert names(lowering.program) == ["arith.add"] * (count - 1) + ["vector.reduction"]
    assert len(lowering.programs) == count
    total = sum(example.numpy().sum() for example in program.examples.values())
    assert [each.run().results[0].numpy() for each in lowering.programs] == [total] * count


def test_a_chain_of_a_thousand_folds():
    assert names(vt.lower(chain(1000, "i32", length=2), "fold-reductions").program)[-2:] == [
        "arith.add",
        "vector.reduction",
    ]


@pytest.mark.parametrize(("element", "kind"), [("i32", "proved"), ("f32", "reordered")])
@pytest.mark.parametrize("zero", [False, True])
def test_integers_are_proved_and_floats_are_reordered(element, kind, zero):
    program = chain(2, element, zero=zero)
    after = vt.lower(program, "fold-reductions").program
    assert names(after) == ["arith.add", "vector.reduction"]
    assert vt.compare(program, after).kind == kind


def test_folding_changes_a_float_sum():
    program, inputs = chain(2, length=2), ([1e8, -1e8], [1, 1])
    after = vt.lower(program, "fold-reductions").program
    assert [each.run(*inputs).results[0].numpy() for each in (program, after)] == [2, 0]


def test_a_zero_stays_where_its_sign_could_show():
    lowering = vt.lower(chain(2, acc=True, zero=True, length=2), "fold-reductions")
    assert "-0" in lowering.reasons[0]
    (result,) = lowering.program.run([-0.0] * 2, [-0.0] * 2, -0.0).results
    assert not np.signbit(result.numpy())


def test_a_zero_stays_if_the_sum_is_not_its_only_use():
    def both(a):
        shifted = a + 0
        return vector.reduction("add", shifted), shifted

    assert not folded(both, vt.vec([1, 2], "f32")).rewrites


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a, b: vector.reduction("add", a), "not the result of another reduction"),
        (lambda a, b: vector.reduction("add", b, vector.reduction("maxsi", a)), "maxsi"),
        (lambda a, b: vector.reduction("maxsi", b, vector.reduction("add", a)), "maxsi"),
        (lambda a, b: vector.reduction("add", b[:2], vector.reduction("add", a)), "2 × i32"),
    ],
)
def test_what_is_not_legal_stays(function, reason):
    lowering = folded(function, A, B)
    assert lowering.program is lowering.programs[0]
    assert reason in lowering.reasons[0]


def test_a_first_result_with_another_use_is_kept():
    def both(a, b):
        first = vector.reduction("add", a)
        return first, vector.reduction("add", b, first)

    lowering = folded(both, A, B)
    assert "first has another use" in lowering.rewrites[0].sentence
    assert [result.numpy() for result in lowering.program.run().results] == [9, 31]


def test_two_sums_that_are_added_fold():
    lowering = folded(lambda a, b: vector.reduction("add", a) + vector.reduction("add", b), A, B)
    assert names(lowering.program) == ["arith.add", "vector.reduction"]
    assert lowering.program.run().results[0].numpy() == 31


def test_the_folded_sum_keeps_the_order_of_the_last_one():
    def chained(a, b):
        return vector.reduction("add", b, vector.reduction("add", a), order="halves")

    a, b = vt.vec([0] * 4, "f32"), vt.vec([1e8, 1, -1e8, 1], "f32")
    x = b.numpy()
    (result,) = folded(chained, a, b).program.run().results
    assert result.numpy() == (x[0] + x[2]) + (x[1] + x[3]) != ((x[0] + x[1]) + x[2]) + x[3]
