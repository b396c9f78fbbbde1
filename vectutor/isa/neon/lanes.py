"""Single lanes, halves of registers, and the same bits under another type."""

import itertools
from functools import partial

from vectutor.core.moves import broadcast
from vectutor.core.value import Value
from vectutor.isa.lane_math import concatenate, with_lane

from .forms import EVERY_TYPE, NEON, NUMBERS, P128, POLYNOMIALS, forms

family = partial(NEON.family, kind="shuffle")

EVERY_FORM = forms(EVERY_TYPE)
REINTERPRETATIONS = [
    {**source, "target": target["t"], "R": target["V"], "into": target["element"]}
    for alike in (forms(EVERY_TYPE, 64), [*forms(EVERY_TYPE, 128), P128])
    for source, target in itertools.permutations(alike, 2)
]


@family("{V} vdup{q}_n_{t}({T} value)", "dup", EVERY_FORM, kind="set")
@family("{V} vmov{q}_n_{t}({T} value)", "dup", forms(f"{NUMBERS} {POLYNOMIALS}"), kind="set")
def broadcast_number(value: Value, *, lanes: int) -> Value:
    """Broadcast one number to every lane.

    r[i] = value
    """
    return broadcast(value, (lanes,))


@family("{V} vdup{q}_lane_{t}({D} a, 0..{last_d} lane)", "dup", EVERY_FORM)
@family("{V} vdup{q}_laneq_{t}({Q} a, 0..{last_q} lane)", "dup", EVERY_FORM)
def broadcast_lane(a: Value, lane: int, *, lanes: int) -> Value:
    """Broadcast one lane to every lane.

    r[i] = a[lane]
    """
    return broadcast(a[lane], (lanes,))


@family("{T} vget{q}_lane_{t}({V} a, 0..{last} lane)", "mov", EVERY_FORM)
@family("{T} vdup{reg}_lane{q}_{t}({V} a, 0..{last} lane)", "dup", forms(f"{NUMBERS} bf16 p8 p16"))
def get_lane(a: Value, lane: int) -> Value:
    """Extract one lane as a scalar.

    r = a[lane]
    """
    return a[lane]


@family("{V} vset{q}_lane_{t}({T} value, {V} a, 0..{last} lane)", "ins", EVERY_FORM)
def set_lane(value: Value, a: Value, lane: int) -> Value:
    """Insert a scalar into one lane; the other lanes keep their values.

    r[i] = value if i == lane else a[i]
    """
    return with_lane(a, lane, value)


COPIED = forms(EVERY_TYPE.replace(" f16", ""))


@family("{V} vcopy{q}_lane_{t}({V} a, 0..{last} lane1, {D} b, 0..{last_d} lane2)", "ins", COPIED)
@family("{V} vcopy{q}_laneq_{t}({V} a, 0..{last} lane1, {Q} b, 0..{last_q} lane2)", "ins", COPIED)
def copy_lane(a: Value, lane1: int, b: Value, lane2: int) -> Value:
    """Copy one lane of the second register into one of the first, whose others keep their values.

    r[i] = b[lane2] if i == lane1 else a[i]
    """
    return with_lane(a, lane1, b[lane2])


@family("{D} vget_low_{t}({Q} a)", "none", forms(EVERY_TYPE, 128), kind="cast")
def get_low_half(a: Value, *, half: int) -> Value:
    """Take the low half of the lanes, as a 64-bit register.

    r[i] = a[i]
    """
    return a[:half]


@family("{D} vget_high_{t}({Q} a)", "dup", forms(EVERY_TYPE, 128))
def get_high_half(a: Value, *, half: int) -> Value:
    """Take the high half of the lanes, as a 64-bit register.

    r[i] = a[{half} + i]
    """
    return a[half:]


@family("{Q} vcombine_{t}({D} low, {D} high)", "ins", forms(EVERY_TYPE, 128))
def combine(low: Value, high: Value) -> Value:
    """Join two 64-bit registers into one of 128 bits, the first in the low lanes.

    r[i] = low[i],  r[{half} + i] = high[i]
    """
    return concatenate(low, high)


@family("{V} vcreate_{t}(uint64_t bits)", "fmov", forms(EVERY_TYPE, 64), kind="set")
def create(bits: Value) -> Value:
    """Cut a 64-bit number into lanes, with its lowest bits in lane 0.

    the bytes of r = the bytes of bits
    """
    return bits


@family("{R} vreinterpret{q}_{target}_{t}({V} a)", "none", REINTERPRETATIONS, kind="cast")
def reinterpret(a: Value) -> Value:
    """Read the same {width} bits as {into} lanes; nothing moves and nothing is converted.

    the bytes of r = the bytes of a
    """
    return a
