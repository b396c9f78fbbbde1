"""The inputs on which an intrinsic is run, made from its prototype and a seed."""

import re
import zlib
from dataclasses import dataclass

import numpy as np

from tests.differential.lanes import FLAVOURS, random_lanes
from tests.differential.prototypes import element_bits, layout

MEMORY_SIZE = 256
MIDDLE = 128  # where pointers start, so that gathers can index backwards
ONLY_COPIES = re.compile(r"^v(ld|st|reinterpret|get|set|dup|mov.?_n|combine)|_(cast|set)")
FUSED = re.compile(
    r"_fn?m|_scalef|vfm.q?_f|vbf|vfm.[hsd]_|vfml|vcmla"
)  # few inputs tell one rounding from two
ALIGNED = re.compile(r"_(load|store|stream)_(p[sd]|si|epi)")


@dataclass(frozen=True)
class Case:
    """One call."""

    arguments: tuple[bytes, ...]  # one for each parameter; empty for the pointer
    immediate: int | None
    memory: bytes  # empty if there is no pointer
    offset: int  # of the pointer in the memory, in bytes


def make_cases(prototype, seed, effort=1):
    """Cases that cover the immediates. `effort` multiplies their number."""
    random = np.random.RandomState(zlib.crc32(f"{seed} {prototype.name}".encode()))
    immediates = prototype.choices or (None,)
    if "_mask" in prototype.name and len(immediates) > 32:  # the form with no mask has them all
        immediates = (*immediates[:16], *random.choice(immediates[16:], 16, False).tolist())
    least = 8 if ONLY_COPIES.search(prototype.name) else 128 if FUSED.search(prototype.name) else 32
    repeats = FLAVOURS if re.search(r"_(cmp|round)_|gather|scatter", prototype.name) else 1
    count = effort * max(least, repeats * len(immediates))
    # Each immediate meets the flavours in turn, and its low bits never decide where it starts.
    rows = np.arange(count)
    turn, place = np.divmod(rows, len(immediates))
    flavours = (turn + place + place // FLAVOURS) % FLAVOURS

    columns = []
    for position, ctype in enumerate(prototype.parameters):
        like = columns[-1] if prototype.parameters[position - 1 : position] == (ctype,) else None
        columns.append(_column(random, prototype.name, ctype, flavours, like))
    if re.search(r"_s[lr][la]_epi", prototype.name):  # or the count would always be past the width
        columns[-1].view("<u8")[rows % 4 > 0, 0] %= _integer_bits(prototype.name) + 2
    if re.search("bextr|bzhi", prototype.name):  # likewise a field's start and its length
        places = random.randint(0, 8 * columns[-1].shape[1] + 2, (count, 2), np.int64)
        columns[-1][rows % 4 > 0, :2] = places[rows % 4 > 0]
    if re.search("_cmp[ei]str", prototype.name):
        _make_strings(random, columns)
    if "_conflict" in prototype.name:  # or few lanes would be equal
        lanes = columns[-1].view(f"<u{_integer_bits(prototype.name) // 8}")[rows % 4 > 0]
        picks = random.randint(0, (lanes.shape[1] + 2) // 3, lanes.shape, np.int64)
        columns[-1][rows % 4 > 0] = np.take_along_axis(lanes, picks, 1).view(np.uint8)
    if prototype.name.startswith("vceqz"):  # or few lanes would be zero
        lanes = columns[0].view(f"<u{element_bits(layout(prototype.result).element) // 8}")
        lanes[random.randint(0, 3, lanes.shape, np.int64) == 0] = 0
    if "_scalef" in prototype.name:  # exponents that reach from the least number to the largest
        lanes, reach = (("<f8", 2200), ("<f4", 300))[prototype.name.endswith("ps")]
        exponents = columns[-1].view(lanes)[::3]
        exponents[:] = random.randint(-2 * reach, 2 * reach, exponents.shape, np.int64) / 2
    if re.search("_dp(bus|wss)d", prototype.name):
        sums, a, b = (each for each in columns if each.shape[1] >= 16)
        near = random.randint(-999, 999, sums[::2, ::4].shape, np.int64)
        sums.view("<u4")[::2] = 2**31 + near  # just within either limit
        a.view("<u2")[::5] = b.view("<u2")[::5] = 0x8000  # the one sum of products that overflows
    if "_dpbf16" in prototype.name:
        _near_the_least_normal(random, [each[::4] for each in columns if each.shape[1] >= 16])
    if "_dp_" in prototype.name:  # Intel leaves open which NaN operand wins, so give it none
        for column in columns:
            lanes = column.view("<f8" if prototype.name.endswith("_pd") else "<f4")
            lanes[np.isnan(lanes)] = np.inf
    if re.search("gather|scatter", prototype.name):
        _aim_indices(random, prototype, columns)

    memories = random.randint(0, 256, (count, MEMORY_SIZE if prototype.pointer else 0), np.uint8)
    offsets = MIDDLE + random.randint(0, 4, count, np.int64) * _alignment(prototype) % 64
    return [
        Case(
            tuple(column[row].tobytes() for column in columns),
            immediates[row % len(immediates)],
            memories[row].tobytes(),
            int(offsets[row]),
        )
        for row in range(count)
    ]


def _column(random, name, ctype, flavours, like):
    """The bytes of one argument, a row for each case. Some lanes equal those of `like`."""
    if ctype.endswith("*"):
        return np.zeros((len(flavours), 0), np.uint8)
    shape = layout(ctype)
    element = {None: f"i{_integer_bits(name)}", "i1": "u8"}.get(shape.element, shape.element)
    size = element_bits(element) // 8
    lanes = random_lanes(random, element, flavours, shape.size // size).astype(f"<u{size}")
    if like is not None:
        same = random.randint(0, 8, lanes.shape, np.int64) == 0
        lanes = np.where(same, like.view(lanes.dtype), lanes)
    column = lanes.view(np.uint8)
    if like is not None and "_test" in name:
        column[::2] &= ~like[::2]  # or the whole-register tests would nearly always give 0
        column[1::4] &= like[1::4]
    return column


def _integer_bits(name):
    """The width of the lanes that an x86 intrinsic reads, as far as its name tells."""
    if re.search("maddubs|maskmoveu|dpbus", name):
        return 8
    if "dpwss" in name:
        return 16
    if match := re.search(r"ep[iu](8|16|32|64)", name):
        return int(match[1])
    return 64 if name.endswith("_pd") else 32


def _aim_indices(random, prototype, columns):
    """Keep the indices of lanes that are on inside the memory, and leave the rest wild."""
    parameters, count = prototype.parameters, len(columns[0])
    after_pointer = range(parameters.index(prototype.pointer), len(parameters))
    vectors = [i for i in after_pointer if re.fullmatch(r"__m\d+i", parameters[i])]
    has_mask_bits = parameters[1].startswith("__mmask")
    if "_mm512_i" in prototype.name and "gather" in prototype.name:
        position = 0
    elif has_mask_bits and "gather" in prototype.name:
        position = 2
    else:
        position = vectors[0]
    indices = columns[position].view("<i8" if "_i64" in prototype.name else "<i4")

    on = np.ones((count, 16), bool)
    if has_mask_bits:
        on = np.unpackbits(columns[1], axis=1, bitorder="little").astype(bool)
    elif "_mask" in prototype.name:
        signs = columns[3].view(f"<i{_integer_bits(prototype.name) // 8}") < 0
        on[:, : signs.shape[1]] = signs
    near = random.randint(-12, 12, indices.shape, np.int64)
    indices[:] = np.where(on[:, : indices.shape[1]], near, indices)


def _make_strings(random, columns):
    """Few letters, so that strings match; and in half of the cases an end within the register."""
    letters = np.array([0x6161, 0x6161, 0x6161, 0x6261, 0x61F0, 0xF062], "<u2")
    for column in columns:
        if column.shape[1] == 4:
            is_wild = random.randint(0, 8, (len(column), 1), np.int64) == 0
            near = random.randint(-18, 19, is_wild.shape, np.int64)
            column.view("<i4")[:] = np.where(is_wild, column.view("<i4"), near)
        else:
            column.view("<u2")[:] = random.choice(letters, (len(column), 8))
            ends = random.randint(0, 32, (len(column), 1), np.int64)
            column[(np.arange(16) == ends) | (np.arange(16) == ends + 1)] = 0


def _near_the_least_normal(random, columns):
    """Sums of about 2**-126 and products of about 2**-150, where flushing and rounding meet."""
    for column, (dtype, usual, varying) in zip(
        columns, [("<u4", 1 << 23, 0x80000001), *[("<u2", 51 << 7, 0x80C0)] * 2], strict=True
    ):
        lanes = column.view(dtype)
        lanes[:] = usual ^ (random.randint(0, 2**32, lanes.shape, np.int64) & varying)


def _alignment(prototype):
    if not prototype.pointer or ALIGNED.search(prototype.name):
        return 64
    pointee = layout(prototype.pointer)
    return pointee.size if pointee.scalar or "poly128_t" in prototype.pointer else 1
