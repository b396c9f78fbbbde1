from tests.course.edits import slips
from vectutor import neon, x86


def lanewise(function):
    return lambda *lists: list(map(function, *lists))


def by_the_other_formula(pixels, alpha):
    t = neon.vaddq_u16(neon.vmull_u8(pixels, alpha), neon.vdupq_n_u16(128))
    return neon.vshrn_n_u16(neon.vaddq_u16(t, neon.vshrq_n_u16(t, 8)), 8)


SCALAR = {
    "pack-to-bytes": [0, 100, 255, 255, 255, 255, 0, 0],
    "round-to-bf16": [255, 256, 260, 302],  # as ml_dtypes rounds 255, 257, 259 and 301.5
    "darken-safely": lanewise(lambda p: max(p - 50, 0)),
    "average-pixels": lanewise(lambda a, b: (a + b) // 2),
    "raise-contrast": lanewise(lambda p: min(p * 3 // 2, 255)),
    "absolute-difference": lanewise(lambda a, b: abs(a - b)),
    "widen-bf16": lanewise(float),
    "scale-by-alpha": lanewise(lambda p, alpha: round(p * alpha / 255)),
}
WRONG = slips(
    pack_to_bytes=[lambda: [0, 100, 255, 0, 44, 232, 255, 56], lambda: [0, 100] + [255] * 6],
    round_to_bf16=[lambda: [255, 256, 258, 300], lambda: [255, 257, 259, 301.5]],
    darken_safely=[("vqsubq", "vsubq")],
    average_pixels=[lambda a, b: neon.vshr_n_u8(neon.vqadd_u8(a, b), 1), neon.vrhadd_u8],
    raise_contrast=[("vqmovn", "vmovn")],
    absolute_difference=[("subs_epu8", "subs_epi8"), lambda a, b: x86._mm_abs_epi8(a - b)],
    widen_bf16=[(", 16)", ", 15)"), neon.vcvt_f32_bf16],
    scale_by_alpha=[("vrshrn_n_u16(corrected", "vrshrn_n_u16(product"), ("vrshrn", "vshrn")],
)
RIGHT = slips(
    average_pixels=[neon.vhadd_u8],
    raise_contrast=[lambda p: neon.vqadd_u8(p, neon.vshr_n_u8(p, 1))],
    absolute_difference=[
        lambda a, b: x86._mm_sub_epi8(x86._mm_max_epu8(a, b), x86._mm_min_epu8(a, b))
    ],
    scale_by_alpha=[by_the_other_formula],
)
