"""The words that people search with, and ours for the same things."""

import re
from functools import cache
from typing import NamedTuple

# Their phrases, and ours: those of a name, a meaning or one of the MOVEMENTS. After "~" come those
# of what the thing is built from, where an instruction set has nothing that does it outright.
_SYNONYMS = {
    "popcount, popcnt, population count, hamming weight, bit count, count set bits, count ones, "
    "number of set bits": "count bits ~ in a table",
    "lzcnt, leading zeros": "leading zeros",
    "sign extend, sign extension, sext": "sign bit fill",
    "zero extend, zero extension, zext": "zeros fill ~ extend with zeros",
    "extend, promote, upcast": "widen",
    "demote, downcast, truncate": "narrow, towards zero",
    "horizontal sum, horizontal add, hsum, sum, total": "sum across, horizontal add ~ add pairs, "
    "sum, add neighbouring, reduction",
    "horizontal, reduction, reduce": "across, horizontal ~ reduce",
    "prefix sum, cumulative sum, cumsum, running total": "running total ~ shift bytes, window",
    "splat, broadcast, replicate, repeat, duplicate, fill": "broadcast, dup, set1 ~ duplicate",
    "rotate, rotation, roll, rol, ror": "rotate ~ and insert",
    "reverse, flip, mirror, backwards": "reverse",
    "byteswap, byte swap, swap bytes, bswap, endian, endianness": "byteswap",
    "swap, exchange": "swap",
    "deinterleave, de interleave, unzip, aos to soa, planar, split channels": "deinterleave",
    "interleave, zip, soa to aos": "interleave",
    "transpose": "transpose ~ interleave",
    "shuffle, permute, permutation, swizzle, reorder, rearrange": "shuffle, permute, table lookup",
    "lookup, look up, lut": "in a table",
    "concatenate, concat, merge": "combine, join, blend",
    "blend, select, conditional, ternary, if else": "blend, select",
    "left pack, pack left, compact, filter": "compress ~ permute across by index",
    "movemask, bitmask, sign bits, msb": "top bit of every ~ shift and narrow",
    "clamp, clip": "saturate ~ keep the larger, keep the smaller",
    "max, maximum": "max, larger, largest",
    "min, minimum": "min, smaller, smallest",
    "abs, absolute value, magnitude": "absolute value",
    "sad": "sum of differences, accumulate difference",
    "bitwise or": "orr, set in either",
    "xor, exclusive or": "xor, eor",
    "andnot, and not, clear bits": "andnot, bic",
    "mean": "average",
    "negate, negative": "change the sign, negate",
    "not, complement": "invert",
    "equality, equal, same, match": "equal",
    "greater than, less than, comparison": "compare",
    "multiplication, product, times": "multiply, product",
    "carryless, clmul, polynomial": "carry less, polynomial",
    "vnni": "take dot products",
    "division": "divide",
    "fma, mac, multiply add, multiply accumulate": "fused multiply add, multiply accumulate",
    "floor": "round each lane down",
    "ceil, ceiling": "round each lane up",
    "bitcast, type pun": "reinterpret",
    "float to int, float to integer": "to integer",
    "int to float, integer to float": "to float",
    "extract, get lane, get element": "extract, get lane",
    "insert, set lane, set element": "insert, set lane",
    "aligned": "must be aligned",
    "unaligned, misaligned": "need not be aligned",
    "non temporal, nontemporal": "bypassing the cache",
    "variable shift": "own count",
}
# These say where to look, and not what for: each stands for facts about an instruction.
_QUALIFIERS = {
    "x86, intel": "x86",
    "sse, sse2, sse3, ssse3, sse4, sse4.1, sse4.2, xmm": "x86 128 before-avx512",
    "avx, avx2, ymm": "x86 256 before-avx512",
    "avx512, avx 512, zmm": "x86 512",
    "neon, arm, arm64, aarch64, armv8": "neon",
    "mlir": "vector",
    "float, single precision, f32": "f32",
    "double, double precision, f64": "f64",
    "half precision, fp16": "f16",
    "int, integer": "integer",
    "unsigned": "unsigned",
    "byte, char": "integer 8",
    "word, short": "integer 16",
    "dword": "integer 32",
    "qword": "integer 64",
    **{f"{n} bit, {n}bit": f"{n}" for n in (8, 16, 32, 64, 128, 256, 512)},
    **{f"int{n}, int {n}, int{n}_t, i{n}, s{n}": f"i{n} {n}" for n in (8, 16, 32, 64)},
    **{f"uint{n}, uint{n}_t, u{n}": f"u{n} {n}" for n in (8, 16, 32, 64)},
    **{
        f"m{n}{letter}, __m{n}{letter}": f"x86 {n} {lanes}"
        for n in (128, 256, 512)
        for letter, lanes in (("", "f32"), ("d", "f64"), ("i", "integer"))
    },
}
_FILLER = """a an the of in into on to for from with without by as at and or but is are it its i my
how what which can do does get use using way best fast fastest most efficient efficiently possible
method calculate compute perform implement equivalent emulate instruction intrinsic function
operation simd c c++ vector register variable value element type two all each other that"""


class Idea(NamedTuple):
    """One term of a query. Its phrases are `stemmed`."""

    typed: str
    same: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    facts: frozenset[str] = frozenset()  # of a qualifier


@cache
def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(ing|ion|ed|es|e|ally|al|(?<!s)s)$", "", word)


def stemmed(text: str) -> str:
    """Without endings or punctuation, so that "saturate" is found in "saturating,"."""
    words = (word.strip(".") for word in re.split(r"[\s,;:?()/'-]+", text.lower()))
    return " ".join(_stem(word) for word in words if word)


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(stemmed, listed.split(","))))


@cache
def _known() -> dict[str, Idea]:
    known: dict[str, Idea] = {}
    for theirs, ours in _SYNONYMS.items():
        same, _, related = map(_phrases, ours.partition("~"))
        known |= {phrase: Idea(phrase, same, related) for phrase in _phrases(theirs)}
    for theirs, facts in _QUALIFIERS.items():
        known |= {each: Idea(each, facts=frozenset(facts.split())) for each in _phrases(theirs)}
    return known


def terms(query: str) -> list[Idea]:
    """Each word, or the longest phrase that we know. Filler counts only if nothing else does."""
    words, found = stemmed(query).split(), []
    while words:
        phrases = (" ".join(words[:count]) for count in (4, 3, 2, 1))
        found.append(next(filter(None, map(_known().get, phrases)), Idea(words[0])))
        del words[: len(found[-1].typed.split())]
    filler = stemmed(_FILLER).split()
    telling = [term for term in found if term.typed not in filler]
    return list(dict.fromkeys(telling if any(not term.facts for term in telling) else found))
