"""SSE4.2's string compares. One instruction does the work; each name gives one of its results."""

import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vectutor.core.arithmetic import bit_and, bit_or, convert, eq, lt
from vectutor.core.moves import bitcast, broadcast, move, select
from vectutor.core.operators import unsigned
from vectutor.core.origin import ZERO
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import all_ones_where, fold_halves, larger, smaller
from vectutor.support.types import I1, I32, Element

from .forms import X86, forms
from .operations import fields, padded

_CHARACTERS = {"UBYTE": "u8", "UWORD": "u16", "SBYTE": "i8", "SWORD": "i16"}
_TESTS = {
    "EQUAL_ANY": "is one of the first's characters",
    "RANGES": "lies in one of the ranges that the first's pairs give",
    "EQUAL_EACH": "equals the first's at the same place",
    "EQUAL_ORDERED": "starts a copy of the first string, or of as much of it as fits",
}
_POLARITIES = {
    "POSITIVE": "",
    "NEGATIVE": ", and then every answer is inverted",
    "MASKED_POSITIVE": "",
    "MASKED_NEGATIVE": ", and then the answers within the string are inverted",
}
X86.macros.update(
    {f"_SIDD_{name}_OPS": n for n, name in enumerate(_CHARACTERS)}
    | {f"_SIDD_CMP_{name}": n << 2 for n, name in enumerate(_TESTS)}
    | {f"_SIDD_{name}_POLARITY": n << 4 for n, name in enumerate(_POLARITIES)},
    _SIDD_LEAST_SIGNIFICANT=0,
    _SIDD_MOST_SIGNIFICANT=0x40,
    _SIDD_BIT_MASK=0,
    _SIDD_UNIT_MASK=0x40,
)


class String(NamedTuple):
    characters: Value
    valid: Value  # the lanes before its end


class Outcome(NamedTuple):
    matches: Value  # for each character of b
    a: String
    b: String
    bit_6: int


def _any(lanes: Value) -> Value:
    return fold_halves(operator.or_, lanes)


def _all(lanes: Value) -> Value:
    return fold_halves(operator.and_, lanes)


def _string(register: Value, imm8: int, length: Value | None = None) -> String:
    characters = bitcast(register, [*_CHARACTERS.values()][imm8 & 3])
    lanes = len(characters)
    if length is not None:
        return String(characters, constant(range(lanes), "u32") < unsigned(abs(length)))
    up_to = constant(np.tri(lanes, dtype=bool), I1)
    return String(characters, ~_any(broadcast(characters == 0, up_to.shape) & up_to))


def _matches(a: String, b: String, test: str) -> Value:
    """In the tables, a row is a character of b and a column one of a."""
    column = b.characters[:, None]
    if test == "EQUAL_ANY":
        return _any(bit_and(eq(column, a.characters), a.valid)) & b.valid
    if test == "RANGES":
        outside = lt(column, a.characters[::2]) | lt(a.characters[1::2], column)
        return _any(bit_and(~outside, a.valid[1::2])) & b.valid
    if test == "EQUAL_EACH":
        return (a.valid & b.valid & (a.characters == b.characters)) | ~(a.valid | b.valid)
    places = np.add.outer(*[np.arange(len(a.valid))] * 2)
    is_past = places >= len(a.valid)
    ahead, valid = (move(lambda _: np.where(is_past, ZERO, places), each) for each in b)
    return _all(bit_or(eq(ahead, a.characters) & valid, ~a.valid) | constant(is_past, I1))


def _outcome(a: String, b: String, imm8: int) -> Outcome:
    _, test, polarity, last = fields(imm8, 2, 4)
    matches = _matches(a, b, [*_TESTS][test])
    if polarity & 1:
        matches = matches ^ b.valid if polarity & 2 else ~matches
    return Outcome(matches, a, b, last & 1)


def _index(found: Outcome) -> Value:
    lanes = len(found.matches)
    pick, neutral = (larger, 0) if found.bit_6 else (smaller, lanes)
    places = select(found.matches, constant(range(lanes), I32), constant(neutral, I32))
    return select(_any(found.matches), fold_halves(pick, places), constant(lanes, I32))


def _mask(found: Outcome) -> Value:
    if found.bit_6:
        return all_ones_where(found.matches, found.b.characters.element)
    bits = Element.integer(len(found.matches), signed=False)
    return padded(bitcast(found.matches, bits), 128 // bits.bits)


def _flag(test: Callable[[Outcome], Value]) -> Callable[[Outcome], Value]:
    return lambda found: convert(test(found), I32)


_FLAGS: dict[str, tuple[str, Callable[[Outcome], Value]]] = {
    "c": ("there is a match", lambda found: _any(found.matches)),
    "o": ("the character in lane 0 matches", lambda found: found.matches[0]),
    "s": ("the first string ends within its register", lambda found: ~found.a.valid[-1]),
    "z": ("the second string ends within its register", lambda found: ~found.b.valid[-1]),
    "a": (
        "there is no match and the second string fills its register",
        lambda found: ~_any(found.matches) & found.b.valid[-1],
    ),
}
RESULTS = table(
    "letter unit R give what",
    ("i", "i", "int", _index, "the lane of the first match, or with bit 6 of imm8 the last"),
    ("m", "m", "{V}", _mask, "a bit for each match, or with bit 6 of imm8 a lane of ones"),
    *(
        (letter, "i", "int", _flag(test), f"1 if {when}, else 0")
        for letter, (when, test) in _FLAGS.items()
    ),
)


def _describe(imm8: int) -> str:
    characters, test, polarity = (
        [*each.values()][field]
        for each, field in zip((_CHARACTERS, _TESTS, _POLARITIES), fields(imm8, 2, 3), strict=True)
    )
    return f"Here each {characters} of the second string matches if it {test}{polarity}."


@X86.family(
    "{R} _mm_cmpistr{letter}({V} a, {V} b, 0..255 imm8)",
    "pcmpistr{unit}",
    forms("u8", 128),
    RESULTS,
    kind="compare",
    detail=_describe,
)
def compare_strings(a: Value, b: Value, imm8: int, *, give: Callable[[Outcome], Value]) -> Value:
    """Compare two strings that each end at a zero, and give {what}.

    r = {what}
    imm8 is made of _SIDD_ constants. With no match, an index is the number of lanes.
    """
    return give(_outcome(_string(a, imm8), _string(b, imm8), imm8))


@X86.family(
    "{R} _mm_cmpestr{letter}({V} a, int la, {V} b, int lb, 0..255 imm8)",
    "pcmpestr{unit}",
    forms("u8", 128),
    RESULTS,
    kind="compare",
    detail=_describe,
)
def compare_strings_of_given_lengths(
    a: Value, la: Value, b: Value, lb: Value, imm8: int, *, give: Callable[[Outcome], Value]
) -> Value:
    """Compare two strings of the given lengths, and give {what}.

    r = {what}; the lengths are abs(la) and abs(lb)
    imm8 is made of _SIDD_ constants. With no match, an index is the number of lanes.
    """
    return give(_outcome(_string(a, imm8, la), _string(b, imm8, lb), imm8))
