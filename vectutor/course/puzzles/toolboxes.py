"""The instructions that each target's puzzles are made of, and may be answered with.

To change a toolbox, even its order, is to change every puzzle. Add a target instead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vectutor.core.value import Vec, vec
from vectutor.isa.catalogue import INTRINSICS
from vectutor.support.types import Array

ZERO = -1  # in a route, and so the last place of an array
NO_IMMEDIATE: Sequence[int | None] = (None,)
_SELECTORS = range(256)  # four fields of two bits


@dataclass(frozen=True, eq=False)
class Toolbox:
    element: str
    lanes: int
    # For each name, the immediates that a puzzle is drawn with. An answer may use any.
    immediates: Mapping[str, Sequence[int]]

    def examples(self) -> tuple[Vec, Vec]:
        starts = {"a": 0, "b": self.lanes // 10 * 10 + 10}
        a, b = (vec(range(n, n + self.lanes), self.element, name) for name, n in starts.items())
        return a, b

    def route(self, name: str, immediate: int | None) -> Array:
        """For each byte of the result, its place in the operands laid end to end."""
        operands, instruction = self._examples[: operand_count(name)], INTRINSICS[name].instruction
        arguments = operands if immediate is None else (*operands, immediate)
        [route] = instruction.recipe(instruction.bind(arguments, {})).route() or []
        source, offset = route.source.ravel(), route.offset.ravel()
        return np.where(
            (source >= 0) & (source < len(operands)), source * len(source) + offset, ZERO
        )

    def immediate_text(self, name: str, number: int) -> str:
        if self.immediates[name] is _SELECTORS:
            return f"x86._MM_SHUFFLE{tuple(number >> shift & 3 for shift in (6, 4, 2, 0))}"
        return f"0x{number:02X}" if max(self.immediates[name]) > 15 else str(number)

    @cached_property
    def routes(self) -> Array:
        """A row for each different thing that one instruction can do."""
        calls = [
            (name, immediate)
            for name in self.immediates
            for immediate in INTRINSICS[name].prototype.parameters[-1][0].allowed or NO_IMMEDIATE
        ]
        return np.unique([self.route(*call) for call in calls], axis=0)

    @cached_property
    def _examples(self) -> tuple[Vec, Vec]:
        return self.examples()


def operand_count(name: str) -> int:
    return sum(not ctype.allowed for ctype, _ in INTRINSICS[name].prototype.parameters)


def _plain(*names: str) -> dict[str, Sequence[int]]:
    return dict.fromkeys(names, ())


TOOLBOXES = {
    "neon": Toolbox(
        "u16",
        8,
        _plain("vzip1q_u16", "vzip2q_u16", "vuzp1q_u16", "vuzp2q_u16", "vtrn1q_u16", "vtrn2q_u16")
        | _plain("vrev32q_u16", "vrev64q_u16")
        | {"vextq_u16": range(1, 8)},
    ),
    "sse4": Toolbox(
        "i16",
        8,
        _plain("_mm_unpacklo_epi16", "_mm_unpackhi_epi16", "_mm_unpacklo_epi32")
        | _plain("_mm_unpackhi_epi32", "_mm_unpacklo_epi64", "_mm_unpackhi_epi64")
        | {
            "_mm_shufflelo_epi16": _SELECTORS,
            "_mm_shufflehi_epi16": _SELECTORS,
            "_mm_shuffle_epi32": _SELECTORS,
        }
        | {"_mm_alignr_epi8": range(2, 16, 2)},
    ),
    "avx2": Toolbox(
        "f32",
        8,
        _plain("_mm256_unpacklo_ps", "_mm256_unpackhi_ps")
        | {"_mm256_shuffle_ps": _SELECTORS, "_mm256_permute_ps": _SELECTORS}
        | {"_mm256_permute2f128_ps": [low + 16 * high for high in range(4) for low in range(4)]},
    ),
    "avx512": Toolbox(
        "i32",
        16,
        _plain("_mm512_unpacklo_epi32", "_mm512_unpackhi_epi32")
        | _plain("_mm512_unpacklo_epi64", "_mm512_unpackhi_epi64")
        | {"_mm512_shuffle_epi32": _SELECTORS, "_mm512_shuffle_i32x4": _SELECTORS}
        | {"_mm512_alignr_epi32": range(1, 16)},
    ),
}
