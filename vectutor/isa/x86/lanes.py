"""Making registers from numbers, single lanes, parts of registers, and casts."""

from functools import partial

import numpy as np

from vectutor.core.moves import broadcast, move
from vectutor.core.origin import UNDEFINED, ZERO
from vectutor.core.value import Value
from vectutor.isa.c_types import resize
from vectutor.isa.family import Table
from vectutor.isa.lane_math import concatenate, with_lane, zeros
from vectutor.support.types import Type

from .forms import AVX, FLOATS, INTEGERS, WHOLE, X86, forms
from .masking import maskable
from .operations import fields, padded

family = partial(X86.family, kind="shuffle")
setter = partial(X86.family, kind="set")
cast = partial(X86.family, kind="cast")

SETS = [
    {
        **form,
        "t": "epi64x" if form["t"] == "epi64" and form["width"] < 512 else form["t"],
        "upwards": ", ".join(f"{form['T']} e{i}" for i in range(form["lanes"])),
        "downwards": ", ".join(f"{form['T']} e{i}" for i in reversed(range(form["lanes"]))),
    }
    for form in forms(f"{INTEGERS} {FLOATS}")
]
LISTS = [form for form in SETS if form["width"] < 512 or form["bits"] >= 32]
SEQUENCE = "several, or a load of a constant"


@setter("{S} {mm}_set_{t}({downwards})", SEQUENCE, LISTS)
def set_highest_first(*numbers: Value) -> Value:
    """Make a register from numbers, highest lane first: the last argument is lane 0.

    r = e0, e1, ...
    """
    return concatenate(*reversed(numbers))


@setter(
    "{S} {mm}_setr_{t}({upwards})",
    SEQUENCE,
    [form for form in LISTS if form["width"] < 512 and form["V"] != "__m128i:i64"],
)
def set_lowest_first(*numbers: Value) -> Value:
    """Make a register from numbers in memory order: the first argument is lane 0.

    r = e0, e1, ...
    """
    return concatenate(*numbers)


@maskable(over=forms(INTEGERS))
@setter("{S} {mm}_set1_{t}({T} a)", "{splat}", SETS)
@setter("{V} _mm_set_{t}1({T} a)", "{splat}", forms(FLOATS, 128))
def broadcast_number(a: Value, *, lanes: int) -> Value:
    """Broadcast one number to every lane.

    r[i] = a
    """
    return broadcast(a, (lanes,))


@setter("{V} {mm}_setzero_{whole}()", "{v}{p}xor{ending}", forms(WHOLE))
def set_zero(*, result: Type) -> Value:
    """Make a register of zeros.

    r[i] = 0
    """
    return zeros(result)


@setter("void _mm256_zeroupper()", "vzeroupper", forms("i32", 256))
def zero_upper() -> None:
    """Change no variable: this only makes a switch from AVX to SSE code faster.

    The compiler saves any live register first, so there is no result to see.
    """


@setter("{S} _mm_cvtsi{bits}_si128({T} a)", "mov{x}", forms("i32 i64", 128))
@setter("{V} _mm_set_{single}({T} a)", "mov{single}", forms(FLOATS, 128))
def set_lane_zero(a: Value, *, lanes: int) -> Value:
    """Put a number in lane 0, and zero the other lanes.

    r[i] = a if i == 0 else 0
    """
    return padded(a, lanes)


@family("{T} _mm_cvtsi128_si{bits}({V} a)", "mov{x}", forms("i32 i64", 128))
@family("{T} {mm}_cvt{single}_f{bits}({V} a)", "none", forms(FLOATS))
def get_lane_zero(a: Value) -> Value:
    """Extract lane 0 as a scalar; nothing is converted.

    r = a[0]
    """
    return a[0]


@maskable()
@family("{M} {mm}_broadcast{x}_{t}({X} a)", "{splat}", forms(INTEGERS))
@maskable()
@family(
    "{V} {mm}_broadcast{single}_{t}({X} a)",
    "{splat}",
    forms("f32") + forms("f64", 256, 512),
)
def broadcast_lane_zero(a: Value, *, lanes: int) -> Value:
    """Broadcast the lowest {bits} bits to every lane.

    r[i] = a[0]
    """
    return broadcast(a[0], (lanes,))


@family("{M} _mm256_broadcastsi128_si256({X} a)", "vbroadcasti128", forms("i32", 256))
def broadcast_half(a: Value) -> Value:
    """Broadcast a 128-bit register to both halves.

    r[i] = r[{half} + i] = a[i]
    """
    return concatenate(a, a)


SCALARS = [
    {**form, "R": "long long" if form["bits"] == 64 else "int"} for form in forms(INTEGERS, *AVX)
]


@family("{R} {mm}_extract_{t}({V} a, 0..{last} index)", "{v}pextr{x}", SCALARS)
def extract_lane(a: Value, index: int, *, result: Type) -> Value:
    """Extract one {bits}-bit lane as a scalar; a narrow lane gets zeros above it, never a sign.

    r = a[index]
    """
    return padded(a[index], result.bits // a.element.bits)


@family("{S} {mm}_insert_{t}({S} a, {R} value, 0..{last} index)", "{v}pinsr{x}", SCALARS)
def insert_lane(a: Value, value: Value, index: int) -> Value:
    """Insert a scalar into one {bits}-bit lane; the other lanes keep their values.

    r[i] = value if i == index else a[i]
    """
    return with_lane(a, index, resize(value, a.element.bits))


@family("{V} _mm_insert_ps({V} a, {V} b, 0..255 imm8)", "insertps", forms("f32", 128))
def insert_and_zero(a: Value, b: Value, imm8: int) -> Value:
    """Insert one lane of the second register into the first, and zero those that imm8 marks.

    r = a; then r[imm8 >> 4 & 3] = b[imm8 >> 6]; then r[i] = 0 if bit i of imm8
    """
    inserted = with_lane(a, imm8 >> 4 & 3, b[imm8 >> 6])
    return move(lambda lanes: np.where(fields(imm8, 1, 4), ZERO, lanes), inserted)


def _parts(part: str, size: int, elements: str, width: int) -> Table:
    """Forms that move `size` bits as a unit, which the name calls `part`."""
    named = {
        "part": part,
        "size": size,
        "top": width // size - 1,
        "P": "{X}" if size == 128 else "{H}",
    }
    # AVX-512 names its lane type when it extracts, but not when it inserts.
    endings = (
        {"from": "_{whole}", "into": "_{whole}"} if width == 256 else {"from": "_{t}", "into": ""}
    )
    return [
        {**form, **named, **endings, "n": size // form["bits"]} for form in forms(elements, width)
    ]


PARTS = [
    *_parts("f128", 128, WHOLE, 256),
    *_parts("i128", 128, "i32", 256),
    *_parts("{fi}32x4", 128, "i32 f32", 512),
    *_parts("{fi}32x8", 256, "i32 f32", 512),
    *_parts("{fi}64x4", 256, "i64 f64", 512),
]


WIDE_PARTS = [form for form in PARTS if form["width"] == 512]


@maskable()
@family("{M} _mm512_broadcast_{part}({P} a)", "vbroadcast{part}", WIDE_PARTS)
def broadcast_part(a: Value, *, top: int) -> Value:
    """Broadcast a {size}-bit register to every part of that size.

    r[i] = a[i % {n}]
    """
    return concatenate(*[a] * (top + 1))


@maskable(lanes="n", over=WIDE_PARTS)
@family("{P} {mm}_extract{part}{from}({M} a, 0..{top} imm8)", "vextract{part}", PARTS)
def extract_part(a: Value, imm8: int, *, n: int) -> Value:
    """Extract one {size}-bit part of the register; part 0 is the lowest.

    r[i] = a[{n}*imm8 + i]
    """
    return a[n * imm8 : n * (imm8 + 1)]


@maskable(over=WIDE_PARTS)
@family("{M} {mm}_insert{part}{into}({M} a, {P} b, 0..{top} imm8)", "vinsert{part}", PARTS)
def insert_part(a: Value, b: Value, imm8: int, *, n: int) -> Value:
    """Replace one {size}-bit part of the first register with the second; part 0 is the lowest.

    r = a, and then r[{n}*imm8 + i] = b[i]
    """
    return move(lambda a, b: np.concatenate([a[: n * imm8], b, a[n * (imm8 + 1) :]]), a, b)


@family(
    "{M} _mm256_set_m128{letter}({H} hi, {H} lo)",
    "vinsertf128",
    [
        {**form, "letter": letter}
        for form, letter in zip(forms(WHOLE, 256), ("i", "", "d"), strict=True)
    ],
)
def combine(hi: Value, lo: Value) -> Value:
    """Join two 128-bit registers into one, the last argument in the low lanes.

    r[i] = lo[i],  r[{half} + i] = hi[i]
    """
    return concatenate(lo, hi)


REINTERPRETATIONS = [
    {**source, "target": target["whole"], "R": target["V"].replace("i32", f"i{source['bits']}")}
    for source in forms(WHOLE)
    for target in forms(WHOLE, source["width"])
    if target is not source
]


@cast("{R} {mm}_cast{whole}_{target}({V} a)", "none", REINTERPRETATIONS)
def reinterpret(a: Value) -> Value:
    """Read the same {width} bits as another type; nothing moves and nothing is converted.

    the bytes of r = the bytes of a
    """
    return a


RESIZES = [
    {**form, "stem": "si" if form["p"] else form["t"], "size": size, "P": part}
    for width, size, part in [(256, 128, "{X}"), (512, 128, "{X}"), (512, 256, "{H}")]
    for form in forms(WHOLE, width)
]


@cast("{P} {mm}_cast{stem}{width}_{stem}{size}({M} a)", "none", RESIZES)
def take_low_part(a: Value, *, result: Type) -> Value:
    """Take the low {size} bits as a narrower register.

    r[i] = a[i]
    """
    return a[: result.lanes]


@cast("{M} {mm}_cast{stem}{size}_{stem}{width}({P} a)", "none", RESIZES)
def extend_with_undefined(a: Value, *, lanes: int) -> Value:
    """Use the register as the low {size} bits of a wider one, whose other lanes are undefined.

    r[i] = a[i] if i < len(a) else undefined
    """
    return padded(a, lanes, UNDEFINED)


@cast("{M} {mm}_zext{stem}{size}_{stem}{width}({P} a)", "vmovaps", RESIZES)
def extend_with_zeros(a: Value, *, lanes: int) -> Value:
    """Use the register as the low {size} bits of a wider one, whose other lanes are 0.

    r[i] = a[i] if i < len(a) else 0
    """
    return padded(a, lanes)
