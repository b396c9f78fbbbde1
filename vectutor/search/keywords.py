"""Finding instructions by name or by meaning."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from vectutor import vector
from vectutor.isa.catalogue import INTRINSICS
from vectutor.support.errors import VectutorError, did_you_mean

_OPENING = "vld3_u8"


class Entry(NamedTuple):
    name: str
    isa: str
    element: str | None  # None for a vector op, which takes any type and width
    width: int | None
    meaning: str
    keywords: str
    sibling: int = 0  # how many of its family come before it


@cache
def entries() -> dict[str, Entry]:
    found, families = {}, defaultdict[str, Iterator[int]](itertools.count)
    for name, each in INTRINSICS.items():
        keywords = f"{each.family.name} {each.family.kind} {each.machine}"
        found[name] = Entry(
            name,
            each.isa.name,
            each.element.name,
            each.width,
            each.meaning,
            keywords,
            next(families[each.isa.name + each.family.name]),
        )
    for function in vector.__all__:
        op = getattr(vector, function).instruction
        found[op.name] = Entry(op.name, "vector", None, None, op.meaning, op.kind)
    return found


def search(
    words: str, isa: str | None = None, element: str | None = None, width: int | None = None
) -> list[Entry]:
    """The instructions that have every word; first those with the words in their names.

    One of each family comes before a second of any, so that the top of the list has variety.
    """
    # Without its ending, "saturate" also finds "saturating".
    stems = [re.sub(r"(?<=[a-z]{4})(ing|ion|ed|es|e|s)$", "", w) for w in words.lower().split()]

    def fits(entry: Entry) -> bool:
        text = f"{entry.name} {entry.isa} {entry.keywords} {entry.meaning}".lower()
        return (
            isa in (None, entry.isa)
            and (element is None or entry.element in (None, element))
            and (width is None or entry.width in (None, width))
            and all(stem in text for stem in stems)
        )

    def distance(entry: Entry) -> list[int]:
        missing = [sum(stem not in text for stem in stems) for text in (entry.name, entry.keywords)]
        return [entry.name.removeprefix("vector.") != words.strip(), *missing, entry.sibling]

    return sorted(filter(fits, entries().values()), key=distance)


def find(text: str) -> tuple[str, str | None]:
    """The instruction to open on, and the words to search for if `text` is not its name."""
    name = re.sub(r"^(neon|x86)\.", "", text)
    if name in entries():
        return name, None
    found = search(text)
    if not found:
        raise VectutorError(
            f"No instruction has the name or the words {text!r}.{did_you_mean(text, entries())}"
        )
    return found[0].name if text else _OPENING, text
