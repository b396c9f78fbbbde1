"""Undefined bits and poison. Each rule is held against every value that the bits could have."""

import itertools
import operator

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector, x86
from vectutor.core import arithmetic, moves
from vectutor.core.origin import POISON, UNDEFINED, Data
from vectutor.core.value import Vec, filled
from vectutor.support.types import Type

BITS = 3
ALL = (1 << BITS) - 1
# Each lane of 0, 1 and undefined bits, as its value and its undefined bits.
LANES = [(v, u) for v, u in itertools.product(range(ALL + 1), repeat=2) if not v & u]
# For each primitive its meaning on numbers, and whether its rule calls no bit undefined needlessly.
MEANINGS = {
    "bit_and": (operator.and_, True),
    "bit_or": (operator.or_, True),
    "bit_xor": (operator.xor, True),
    "add": (operator.add, True),
    "sub": (operator.sub, True),
    "eq": (operator.eq, True),
    "lt": (operator.lt, True),
    "mul": (operator.mul, False),
    "shl": (lambda a, count: a << (count & ALL), False),
    "shr": (lambda a, count: a >> (count & ALL), False),
}


def partly(element, lanes):
    type = Type.of(element, len(lanes))
    bits, unknown = np.array(lanes, type.element.container).T
    return Vec(type, Data.marked(bits.copy()).shadowed(np.stack([unknown, 0 * unknown], axis=1)))


def possible(lane, signed):
    value, unknown = lane
    patterns = [bits for bits in range(ALL + 1) if bits & ~unknown == value]
    return [bits - (ALL + 1) * (signed and bits > ALL // 2) for bits in patterns]


def pairs_of(result):
    return list(zip(result.data.bits.tolist(), result.data.unknown.tolist(), strict=True))


@pytest.mark.parametrize("element", ["u3", "i3"])
@pytest.mark.parametrize("name", MEANINGS)
def test_a_defined_bit_is_the_same_whatever_the_undefined_ones_hold(name, element):
    meaning, is_exact = MEANINGS[name]
    pairs = list(itertools.product(LANES, repeat=2))
    result = getattr(arithmetic, name)(
        *(partly(element, side) for side in zip(*pairs, strict=True))
    )
    for pair, (bits, unknown) in zip(pairs, pairs_of(result), strict=True):
        choices = itertools.product(*(possible(lane, element == "i3") for lane in pair))
        outcomes = [meaning(a, b) & ALL for a, b in choices]
        varying = np.bitwise_or.reduce([each ^ outcomes[0] for each in outcomes])
        assert unknown == varying if is_exact else not varying & ~unknown
        assert bits == outcomes[0] & ~unknown


def test_shifts_products_and_conversions_keep_the_bits_that_are_defined():
    v = partly("u8", [(0x05, 0xF0)])
    assert pairs_of(v << 4) == [(0x50, 0)]
    assert pairs_of(v * 3) == [(0x0F, 0xF0)]
    assert pairs_of(v * 0) == [(0, 0)]
    assert pairs_of(vector.convert(v, "u16")) == [(0x05, 0x00F0)]
    assert pairs_of(vector.convert(v.view("i8"), "i16")) == [(0x05, 0xFFF0)]
    assert pairs_of(vector.convert(v, "f32")) == [(0, 0xFFFFFFFF)]
    assert pairs_of(v.view("i1")[2:6]) == [(1, 0), (0, 0), (0, 1), (0, 1)]


def test_an_undefined_condition_leaves_the_bits_on_which_both_choices_agree():
    unknown = filled(Type.of("i1"), UNDEFINED)
    assert pairs_of(vector.select(unknown, vt.vec([0b110], "u8"), [0b011])) == [(0b010, 0b101)]


def test_poison_is_not_masked_away_and_undef_is():
    undefined, poison = (filled(Type.of("u8", 2), marker) for marker in (UNDEFINED, POISON))
    assert repr(undefined & 0).endswith("[0, 0]")
    assert repr(poison & 0).endswith("[?, ?]")
    assert vector.select([1, 0], poison, undefined).data.poison.tolist() == [True, False]
    assert pairs_of(moves.freeze(poison)) == [(0, 0)] * 2


def test_the_open_half_of_a_wider_register_can_be_masked_off():
    wide = x86._mm256_castsi128_si256(vt.vec([1, 2, 3, 4]))
    kept = x86._mm256_and_si256(wide, vt.vec([-1] * 4 + [0] * 3 + [1]))
    assert repr(kept).endswith("[1, 2, 3, 4, 0, 0, 0, ?]")


def test_memory_keeps_undefined_bits_and_a_store_defines_them():
    memory = vt.buffer([7, 7, 7], "u8")
    vector.store(partly("u8", [(0x05, 0xF0), (0, 0xFF)]), memory)
    assert pairs_of(vector.load(memory, 3)) == [(0x05, 0xF0), (0, 0xFF), (7, 0)]
    memory[1] = 9
    assert pairs_of(memory.view("u16")[0]) == [(0x0905, 0x00F0)]
