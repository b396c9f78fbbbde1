"""The attributes of an op, a function or a parameter."""

from __future__ import annotations

from collections.abc import Sequence

from lark import Token

from vectutor.support.errors import VectutorError

from .affine import AffineMap, affine_map
from .syntax import Aliases, Group, Item, cut, groups, integer, separated, spell


class Attributes:
    """What stands in braces. Each is read only when it is asked for; the rest are `unread`."""

    def __init__(self, items: Sequence[Item], aliases: Aliases) -> None:
        self._aliases = aliases
        self._entries: dict[str, list[Item]] = {}
        for item in items:
            if isinstance(item, Token) and len(aliases.get(item, ())) == 1:
                item = aliases[item][0]
            properties = [inner for angles in groups([item], "<") for inner in angles.items]
            for group in groups([item, *properties], "{"):
                for name, value in (cut(entry, "=") for entry in separated(group.items)):
                    self._entries[spell(name).strip('"')] = value
        self.unread = dict(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def _get(self, name: str) -> list[Item]:
        if name not in self._entries:
            raise VectutorError(f"The attribute {name} is missing.")
        self.unread.pop(name, None)
        return self._resolved(self._entries[name])

    def _resolved(self, items: list[Item]) -> list[Item]:
        match items:
            case [Token("ALIAS", name)] if name in self._aliases:
                return self._resolved(self._aliases[name])
            case [Token("ALIAS", name)]:
                raise VectutorError(f"{name} is not defined.")
        return cut(items, ":")[0]

    def _list(self, name: str) -> list[list[Item]]:
        match self._get(name):
            case [Group("[", inner)]:
                return list(map(self._resolved, separated(inner)))
        raise VectutorError(f"The attribute {name} must be a list.")

    def integer(self, name: str) -> int:
        return integer(spell(self._get(name)))

    def integers(self, name: str) -> list[int]:
        return [integer(spell(each)) for each in self._list(name)]

    def truths(self, name: str) -> list[bool]:
        return [_truth(name, each) for each in self._list(name)]

    def truth(self, name: str) -> bool:
        """A name that stands alone is true, and one that is left out is false."""
        return name in self and _truth(name, self._get(name) or [Token("WORD", "true")])

    def words(self, name: str) -> list[str]:
        """The `nsw` and `nuw` of `#arith.overflow<nsw, nuw>`; none if it is left out."""
        return words_in(self._get(name)[-1:], name) if name in self else []

    def alignment(self) -> int | None:
        return checked_alignment(self.integer("alignment")) if "alignment" in self else None

    def word(self, name: str) -> str:
        """`true`, or the `add` of `"add"` or of `#vector.kind<add>`."""
        return spell(self._get(name)[-1:]).strip('"<>')

    def map(self, name: str) -> AffineMap:
        return read_map(self._get(name), self._aliases)

    def maps(self, name: str) -> list[AffineMap]:
        return [read_map(each, self._aliases) for each in self._list(name)]


def _truth(name: str, items: Sequence[Item]) -> bool:
    if spell(items) not in ("true", "false", "unit", "1", "0"):
        raise VectutorError(f"Expected true or false for {name}, and found `{spell(items)}`.")
    return spell(items) not in ("false", "0")


def words_in(items: Sequence[Item], name: str) -> list[str]:
    match items:
        case [Group("<", inner)]:
            return list(map(spell, separated(inner)))
    raise VectutorError(f"Expected a list in angle brackets for {name}.")


def checked_alignment(number: int) -> int:
    """In bytes. To MLIR, 0 asks for nothing."""
    if not 0 <= number <= 1 << 32 or number & (number - 1):
        raise VectutorError(f"An alignment is a power of two up to 2³², and this is {number}.")
    return number or 1


def read_map(items: Sequence[Item], aliases: Aliases) -> AffineMap:
    match aliases.get(spell(items), items):
        case ["affine_map", Group("<", inner)]:
            return affine_map(inner)
    raise VectutorError(f"Expected an affine map, and found `{spell(items)}`.")
