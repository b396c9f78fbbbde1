"""Random lanes, biased to the values on which arithmetic goes wrong.

Lanes are bit patterns in uint64. The stream of numpy's RandomState is frozen, so a seed gives the
same lanes on every machine, and the recorded results need not hold their inputs.
"""

from functools import cache

import numpy as np

from tests.differential.prototypes import element_bits

FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
FLAVOURS = 8


def random_lanes(random, element, flavours, count):
    """A row of `count` lanes for each flavour. A flavour's row is all of one kind, or a mix."""
    bits = element_bits(element)
    shape = (len(flavours), count)
    noise = random.randint(0, 2**64, shape, np.uint64)
    kinds = (_float_kinds if element in FRACTION_BITS else _integer_kinds)(element, noise)
    mixed = random.randint(0, len(kinds), shape, np.int64)
    choice = np.where(flavours[:, None] < len(kinds), flavours[:, None], mixed)
    return np.choose(choice, kinds) & np.uint64(2**bits - 1)


def _pick(pool, noise):
    return pool[((noise >> np.uint64(32)) % np.uint64(len(pool))).astype(np.int64)]


def _integer_kinds(element, noise):
    extremes, boundaries = _integer_pools(element_bits(element))
    small = noise % np.uint64(72)  # table indices and shift counts, in range and just past it
    return [noise, _pick(extremes, noise), _pick(boundaries, noise), small]


@cache
def _integer_pools(bits):
    top = 2 ** (bits - 1)
    extremes = [0, 1, -1, top, top, top - 1, top + 1]
    powers = [2**k for k in (3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 63) if k < bits]
    boundaries = [sign * (p + step) for p in powers for step in (-1, 0, 1) for sign in (1, -1)]
    return [np.array([n % 2**64 for n in pool], np.uint64) for pool in (extremes, boundaries)]


def _float_kinds(element, noise):
    bits, fraction = element_bits(element), FRACTION_BITS[element]
    one, infinity, *pools = _float_pools(bits, fraction)
    sign = (noise & np.uint64(1)) << np.uint64(bits - 1)
    payload = (noise >> np.uint64(1)) & np.uint64(2**fraction - 1)
    exponent = ((noise >> np.uint64(61)) << np.uint64(fraction)) + np.uint64(one)
    nan = np.uint64(infinity | 1) | payload  # quiet and signalling alike
    edges, ties, ends = (_pick(pool, noise) for pool in pools)
    often_nan = np.where(noise >> np.uint64(62), nan, edges)
    return [noise, *(sign | kind for kind in (edges, often_nan, ties, ends, exponent | payload))]


@cache
def _float_pools(bits, fraction):
    unit = 2**fraction
    infinity = 2 ** (bits - 1) - unit
    one = infinity // 2 // unit * unit
    edges = [0, 0, 0, 1, unit - 1, unit, infinity, infinity, infinity - 1, one, one - unit]
    edges += [one + unit // 2, one + unit + unit // 4, one - unit - 1]  # 1.5, 2.5, just under 0.5
    limits = [one + k * unit for k in (fraction, 15, 16, 31, 32, 63, 64)]
    edges += [limit - step for limit in limits if limit < infinity for step in (0, 1)]
    if bits == 32:  # halfway between two bf16 or f16 numbers, and the ends of f16
        edges += [one + 0x8000, one + 0x18000, one + 0x1000, 0x477FF000, 0x33000000, 0x387FE000]
    # The product of the first two is a tie, which only a fused add of the third can break.
    half = (fraction + 1) // 2
    tiny = max(one - 3 * fraction * unit, 1)
    ties = [one + (unit >> half), one + (unit >> (fraction + 1 - half)), tiny]
    ends = [0, 0, 0, 0, infinity, infinity, infinity | unit // 2]  # so that these meet each other
    return one, infinity, *(np.array(pool, np.uint64) for pool in (edges, ties, ends))
