"""What the compiler is asked for: the language, the target and the optimisation level."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vectutor.support.errors import VectutorError

TARGETS = {
    "neon": ("-target", "aarch64-linux-gnu", "-mcpu=neoverse_n1+bf16+i8mm"),
    "avx2": ("-target", "x86_64-linux-gnu", "-mcpu=skylake"),
    "avx512": ("-target", "x86_64-linux-gnu", "-mcpu=sapphirerapids", "-mprefer-vector-width=512"),
}
LEVELS = ("-O0", "-O1", "-O2", "-O3")
LANGUAGES = ("c", "c++")
NEON_WORDS = re.compile(
    r"\b(arm_neon\.h|(u?int|b?float|poly)\d+x\d+(x\d)?_t|v[a-z0-9_]+_(bf|[usfp])(8|16|32|64)\w*\()"
)
X86_WORDS = re.compile(r"\b([a-z0-9]+intrin\.h|_mm\d*_\w+|__m\d+\w*|__mmask\d+|_MM_\w+)")
_AVX512_WORDS = re.compile(r"\b(_mm512_|__m512|__mmask)")
_PASSED_ON = re.compile(
    r"-[DU][A-Za-z_]\w*(\([\w, .]*\))?(=.*)?|-std=[a-z]+\+*\w\w|-ffp-contract=(on|off|fast)"
    r"|-f(no-)?(unroll-loops|vectorize|slp-vectorize|strict-aliasing|lax-vector-conversions|wrapv)"
)


@dataclass(frozen=True)
class Options:
    language: str = "c"
    target: str | None = None  # None until the source has been looked at
    level: str = "-O0"
    fast_math: bool = False
    flags: tuple[str, ...] = ()

    @classmethod
    def parse(cls, words: Sequence[str], language: str = "c") -> Options:
        """Read clang-like words. Only known options pass: others could run or write anything."""
        if language not in LANGUAGES:
            raise VectutorError(f"The language is c or c++, not {language!r}.")
        options, remaining = cls(language), iter(words)
        for word in remaining:
            if word in ("-D", "-U", "-I"):
                word += next(remaining, "")
            elif word in ("--target", "-target"):
                word = f"--target={next(remaining, '')}"
            options = options._with(word)
        return options

    def _with(self, word: str) -> Options:
        if word in LEVELS:
            return replace(self, level=word)
        if word == "-ffast-math":
            return replace(self, fast_math=True)
        if word.startswith("--target="):
            target = word.removeprefix("--target=").lower().replace("-", "")
            if target not in TARGETS:
                raise VectutorError(f"There is no target {target!r}: use {', '.join(TARGETS)}.")
            return replace(self, target=target)
        if word.startswith("-I") and word[2:]:
            return replace(self, flags=(*self.flags, f"-I{Path(word[2:]).absolute()}"))
        if _PASSED_ON.fullmatch(word):
            return replace(self, flags=(*self.flags, word))
        raise VectutorError(
            f"The option {word} is not supported. There are -O0 to -O3, -ffast-math, -DNAME=VALUE, "
            f"-UNAME, -IFOLDER, -std=, -fno-unroll-loops and --target={'|'.join(TARGETS)}."
        )

    @property
    def as_written(self) -> bool:
        return self.level == "-O0"


def has_intrinsics(code: str) -> bool:
    return bool(NEON_WORDS.search(code) or X86_WORDS.search(code))


def guess_target(code: str) -> str:
    """The architecture is plain from the intrinsics. Plain C is compiled for AVX2."""
    if NEON_WORDS.search(code) and not X86_WORDS.search(code):
        return "neon"
    return "avx512" if _AVX512_WORDS.search(code) else "avx2"
