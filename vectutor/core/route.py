"""Where an instruction that only moves bytes takes each one from. See `Recipe.route`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vectutor.support.types import Array

from .access import GATHER, SCATTER
from .contents import byte_places
from .moves import FREEZE
from .origin import COMPUTED, OFFSET_BITS, UNDEFINED, ZERO, Data
from .primitive import Node
from .value import Value, Vec

if TYPE_CHECKING:
    from .recipe import Recipe


class Route(NamedTuple):
    """Where each byte of a value is from. Both arrays have a row of bytes for each lane."""

    source: Array  # a position in the recipe's `sources`; negative if the byte has none
    offset: Array  # which byte of that source; for a pointer, of the memory that it points to

    @property
    def keeps_place(self) -> Array:
        """Which bytes have the place in their lane that they had, in lanes of the same size."""
        size = self.offset.shape[1]
        return np.asarray(self.offset % size == np.arange(size))


def find_routes(recipe: Recipe, known: Mapping[Value, Data]) -> list[Route] | None:
    """Moves carry origins, so this runs the recipe with origins that name its sources."""
    unknown = {value for value in recipe.inputs if value not in known}
    stored: dict[int, int] = {}  # origins, by offset from the pointer

    def stand_in(value: Value) -> Data:
        data = value.data if isinstance(value, Vec) else known.get(value)
        bits = (data or Data.filled(value.type, ZERO)).bits
        return Data.numbered(bits, positions[value] << OFFSET_BITS)

    def apply(node: Node, operands: list[Data]) -> Data | None:
        primitive, (_, controls) = node.primitive, node.split(node.operands)
        is_known = primitive.pure and unknown.isdisjoint(node.operands)
        if node.result is not None and not is_known:
            unknown.add(node.result)
        if primitive in (GATHER, SCATTER) and unknown.isdisjoint(controls[1:]):  # but the base
            return _route_access(node, stored, *operands)
        # A freeze gives undefined bytes a value, so its result is not its operand.
        if primitive.pure and primitive is not FREEZE and unknown.isdisjoint(controls):
            return node.compute(operands)
        raise _NoRouteError

    positions = {value: position for position, value in enumerate(recipe.sources)}
    try:
        values = recipe.evaluate([*map(stand_in, recipe.inputs)], stand_in, apply)
    except _NoRouteError:
        return None
    origins = [values[result].origin for result in recipe.results]
    if stored:
        tags = [[stored.get(i, UNDEFINED)] for i in range(max(stored) + 1)]
        origins.append(np.array(tags, np.int64))
    if any((each == COMPUTED).any() for each in origins):
        return None
    return [Route(*np.divmod(each, 1 << OFFSET_BITS)) for each in origins]


class _NoRouteError(Exception):
    pass


def _route_access(
    node: Node, stored: dict[int, int], base: Data, offsets: Data, mask: Data, lanes: Data
) -> Data | None:
    """A gather or scatter at known offsets from a pointer that is one of the sources."""
    on, start = mask.bits != 0, int(base.origin[0, 0])
    places = byte_places(offsets.bits.view(np.int64), lanes.bits.itemsize)
    is_one_source = len(base.bits) == 1 and start % (1 << OFFSET_BITS) == 0
    if not is_one_source or (places[on] < 0).any():
        raise _NoRouteError
    if node.primitive is GATHER:
        return Data(lanes.bits, np.where(on[:, None], start + places, lanes.origin))
    stored.update(zip(places[on].ravel().tolist(), lanes.origin[on].ravel().tolist(), strict=True))
    return None
