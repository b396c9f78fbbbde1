"""Which step stored each byte that a load finds."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.access import Access
from vectutor.core.contents import byte_places
from vectutor.core.memory import Buffer
from vectutor.core.trace import Step
from vectutor.support.types import Array


class Stored(NamedTuple):
    step: Step
    access: Access
    found: Array  # positions among the bytes asked about
    bytes: Array  # for each, which byte of the stored value it is


class _Log(NamedTuple):
    """An entry for each byte stored, in order of place and then of time."""

    keys: Array
    stores: Array
    bytes: Array


class LastStores:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._stores: dict[Buffer, list[tuple[Step, Access]]] = defaultdict(list)
        self._logs: dict[Buffer, _Log] = {}
        for step in steps:
            for access in step.accesses:
                if access.writes:
                    self._stores[access.buffer].append((step, access))

    def of(self, buffer: Buffer, version: int, places: Array) -> Iterator[Stored]:
        """For some bytes of a buffer, as it was after `version` stores."""
        if not (stores := self._stores.get(buffer)):
            return
        log = self._logs[buffer] = self._logs.get(buffer) or _log(stores)
        last = np.searchsorted(log.keys, _keys(places, version)) - 1
        is_found = log.keys[last] >= _keys(places, buffer.checkpoint_before(version))
        which = np.where((last >= 0) & is_found, log.stores[last], -1)
        for i in np.unique(which[which >= 0]).tolist():
            found = np.flatnonzero(which == i)
            step, access = stores[i]
            yield Stored(step, access, found, log.bytes[last[found]])

    def last(self, buffer: Buffer, version: int) -> Step | None:
        stores = self._stores.get(buffer, [])
        count = bisect.bisect_left(stores, version, key=lambda store: store[1].version)
        is_found = count and stores[count - 1][1].version >= buffer.checkpoint_before(version)
        return stores[count - 1][0] if is_found else None

    def behind(self, load: Access) -> Iterator[Stored]:
        return self.of(load.buffer, load.version, places_of(load))


def places_of(access: Access) -> Array:
    return byte_places(access.offsets, access.element.size).ravel()


def _keys(places: Array, version: int) -> Array:
    return places.astype(np.int64) << 32 | version


def _log(stores: Sequence[tuple[Step, Access]]) -> _Log:
    keys = [_keys(places_of(access), access.version) for _, access in stores]
    which = np.repeat(np.arange(len(stores)), [*map(len, keys)])
    bytes = [byte_places(a.lanes * a.element.size, a.element.size).ravel() for _, a in stores]
    order = np.argsort(every := np.concatenate(keys), kind="stable")
    return _Log(every[order], which[order], np.concatenate(bytes)[order])
