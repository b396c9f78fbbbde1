import itertools
import random

import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import indexed, names
from vectutor import vector
from vectutor.lowering import RULES

GATHER_RULES = [rule for rule in RULES if rule.startswith("gather")]
VERBS = "gather", "scatter"


def assert_does_what_a_loop_does(verb, program):
    memory, indices, on, value = (each.numpy().ravel() for each in program.examples.values())
    for lane in range(len(value)):
        if on[lane] and verb == "gather":
            value[lane] = memory[indices[lane]]
        elif on[lane]:
            memory[indices[lane]] = value[lane]
    trace = program.run()
    assert np.array_equal(trace.inputs["x"].numpy(), memory)
    for result in trace.results:
        assert np.array_equal(result.numpy().ravel(), value)
        assert not result.data.undefined.any()


def accesses(program):
    return [op for op in program.ops if op.instruction.kind in ("load", "store", *VERBS)]


@pytest.mark.parametrize("seed", range(150))
def test_any_rules_in_any_order_keep_the_meaning(seed):
    rng = random.Random(seed)
    verb, shape = rng.choice(VERBS), rng.choice([1, 2, 2, 3, 4, 7, 8, 16, 19, (2, 3), (2, 2, 2)])
    element = rng.choice(["f32", "f64", "i32", "u32", "i64", "i8", "u16", "bf16"])
    index = rng.choice(["i8", "u8", "i16", "i32", "u32", "i64", "u64"])
    count = np.prod(shape)
    mask = rng.choice([None, None, [1] * count, rng.choices([0, 1], k=count)])
    program = indexed(verb, shape, element, index, rng.choice(["base", "pointers"]), mask, seed)
    for each in vt.lower(program, rng.choices(GATHER_RULES, k=4)).programs:
        assert_does_what_a_loop_does(verb, each)


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("rule", GATHER_RULES)
def test_each_rule_is_proved(verb, rule):
    program = indexed(verb, 3, "f32", "i8", "pointers" if "base" in rule else "base")
    lowering = vt.lower(program, rule)
    if (verb, rule) == ("scatter", "gather-avx2"):
        assert lowering.program is program
        assert "AVX2 has no scatter" in lowering.reasons[0]
    else:
        assert lowering.rewrites
        assert vt.compare(program, lowering.program).kind == "proved"


@pytest.mark.parametrize(("lanes", "wide"), [(1, 4), (2, 4), (3, 4), (5, 8), (4, 4)])
def test_widening_pads_to_a_register(lanes, wide):
    (access,) = accesses(vt.lower(indexed("gather", lanes), "gather-widen").program)
    assert access.results[0].shape == (wide,)


@pytest.mark.parametrize(("index", "wide"), [("i8", "i32"), ("u16", "i32"), ("u32", "i64")])
def test_indices_are_extended_by_their_own_sign(index, wide):
    def kernel(x, indices):
        return vector.gather(x + 200, indices, True, 0)

    first = -100 if index == "i8" else 200
    program = vt.program(kernel, vt.buffer(range(500), "f32"), vt.vec([first, 0, 1, 2], index))
    after = vt.lower(program, "gather-promote").program
    assert accesses(after)[0].arguments[1].element.name == wide
    assert after.run().results[0].numpy()[0] == 200 + first


@pytest.mark.parametrize("verb", VERBS)
def test_promoted_elements_touch_no_more_memory(verb):
    program = indexed(verb, 4, "u8")
    after = vt.lower(program, "gather-promote").program
    assert accesses(after)[0].arguments[-1].element.bits == 32
    assert vt.compare(program, after).kind == "proved"


def test_a_split_scatter_lets_the_higher_lane_win():
    after = vt.lower(indexed("scatter", 16, "i64"), "gather-split").program
    assert [op.arguments[3].shape for op in accesses(after)] == [(8,), (8,)]
    trace = after.run(indices=[0] * 16, on=[1] * 16, value=range(16))
    assert trace.inputs["x"].numpy()[0] == 15


@pytest.mark.parametrize("verb", VERBS)
def test_scalar_code_branches_only_on_a_mask_that_is_not_constant(verb):
    branching = vt.lower(indexed(verb, 4), "gather-scalarize").program
    assert sum(len(block.successors) == 2 for block in branching.blocks) == 4
    assert len(accesses(branching)) == 4
    straight = vt.lower(indexed(verb, 4, mask=[1, 0, 0, 1]), "gather-scalarize").program
    assert (len(straight.blocks), len(accesses(straight))) == (1, 2)


def test_a_mask_that_an_op_makes_from_constants_is_constant():
    def kernel(x, indices):
        return vector.gather(x, indices, ~vector.constant_mask(3, 4), 0)

    program = vt.program(kernel, vt.buffer(range(8), "i32"), vt.vec([9, 9, 9, 5]))
    after = vt.lower(program, "gather-scalarize").program
    assert names(after) == ["vector.extract", "load", "vector.insert"]


@pytest.mark.parametrize(
    ("rule", "verb", "lanes", "element", "index", "intrinsics"),
    [
        ("gather-avx2", "gather", 8, "f32", "i32", ["_mm256_mask_i32gather_ps"]),
        ("gather-avx2", "gather", 3, "i32", "i16", ["_mm_mask_i32gather_epi32"]),
        ("gather-avx2", "gather", 2, "f32", "i64", ["_mm_mask_i64gather_ps"]),
        ("gather-avx2", "gather", 2, "f64", "i32", ["_mm_mask_i32gather_pd"]),
        ("gather-avx2", "gather", 16, "f32", "i32", ["_mm256_mask_i32gather_ps"] * 2),
        ("gather-avx512", "gather", 16, "i64", "i64", ["_mm512_mask_i64gather_epi64"] * 2),
        ("gather-avx512", "gather", 4, "f32", "i32", ["_mm512_mask_i32gather_ps"]),
        ("gather-avx512", "scatter", 16, "f64", "i32", ["_mm512_mask_i32scatter_pd"] * 2),
    ],
)
def test_x86_rules_end_in_intrinsics(rule, verb, lanes, element, index, intrinsics):
    after = vt.lower(indexed(verb, lanes, element, index, "pointers"), rule).program
    assert [op.name for op in accesses(after)] == intrinsics
    assert_does_what_a_loop_does(verb, after)


def test_a_mask_that_is_all_on_is_left_out():
    after = vt.lower(indexed("gather", 8, mask=[1] * 8), "gather-avx2").program
    assert names(after) == ["_mm256_i32gather_ps"]


def test_x86_declines_narrow_elements():
    lowering = vt.lower(indexed("gather", 8, "u8"), "gather-avx2", "gather-avx512")
    assert not lowering.rewrites
    assert ["no gather of u8" in reason for reason in lowering.reasons] == [True, True]


def from_two_buffers(x, y, which, indices):
    pointers = vector.select(which, vector.broadcast(x, 4), vector.broadcast(y, 4))
    return vector.gather(pointers, indices, True, 0)


@pytest.mark.parametrize("rule", GATHER_RULES)
def test_pointers_with_no_base_in_common(rule):
    x, y = vt.buffer([1, 2, 3], "f32"), vt.buffer([7, 8, 9], "f32")
    inputs = x, y, vt.vec([1, 0, 0, 1], "i1"), vt.vec([0, 1, 2, 2], "i8")
    lowering = vt.lower(vt.program(from_two_buffers, *inputs), rule)
    assert lowering.program.run().results[0].numpy().tolist() == [1, 8, 9, 3]
    assert bool(lowering.rewrites) == (rule not in ("gather-uniform-base", "gather-widen"))
    assert vt.compare(lowering.programs[0], lowering.program).kind == "proved"


FIELD = """
define <4 x {lane}> @field(ptr %p, <4 x {index}> %i, <4 x i1> %on) {{
  %one = insertelement <4 x ptr> poison, ptr %p, i32 0
  %all = shufflevector <4 x ptr> %one, <4 x ptr> poison, <4 x i32> zeroinitializer
  %wide = {extend} <4 x {index}> %i to <4 x i64>
  %at = getelementptr {record}, <4 x ptr> %all, <4 x i64> %wide, i32 1
  %v = call <4 x {lane}> @llvm.masked.gather(<4 x ptr> %at, i32 1, <4 x i1> %on,
                                             <4 x {lane}> zeroinitializer)
  ret <4 x {lane}> %v
}}"""
RECORDS = [("{i32, i32}", 8, 4), ("{i32, i32, i32}", 12, 4), ("<{i8, i32}>", 5, 1)]


@pytest.mark.parametrize(("record", "extend"), list(itertools.product(RECORDS, ["sext", "zext"])))
def test_a_struct_field_is_base_plus_index_times_scale(record, extend):
    record, size, offset = record
    program = vt.read_llvm(FIELD.format(lane="i32", index="i8", record=record, extend=extend))
    lowering = vt.lower(program, "gather-uniform-base", "gather-avx2")
    assert f"%p + {offset} + index × {size} bytes" in lowering.rewrites[0].sentence
    (gather,) = accesses(lowering.programs[1])
    assert gather.arguments[1].element.name == {"sext": "i8", "zext": "u8"}[extend]
    assert accesses(lowering.program)[0].instruction.isa == "x86"
    for each in lowering.programs[1], lowering.program:
        assert vt.compare(program, each).kind == "proved"


def test_indices_that_wrap_before_they_are_extended_are_not_opened():
    def kernel(x, indices):
        return vector.gather(x + 128 + (indices + 100), 0, True, 0)

    program = vt.program(kernel, vt.buffer(range(256), "i32"), vt.vec([100, 0], "i8"))
    after = vt.lower(program, "gather-uniform-base").program
    assert after is not program
    assert after.run().results[0].numpy().tolist() == [72, 228]


GLOBALS = """
@a = global i32 1
@b = global i32 2
define <2 x i32> @f(i32 %new) {
  store i32 %new, ptr @a
  %v = call <2 x i32> @llvm.masked.gather(<2 x ptr> <ptr @a, ptr OTHER>, i32 4,
                                          <2 x i1> splat (i1 true), <2 x i32> poison)
  ret <2 x i32> %v
}"""


@pytest.mark.parametrize("rule", GATHER_RULES)
@pytest.mark.parametrize(("other", "second"), [("@a", 9), ("@b", 2)])
def test_constant_pointers_reach_each_runs_own_globals(rule, other, second):
    after = vt.lower(vt.read_llvm(GLOBALS.replace("OTHER", other)), rule).program
    assert after.run(9).results[0].numpy().tolist() == [9, second]


def test_a_pointer_made_from_an_integer_has_no_known_base():
    def kernel(x, distance):
        addresses = vector.bitcast(vector.broadcast(x, 2), "i64") + distance
        return vector.gather(vector.bitcast(addresses, x.element), 0, True, 0)

    program = vt.program(kernel, vt.buffer([1, 2]), vt.vec([0, 4], "i64"))
    assert not vt.lower(program, "gather-uniform-base").rewrites
