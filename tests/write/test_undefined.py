"""What is undefined, and what makes it so, survives being written and read back."""

import numpy as np
import pytest

import vectutor as vt
from tests.read.mlir.tools import mlir_opt
from tests.write.driver import read_back
from vectutor import vector, x86
from vectutor.core.origin import Data
from vectutor.core.value import Vec
from vectutor.ir.builder import Builder
from vectutor.isa.flags import add_flags
from vectutor.isa.llvm import memory
from vectutor.isa.vector.signless import CMPI, ON_INTEGERS
from vectutor.support.types import I32, Type

A, B = vt.vec([[1, -2], [0, 6]], "i32"), vt.vec([[2, 2], [-1, 3]], "i32")
each_reprint = pytest.mark.parametrize(
    "reprint", [str, pytest.param(mlir_opt, marks=pytest.mark.differential)]
)


def built(body, *examples):
    with Builder("f") as builder:
        inputs = [builder.input(f"x{i}", example) for i, example in enumerate(examples)]
        return builder.finish(body(builder, *inputs))


@each_reprint
@pytest.mark.parametrize(
    ("compute", "flag", "poison"),
    [
        (lambda a, b: a | b, "disjoint", [0, 1, 0, 1]),
        (lambda a, b: CMPI("ult", a, b), "samesign", [0, 1, 1, 0]),
        (lambda a, _: ON_INTEGERS["math.cttz"](a), "is_zero_poison", [0, 0, 1, 0]),
    ],
)
def test_a_flag_that_mlir_cannot_spell_is_written_as_its_check(compute, flag, poison, reprint):
    def body(builder, a, b):
        add_flags(builder, result := compute(a, b), [flag])
        return result

    (result,) = vt.read_mlir(reprint(built(body, A, B).to_mlir())).run(A, B).results
    assert result.data.poison.tolist() == poison


@each_reprint
@pytest.mark.parametrize("lane", ["i32", "f32"])
@pytest.mark.parametrize(
    "shadow",
    [[(-1, 0)] * 4, [(-1, -1)] * 4, [(0, 0), (-1, 0), (-1, -1), (0xFF00, 0)]],
    ids=["undef", "poison", "mixed"],
)
def test_a_constant_keeps_undef_apart_from_poison(lane, shadow, reprint):
    shadow = np.array(shadow).astype(np.uint32)
    data = Data.marked(np.full(4, 0x12345678, np.uint32)).shadowed(shadow)
    text = built(lambda _: Vec(Type.of(lane, 2, 2), data)).to_mlir()
    (result,) = vt.read_mlir(reprint(text)).run().results
    assert result.data.shadow.tolist() == shadow.tolist()
    assert result.data.bits.tolist() == (0x12345678 & ~shadow[:, 0]).tolist()


def test_the_lanes_that_an_intrinsic_leaves_open_are_not_poison():
    program = vt.program(lambda v: x86._mm256_castps128_ps256(v), vt.vec(range(4), "f32"))
    (result,) = read_back(program).run().results
    assert result.data.undefined.tolist() == [0] * 4 + [1] * 4
    assert not result.data.poison.any()


@pytest.mark.parametrize("offset", [0, 1])
def test_an_intrinsic_keeps_its_demand_for_alignment(offset):
    program = vt.program(lambda p: x86._mm_load_ps(p + offset), vt.buffer(range(8), "f32"))
    error = read_back(program).try_run().error
    assert "aligned to 16 bytes" in str(error) if offset else error is None


@each_reprint
@pytest.mark.parametrize("comes_back", [False, True])
def test_a_variable_keeps_its_scope_and_its_address(comes_back, reprint):
    def body(_):
        pointer = memory.alloca(I32, 4, "t", 16)
        vector.store([1, 2, 3, 4], pointer)
        memory.lifetime_end(pointer)
        if comes_back:
            memory.lifetime_start(pointer)
        vector.load(pointer, 4)
        return memory.ptrtoint(pointer) % 32

    trace = vt.read_mlir(reprint(built(body).to_mlir())).try_run()
    if comes_back:
        assert int(trace.results[0]) == 16
    else:
        assert "whose life ended" in str(trace.error)
