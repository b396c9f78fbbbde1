"""`shortest` is true: no other way of making programs comes up with a shorter one."""

import itertools
import random

import numpy as np
import pytest

import vectutor as vt
from tests.search.shuffles import (
    FORMS,
    Shuffle,
    Z,
    llc_counts,
    patterned_shuffles,
    random_shuffles,
)
from vectutor import neon, x86
from vectutor.search.shuffles.moves import ANY, JUNK, ZERO, Pattern, RegisterKind
from vectutor.search.shuffles.patterns import search
from vectutor.search.shuffles.programs import solve
from vectutor.search.shuffles.targets import TARGETS, moves_of
from vectutor.support.types import U8

A, B, ZEROS = (0, 1, 2, 3), (4, 5, 6, 7), (Z,) * 4
FOURS = [*itertools.product(range(4), repeat=4)]
# From Intel's manual, and not from the model.
PLAIN = {
    "_mm_unpacklo_ps": lambda a, b: (a[0], b[0], a[1], b[1]),
    "_mm_unpackhi_ps": lambda a, b: (a[2], b[2], a[3], b[3]),
    "_mm_movehl_ps": lambda a, b: (b[2], b[3], a[2], a[3]),
    "_mm_move_ss": lambda a, b: (b[0], *a[1:]),
}


def sse_on_four_lanes(a, b):
    yield from (each(a, b) for each in PLAIN.values())
    yield from ((a[i], a[j], b[k], b[m]) for i, j, k, m in FOURS)
    yield from itertools.product(*zip(a, b, strict=True))
    yield from ((*a, *b, *ZEROS)[n : n + 4] for n in range(9))
    yield from ((*ZEROS, *a)[n : n + 4] for n in range(4))
    for lane, place in itertools.product(b, range(4)):
        yield from itertools.product(*[(x, Z) for x in (*a[:place], lane, *a[place + 1 :])])


def brute_force(calls, depth):
    """The fewest steps to each value, over every program, with values used again."""
    fewest, programs = {A: 0, B: 0}, {frozenset([A, B])}
    for count in range(1, depth + 1):
        longer = set()
        for values in programs:
            pairs = itertools.product(values, repeat=2)
            for made in {ZEROS, *itertools.chain(*itertools.starmap(calls, pairs))} - values:
                fewest.setdefault(made, count)
                if count < depth:
                    longer.add(values | {made})
        programs = longer
    return fewest


def test_no_program_of_sse_on_four_lanes_beats_it():
    fewest = brute_force(sse_on_four_lanes, 2)
    goals = random.Random(0).sample([*itertools.product([*range(8), Z], repeat=4)], 120)
    for picks in goals:
        found = vt.find(Shuffle("f32", 4, 2, picks).program(), target="sse4")
        assert found.shortest and found.count <= fewest[picks]
    assert {fewest.get(picks) for picks in goals} == {1, 2}


def test_with_few_instructions_it_agrees_with_brute_force():
    fewest = brute_force(lambda a, b: [each(a, b) for each in PLAIN.values()], 4)
    for count in (1, 2, 3, 4):
        goals = sorted((picks for picks in fewest if fewest[picks] == count), key=str)
        for picks in random.Random(count).choices(goals, k=12):
            goal = Shuffle("f32", 4, 2, picks).program()
            found = solve(goal, "sse4", allowed=lambda each: each.name in PLAIN)
            assert found.at_least == count
            assert found.count == count or count == 4  # so far it has tried every program


def random_call(move, values, chance, picks):
    """What a move gives for some operands; None if there are none of the right kinds."""
    operands = []
    for kind in move.operands:
        usable = [v for v in values if v.register.is_scalar == kind.is_scalar]
        usable = [v for v in usable if v.register.size >= kind.size]
        if not usable:
            return None
        operands.append(chance.choice([*usable, *usable[-1:] * 2]))
    content, routes = move.content(operands), chance.choice(move.every_route)
    made = []
    for i in range(move.result.size):
        options = [picks[i // move.cell] % len(routes)]
        if move.zeros:
            options = [k for k, own in enumerate(move.zeros) if (content[own[i]] == ZERO).all()]
        made.append(content[routes[options[0], i]] if options else JUNK)
    return Pattern.of(move.result, made, ZERO)


def random_program(target, size, length, constants_free, chance):
    """The inputs and the result of a program of this count, if no quick search beats it."""
    inputs = Pattern.numbered([RegisterKind(size)] * 2)
    moves = [move for move in moves_of(target) if not move.order]
    moves += [move for move in moves if move.result.size == size and ZERO not in move.routes] * 3
    while True:
        values, count = [*inputs], 0
        if chance.random() < 0.3:
            values, count = [Pattern.of(RegisterKind(64), (), ZERO), *inputs], not constants_free
        while count < length:
            move, picks = chance.choice(moves), chance.choices(range(999), k=64)
            if made := random_call(move, values, chance, picks):
                values.append(made)
                count += 1 + len(move.controls) * (not constants_free)
        wanted = values[-1].bytes[:size].replace(bytes([JUNK]), bytes([ANY]))
        if count == length and values[-1].register == inputs[0].register:
            goal = Pattern.of(RegisterKind(size), wanted)
            easy = search(goal, inputs, target, U8, constants_free=constants_free, quick=True)
            if easy.count is None or easy.count >= length:
                return inputs, goal


@pytest.mark.parametrize("constants_free", [False, True])
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("sse4", 16),
        pytest.param("avx2", 32, marks=pytest.mark.slow),
        pytest.param("avx512", 64, marks=pytest.mark.slow),
    ],
)
def test_it_never_rules_out_a_program_that_exists(name, size, constants_free):
    chance = random.Random(name)
    for length in [1, 2, 2, 3, 3, 3][: 3 if constants_free or name == "avx512" else 6] * 2:
        inputs, goal = random_program(TARGETS[name], size, length, constants_free, chance)
        best = search(goal, inputs, TARGETS[name], U8, constants_free=constants_free)
        assert best.at_least <= length
        wanted = np.array([*goal.bytes])
        assert ((wanted == [*best.term.holds.bytes]) | (wanted == ANY)).all()


def test_a_constant_that_serves_twice_is_not_ruled_out():
    """pshufb and pblendvb can both read the top bits of one constant, for a count of three."""
    idx = vt.vec([9, -1, 4, -1, -1, 0, 15, 2, -1, 7, 7, -1, 1, 12, -1, 3], "i8")
    a, b = vt.vec(range(16), "i8"), vt.vec(range(16, 32), "i8")
    found = vt.find(
        lambda a, b: x86._mm_blendv_epi8(x86._mm_shuffle_epi8(a, idx), b, idx), a, b, target="sse4"
    )
    assert found.at_least <= 3


def low_half(v):
    return x86._mm256_zextsi128_si256(x86._mm256_castsi256_si128(v))


INDICES = vt.vec([3, 5, 0, 7, 2, 1, 6, 1], "i32")
WITH_A_ZERO = vt.vec([5, 10, 0, 7, 10, 2, 6, 1], "i32")  # 10 is lane 2 of the second table
SOME_BYTES = vt.vec([-(i in (2, 29)) for i in range(32)], "i8")


def with_its_own_cut(a, _):
    t = x86._mm256_shuffle_epi32(a, 0x1B)
    return x86._mm256_unpacklo_epi16(t, low_half(t))


@pytest.mark.parametrize(
    ("target", "count", "trick"),
    [
        ("avx2", 1, lambda a, b: x86._mm256_unpacklo_epi8(a, low_half(b))),
        ("avx2", 2, lambda a, _: x86._mm256_permutevar8x32_epi32(low_half(a), INDICES)),
        ("avx2", 2, lambda a, _: low_half(x86._mm256_permutevar8x32_epi32(a, INDICES))),
        ("avx2", 2, with_its_own_cut),
        (
            "avx2",
            3,
            lambda a, b: x86._mm256_blendv_epi8(
                low_half(a), x86._mm256_alignr_epi8(a, b, 8), SOME_BYTES
            ),
        ),
        ("avx512", 2, lambda a, _: x86._mm256_permutex2var_epi32(a, WITH_A_ZERO, WITH_A_ZERO)),
        ("sse4", 2, lambda a, b: x86._mm_insert_epi64(a, x86._mm_extract_epi8(b, 5), 1)),
    ],
)
def test_it_knows_where_zeros_come_for_nothing(target, count, trick):
    a = vt.vec(range(4 if target == "sse4" else 8), "i32")
    assert vt.find(trick, a, a, target=target).count <= count


def test_it_does_not_rule_out_what_neon_does_by_widening_arithmetic():
    a = vt.vec(range(8), "u8")
    found = vt.find(lambda a, b: neon.vaddw_u8(neon.vshll_n_u8(b, 8), a), a, a, target="neon")
    assert found.at_least <= 2


def test_a_merge_counts_among_the_moves():
    """With no shuffles, it takes two shifts and an `or` to swap the bytes of each word."""
    turned = Shuffle("u8", 16, 1, tuple(i ^ 1 for i in range(16))).program()
    found = solve(turned, "sse4", allowed=lambda each: each.kind in ("shift", "logic"))
    assert (found.count, found.shortest) == (3, True)


@pytest.mark.differential
@pytest.mark.parametrize(
    ("target", "element", "lanes"), [f for f in FORMS if f[2] <= 8 or f[0] == "sse4"]
)
def test_llc_is_never_shorter(target, element, lanes):
    shuffles = [*random_shuffles(element, lanes, 2, 7), *patterned_shuffles(element, lanes, 4, 7)]
    for shuffle, theirs in zip(shuffles, llc_counts(shuffles, target), strict=True):
        assert vt.find(shuffle.program(), target=target).count <= theirs, shuffle


@pytest.mark.differential
def test_nor_where_it_blends_first_or_merges_four_lookups():
    picks = (
        "52 55 18 60 50 z 50 7 39 52 43 55 5 43 4 14 24 z 48 62 4 36 15 z 18 17 51 39 23 33 7 47"
    )
    shuffles = [
        Shuffle("u16", 16, 2, (0, 1, 18, 3, Z, 18, Z, Z, Z, 9, Z, 11, 22, 24, 5, 15)),
        Shuffle("u8", 32, 2, tuple(each if each == Z else int(each) for each in picks.split())),
    ]
    for shuffle, theirs in zip(shuffles, llc_counts(shuffles, "avx2"), strict=True):
        assert vt.find(shuffle.program(), target="avx2").count <= theirs, shuffle
