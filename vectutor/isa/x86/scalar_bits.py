"""BMI and CRC32, which work on ordinary integers, and often on the masks that vectors give."""

import operator
from functools import partial

import numpy as np

from vectutor.core.arithmetic import convert
from vectutor.core.notation import written
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import concatenate, fold_halves, shift_left, shift_right, zeros
from vectutor.support.types import U64

from .forms import UNSIGNED, X86, forms

family = partial(X86.family, kind="logic")

_CASTAGNOLI = 0x82F63B78  # CRC-32C's polynomial, with its bits reversed

NUMBERS = [form | {"width": form["bits"]} for form in forms(UNSIGNED, 128)]


def _places(a: Value) -> Value:
    return constant(np.arange(a.element.bits), a.element)


def _spread(a: Value) -> Value:
    """A lane for each bit."""
    return shift_right(a, _places(a)) & 1


def _set_below(bits: Value) -> Value:
    """For each bit, how many below it are set: a prefix sum, by doubling."""
    total = bits
    for step in (1 << n for n in range(len(bits).bit_length() - 1)):
        total += concatenate(zeros(total[:step].type), total[:-step])
    return total - bits


@family("{T} _pext_u{bits}({T} a, {T} selector)", "pext", NUMBERS[2:])
def extract_bits(a: Value, selector: Value) -> Value:
    """Compress bits: pack those that the second number selects at the low end, with zeros above.

    bit i of r = the bit of a at the place of selector's i-th set bit
    """
    on = _spread(selector)
    packed = fold_halves(operator.or_, shift_left(_spread(a) & on, _set_below(on)))
    return written("pext", packed, a, selector)


@family("{T} _pdep_u{bits}({T} a, {T} selector)", "pdep", NUMBERS[2:])
def deposit_bits(a: Value, selector: Value) -> Value:
    """Expand bits: deposit the low ones where the second number has its set bits; the rest are 0.

    the bit of r at the place of selector's i-th set bit = bit i of a
    """
    on = _spread(selector)
    placed = shift_left(shift_right(a, _set_below(on)) & on, _places(a))
    return written("pdep", fold_halves(operator.or_, placed), a, selector)


def _low_bits(a: Value, count: Value) -> Value:
    return a & ~shift_left(constant(a.element.highest, a.element), count & 0xFF)


@family("{T} _bzhi_u{bits}({T} a, {T} n)", "bzhi", NUMBERS[2:])
def zero_high_bits(a: Value, n: Value) -> Value:
    """Keep as many low bits as the low byte of the second number says, and zero the rest.

    r = a % 2**(n & 255)
    """
    return _low_bits(a, n)


@family("{T} __bextr_u{bits}({T} a, {T} control)", "bextr", NUMBERS[2:])
def extract_bit_field(a: Value, control: Value) -> Value:
    """Extract a field of bits: the second number's byte 0 is its start, and byte 1 its length.

    r = (a >> (control & 255)) % 2**(control >> 8 & 255)
    """
    return _low_bits(shift_right(a, control & 0xFF), control >> 8)


def _remainder(number: int, bits: int) -> int:
    for _ in range(bits):
        number = number >> 1 ^ _CASTAGNOLI * (number & 1)
    return number


@X86.family(
    "{R} _mm_crc32_u{bits}({R} crc, {T} v)",
    "crc32",
    [form | {"R": "{T}" if form["bits"] == 64 else "unsigned int"} for form in NUMBERS],
)
def checksum(crc: Value, v: Value, *, bits: int) -> Value:
    """Take {bits} more bits into a CRC-32C checksum.

    r = (crc & 0xFFFFFFFF) ^ v; then {bits} times: r = r >> 1 ^ (0x82F63B78 if r & 1 else 0)
    """
    # The remainder is linear, so it is the xor of those of the single bits.
    remainders = constant([_remainder(1 << place, bits) for place in range(64)], U64)
    mixed = convert(convert(crc, "u32"), U64) ^ convert(v, U64)
    total = convert(fold_halves(operator.xor, -_spread(mixed) & remainders), crc.element)
    return written(f"crc32_u{bits}", total, crc, v)
