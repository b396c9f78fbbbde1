"""The route of one call of an intrinsic, given its immediates and its constants."""

from collections.abc import Mapping

import numpy as np

from vectutor.core import origin
from vectutor.core.origin import OFFSET_BITS, Data
from vectutor.core.primitive import Effects
from vectutor.core.recipe import Recipe
from vectutor.core.value import Value, Vec
from vectutor.isa.family import Intrinsic
from vectutor.support.types import Array, Type

from .moves import ANY, ZERO, RegisterKind
from .sampling import watched_route

Immediates = tuple[int, ...]

# These may move bytes by arithmetic, which only watching them shows. Others need a `Recipe.route`.
_WATCHED = ("shuffle", "select", "logic", "shift", "convert")


class Router:
    """An intrinsic of which some parameters, the `controls`, are taken to be constants."""

    def __init__(self, intrinsic: Intrinsic, controls: list[int]) -> None:
        self.intrinsic, self.controls = intrinsic, controls
        self.ctypes = [ctype for ctype, _ in intrinsic.prototype.parameters]
        self.ranges = [ctype.allowed for ctype in self.ctypes if ctype.allowed]
        self.types = {i: ctype.type for i, ctype in enumerate(self.ctypes) if ctype.type}
        # For each input of the recipe, its parameter and its type.
        self.slots = [(i, row) for i, type in self.types.items() for row in rows_of(type)]
        self.operands = [register_of(type) for i, type in self.slots if i not in controls]
        self.size = sum(each.size for each in self.operands)
        assert intrinsic.prototype.result.type
        self.result = intrinsic.prototype.result.type
        self.is_watched = intrinsic.family.kind in _WATCHED

    def route(
        self, immediates: Immediates, constants: Mapping[int, Array], live: Array | None = None
    ) -> Array | None:
        """Where each byte of the result is from, given the lanes of the constants."""
        recipe = self._recipe(immediates)
        known = {
            value: lanes_as_data(constants[i], type)
            for value, (i, type) in zip(recipe.inputs, self.slots, strict=True)
            if i in constants
        }
        if not recipe.is_pure:
            return None
        if live is None and (routes := recipe.route(known)):
            return _renumbered(recipe, known, routes[0].source.ravel(), routes[0].offset.ravel())
        if not self.is_watched:
            return None

        def run(content: Array) -> Array:
            parts = iter(np.split(content, np.cumsum([each.size for each in self.operands])))
            inputs = [
                known.get(value) or Data.marked(next(parts).view(value.element.container))
                for value in recipe.inputs
            ]
            return bytes_of(recipe.run(inputs, Effects(self.intrinsic.name))[0])

        route = watched_route(run, np.ones(self.size, bool) if live is None else live, True)
        return None if (route >= ANY).any() else route

    def _recipe(self, immediates: Immediates) -> Recipe:
        numbers, arguments = iter(immediates), list[object]()
        for i in range(len(self.ctypes)):
            if i not in self.types:
                arguments.append(next(numbers))
            else:
                rows = tuple(map(Value, rows_of(self.types[i])))
                arguments.append(rows if len(rows) > 1 else rows[0])
        return self.intrinsic.instruction.recipe(tuple(arguments))


def _renumbered(
    recipe: Recipe, known: Mapping[Value, Data], sources: Array, offsets: Array
) -> Array | None:
    """A `Route` as one number for each byte; None if a byte is of a constant, and is not zero."""
    route, start = np.full(len(sources), ZERO), 0
    for position, value in enumerate(recipe.sources):
        own = sources == position
        if data := value.data if isinstance(value, Vec) else known.get(value):
            if own.any() and bytes_of(data)[offsets[own]].any():
                return None
        else:
            route[own], start = start + offsets[own], start + value.type.bits // 8
    return None if ((sources < 0) & (offsets != origin.ZERO % (1 << OFFSET_BITS))).any() else route


def rows_of(type: Type) -> list[Type]:
    """The registers of an operand: one, or those of a NEON table."""
    return [Type(type.element, type.shape[1:])] * type.shape[0] if len(type.shape) > 1 else [type]


def register_of(type: Type) -> RegisterKind:
    return RegisterKind(type.bits // 8, not type.shape)


def lanes_as_data(numbers: Array, type: Type) -> Data:
    """Integers as the bits of a constant, repeated to fill it."""
    return Data.marked(
        np.resize(numbers.astype(np.int64), type.lanes).astype(type.element.container)
    )


def bytes_of(data: Data) -> Array:
    """With -1 for a byte that has an undefined bit."""
    content = np.ascontiguousarray(data.bits).view(np.uint8).astype(np.int64)
    return content if data.is_defined else np.where(data.unknown.view(np.uint8), -1, content)
