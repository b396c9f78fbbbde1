"""Lanes kept as a change to other lanes, so that n inserts into n lanes do not cost n²."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from vectutor.support.types import Array

from . import origin
from .origin import COMPUTED, Data
from .value import Vec

if TYPE_CHECKING:
    from .trace import Step

T = TypeVar("T")
_OVERHEAD = 64  # what a patch costs besides its piece, in lanes


@dataclass(frozen=True, slots=True)
class Replacement:
    """The lane ids of a move that puts its first source into its second, made when asked for."""

    start: int
    count: int
    lanes: int

    @property
    def share(self) -> float:
        """What keeping it as a patch costs, as a part of a whole copy."""
        return (self.count + _OVERHEAD) / self.lanes

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        ids = np.arange(self.count, self.count + self.lanes, dtype=dtype)
        ids[self.start : self.start + self.count] = np.arange(self.count)
        return ids


class Patch(NamedTuple, Generic[T]):
    start: int
    piece: T


@dataclass(frozen=True, eq=False, slots=True)
class Patched(Generic[T]):
    base: T | Patched[T]
    patch: Patch[T]
    weight: int  # the cost of the patches since the last whole copy, in lanes
    merge: Callable[[T, Sequence[Patch[T]]], T]


def patched(
    base: T | Patched[T], piece: T, where: Replacement, merge: Callable[[T, Sequence[Patch[T]]], T]
) -> T | Patched[T]:
    """A whole copy is made once the patches cost as much as one, so reading stays quick."""
    weight = where.count + _OVERHEAD + (base.weight if isinstance(base, Patched) else 0)
    result = Patched(base, Patch(where.start, piece), weight, merge)
    return result if weight < where.lanes else _merged.__wrapped__(result)


def whole(lanes: T | Patched[T]) -> T:
    return _merged(lanes) if isinstance(lanes, Patched) else lanes


@lru_cache(maxsize=8)
def _merged(last: Patched[T]) -> T:
    patches: list[Patch[T]] = []
    base: T | Patched[T] = last
    while isinstance(base, Patched):
        patches.append(base.patch)
        base = base.base
    return last.merge(base, patches[::-1])


def _merge_data(base: Data, patches: Sequence[Patch[Data]]) -> Data:
    ids, first = np.arange(len(base.bits)), len(base.bits)
    for start, piece in patches:
        count = len(piece.bits)
        ids[start : start + count] = range(first, first + count)
        first += count
    return Data.joined([base, *(patch.piece for patch in patches)]).take(ids)


def merge_lists(base: list[T], patches: Sequence[Patch[list[T]]]) -> list[T]:
    lanes = base.copy()
    for start, piece in patches:
        lanes[start : start + len(piece)] = piece
    return lanes


class PatchedVec(Vec):
    """The result of an insert, whose `data` is put together when it is asked for."""

    __slots__ = ("kept",)

    def __init__(
        self, piece: Vec, dest: Vec, where: Replacement, name: str | None, step: Step
    ) -> None:
        super().__init__(dest.type, piece.data, name, step)
        data, first = piece.data, origin.register(self) + where.start * dest.element.size
        own = Data.numbered(data.bits, first).origin  # as in Vec.source
        data = data._replace(origin=np.where(data.origin == COMPUTED, own, data.origin))
        base = dest.kept if isinstance(dest, PatchedVec) else dest.data
        self.kept: Data | Patched[Data] = patched(base, data, where, _merge_data)

    @property
    def data(self) -> Data:
        return whole(self.kept)

    @data.setter
    def data(self, data: Data) -> None:
        self.kept = data
