import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import indexed, names, transpose
from vectutor import vector
from vectutor.lowering import RULES

V = vt.vec([1, 2, 3, 4], "i32")


def double(op):
    """x * 2 is x + x."""
    if op.name != "arith.mul":
        return None
    if not np.all(op.constant(op.b) == 2):
        return "the factor is not 2"
    return op.a + op.a


def test_a_users_rule_rewrites_declines_and_explains():
    lowering = vt.lower(vt.program(lambda v: v * 2 * 3 * 2, V), double)
    assert names(lowering.program) == ["arith.add", "arith.mul", "arith.add"]
    assert [rewrite.sentence for rewrite in lowering.rewrites] == ["x * 2 is x + x."] * 2
    assert lowering.reasons == ["double leaves v2 = arith.mul alone: the factor is not 2."]
    for program in lowering.programs:
        assert program.run().results[0].numpy().tolist() == [12, 24, 36, 48]


def test_later_rewrites_leave_earlier_programs_alone():
    first, second = vt.lower(vt.program(lambda v: v * 2 * 2, V), double).rewrites
    assert first.after is second.before
    assert names(first.before) == ["arith.mul", "arith.mul"]
    assert names(second.before) == ["arith.add", "arith.mul"]


@pytest.mark.parametrize("rule", RULES)
def test_the_original_never_changes(rule):
    for program in transpose((8, 8), (1, 0)), indexed("gather", 3, address="pointers"):
        before = repr(program)
        assert vt.lower(program, rule).programs[0] is program
        assert repr(program) == before


def test_a_users_rule_does_not_name_the_originals_constants():
    def swap(op):
        return op.b + op.a

    program = vt.program(lambda v: v + 1, V)
    vt.lower(program, swap)
    assert "V + 1" in repr(program)


def test_rules_go_in_turn_as_arguments_or_as_a_list():
    program, rules = indexed("gather", 3), ["gather-widen", "gather-split"]
    assert [rewrite.rule for rewrite in vt.lower(program, rules).rewrites] == rules
    assert repr(vt.lower(program, *rules)) == repr(vt.lower(program, rules))


def test_a_rule_is_not_called_on_what_it_made():
    lowering = vt.lower(vt.program(lambda v: -v, V), lambda op: -(-(-op.a)))  # noqa: B002
    assert names(lowering.program) == ["arith.neg"] * 3


def test_a_rule_can_look_at_definitions_and_users():
    def cancel(op):
        inner = op.definition(op.a)
        if inner and len(op.users(inner.result)) == 1:
            return inner.a

    lowering = vt.lower(vt.program(lambda v: ~~v, V), cancel)
    assert names(lowering.program) == []
    assert lowering.program.run().results[0].numpy().tolist() == [1, 2, 3, 4]


def test_a_store_is_replaced_by_storing_and_deleted_by_an_empty_tuple():
    program = indexed("scatter", 4)
    unmasked = vt.lower(program, lambda op: vector.scatter(op.base, op.indices, True, op.value))
    assert vt.compare(program, unmasked.program).kind == "different"
    assert names(vt.lower(program, lambda op: ()).program) == []


def test_an_unused_load_that_a_rule_adds_is_kept():
    def peek(op):
        op.base[1000]
        return vector.gather(*op.arguments)

    program = indexed("gather", 4)
    assert vt.compare(program, vt.lower(program, peek).program).kind == "different"


LOOP = """
func.func @step(%x: memref<8xi32>, %i: vector<3xi32>, %on: vector<3xi1>) -> vector<3xi32> {
  %zero = arith.constant 0 : index
  %v = vector.gather %x[%zero][%i], %on, %i
    : memref<8xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  return %v : vector<3xi32>
}
func.func @chase(%x: memref<8xi32>, %start: vector<3xi32>, %on: vector<3xi1>) -> vector<3xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %end = scf.for %k = %zero to %two step %one iter_args(%i = %start) -> vector<3xi32> {
    %j = vector.gather %x[%zero][%i], %on, %i
      : memref<8xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
    %next = func.call @step(%x, %j, %on)
      : (memref<8xi32>, vector<3xi32>, vector<3xi1>) -> vector<3xi32>
    scf.yield %next : vector<3xi32>
  }
  return %end : vector<3xi32>
}"""


@pytest.mark.parametrize("rule", ["gather-scalarize", "gather-avx2", "gather-split"])
def test_rules_reach_into_loops_and_callees(rule):
    lowering = vt.lower(vt.read_mlir(LOOP, "chase"), rule)
    assert len(lowering.rewrites) >= 2
    for program in lowering.programs:
        trace = program.run([1, 2, 3, 4, 5, 6, 7, 0], [0, 50, 6], [1, 0, 1])
        assert trace.results[0].numpy().tolist() == [4, 50, 2]
    assert not any(
        step.name == "vector.gather" and len(step.results[0]) == 3 for step in trace.steps
    )


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("transpose-avx", "Did you mean transpose-avx2.*gather-split.*interleave-neon"),
        (7, "no rule 7"),
        ([], "needs a rule"),
        (lambda a, b: a, "takes one argument"),
        (lambda op: op.mask, "arith.neg has no mask; its arguments are a"),
        (lambda op: op.a[:2], "with 4 × i32, and gave 2 × i32"),
        (lambda op: True, "gave True"),
        (lambda op: (op.a, op.a), "returned 2"),
        (lambda op: op.result + 1, "which it is replacing"),
    ],
)
def test_a_bad_rule_is_explained(rule, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.lower(vt.program(lambda v: -v, V), rule)


def test_a_rule_that_forgets_to_return_is_told():
    def forgetful(op):
        0 - op.a

    assert "did not return" in vt.lower(vt.program(lambda v: -v, V), forgetful).reasons[0]


def test_only_a_program_can_be_lowered():
    with pytest.raises(vt.VectutorError, match=r"vt\.program"):
        vt.lower(double, "gather-split")


def test_a_lowering_too_large_to_keep_is_refused(monkeypatch):
    program = indexed("gather", 16)
    monkeypatch.setattr(vt.limits, "recorded_bytes", 10_000)
    with pytest.raises(vt.VectutorError, match="lowering is past the limit"):
        vt.lower(program, "gather-scalarize")
