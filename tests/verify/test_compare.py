"""The verdicts on traced functions, and the traps that could make one false."""

import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import vectutor as vt
from tests.lowering import programs
from tests.verify.symbolic.test_semantics import program_of
from vectutor import neon, vector, x86
from vectutor.core import arithmetic, moves
from vectutor.core.access import AccessError
from vectutor.core.origin import UNDEFINED
from vectutor.core.primitive import Primitive
from vectutor.core.printing import Printed
from vectutor.core.value import filled
from vectutor.drawing.layout.scene import Cell
from vectutor.verify import budget

A, B = vt.vec([1, 2, 3, 4], "f32", "a"), vt.vec([5, 6, 7, 8], "f32", "b")
N, M = vt.vec([3, 0, 2, 7], "i32", "n"), vt.vec([1, 2, 3, 4], "i32", "m")
X, ON = vt.buffer(range(10, 18), "f32", "x"), vt.vec([1, 1, 1, 1], "i1", "on")
INDEXED = X, N, ON, A


def compare(f, g, *examples, **options):
    p, q = (replace(vt.program(each, *examples), name="f") for each in (f, g))
    return vt.compare(p, q, **{"seconds": 60} | options)


def kind(*arguments, **options):
    return compare(*arguments, **options).kind


def test_moves_and_commuted_floats_need_neither_z3_nor_matplotlib():
    script = """
import sys, numpy as np, vectutor as vt
m = vt.vec(np.arange(256).reshape(16, 16), "f32")
p = vt.program(lambda m: vt.vector.transpose(m, [1, 0]), m)
assert vt.compare(p, vt.lower(p, "transpose-16x16").program).kind == "proved"
p = vt.program(lambda a, b: (a * b + a) / b, m, m)
q = vt.program(lambda a, b: (a + b * a) / b, m, m)
assert vt.compare(p, q).kind == "proved"
assert not {"z3", "matplotlib", "ipywidgets"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_wrong_lane_is_given_as_data_and_as_text():
    verdict = compare(x86._mm_unpacklo_ps, x86._mm_movelh_ps, A, B)
    found = verdict.counterexample
    assert (found.place, found.lane, found.wrong) == ("the result", 1, (1, 2))
    assert repr(verdict).splitlines() == [
        "different: In lane 1 of the result, the first gives 5 and the second gives 2.",
        "The inputs:",
        "  a: 4 × f32 = [1, 2, 3, 4]",
        "  b: 4 × f32 = [5, 6, 7, 8]",
        "The result:",
        "  the first: 4 × f32 = [1, 5, 2, 6]",
        "  the second: 4 × f32 = [1, 2, 5, 6]",
    ]


def test_the_examples_never_decide():
    zeros = vt.vec([0] * 4, "i32")
    assert kind(lambda n: n, lambda n: n[::-1], zeros) == "different"
    found = compare(lambda n: n, lambda n: vector.select(n == 123457, 0, n), N).counterexample
    changed = found.inputs["n"].numpy() != N.numpy()
    assert found.inputs["n"].numpy()[changed].tolist() == [123457]


def test_a_load_from_an_off_lane():
    verdict = compare(vector.gather, lambda x, n, on, a: vector.select(on, x[n], a), *INDEXED)
    found = verdict.counterexample
    assert verdict.kind == "different" and isinstance(found.error, AccessError)
    assert not found.inputs["mask"].numpy()[found.lane]
    assert not 0 <= found.inputs["indices"].numpy()[found.lane] < 8


def test_a_load_from_a_safe_index_in_place_of_an_off_lane():
    def safe(x, n, on, a):
        return vector.select(on, x[vector.select(on, n, 0)], a)

    assert kind(vector.gather, safe, *INDEXED) == "proved"


def test_an_unused_load_out_of_bounds_counts_in_q_only():
    assert kind(lambda x: x[0], lambda x: (x[8], x[0])[1], X) == "different"
    assert kind(lambda x, n: (x[n], x[0])[1], lambda x, n: x[0], X, N) == "proved"


def test_alignment_is_assumed_only_where_an_access_asks_for_it():
    def assumed(load):
        return compare(lambda x: x86._mm_loadu_ps(x), lambda x: load(x), X).assumptions

    assert assumed(x86._mm_loadu_ps) == ("x holds 8 × f32",)
    assert assumed(x86._mm_load_ps) == ("x holds 8 × f32, and is 64-byte aligned",)


def test_a_proof_says_when_it_had_to_reorder():
    assert "same formula" in compare(lambda n, m: n + m, lambda n, m: n + m, N, M).summary
    assert "put in order" in compare(lambda n, m: n + m + n, lambda n, m: n + n + m, N, M).summary


def test_an_aligned_load_needs_an_aligned_address():
    def load(intrinsic, step):
        return lambda x, n: intrinsic(x + step * n[0])

    assert kind(load(x86._mm_loadu_ps, 1), load(x86._mm_load_ps, 1), X, M) == "different"
    assert kind(load(x86._mm_loadu_ps, 4), load(x86._mm_load_ps, 4), X, M) == "proved"


@pytest.mark.parametrize(("order", "expected"), [((0, 2), "proved"), ((2, 0), "different")])
def test_the_halves_of_a_scatter_go_in_order(order, expected):
    def halves(x, *operands):
        for start in order:
            vector.scatter(x, *(operand[start : start + 2] for operand in operands))

    assert kind(vector.scatter, halves, *INDEXED) == expected


def test_a_store_counts_unless_it_puts_back_what_was_there():
    def copy(source):
        return lambda x: x.__setitem__(3, x[source])

    assert kind(lambda x: None, copy(3), X) == "proved"
    summary = compare(lambda x: None, copy(2), X).summary
    assert summary == "In x[3], the first leaves 13 and the second leaves 12."


def test_undefined_lanes_may_be_defined_and_not_the_reverse():
    def wide(n, m):
        return n << m

    def masked(n, m):
        return n << (m & 31)

    assert kind(wide, masked, N, M) == "proved"
    assert "an undefined value" in compare(masked, wide, N, M).summary
    assert kind(lambda n, m: n & 0, lambda n, m: (n << m) & 0, N, M) == "different"


def test_a_frozen_lane_is_not_zero_though_a_run_gives_zero():
    def frozen(a):
        return moves.freeze(a & filled(a.type, UNDEFINED))

    bit = vt.vec(0, "i1")
    p, q = program_of(lambda a: a & 0, bit), program_of(frozen, bit)
    assert "freeze may pick" in vt.compare(p, q).counterexample.message
    assert vt.compare(q, q).kind == "proved"


def test_division_by_zero_excuses_p_and_not_q():
    assert kind(lambda n, m: (n // m, n)[1], lambda n, m: n, N, M) == "proved"
    assert kind(lambda n, m: n, lambda n, m: (n // m, n)[1], N, M) == "different"


@pytest.mark.parametrize("never", [lambda x, n: x[8], lambda x, n: x[n[0] | 8]])
def test_a_p_that_is_never_defined_is_refused(never):
    with pytest.raises(
        vt.VectutorError, match=r"first is not defined on any input.*reads outside x"
    ):
        compare(never, lambda x, n: x[0], X, N)


def test_a_p_that_is_defined_on_one_index_in_four_billion():
    assert kind(lambda x, n: x[n[0] ^ 987654321], lambda x, n: x[(n[0] & 7) ^ 1], X, N) == "proved"


def test_signed_zeros_and_nans_are_bits_too():
    assert (
        "first gives 0 and the second gives -0" in compare(lambda a: a + 0, lambda a: a, A).summary
    )
    assert kind(lambda a: 0 - a, lambda a: -a, A) == "different"
    assert "nan (0x" in compare(lambda a: a * 1, lambda a: a, A).summary
    assert kind(x86._mm_min_ps, lambda a, b: x86._mm_min_ps(b, a), A, B) == "different"
    assert kind(lambda a: a * 2, lambda a: a + a, vt.vec([1, 2], "f16")) == "proved"


def test_which_nan_wins():
    swapped = x86._mm_add_ps, lambda a, b: x86._mm_add_ps(b, a), A, B
    assert kind(*swapped) == "different"
    assert kind(x86._mm_add_ps, neon.vaddq_f32, A, B) == "different"
    for verdict in compare(*swapped, any_nan=True), compare(lambda a, b: a + b, *swapped[1:]):
        assert verdict.kind == "proved" and "which NaN" in verdict.assumptions[-1]


def test_a_reassociated_sum_shows_both_expression_trees_and_an_input():
    verdict = compare(
        lambda a, b: vector.reduction("add", b, vector.reduction("add", a)),
        lambda a, b: vector.reduction("add", a + b),
        vt.vec([1, 2], "f32", "a"),
        vt.vec([3, 4], "f32", "b"),
    )
    assert repr(verdict).splitlines() == [
        "reordered: the first and the second are equal only if float arithmetic may be regrouped.",
        "  the first: (((0 + a[0]) + a[1]) + b[0]) + b[1]",
        "  the second: (0 + (a[0] + b[0])) + (a[1] + b[1])",
        "The order matters. Where the first gives 2, the second gives 0.",
        "The inputs:",
        "  a: 2 × f32 = [1e8, -1e8]",
        "  b: 2 × f32 = [1, 1]",
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        lambda a, b: vector.reduction("add", (a + b)[:3]),
        lambda a, b: vector.reduction("add", a + a),
        lambda a, b: vector.reduction("add", a + b + b),
        lambda a, b: vector.reduction("add", a - b),
    ],
)
def test_a_sum_of_other_terms_is_not_reordered(wrong):
    assert (
        kind(lambda a, b: vector.reduction("add", b, vector.reduction("add", a)), wrong, A, B)
        == "different"
    )


def test_reordering_does_not_excuse_another_fault():
    def total(order, extra):
        return lambda x, n: (vector.reduction("add", vector.load(x, 8), order=order), extra(x, n))

    plain = total("sequential", lambda x, n: n)
    assert kind(plain, total("halves", lambda x, n: n), X, N) == "reordered"
    rare = total("halves", lambda x, n: vector.select(n == 123457, 0, n))
    assert kind(plain, rare, X, N) == "different"
    assert kind(lambda a, b: a * b + a, lambda a, b: vector.fma(a, b, a), A, B) == "different"


@pytest.mark.parametrize("name", ["add", "mul", "xor", "and", "minsi", "maxui"])
def test_integer_reductions_are_proved_in_any_order(name):
    def reduce(order):
        return lambda v: vector.reduction(name, v, order=order)

    assert kind(reduce("sequential"), reduce("halves"), vt.vec(range(64), "i32")) == "proved"


def test_a_sum_may_be_widened_late_only_if_it_cannot_wrap():
    def total(summed_in):
        def widened(v):
            part = vector.select(v[0] == 123, v, 0)  # so that neither example nor luck decides
            return vector.convert(vector.reduction("add", vector.convert(part, summed_in)), "u32")

        return widened

    v = vt.vec([1, 2], "u8")
    assert kind(total("u32"), total("u16"), v) == "proved"
    assert kind(total("u32"), total("u8"), v) == "different"


@pytest.mark.parametrize("verb", ["gather", "scatter"])
def test_sixteen_branches_are_merged(verb):
    p = programs.indexed(verb, 16)
    assert vt.compare(p, vt.lower(p, "gather-scalarize").program, seconds=60).kind == "proved"


def test_captured_buffers():
    table, other = vt.buffer([0, 1, 4, 9], "i32"), vt.buffer([0, 1, 4, 8], "i32")
    verdict = compare(lambda n: table[n], lambda n: n * n, M & 3)
    assert verdict.kind == "proved" and "table starts as initialised" in verdict.assumptions
    assert kind(lambda n: table[n], lambda n: other[n], M & 1) == "different"
    assert (
        kind(lambda n: vector.store(n, table), lambda n: vector.store(-n, table), N) == "different"
    )
    assert table.numpy().tolist() == [0, 1, 4, 9]


def test_a_primitive_is_known_by_identity_and_not_by_name():
    impostor = arithmetic.on_numbers("add", "a b", lambda a, b: a + b + (a == 123457))
    p, q = program_of(arithmetic.add, N, M), program_of(impostor, N, M)
    assert vt.compare(p, q).kind == "tested"
    assert (
        vt.compare(q, program_of(lambda a, b: impostor(a[::-1], b[::-1])[::-1], N, M)).kind
        == "proved"
    )


def test_an_unknown_effect_is_only_tested():
    def shout(node, effects, data):
        effects.printed += Printed(f"{data.bits[0]}\n".encode())

    effect = Primitive("shout", {"value": "data"}, shout, pure=False)
    p, q = (program_of(lambda n, i=i: effect.emit_effect(n[i]), N) for i in (0, 1))
    same = vt.compare(p, p)
    assert (same.kind, same.tests) == ("tested", 200) and "200 inputs" in same.summary
    assert vt.compare(p, q).summary == r"Where the first prints '3\n', the second prints '0\n'."


def undone(a, b):
    return a // (b | 1) * (b | 1) + a % (b | 1)


def test_a_hard_problem_ends_as_tested_after_the_same_work_on_a_slow_machine(capfd, monkeypatch):
    def verdict():
        return compare(lambda a, b: a, undone, words, words + 1, seconds=0.3)

    words, clock = vt.vec([7, 9], "u64"), time.monotonic
    idle = verdict()
    assert idle.kind == "tested" and idle.tests == 200 and "the work allowed" in idle.summary
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: 5 * clock()))
    assert repr(verdict()) == repr(idle)
    assert capfd.readouterr() == ("", "")


def test_uniform_extremes_are_tried_even_with_no_work_allowed():
    def dot(element):
        def products(a, b):
            a, b = (vector.convert(each, element) for each in (a, b))
            pairs = (a * b)[0::2] + (a * b)[1::2]
            return vector.reduction("add", vector.convert(pairs, "i32"))

        return products

    row = vt.vec(range(64), "i8")
    found = compare(dot("i32"), dot("i16"), row, row, seconds=0).counterexample
    assert [(each.numpy() == -128).sum() for each in found.inputs.values()] == [2, 2]


def test_fixed_inputs():
    verdict = compare(lambda n, m: n * m, lambda n, m: n + n, N, M, m=2)
    assert (verdict.kind, verdict.assumptions) == ("proved", ("m = [2, 2, 2, 2]",))


@pytest.mark.parametrize(
    ("q", "message"),
    [
        (
            vt.program(lambda a, b: a, A, B),
            r"first takes \(4 × f32\), and the second takes \(4 × f32, 4 × f32\)",
        ),
        (vt.program(lambda a: a, N), r"second takes \(4 × i32\)"),
        (vt.program(lambda a: a[:2], A), r"results do not match.*second returns \(2 × f32\)"),
        (vt.program(lambda a: (a, a), A), r"second returns \(4 × f32, 4 × f32\)"),
        (vt.program(lambda a: None, A), "second returns nothing"),
        (np.sum, "wants two Programs"),
    ],
)
def test_mismatched_signatures(q, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.compare(vt.program(lambda a: a, A), q)


def test_other_bad_arguments():
    p, longer = (vt.program(lambda x: x[0], each) for each in (X, vt.buffer(range(9), "f32")))
    with pytest.raises(
        vt.VectutorError, match="buffer of 8 × f32 for the first, and of 9 × f32 for"
    ):
        vt.compare(p, longer)
    with pytest.raises(vt.VectutorError, match=r"an input xx\. Did you mean x"):
        vt.compare(p, p, xx=1)
    with pytest.raises(vt.VectutorError, match="seconds"):
        vt.compare(p, p, seconds=float("nan"))


def marked(verdict):
    marks = (mark for *_, mark in vt.draw(verdict).scene.walk())
    return [mark.lane.index for mark in marks if isinstance(mark, Cell) and mark.lane.wrong]


def test_pictures_mark_every_wrong_lane_or_the_bad_access():
    wrong = compare(x86._mm_unpacklo_ps, x86._mm_movelh_ps, A, B)
    assert marked(wrong) == [1, 2]
    assert set(
        marked(compare(lambda x: vector.load(x, 4), lambda x: vector.load(x + 5, 4), X))
    ) == {3, 8}
    data, _ = wrong._repr_mimebundle_()
    assert "image/png" in data and data["text/plain"] == repr(wrong)
    assert marked(compare(lambda a: a, lambda a: a, A)) == []


def test_a_proof_says_that_it_took_the_buffers_to_be_apart():
    def store_then_load(x, y):
        x[0] = 1
        return y[0]

    def load_then_store(x, y):
        loaded = y[0]
        x[0] = 1
        return loaded

    verdict = compare(store_then_load, load_then_store, X, vt.buffer([0], "f32", "y"))
    assert verdict.kind == "proved" and "x and y do not overlap" in verdict.assumptions


def test_a_reordering_says_that_it_fused_a_multiply_and_an_add():
    verdict = compare(lambda a, b: a * b + b + a, lambda a, b: vector.fma(a, b, b + a), A, B)
    assert verdict.kind == "reordered"
    assert "a multiply and an add may be fused" in verdict.assumptions


def test_pointers_with_different_room_do_not_match():
    memory = vt.buffer(range(8))
    p, q = (vt.program(lambda x: sum(x), example) for example in (memory, memory + 4))
    for pair in (p, q), (q, p):
        with pytest.raises(vt.VectutorError, match="inputs do not match"):
            vt.compare(*pair)
