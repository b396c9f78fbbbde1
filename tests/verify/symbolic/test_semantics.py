"""Each primitive's Z3 meaning against its numpy meaning."""

import itertools
from functools import partial

import numpy as np
import pytest

import vectutor as vt
from tests.verify.symbolic.formulas import check_formulas
from vectutor.core import access, arithmetic, lifetime, moves
from vectutor.core.instruction import instruction
from vectutor.core.origin import POISON, UNDEFINED, ZERO, Data
from vectutor.core.parameters import Operand
from vectutor.core.primitive import Primitive
from vectutor.core.value import Vec, constant, filled
from vectutor.support.types import Element, Type
from vectutor.verify.assumptions import nodes
from vectutor.verify.symbolic import semantics
from vectutor.verify.symbolic.liberties import LEFT_OPEN
from vectutor.verify.testing.samples import Sampler, edges

INTEGERS = ["i1", "s1", "i8", "u8", "i12", "u16", "i32", "i64", "u64"]
FLOATS = ["f16", "bf16", "f32", "f64"]
ON_INTEGERS = ["add", "sub", "mul", "div", "rem", "bit_and", "bit_or", "bit_xor", "shl", "shr"]
ON_FLOATS = {
    **{name: (getattr(arithmetic, name), 2) for name in ("fadd", "fsub", "fmul", "fdiv")},
    "fsqrt": (arithmetic.fsqrt, 1),
    "fma": (arithmetic.fma, 3),
    **{m: (partial(arithmetic.fround, mode=m), 1) for m in ("nearest", "down", "up", "zero")},
}


def zeros(element, *shape):
    type = Type.of(element, *shape)
    return Vec(type, Data.filled(type, ZERO))


def program_of(body, *examples):
    parameters = tuple(Operand(f"x{i}") for i in range(len(examples)))
    declared = instruction("test", *parameters)(body)
    return vt.program(lambda *operands: declared(*operands), *examples)


def on_edges(body, element, operands, most=150, circuits=False):
    """On every combination of edge values, or a seeded choice of them."""
    values = np.unique(edges(Element.named(element)))
    rows = np.array(list(itertools.product(values, repeat=operands)), values.dtype)
    inputs = [tuple(row[:, None]) for row in np.random.default_rng(0).permutation(rows)[:most]]
    program = program_of(body, *[zeros(element)] * operands)
    assert check_formulas(program, lambda _: inputs, circuits=circuits) == (len(inputs), 0)


def on_samples(body, *examples, count=40):
    program = program_of(body, *examples)
    return check_formulas(program, lambda signature: itertools.islice(Sampler(signature), count))


@pytest.mark.parametrize("element", INTEGERS)
def test_integer_arithmetic(element):
    names = [*ON_INTEGERS, "eq", "lt"]
    on_edges(lambda a, b: [getattr(arithmetic, name)(a, b) for name in names], element, 2, 500)


@pytest.mark.parametrize("element", ["i8", "u8", "i12", "i64"])
def test_integer_arithmetic_with_a_constant(element):
    """These are simplified before Z3 sees them."""
    type = Type.of(element)
    known = [Vec(type, Data.marked(bits[None])) for bits in np.unique(edges(type.element))]
    operations = [getattr(arithmetic, name) for name in (*ON_INTEGERS, "eq", "lt")]

    def body(a):
        return [f(*pair) for f in operations for k in known for pair in ((a, k), (k, a))]

    on_edges(body, element, 1)


@pytest.mark.parametrize("element", ["bf16", "f64"])
def test_float_comparisons(element):
    on_edges(lambda a, b: (arithmetic.eq(a, b), arithmetic.lt(a, b)), element, 2, 1300)


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("name", ON_FLOATS)
def test_float_arithmetic_under_each_rule_for_nans(name, element):
    function, operands = ON_FLOATS[name]
    rules = "x86", "arm", "any"
    on_edges(lambda *x: [function(*x, nan=rule) for rule in rules], element, operands, 200)
    on_edges(function, element, operands, 40, circuits=True)


def test_arm_fma_of_zero_and_infinity_with_a_nan():
    triples = itertools.product([0, 0x7F800000], [0x80000000, 0xFF800000], [0x7FC00001, 0x7F800001])
    rows = np.array(list(triples), np.uint32)
    program = program_of(partial(arithmetic.fma, nan="arm"), *[zeros("f32")] * 3)
    assert check_formulas(program, lambda _: (tuple(row[:, None]) for row in rows)) == (8, 0)


@pytest.mark.parametrize("element", INTEGERS + FLOATS)
def test_conversions(element):
    def body(a):
        return [arithmetic.convert(a, new) for new in INTEGERS + FLOATS]

    on_edges(body, element, 1)
    on_edges(lambda a: [arithmetic.convert(a, new) for new in FLOATS], element, 1, circuits=True)


def test_a_zero_under_a_sum_that_began_from_zero():
    on_edges(lambda a, b: [(a + 0) + (b + 0), a + (b + 0)], "f32", 2, 1300)


def spotted(mask, a, marker=UNDEFINED):
    return moves.select(mask, a, filled(Type(a.element), marker))


@pytest.mark.parametrize("element", ["i8", "u8", "i12"])
def test_arithmetic_on_undefined_bits_and_poison(element):
    def body(a, b, a_unknown, b_unknown, mask):
        anything = filled(a.type, UNDEFINED)
        a = spotted(mask, a ^ (a_unknown & anything), POISON)
        b = b ^ (b_unknown & (b_unknown >> 1) & anything)
        results = [getattr(arithmetic, name)(a, b) for name in (*ON_INTEGERS, "eq", "lt")]
        results += [arithmetic.shr(a, b & 3), moves.select(a < b, a, b)]
        results += [arithmetic.convert(a, new) for new in ("i1", "i32", "f32")]
        return [*results, moves.poison_where(a < b, b, "")]

    examples = [zeros(element, 4)] * 4 + [vt.vec([1, 1, 1, 0], "i1")]
    assert on_samples(body, *examples) == (40, 0)


@pytest.mark.parametrize("marker", [UNDEFINED, POISON])
def test_moves_carry_undefined_bits(marker):
    def body(mask, a, index):
        a = spotted(mask, a, marker)
        words = moves.bitcast(a, "u32")
        return (
            moves.move(lambda ids: [ids[3], ZERO, UNDEFINED, ids[0]], a),
            moves.bitcast(words[::-1], "u16"),
            moves.bitcast(words + 1, "u8"),
            moves.bitcast(a, "i1"),
            moves.bitcast(a[:6], "i12"),
            moves.bitcast(spotted(mask, mask), "u8"),
            moves.select(a > 9, a, index),
            moves.lookup(a, index),
            moves.lookup(index, a & 7),
            moves.lookup(a[:5], constant([0, 4, 5, -1], "i8")),
            moves.freeze(words),
        )

    examples = vt.vec([1] * 7 + [0], "i1"), vt.vec(range(8), "u8"), zeros("u8", 8)
    assert on_samples(body, *examples) == (40, 0)


def test_require():
    def body(mask, a):
        moves.require(spotted(mask, a) != 1, "is one")

    assert min(on_samples(body, vt.vec([1, 1], "i1"), vt.vec([2, 3], "u8"))) > 0


@pytest.mark.parametrize("memory", ["u8", "u16", "f32", "i64"])
@pytest.mark.parametrize("lane", ["i1", "u8", "u32", "f64"])
def test_gather_and_scatter_at_any_byte(memory, lane):
    def body(x, offsets, mask, value):
        before = access.gather(x, offsets, mask, value)
        access.store(x + 1, value[0])
        access.scatter(x, offsets[::-1], mask, value)
        return before, access.gather(x, offsets, mask, value), access.load(x + 2, Type.of("u16"))

    x = vt.buffer(range(24 // Element.named(memory).size), memory)
    examples = x, vt.vec([3, 9, 4], "i8"), vt.vec([1, 0, 1], "i1"), vt.vec([1, 0, 1], lane)
    assert min(on_samples(body, *examples, count=30)) > 0


@pytest.mark.parametrize(("align", "allowed"), [(1, 9), (4, 3)])
def test_each_offset_around_a_buffer(align, allowed):
    def body(x, offset):
        return access.load(access.advance(x, offset), Type.of("u32"), align)

    program = program_of(body, vt.buffer(range(3), "u32"), zeros("i8"))
    memory, offsets = np.array([1, 2, 3], np.uint32), np.arange(-5, 15).astype(np.uint8)
    inputs = [(memory, offset[None]) for offset in offsets]
    assert check_formulas(program, lambda _: inputs) == (allowed, 20 - allowed)


def test_pointers_into_two_buffers_aligned_and_astray():
    def body(x, y, mask, offsets):
        pointers = access.advance(moves.select(mask, x, y), offsets)
        access.scatter(pointers, 0, True, offsets.view("u8")[:2], align=2)
        addresses = moves.bitcast(pointers, "i64")
        null = moves.bitcast(constant(0, "i64"), x.element)
        return access.gather(null, addresses, mask, constant(7, "u8", (2,)))

    buffers = vt.buffer(range(8), "u8"), vt.buffer(range(5), "u8")
    assert min(on_samples(body, *buffers, vt.vec([1, 0], "i1"), vt.vec([2, 4], "i64"))) > 0


def test_a_pointer_that_leaves_its_window_is_undefined():
    def body(x, offset):
        return access.load(access.advance(access.advance(x, offset), -offset), Type.of("u8"))

    program = program_of(body, vt.buffer([5], "u8"), zeros("i64"))
    offsets = np.array([2**35 - 1, 2**35, -(2**35), -(2**35) - 1, 2**36]).view(np.uint64)
    inputs = [(np.array([5], np.uint8), offset[None]) for offset in offsets]
    assert check_formulas(program, lambda _: inputs) == (2, 3)


def test_allocated_memory_starts_undefined():
    def body(index):
        room = lifetime.allocate(
            lifetime.Allocation(Element.named("u16"), None, None, "heap"), constant(4, "i64")
        )
        access.scatter(room, index, True, index)
        return access.load(room, Type.of("u32", 2))

    assert min(on_samples(body, vt.vec(3, "u8"))) > 0


def test_memory_that_is_released_and_renewed():
    def body(x, y):
        room = lifetime.allocate(
            lifetime.Allocation(Element.named("u8"), None, None, "heap"), constant(2, "i64")
        )
        access.store(room, y)
        lifetime.release(room)
        lifetime.renew(room)
        access.store(room + 1, y)
        both = access.load(room, Type.of("u8", 2))
        lifetime.release(room)
        return both, access.gather(room, 0, x, y)

    assert min(on_samples(body, vt.vec(0, "i1"), vt.vec(3, "u8"))) > 0


def test_every_primitive_of_the_core_has_a_formula():
    special = {*LEFT_OPEN, moves.LOOKUP, moves.REQUIRE, access.GATHER, access.SCATTER}
    known = {*semantics.ARITHMETIC, *semantics.MOVES, *special}
    known |= {lifetime.ALLOCATE, lifetime.RELEASE, lifetime.RENEW, lifetime.EXPOSE}
    modules = vars(moves) | vars(arithmetic) | vars(access) | vars(lifetime)
    assert {each for each in modules.values() if isinstance(each, Primitive)} <= known
    functions = [getattr(arithmetic, name) for name in ON_INTEGERS]
    program = program_of(lambda a: [f(a, a) for f in functions], zeros("i8"))
    assert {node.primitive for node in nodes(program)} <= known
