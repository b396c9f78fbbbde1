import vectutor as vt
from tests.course.edits import slips
from vectutor import vector, x86


def as_integers(v):
    return x86._mm_castsi128_ps(x86._mm_shuffle_epi32(x86._mm_castps_si128(v), 0x1B))


def in_two_steps(v):
    v = x86._mm_shuffle_ps(v, v, 0xB1)
    return x86._mm_shuffle_ps(v, v, 0x4E)


def exchange_first(v):
    exchanged = x86._mm256_permute4x64_epi64(v, 0x4E)
    return x86._mm256_shuffle_epi8(exchanged, vt.vec([*range(15, -1, -1)] * 2, "u8"))


def zip_8(a, b):
    both = [lane for pair in zip(a, b, strict=True) for lane in pair]
    return both[:8], both[8:]


SCALAR = {
    "shuffle-selectors": [2, 3, 4, 5],
    "unpack-256": [0, 8, 1, 9, 4, 12, 5, 13],
    "pshufb-and-tbl": ([10, 25, 10, 25, 0], [10, 25, 0, 0, 0]),
    "reverse-4": lambda v: v[::-1],
    "swap-byte-order": lambda v: [v[i ^ 3] for i in range(16)],
    "reverse-32-bytes": lambda v: v[::-1],
    "zip-8-floats": zip_8,
    "count-bits": lambda v: [byte.bit_count() for byte in v],
    "sort-4-lanes": sorted,
}
WRONG = slips(
    shuffle_selectors=[lambda: [1, 0, 7, 6]],
    unpack_256=[lambda: [0, 8, 1, 9, 2, 10, 3, 11]],
    pshufb_and_tbl=[lambda: ([10, 25, 0, 0, 0],) * 2, lambda: [10, 25, 10, 25, 0]],
    reverse_4=[("0, 1, 2, 3", "3, 2, 1, 0"), lambda v: vector.shuffle(v, v, [3, 2, 1, 0])],
    swap_byte_order=[("13, 12]", "12, 13]")],
    reverse_32_bytes=[("0x01", "0x10")],
    zip_8_floats=[("return first, second", "return low, high"), ("0x31", "0x13")],
    count_bits=[("q_u8(table, high)", "q_u8(table, v)")],
    sort_4_lanes=[("range(3)", "range(2)"), ("min_epi32", "min_epu32")],
)
RIGHT = slips(
    reverse_4=[as_integers, in_two_steps, lambda v: x86._mm_permute_ps(v, 0x1B)],
    reverse_32_bytes=[exchange_first],
    sort_4_lanes=[("range(3)", "(1, 0, 2)")],
)
