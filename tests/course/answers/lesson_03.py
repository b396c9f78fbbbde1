from tests.course.answers.lesson_01 import double
from tests.course.edits import slips
from vectutor import vector, x86


def keep_positives(v, kept):
    positives = [lane for lane in v if lane > 0]
    kept[: len(positives)] = positives


def two_comparisons(text):
    from_a = x86._mm_cmpgt_epi8(text, x86._mm_set1_epi8(96))
    to_z = x86._mm_cmplt_epi8(text, x86._mm_set1_epi8(123))
    upper = x86._mm_sub_epi8(text, x86._mm_set1_epi8(32))
    return x86._mm_blendv_epi8(text, upper, x86._mm_and_si128(from_a, to_z))


SCALAR = {
    "padded-minimum": 0,
    "threshold-pixels": lambda pixels: [255 if p > 100 else 0 for p in pixels],
    "collatz-step": lambda ns: [3 * n + 1 if n % 2 else n // 2 for n in ns],
    "tail-maximum": lambda data, n: max(data[: max(n, 0)], default=-(2**31)),
    "keep-positives": keep_positives,
    "double-13-numbers": double,
    "count-spaces": lambda counts, text: [c + (t == 32) for c, t in zip(counts, text, strict=True)],
    "to-upper-case": lambda text: list(bytes(text).upper()),
}
WRONG = slips(
    padded_minimum=[lambda: 5],
    threshold_pixels=[("vcgtq", "vcgeq")],
    collatz_step=[("== 0", "== 1")],
    tail_maximum=[("-(2**31)", "-999"), ("-(2**31)", "-(2**31) + 1")],
    keep_positives=[("compressstore", "maskedstore"), ("v > 0", "v >= 0")],
    double_13_numbers=[("1 << 13", "1 << 12"), ("maskz_loadu_epi32(mask, ", "loadu_epi32(")],
    count_spaces=[("vsubq", "vaddq")],
    to_upper_case=[("(101)", "(100)"), ("epi8(5)", "epi8(4)")],
)
RIGHT = slips(
    collatz_step=[lambda n: vector.select((n & 1) != 0, n + n + n + 1, n >> 1)],
    to_upper_case=[two_comparisons],
    tail_maximum=[("vector.create_mask(n, 8)", 'vt.vec(range(8), "u32") < n.view("u32")')],
)
