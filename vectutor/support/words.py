"""Small pieces of text that messages and listings share."""

from collections.abc import Iterable, Sequence

import numpy as np

_ORDINALS = ("first", "second", "third", "fourth")


def plural(count: int, noun: str) -> str:
    """`1 step`, or `3 steps`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def lane_name(lane: int, shape: Sequence[int], several_registers: bool = False) -> str:
    """`lane 5`, `lane (1, 2)`, or `lane 2 of the second register`."""
    place = tuple(map(int, np.unravel_index(lane, shape)))
    if several_registers and len(shape) == 2 and place[0] < len(_ORDINALS):
        return f"lane {place[1]} of the {_ORDINALS[place[0]]} register"
    return f"lane {place}" if len(place) > 1 else f"lane {lane}" if place else "the value"


def nested(
    texts: list[str], shape: Sequence[int], brackets: Sequence[str], gaps: Sequence[str]
) -> str:
    """Flat texts in rows within rows. `gaps` has the separators, innermost first."""
    for length, gap in zip(reversed(shape), gaps, strict=False):
        rows = (gap.join(texts[at : at + length]) for at in range(0, len(texts), length))
        texts = [brackets[0] + row + brackets[1] for row in rows]
    return texts[0]


def listed(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
