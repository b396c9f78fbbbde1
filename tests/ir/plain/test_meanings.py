"""A primitive on plain numbers gives the bits that it gives in a step, and so do the hardware's."""

import itertools
import json
import random

import numpy as np
import pytest

import vectutor as vt
from tests.differential import model, recorded
from tests.ir.plain.plainly import Runner, plainly
from tests.marks import slow_except
from tests.read.llvm import random_programs as llvm_programs
from tests.read.llvm import test_random_programs as llvm
from tests.read.mlir import random_programs as mlir_programs
from tests.read.mlir import test_random_programs as mlir
from vectutor.core import arithmetic, moves
from vectutor.core.access import advance
from vectutor.core.instruction import Instruction
from vectutor.core.origin import POISON, UNDEFINED, Data
from vectutor.core.parameters import Operand
from vectutor.core.value import Vec
from vectutor.ir.plain.meanings import MEANINGS
from vectutor.support.types import Element, Type

INTEGERS = [*map(Element.named, ["i1", "s1", "u8", "i8", "i16", "i24", "u32", "i32", "u64", "i64"])]
FLOATS = [*map(Element.named, ["f32", "f64"])]
EDGES = [0.0, 0.5, 1, 1.5, 2.5, 3, 0.1, 1e-45, 5e-324, 2**24 + 1, 2**31, 2**63, 3e38, 1e308]
COMPUTING = [each for each in MEANINGS if isinstance(each, arithmetic.Arithmetic)]


def samples(element, rng):
    """Bits, of which the first are edge cases."""
    top = 1 << element.bits
    if element.is_float:
        with np.errstate(over="ignore"):
            edges = np.array([*EDGES, np.inf, np.nan], element.dtype).view(element.container)
        edges = [*edges.tolist(), int(edges[-2]) + 1]  # and a signalling NaN
        edges += [each | top >> 1 for each in edges]
    else:
        edges = [
            0,
            1,
            2,
            7,
            63,
            64,
            element.bits,
            top // 2 - 1,
            top // 2,
            -2,
            -1,
            2**60 + 2**36 + 1,
        ]
    return [each % top for each in edges] + [rng.randrange(top) for _ in range(6)]


def lanes(element, *bits):
    return Vec(Type(element, (len(bits),)), Data.marked(np.array(bits, element.container)))


def check(body, cases):
    """The share of the cases that plain code did by itself."""
    parameters = tuple(Operand(f"x{i}") for i in range(len(cases[0])))
    instruction = Instruction("case", parameters, body, "")
    wanted = [instruction(*case).data for case in cases]
    with plainly() as runner:
        for case, data in zip(cases, wanted, strict=True):
            got = instruction(*case).data
            assert got.bits.tolist() == data.bits.tolist(), [x.data.bits for x in case]
            assert got.full_shadow.tolist() == data.full_shadow.tolist(), case
    return 1 - runner.by_recipe / len(cases)


def drawn(elements, count):
    rng = random.Random(0)
    pools = [samples(element, rng) for element in elements]
    every = [*itertools.product(*pools)]
    chosen = rng.sample(every, min(count, len(every)))
    return [[*map(lanes, elements, bits)] for bits in chosen]


@pytest.mark.parametrize("primitive", COMPUTING, ids=lambda each: each.name)
def test_arithmetic(primitive):
    if primitive is arithmetic.CONVERT:
        for old, new in itertools.permutations(INTEGERS + FLOATS, 2):
            assert check(lambda a, new=new: arithmetic.convert(a, new), drawn([old], 40)) > 0.3
        return
    elements = FLOATS if primitive.has_nan_rule else INTEGERS + FLOATS * bool(primitive.gives)
    for element in elements:
        cases = drawn([element] * len(primitive.operands), 600 if element.is_float else 100)
        assert check(primitive, cases) > 0.3


@pytest.mark.parametrize("element", FLOATS, ids=str)
def test_fma_rounds_once(element):
    """The products lie within a hair of halfway between two floats."""
    ulp = 2.0**-element.fraction_bits
    numbers = itertools.product([1 + ulp, 1 - ulp], [ulp / 2 * (1 - ulp), -ulp / 2], [1, 1 + ulp])
    cases = [[vt.vec([x], element) for x in case] for case in numbers]
    assert check(arithmetic.fma, cases) == 1


def test_casts_keep_every_bit():
    rng, elements = random.Random(0), [*INTEGERS, *FLOATS, Element.named("bf16")]
    for old, new in itertools.permutations(elements, 2):
        count = np.lcm(old.bits, new.bits) // old.bits
        cases = [[lanes(old, *rng.choices(samples(old, rng), k=count))] for _ in range(8)]
        share = check(lambda a, new=new: moves.bitcast(a, new), cases)
        assert share == 1 or not (old.fills_bytes and new.fills_bytes)


MOVES = {
    "select": lambda a, b: moves.select(a < b, a, b),
    "unchosen": lambda a, b: moves.select(moves.freeze(a) != 0, a, b),
    "lookup": moves.lookup,
    "poison": lambda a, b: moves.poison_where(a == 7, b, "seven"),
    "move": lambda a, b: moves.move(lambda a, b: [b[1], POISON, a[0], UNDEFINED], a, b),
    "narrower": lambda a, _: moves.bitcast(a, "u8"),
    "masked": lambda a, b: a & b,
}


@pytest.mark.parametrize("name", MOVES)
def test_what_is_undefined_stays_so(name):
    rng, element = random.Random(0), Element.named("u16")

    def some():
        value = lanes(element, *rng.choices([0, 1, 2, 7], k=3))
        rows = rng.choices([(0, 0), (0xFF00, 0), (0xFFFF, 0), (0xFFFF, 0xFFFF)], [9, 1, 1, 1], k=3)
        return Vec(value.type, value.data.shadowed(np.array(rows, np.uint16)))

    assert check(MOVES[name], [[some(), some()] for _ in range(200)]) > 0


def test_a_pointer_never_strays_into_another_buffer():
    memory = vt.buffer(range(4))
    offsets = [0, -4, 2**35 - 1, 2**35, -(2**35), -(2**35) - 1, 2**36, 2**63 - 1]
    assert check(advance, [[memory.pointer, vt.vec(n, "i64")] for n in offsets]) == 0.5


@pytest.mark.parametrize("part", slow_except([0], range(24)))
@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_intrinsics_give_what_the_hardware_gave(isa, part):
    records = [*recorded.read(isa).values()][part::24]
    with plainly() as runner:
        for record in records:
            assert model.first_mismatch(record, range(0, len(record.checksums), 7)) is None
    assert runner.by_recipe < sum(len(record.checksums) / 7 for record in records) / 2


@pytest.mark.parametrize("seed", slow_except(llvm.RECORDED_SEEDS[:4], llvm.RECORDED_SEEDS))
def test_programs_print_what_lli_printed(seed):
    output = Runner().output(vt.read_llvm(llvm_programs.random_program(seed)))
    assert llvm.digest(output) == json.loads(llvm.RECORDED.read_text())["outputs"][seed]


@pytest.mark.parametrize("seed", slow_except(mlir.RECORDED[:4], mlir.RECORDED))
def test_programs_print_what_mlir_runner_printed(seed):
    output = Runner().output(vt.read_mlir(mlir_programs.random_program(seed)))
    assert mlir.checksum(output) == json.loads(mlir.FILE.read_text())["checksums"][seed]
