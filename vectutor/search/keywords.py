"""Finding instructions by name, by meaning or by what they can do, with the best first."""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from vectutor import vector
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.x86.features import needs_avx512
from vectutor.support.errors import VectutorError, did_you_mean

from .example import Example
from .intrinsic_examples import example_of
from .movements import MOVEMENTS, ways
from .vocabulary import Idea, stemmed, terms

_OPENING = "vld3_u8"
_ISAS = frozenset(["neon", "x86", "vector"])


class Entry(NamedTuple):
    name: str
    isa: str
    element: str | None  # None for a vector op, which takes any type and width
    width: int | None
    meaning: str
    family: str
    keywords: str
    facts: frozenset[str]  # what a qualifier, such as "avx2" or "16-bit", is matched with


class Hit(NamedTuple):
    """How well an instruction fits some of a query."""

    name: str
    score: float
    remark: str = ""  # why it is listed, if its meaning does not say
    call: Example | None = None  # the settings with which it does what was asked

    @property
    def example(self) -> Example:
        return self.call or example_of(self.name)


@cache
def entries() -> dict[str, Entry]:
    found = {}
    for name, each in INTRINSICS.items():
        isa, lane, family = each.isa.name, each.element, each.family
        kind = "float" if lane.is_float else "integer"
        facts = frozenset(map(str, [isa, each.width, lane.name, lane.bits, lane.kind, kind]))
        keywords = f"{family.kind} {each.machine}"
        found[name] = Entry(
            name, isa, lane.name, each.width, each.meaning, family.name, keywords, facts
        )
    for function in vector.__all__:
        op, words = getattr(vector, function).instruction, function.replace("_", " ")
        found[op.name] = Entry(
            op.name, "vector", None, None, op.meaning, words, op.kind, frozenset(["vector"])
        )
    return found


def _operation(name: str) -> str:
    """A name without its width and its lane types: "dup n" for vdupq_n_s8."""
    affixes = r"^vector\.|^_mm\d*_|^v|q(?=_)|_(b?f|[su]|ep[iu]|si)\d+x?|_p[sd]$"
    return re.sub(affixes, "", name).replace("_", " ")


@cache
def _texts() -> dict[str, list[tuple[str, float]]]:
    """What is said of each instruction, and how much a word there tells: most in a short text."""

    @cache
    def text(words: str, weight: float) -> tuple[str, float]:
        return f" {stemmed(words)} ", weight / (1 + len(words.split()) / 50)

    return {
        name: [
            text(f"{_operation(name)} {name.rpartition('_')[2]}", 1.1),
            text(f"{entry.family} {entry.meaning.split()[0]}", 1),
            text(entry.meaning, 0.9),
            text(entry.keywords, 0.7),
        ]
        for name, entry in entries().items()
    }


def _having(phrase: str) -> list[Hit]:
    """The instructions that have a whole phrase in one of their texts, or can move lanes so."""
    whole = f" {phrase} "
    found = [
        Hit(name, weight)
        for name, texts in _texts().items()
        for text, weight in texts
        if whole in text
    ]
    for movement in (each for each in MOVEMENTS if stemmed(each) == phrase):
        for name, way in ways(movement).items():
            remark = f"can {movement}{' in each 128-bit block' * way.by_block}"
            found.append(Hit(name, 0.75 * way.directness, remark, way.example))
    return found


@lru_cache(maxsize=256)
def _matches(term: Idea) -> dict[str, Hit]:
    """The best reason that each instruction has to be found by a term."""
    found = [match for phrase in term.same for match in _having(phrase)]
    found += [
        match._replace(score=0.6 * match.score, remark="a building block", call=None)
        for phrase in term.related
        for match in _having(phrase)
    ]
    # A word that we have other words for may mean something else in our own sentences.
    found += [m._replace(score=m.score * (0.7 if term.same else 1)) for m in _having(term.typed)]
    for name, texts in _texts().items():  # part of a name, or a word that is still being typed
        is_part = term.typed in name or term.typed in entries()[name].keywords
        if is_part or any(f" {term.typed}" in text for text, _ in texts):
            found.append(Hit(name, 0.4))
    return {match.name: match for match in sorted(found, key=lambda match: match.score)}


def search(
    words: str, isa: str | None = None, element: str | None = None, width: int | None = None
) -> list[Hit]:
    """The instructions that fit every word, or if there are none, those that fit some.

    A word counts for more the fewer instructions it fits. A qualifier picks among those found.
    """
    asked = terms(words)
    facts = frozenset[str]().union(*(term.facts for term in asked))
    by_term = [_matches(term) for term in asked if not term.facts]
    rarities = [math.log(2 + len(entries()) / (len(matches) + 50)) for matches in by_term]
    some, every = [], []
    for name, entry in entries().items():
        is_let_in = (
            isa in (None, entry.isa)
            and (element is None or entry.element in (None, element))
            and (width is None or entry.width in (None, width))
            and (facts.isdisjoint(_ISAS) or entry.isa in facts)
            and not ("before-avx512" in facts and needs_avx512(name))
        )
        own = [(m[name], rarity) for m, rarity in zip(by_term, rarities, strict=True) if name in m]
        if is_let_in and (own or (not by_term and facts <= entry.facts)):
            score = sum(match.score * rarity for match, rarity in own) or 1
            telling = next((match for match, _ in own if match.remark), Hit(name, 0))
            some.append(telling._replace(score=score * 1.25 ** len(facts & entry.facts)))
            every += some[-1:] * (len(own) == len(by_term))
    return sorted(_varied(every or some), key=lambda match: match.name != words.strip())


def _varied(matches: list[Hit]) -> list[Hit]:
    """Best first; but the top of the list is not to be one family, or one instruction set."""
    seen = Counter[object]()

    def worth(match: Hit) -> float:
        entry = entries()[match.name]
        family = entry.isa, entry.family
        operation = family, re.sub(r"^mask[z3]? ", "", _operation(entry.name))
        share = 0.6 if seen[operation] else 0.9 if seen[family] else 1
        share *= 0.96 ** min(seen[entry.isa], 5)
        seen.update([family, operation, entry.isa] if not seen[operation] else [])
        return match.score * share

    def order(match: Hit) -> tuple[float, bool, int]:
        return -match.score, entries()[match.name].width != 128, len(_operation(match.name))

    return sorted(sorted(matches, key=order), key=worth, reverse=True)


def find(text: str) -> tuple[Example, str | None]:
    """The call to open on, and the words to search for if `text` is not an instruction's name."""
    name = re.sub(r"^(neon|x86)\.", "", text)
    if name in entries():
        return example_of(name), None
    found = search(text)
    if not found:
        raise VectutorError(
            f"No instruction has the name or the words {text!r}.{did_you_mean(text, entries())}"
        )
    return found[0].example if text else example_of(_OPENING), text
