"""The CPU that is compiled for: one of our three targets, or what -march and -mavx2 describe."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from vectutor.support.errors import VectutorError

TARGETS = {
    "neon": ("-target", "aarch64-linux-gnu", "-mcpu=neoverse_n1+bf16+i8mm+v8_5a+fp16fml+sha3"),
    "avx2": ("-target", "x86_64-linux-gnu", "-mcpu=skylake"),
    "avx512": ("-target", "x86_64-linux-gnu", "-mcpu=sapphirerapids", "-mprefer-vector-width=512"),
}
X86_FEATURE = re.compile(
    r"mmx|sse[23]?|ssse3|sse4(\.[12]|a)?|avx2?|avxvnni|fma4?|xop|f16c|bmi2?|popcnt|lzcnt|movbe|adx"
    r"|crc32|cx16|aes|vaes|sha|gfni|pclmul|vpclmulqdq|rdrnd|rdseed|prfchw|xsave"
    r"|avx512(f|vl|bw|dq|cd|vbmi2?|vnni|bf16|fp16|ifma|bitalg|vpopcntdq|vp2intersect)"
)
_BEFORE_FMA = re.compile(
    r"x86-64(-v2)?|k8|nocona|core2|penryn|nehalem|westmere|sandybridge|ivybridge|silvermont"
)
_WITH_FMA = re.compile(r"x86-64-v3|haswell|broadwell|skylake|(alder|raptor|meteor)lake|znver[123]")
_WITH_AVX512 = re.compile(
    r"x86-64-v4|skylake-avx512|(cannon|cascade|cooper|tiger|rocket)lake|icelake-(client|server)"
    r"|(sapphire|emerald|granite)rapids|znver[45]"
)
_ARM_CPU = re.compile(
    r"cortex-(a5[357]|a7[2-8]|a[57][12]0|x[1-4])|neoverse-[nv][123]|apple-(m[1-4]|a1[0-7])"
)
_ARM_32 = re.compile(r"armv7(-a|ve)?|cortex-a([5789]|1[57])")
_OTHER_NAMES = {
    "corei7": "nehalem",
    "corei7-avx": "sandybridge",
    "core-avx-i": "ivybridge",
    "core-avx2": "haswell",
    "sse4": "sse4.2",
    "simd": "neon",
    "fp": "fp-armv8",
    "fp16": "fullfp16",
    "rdma": "rdm",
}
_ARM_FEATURE = re.compile(r"simd|fp|fp16(fml)?|dotprod|i8mm|bf16|rdma|crc|crypto|aes|sha[23]|lse")
# gcc and clang's driver add these, and LLVM does not: what brings each, and what takes it away.
_AVX_OR_MORE = r"avx\w*|fma4?|xop|f16c"
_IMPLIED = {
    **dict.fromkeys(["+popcnt", "+crc32"], (rf"sse4\.2|{_AVX_OR_MORE}", r"s+e[\d.]*")),
    "+xsave": (_AVX_OR_MORE, r"avx|s+e[\d.]*"),
}
_NO_SVE = ("-sve", "-sve2", "-sme", "-sme2")  # or the optimiser would use it, where a CPU has it


@dataclass(frozen=True)
class Machine:
    """What the -m flags say. They count for their own `target`, and not if another is chosen."""

    target: str | None = None
    cpu: str | None = None  # "native" is the target's own, whatever this computer has
    features: tuple[str, ...] = ()  # as LLVM has them: +avx2, -fma

    @property
    def is_open(self) -> bool:
        """Whether it may have more than the flags name."""
        return self.cpu == "native" and all(each[0] == "+" for each in self.features)

    def with_flag(self, flag: str) -> Machine:
        kind, _, value = flag.removeprefix("-m").partition("=")
        name = kind.removeprefix("no-")
        if X86_FEATURE.fullmatch(name) and not value:
            feature = f"+{_OTHER_NAMES.get(name, name)}" if name == kind else f"-{name}"
            return self._for_x86(
                flag, self.cpu, feature.replace("-sse4", "-sse4.1", name == "sse4")
            )
        cpu, *extensions = value.split("+")
        cpu = _OTHER_NAMES.get(cpu, cpu)
        if kind in ("arch", "cpu") and value == "native":
            return self._for_x86(flag, cpu) if self.features else replace(self, cpu=cpu)
        if kind == "arch" and any(x.fullmatch(cpu) for x in (_BEFORE_FMA, _WITH_FMA, _WITH_AVX512)):
            return self._for_x86(flag, cpu)
        if (kind == "fpu" and "neon" in value) or _ARM_32.fullmatch(cpu):
            return self._for_arm(flag, self.cpu or "native", [])
        if version := re.fullmatch(r"armv([89])(\.[1-6])?-?a", cpu):
            return self._for_arm(flag, f"generic+v{version[1]}{version[2] or ''}a", extensions)
        if kind in ("arch", "cpu") and _ARM_CPU.fullmatch(cpu):
            return self._for_arm(flag, cpu, extensions)
        raise _unsupported(flag)

    def _for_x86(self, flag: str, cpu: str | None, *added: str) -> Machine:
        if self.target == "neon":
            raise VectutorError(f"The option {flag} is for x86, and an earlier one is for Arm.")
        features = (*self.features, *added)
        is_wide = _WITH_AVX512.fullmatch(cpu or "") or any("+avx512" in each for each in features)
        return Machine("avx512" if is_wide else "avx2", cpu, features)

    def _for_arm(self, flag: str, cpu: str, extensions: list[str]) -> Machine:
        if self.target not in (None, "neon"):
            raise VectutorError(f"The option {flag} is for Arm, and an earlier one is for x86.")
        features = list(self.features)
        for extension in extensions:
            name = extension.removeprefix("no")
            if _ARM_FEATURE.fullmatch(name):
                features.append(("+" if name == extension else "-") + _OTHER_NAMES.get(name, name))
            elif not extension.startswith("nosve"):
                raise _unsupported(f"{flag}, with its +{extension},")
        return Machine("neon", cpu, tuple(features))

    def arguments(self, target: str) -> list[str]:
        """For zig, which spells the names of CPUs with underscores."""
        if target != self.target:
            return list(TARGETS[target])
        cpu = re.sub(r"[-.]", "_", self.cpu or "x86-64")
        base = TARGETS[target] if cpu == "native" else (*TARGETS[target][:2], f"-mcpu={cpu}")
        implied = [name for name, by in _IMPLIED.items() if self._has(*by, at_first=False)]
        return [*base, *enabling(*implied, *self.features, *_NO_SVE * (target == "neon"))]

    def can_fuse(self, target: str | None) -> bool:
        """Whether there is an instruction for a × b + c."""
        if target != self.target or target == "neon":
            return True
        has_fma = not _BEFORE_FMA.fullmatch(self.cpu or "x86-64")
        return self._has(r"fma4?|xop|avx512\w+", r"fma|avx|s+e[\d.]*", at_first=has_fma)

    def _has(self, brought_by: str, lost_with: str, at_first: bool) -> bool:
        """The last flag that bears on a feature decides."""
        deciding = [
            x for x in self.features if re.fullmatch(rf"\+({brought_by})|-({lost_with})", x)
        ]
        return deciding[-1][0] == "+" if deciding else at_first


def enabling(*features: str) -> list[str]:
    """zig's own -mavx2 leaves out what a feature implies, so clang is told directly."""
    return [word for each in features for word in ("-Xclang", "-target-feature", "-Xclang", each)]


def _unsupported(flag: str) -> VectutorError:
    return VectutorError(
        f"The option {flag} is not supported: the model is of 64-bit x86 up to AVX-512, and of "
        f"AArch64 with NEON. Leave it out, or use --target={'|'.join(TARGETS)}."
    )
