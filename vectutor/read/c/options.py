"""What the compiler is asked for: the language, the target and the optimisation level."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vectutor.read.c.machine import TARGETS as TARGETS
from vectutor.read.c.machine import Machine
from vectutor.read.languages import TAKE_A_VALUE
from vectutor.support.errors import VectutorError

LEVELS = ("-O0", "-O1", "-O2", "-O3")
LANGUAGES = ("c", "c++")
OPENMP = "-D_OPENMP=201511"  # as gcc 12 has it; the pragmas are skipped, so there is one thread

# Other spellings, some of them Visual C++'s.
_SAME_AS = {
    r"-Og?": "-O1",
    r"-O[sz]|/O[12x]": "-O2",
    r"-O[4-9]": "-O3",
    r"/Od": "-O0",
    r"-Ofast": "-O3 -ffast-math",
    r"/fp:fast": "-ffast-math",
    r"-ftree(-loop)?-vectorize": "-fvectorize",
    r"-fno-tree-vectorize": "-fno-vectorize -fno-slp-vectorize",
    r"-fno-tree-loop-vectorize": "-fno-vectorize",
    r"-f(no-|)tree-slp-vectorize": r"-f\1slp-vectorize",
    r"-funroll-all-loops": "-funroll-loops",
    r"-fno-strict-overflow": "-fwrapv",
    r"-[fq]openmp(=\w+)?|/openmp": OPENMP,
    r"--std=(\S+)|/std:(\S+)": r"-std=\1\2",
    r"/arch:SSE2": "-msse2",
    r"/arch:AVX": "-mavx",
    r"/arch:AVX2": "-march=haswell",
    r"/arch:AVX512": "-march=skylake-avx512",
    r"-xHost": "-march=native",
    r"(\S*-)?(g|c|clang)\+\+(-\d+)?|-xc\+\+": "-xc++",
}
_PASSED_ON = re.compile(
    r"-[DU][A-Za-z_]\w*(\([\w, .]*\))?(=.*)?|-std=[a-z]+\+*\w\w|-ffp-contract=(on|off|fast)"
    r"|-f(no-)?(unroll-loops|vectorize|slp-vectorize|strict-aliasing|lax-vector-conversions|wrapv)"
    r"|-f(no-)?((un)?signed-char|signed-zeros|finite-math-only|(associative|reciprocal)-math)"
    r"|-f(no-)?unsafe-math-optimizations|-fopenmp-simd|-mprefer-vector-width=(128|256|512)"
)
# None of these can change what a program prints. -Wl, -Wp, and -Wa, have a comma.
_DROPPED = re.compile(
    r"-W[\w+=-]*|-w|-pedantic(-errors)?|-g(gdb|dwarf)?-?\d?|-pg?|-[cSsv]|-pipe|-M(M?D|P)|-[lLo].+"
    r"|-pthread|-static(-lib[\w+]+)?|-(no-)?pie|-rdynamic|-save-temps|-xc|-stdlib=\S+|-R[\w=.*-]+"
    r"|-m(64|tune=[\w.-]+|fpmath=sse|asm=\w+|(no-)?vzeroupper|float-abi=(hard|softfp)|arm)"
    r"|-f(no-)?(pi[ce]|PI[CE]|lto(=\w+)?|omit-frame-pointer|stack-protector[\w-]*|plt|common"
    r"|inline[\w-]*|builtin[\w-]*|exceptions|rtti|permissive|math-errno|trapping-math|verbose-asm"
    r"|sanitize[\w=,-]+|diagnostics-[\w=-]+|opt-info[\w-]*|tree-vectorizer-verbose=\d|max-errors=\d+"
    r"|(function|data)-sections|visibility[\w=-]+|align-[\w=]+|asynchronous-unwind-tables)"
    r"|/(EH\w+|W\d|fp:precise)|(\S*-)?(g?cc|clang|cl)(-\d+)?"
)
_JOINED = {"-target": "--target=", "--target": "--target=", "-isystem": "-I"}
_SOURCE_FILE = re.compile(r"[^-@].*\.(c|cc|cpp|cxx|C)")


@dataclass(frozen=True)
class Options:
    language: str = "c"
    target: str | None = None  # None until the source has been looked at
    level: str = "-O0"
    fast_math: bool = False
    flags: tuple[str, ...] = ()
    machine: Machine = field(default_factory=Machine)

    @classmethod
    def parse(cls, words: Sequence[str], language: str = "c") -> Options:
        """Read a command line of gcc's. Only known options pass: others could run or write."""
        if language not in LANGUAGES:
            raise VectutorError(f"The language is c or c++, not {language!r}.")
        options, remaining, files = cls(language), iter(words), []
        levels = [word for word in words if word.startswith("-O")]
        for word in remaining:
            if word == "-Ofast" and word != levels[-1]:  # only the last level counts
                continue
            if word in TAKE_A_VALUE:
                word = _JOINED.get(word, word) + next(remaining, "")
            if _SOURCE_FILE.fullmatch(word):
                files.append(word)
                continue
            for each in _respelt(word):
                options = options._with(each)
        if len(files) > 1:
            raise VectutorError(
                f"The options name {' and '.join(files)}, and just one file is compiled. Have it "
                f'include the rest, as in #include "{files[1]}".'
            )
        return replace(options, target=options.target or options.machine.target)

    def _with(self, word: str) -> Options:
        if word in LEVELS:
            return replace(self, level=word)
        if word in ("-ffast-math", "-fno-fast-math"):
            return replace(self, fast_math=word == "-ffast-math")
        if word.startswith("--target="):
            target = word.removeprefix("--target=").lower().replace("-", "")
            if target not in TARGETS:
                raise VectutorError(f"There is no target {target!r}: use {', '.join(TARGETS)}.")
            return replace(self, target=target)
        if word == "-xc++":
            return replace(self, language="c++")
        if word.startswith("-I") and word[2:]:
            return replace(self, flags=(*self.flags, f"-I{Path(word[2:]).absolute()}"))
        if _PASSED_ON.fullmatch(word):
            language = "c++" if re.match(r"-std=\w+\+\+", word) else self.language
            return replace(self, flags=(*self.flags, word), language=language)
        if _DROPPED.fullmatch(word):
            return self
        if word.startswith("-m"):
            return replace(self, machine=self.machine.with_flag(word))
        raise VectutorError(
            f"The option {word} is not supported: leave it out. There are -O0 to -O3, -ffast-math, "
            "-DNAME=VALUE, -UNAME, -IFOLDER, -std=, -march=, -mavx2 and its kin, and "
            f"--target={'|'.join(TARGETS)}."
        )

    @property
    def as_written(self) -> bool:
        return self.level == "-O0"


def _respelt(word: str) -> list[str]:
    for pattern, usual in _SAME_AS.items():
        if match := re.fullmatch(pattern, word):
            return match.expand(usual).split()
    return [word]
