"""Finds the C intrinsic that an llvm.x86.* or llvm.aarch64.neon.* call is.

LLVM names most of them after the machine instruction, and so does our catalogue. The types of
the call then choose among the intrinsics of that mnemonic. A table has the rest.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache

from vectutor.core.value import Value, Vec, constant
from vectutor.isa.c_types import CType
from vectutor.isa.family import Intrinsic
from vectutor.read.llvm.scope import is_like, known_integer
from vectutor.read.llvm.targets import flattened
from vectutor.support.types import U8, U64, Type

IrOperand = tuple[Type, Value]  # an operand, with the type that LLVM gives it

_TARGET = re.compile(
    r"llvm\.(?:(?P<neon>aarch64)\.(?:neon|sisd|crypto)\.(?:scalar\.)?|x86\.(\w+\.(?!\d))?)"
    r"(?P<name>.+?)\.?(128|256|512)?"
)

# LLVM's name; a pattern for the C name, filled from that; and LLVM's operands, if they differ
# from C's. Each is its position in C, or "=" and the only value that C can give it, or "_".
# A position with a * is an immediate, which LLVM repeats in each lane of a constant.
# With no pattern, the first group is the mnemonic. The first row that fits a call is taken.
_IRREGULAR = [
    (r"(ld|st)1x(\d)", r"v{0}1q?_\w+_x{1}", ""),
    (r"(ld|st)(\d)lane", r"v{0}{1}q?_lane_\w+", ""),
    (r"(tb[lx])(\d)", r"vq{0}{1}q?_\w+", ""),
    (r"s(qr?dmulh)\.laneq?", r"v{0}q?_laneq?_\w+", ""),
    (r"fac(g[et])", r"vca{0}[qhsd]?_f\d+", ""),
    (r"faddv", r"vaddvq?_f\d+", ""),
    (r"vcvtfx([su])2fp", r"vcvt[qhsd]?_n_f\d+_{0}\d+", ""),
    (r"vcvtfp2fx([su])", r"vcvt[qhsd]?_n_{0}\d+_f\d+", ""),
    (r"vcmla\.rot0", r"vcmlaq?_f\d+", ""),
    (r"(vcmla|vcadd)\.(rot\d+)", r"{0}q?_{1}_f\d+", ""),
    (r"(eor3|bcax)([su])", r"v{0}q_{1}\d+", ""),
    (r"pmull64", r"vmull_p64", ""),
    (r"sqdmulls\.scalar", r"vqdmulls_s32", ""),
    (r"sqshlu", r"vqshlu[qsd]?_n_\w+", "0 1*"),
    (r"vcvtfp2hf", r"vcvt_f16_f32", ""),
    (r"vcvthf2fp", r"vcvt_f32_f16", ""),
    (r"p(s[lr][la]i)\.([wdq])", r"_mm\d*_{0}_{lanes}", ""),
    (r"ldu\.dq", r"_mm\d*_lddqu_si\d+", ""),
    (r"maskmov\.dqu", r"_mm_maskmoveu_si128", "0 1 2"),
    (r"ptest(z|c|nzc)", r"_mm\d*_test{0}_si\d+", ""),
    (r"vtest(z|c|nzc)\.(p[sd])", r"_mm\d*_test{0}_{1}", ""),
    (r"(u?comi\w+)\.(s[sd])", r"_mm_{0}_{1}", ""),
    (r"(cvtt?s[sd])2si", r"_mm_{0}_si32", ""),
    (r"(cvtt?s[sd])2si64", r"_mm_{0}_si64", ""),
    (r"p(cmp[ei]str)i?([imacosz])", r"_mm_{0}{1}", ""),
    (r"crc32\.\d+\.(\d+)", r"_mm_crc32_u{0}", ""),
    (r"(pext|pdep|bzhi|bextr)\.(\d+)", r"_+{0}_u{1}", ""),
    (r"conflict\.([dq])", r"_mm\d*_conflict_{lanes}", ""),
    (r"vpermilvar\.(p[sd])", r"_mm\d*_permutevar_{0}", ""),
    (r"perm(d|ps)", r"_mm256_permutevar8x32_{lanes}", ""),
    (r"permvar\.(\w+)", r"_mm\d*_permutexvar_{lanes}", "1 0"),
    (r"vpermi2var\.(\w+)", r"_mm\d*_permutex2var_{lanes}", ""),
    (r"mask(load|store)\.(\w+)", r"_mm\d*_mask{0}_{lanes}", ""),
    (r"gather\.d\.(\w+)", r"_mm\d*_mask_i32gather_{lanes}", ""),
    (r"gather\.q\.(\w+)", r"_mm\d*_mask_i64gather_{lanes}", ""),
    (r"mask\.gather(?:\.d|3siv\d\.)(\w+)", r"_mm\d*_m?mask_i32gather_{lanes}", "0 3 2 1 4"),
    (r"mask\.gather(?:\.q|3div\d\.)(\w+)", r"_mm\d*_m?mask_i64gather_{lanes}", "0 3 2 1 4"),
    (r"mask\.scatter(?:\.d|siv\d\.)(\w+)", r"_mm\d*_mask_i32scatter_{lanes}", ""),
    (r"mask\.scatter(?:\.q|div\d\.)(\w+)", r"_mm\d*_mask_i64scatter_{lanes}", ""),
    (r"mask\.(compress|expand)", r"_mm\d*_mask_{0}_\w+", "2 0 1"),
    (r"mask\.(rndscale\.p[sd]|scalef\.p[sd]|vcvtps2ph)", "", "0 1 _ =-1 =4"),
    (r"mask\.(rndscale\.p[sd]|scalef\.p[sd]|vcvtps2ph)", "", "2 3 0 1 =4"),
    (r"mask\.(v?cvt\w+|pmov\w*\.\w\w|getexp\.p[sd])", "", "0 _ =-1 =4"),
    (r"mask\.(v?cvt\w+|pmov\w*\.\w\w|getexp\.p[sd])", "", "2 0 1 =4"),
    (r"mask\.(pmov\w*\.\w\w)\.mem", "", "0 2 1"),
    (r"(max|min)\.(p[sd])", r"_mm\d*_{0}_{1}", "0 1 =4"),
    (r"vfmaddsub\.(p[sd])", r"_mm\d*_fmaddsub_{0}", "0 1 2 =4"),
    (r"v?cvtneps2bf16", r"_mm\d*_cvtneps_pbh", ""),
]
_LANES = {
    spelling: lanes
    for lanes, spellings in {
        "epi8": "qi",
        "epi16": "w hi",
        "epi32": "d dq pi si",
        "epi64": "q di pq",
        "ps": "ps sf",
        "pd": "pd df",
    }.items()
    for spelling in spellings.split()
}


@cache
def _by_mnemonic(isa: str) -> dict[str, list[Intrinsic]]:
    index = defaultdict(list)
    for intrinsic in _catalogue(isa):
        index[re.split(r"\W", intrinsic.machine)[0].removeprefix("v")].append(intrinsic)
    return index


def _catalogue(isa: str) -> list[Intrinsic]:
    from vectutor.isa.catalogue import INTRINSICS  # most IR never needs it

    return [intrinsic for intrinsic in INTRINSICS.values() if intrinsic.isa.name == isa]


@lru_cache(maxsize=1024)
def _candidates(callee: str) -> list[tuple[list[Intrinsic], str]]:
    """Some intrinsics and the order of their operands, for each row that has this name."""
    target = _TARGET.fullmatch(callee)
    if target is None:
        return []
    isa, name = "neon" if target["neon"] else "x86", target["name"]

    def having(mnemonic: str) -> list[Intrinsic]:
        return _by_mnemonic(isa).get(mnemonic.replace(".", "").removeprefix("v"), [])

    def named(c_name: str, match: re.Match[str]) -> list[Intrinsic]:
        lanes = _LANES.get(match[match.lastindex or 0])
        wanted = re.compile(c_name.format(*match.groups(), lanes=lanes))
        return [each for each in _catalogue(isa) if wanted.fullmatch(each.name)]

    return [
        (named(c_name, match) if c_name else having(match[1]), order)
        for pattern, c_name, order in _IRREGULAR
        if (match := re.fullmatch(pattern, name))
    ] or [(having(name), "")]


def _repeated(value: Value) -> Vec | None:
    """The one number that the defined lanes of a constant hold, if there is just one."""
    numbers = set(value.data.bits[~value.data.undefined].tolist()) if isinstance(value, Vec) else ()
    return constant(max(numbers), U64) if len(numbers) == 1 else None


def _in_c_order(operands: list[IrOperand], order: str) -> list[IrOperand] | None:
    if not order:  # but NEON's loads and stores have their pointer last
        is_last = bool(operands and operands[-1][0].element.pointee)
        return [operands[-1], *operands[:-1]] if is_last else operands
    placed = {}
    for place, (type, value) in zip(order.split(), operands, strict=False):
        if place.isdigit():
            placed[place] = type, value
        elif place.endswith("*"):
            if (number := _repeated(value)) is None:
                return None
            placed[place[:-1]] = number.type, number
        elif place != "_" and not (
            isinstance(value, Vec) and not value.shape and known_integer(value) == int(place[1:])
        ):
            return None
    return [placed[place] for place in sorted(placed)]


def _fits(written: Type, ctype: CType, register: Type | None, intrinsic: Intrinsic) -> bool:
    if ctype.is_pointer or register is None:
        return not written.shape and ctype.is_pointer == bool(written.element.pointee)
    if ctype.is_untyped or ctype.spelling == "poly128_t" or register.element.bits == 1:
        return written.bits in (register.bits, ctype.mask_lanes)
    # LLVM widens some scalars to i32. In NEON's arithmetic and conversions, the width matters.
    may_widen = intrinsic.isa.name == "x86" or intrinsic.family.kind in ("reduce", "compare")
    if may_widen and not register.shape and register.element.is_integer:
        return not written.shape and written.element.is_integer
    return written.shape == register.shape and written.bits == register.bits


def _slots(ctypes: list[CType]) -> list[tuple[CType, Type | None]]:
    return [
        (ctype, register)
        for ctype in ctypes
        for register in ([ctype.type] if ctype.is_pointer or ctype.allowed else flattened(ctype))
    ]


def find(
    callee: str, operands: list[IrOperand], results: list[Type]
) -> tuple[Intrinsic, list[Value]] | None:
    """The intrinsic, and the operands in its order."""
    for candidates, order in _candidates(callee):
        ordered = _in_c_order(operands, order)
        if ordered is not None and (found := _best_fit(candidates, ordered, results)):
            return found
    return None


def _best_fit(
    candidates: list[Intrinsic], operands: list[IrOperand], results: list[Type]
) -> tuple[Intrinsic, list[Value]] | None:
    written, values = [*(type for type, _ in operands), *results], [v for _, v in operands]
    own = [value.element.pointee or value.element for value in values]
    scores = {}
    for intrinsic in candidates:
        result, _, parameters = intrinsic.prototype
        slots = _slots([ctype for ctype, _ in parameters])
        every = slots + _slots([result])
        if (len(slots), len(every)) == (len(values), len(written)) and all(
            _fits(type, *slot, intrinsic) for type, slot in zip(written, every, strict=True)
        ):
            # LLVM does not tell vld2_u8 from vld2_s8, so then the operands' own lanes decide.
            wanted = [register.element if register else U8 for _, register in every]
            scores[intrinsic] = (
                sum(is_like(type.element, b) for type, b in zip(written, wanted, strict=True)),
                sum(a is b for a, b in zip(own, wanted, strict=False)),
            )
    return (max(scores, key=scores.__getitem__), values) if scores else None
