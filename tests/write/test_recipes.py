"""An instruction that MLIR has no op for is printed from its recipe, and means the same."""

import random
from functools import cache

import numpy as np
import pytest

import vectutor as vt
from tests.differential import model, recorded
from tests.differential.cases import make_cases
from tests.isa.intrinsics.families import FAMILIES, RECORDS
from tests.read.mlir.tools import SEED
from tests.write.driver import bits_of, model_outcome, read_back, runner_outcomes
from tests.write.vector_cases import Dice
from vectutor import vector
from vectutor.core.op import map_values, operands_of
from vectutor.core.value import Vec
from vectutor.isa.llvm.arithmetic import mul_with_overflow as checked_product
from vectutor.support import floats


@cache
def prototypes():
    return [record.prototype for isa in ("neon", "x86") for record in recorded.read(isa).values()]


def intrinsic_program(prototype, seed):
    """One call, with every register and the memory as inputs."""
    case = random.Random(seed).choice(make_cases(prototype, seed))
    _, memory, arguments = model.call(prototype, case)
    function = getattr(getattr(vt, prototype.isa), prototype.name)
    registers = [v for v in operands_of(tuple(arguments)) if not v.element.pointee]

    def kernel(*inputs):
        own = dict(zip(map(id, registers), inputs, strict=False))
        pointer = None if memory is None else inputs[-1] + case.offset // memory.element.size
        return function(*map_values(lambda v: own.get(id(v), pointer), tuple(arguments)))

    if memory is not None:
        memory = vt.buffer(np.frombuffer(case.memory, memory.element.dtype), name="memory")
    return vt.program(kernel, *registers, *[memory] * (memory is not None))


def unusual_programs():
    """Arguments of vector ops that MLIR's ops of the same names cannot take."""
    d = Dice(1)
    d.edginess = 0
    m, v, rows = d.vec((4, 6), "f32"), d.vec((7,), "f32"), d.buffer((4, 6), "f32")
    on, at, picks = d.vec((4, 6), "i1"), vt.vec(2, "i32"), vt.vec([3, 0, 2], "u8")
    table = d.buffer((8,), "u16")
    calls = [
        (lambda m: vector.extract_strided_slice(m, [0, 1], [2, 2], [2, 3]), m),
        (lambda m: vector.insert_strided_slice(m[0, :2], m, [1, 0], [4]), m),
        (lambda m, at: vector.insert(vector.extract(m, at), m, at + 1), m, at),
        (
            lambda v: (
                vector.reduction("add", v, order="halves"),
                vector.reduction("mul", v, order="pairs"),
            ),
            v,
        ),
        (lambda m: (vector.multi_reduction("max", m, [0]), vector.contract("ik,jk->ij", m, m)), m),
        (lambda v: vector.from_elements([v, -v, v[::-1]]), v),
        (lambda v: (vector.shuffle(v[0], v[1], [1, -1, 0]), v[2].view("u8"), v.view("i1")), v),
        (lambda rows, on, m: vector.maskedload(rows, on, m), rows, on, m),
        (lambda rows, m: vector.store(m[:2, :2], rows, strides=[1, 6]), rows, m),
        (lambda rows, picks: (rows[picks], vector.gather(rows + picks, 1, True, 0)), rows, picks),
        (lambda rows, at: vector.load(rows.view("u8") + at, 5), rows, at),
        (lambda rows, at: vector.select(at > 1, rows + 3, rows + 5)[0], rows, at),
        (lambda picks: (table[picks], (table + 2)[1], table.view("u8")[3]), picks),
        (
            lambda a, b: checked_product(a, b),
            *(vt.vec(n, "i8") for n in ([0, -1, 16], [5, -128, 8])),
        ),
    ]
    return [vt.program(*call) for call in calls]


def assert_same(program, outcome):
    """Any bits will do for an undefined lane, and any NaN for one that arithmetic made."""
    moves_only = all(
        node.primitive.name
        in ("move", "bitcast", "select", "lookup", "gather", "scatter", "advance")
        for op in program.ops
        for node in op.recipe.nodes
    )
    for thing, bits in zip(model_outcome(program), outcome, strict=True):
        same, element = bits == bits_of(thing), thing.element
        if isinstance(thing, Vec):
            same |= thing.data.undefined
        if element.is_float and not moves_only:
            same |= floats.is_nan(element, bits) & floats.is_nan(element, bits_of(thing))
        assert same.all(), f"{program}\n{program.examples}\n{thing}\n{bits}\n{program.to_mlir()}"


def assert_round_trips(program):
    assert_same(program, map(bits_of, model_outcome(read_back(program))))


def test_intrinsics_round_trip():
    for prototype in prototypes()[::20]:
        assert_round_trips(intrinsic_program(prototype, 0))


def test_unusual_arguments_round_trip():
    for program in unusual_programs():
        assert_round_trips(program)


def of_every_shape(family):
    """A call of each name that has a primitive on types that no earlier name of the family has."""
    seen = set()
    for intrinsic in family:
        program = intrinsic_program(RECORDS[intrinsic.name].prototype, SEED)
        nodes = [node for op in program.ops for node in op.recipe.nodes]
        shapes = {
            (n.primitive.name, *(v.type for v in (*n.operands, n.result) if v is not None))
            for n in nodes
        }
        if not seen or shapes - seen:
            seen |= shapes
            yield program


@pytest.mark.differential
@pytest.mark.parametrize("part", range(16))
def test_intrinsics_of_every_shape_run_the_same_in_mlir_runner(part):
    programs = [p for family in [*FAMILIES.values()][part::16] for p in of_every_shape(family)]
    for program, real in zip(programs, runner_outcomes(programs), strict=True):
        assert_same(program, real)
        assert_round_trips(program)


@pytest.mark.differential
def test_unusual_arguments_run_the_same_in_mlir_runner():
    programs = unusual_programs()
    for program, real in zip(programs, runner_outcomes(programs), strict=True):
        assert_same(program, real)
