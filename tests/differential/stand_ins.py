"""What runs an x86 name on a CPU that lacks it, and the macros that call `c/avx512_stand_ins.h`."""

import re

from tests.differential.prototypes import layout

GENERIC_IR, SCALAR_LOOP, TWO_HALVES = "clang IR", "scalar C", "AVX2 halves"

# clang has no generic IR for these. Each has a loop in the header, named as the key is.
_LOOPS = {
    "GATHER": r"i\d+gather_",
    "SCATTER": r"i\d+scatter_",
    "COMPRESS_STORE": r"compressstoreu_",
    "COMPRESS": r"compress_",
    "EXPAND": r"expand_",
    "PERMUTE": r"permutexvar_",
    "PERMUTE_TWO": r"permutex2var_",
    "SHUFFLE": r"shuffle_epi8",
    "ROUND_SCALE": r"roundscale_",
    "SCALE": r"scalef_",
    "EXPONENT": r"getexp_",
    "TO_BF16": r"cvtneps_",
    "TWO_TO_BF16": r"cvtne2ps_",
    "BF16_DOT": r"dpbf16_",
    "BYTE_DOT": r"dpbusd_",
    "BYTE_DOT_SATURATING": r"dpbusds_",
    "WORD_DOT": r"dpwssd_",
    "WORD_DOT_SATURATING": r"dpwssds_",
    "TERNARY_LOGIC": r"ternarylogic_",
    "MULTISHIFT": r"multishift_",
    "CONFLICT": r"conflict_",
    "CARRYLESS": r"clmul",
    "SHIFT_EACH_LEFT": r"sllv_epi16",
    "SHIFT_EACH_RIGHT": r"srlv_epi16",
    "SHIFT_EACH_SIGNED": r"srav_epi(16|64)",
    "SHIFT_SIGNED": r"sra_epi64",
    "SHIFT_SIGNED_BY": r"srai_epi64",
    "CAST_STORE": r"cvtepi\d+_storeu",
    "SATURATE_STORE": r"cvtsepi\d+_storeu",
    "SATURATE_UNSIGNED_STORE": r"cvtusepi\d+_storeu",
    "CAST": r"cvtepi(16_epi8|32_epi(8|16)|64_epi)|cvtep[iu]64_ps|cvtpd_ps",
    "SATURATE": r"cvtsepi",
    "SATURATE_UNSIGNED": r"cvtusepi",
    "ROUND_TO_INTEGER": r"cvtp[sd]_ep",
    "TRUNCATE_TO_INTEGER": r"cvttp[sd]_ep",
}
# These loops are given the mask. Any other's result is merged afterwards.
_SEES_THE_MASK = re.compile("gather|scatter|compress|expand|storeu")
# Nor has it any for these, but each does to both 256-bit halves just what its AVX2 namesake does.
_SAME_IN_EACH_HALF = re.compile(
    r"avg|madd|mulh|pack|sad|s[lr][la][iv]?_epi|(max|min)_p|permutevar|fm(addsub|subadd)"
    r"|floor|ceil|cvtps_ph"
)
_PARTS = re.compile(r"_mm(?P<width>\d*)_(?:(?P<masking>m?mask[z3]?)_)?(?P<operation>.*)")


def _loop(operation):
    return next((loop for loop, names in _LOOPS.items() if re.match(names, operation)), None)


def stand_in(name):
    width, _, operation = _PARTS.fullmatch(name).groups()
    if _loop(operation):
        return SCALAR_LOOP
    is_split = width == "512" or operation == "cvtps_ph"
    return TWO_HALVES if is_split and _SAME_IN_EACH_HALF.match(operation) else GENERIC_IR


def _lane_types(operation):
    """The C type and the bytes of each kind of lane that the name mentions."""
    found = re.findall(r"(p[sd]|pb?h)(?=_|$)|(ep[iu]|^i)(8|16|32|64)", operation)
    floats = {"ps": ("float", 4), "pd": ("double", 8)}
    return [
        floats.get(real, ("uint16_t", 2))
        if real
        else (f"{'u' * (sign == 'epu')}int{bits}_t", int(bits) // 8)
        for real, sign, bits in found
    ]


def macro(prototype):
    """Defines the name as its stand-in, which leaves its result in the caller's `r`."""
    width, masking, operation = _PARTS.fullmatch(prototype.name).groups()
    types, loop = _lane_types(operation), _loop(operation)
    ctypes = [*prototype.parameters, *["int"] * bool(prototype.immediates)]
    given = {f"x{i}": ctype for i, ctype in enumerate(ctypes)}
    head = f"#undef {prototype.name}\n#define {prototype.name}({', '.join(given)})"

    def call(names):
        if loop:
            return f"{loop}({', '.join([*(ctype for ctype, _ in types), *names])})"
        if width != "512":
            return f"(r = _mm{width}_{operation}({', '.join(names)}))"
        halves = [f"HALF({x})" if given[x].startswith("__m512") else x for x in names]
        return f"IN_EACH_HALF(_mm256_{operation}({', '.join(halves)}))"

    names = list(given)
    if _SEES_THE_MASK.search(operation):
        if masking == "maskz":
            names.insert(0, "ZEROED(r)")
        elif not masking and "gather" in operation:
            names[:0] = "r", "-1"
        elif not masking:
            names.insert(1, "-1")
        return f"{head} {call(names)}\n"
    if not masking:
        return f"{head} {call(names)}\n"

    k = next(x for x in names if given[x].startswith("__mmask"))
    fallback = {"mask": "x0", "mask3": "x2", "maskz": "(__typeof__(r)){0}"}[masking]
    names.remove(k)
    if masking == "mask" and not re.match(r"fm|dp|ternary|permutex2", operation):
        names.remove(fallback)  # it is no operand
    bytes, size = int(width or 128) // 8, types[-1][1]
    if operation.startswith("cvt") and "2ps" not in operation:
        lanes = bytes // max(size for _, size in types)
    else:
        size = bytes // (8 * layout(given[k]).size) if width == "512" else size
        lanes = bytes // size
    return f"{head} ({call(names)}, MERGE({size}, {lanes}, {k}, {fallback}))\n"
