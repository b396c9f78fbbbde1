"""Lanes that do not fill their bytes, such as i1 or i24, have two layouts in memory.

LLVM packs the lanes of a vector bit to bit, and gives each scalar bytes of its own. The model has
only the second layout, so it refuses any program that could tell the two apart.
"""

import math

from vectutor.support.errors import VectutorError
from vectutor.support.types import Element, Shape, Type


class Packing:
    """How one program has used memory of each such lane type."""

    def __init__(self) -> None:
        self._shapes: dict[Element, Shape] = {}

    def by_element(self, type: Type) -> None:
        """A memref of vectors is read only by whole elements, so any layout will do for it."""
        if not type.shape:
            self._agree(type.element, ())

    def by_vector(self, element: Element, shape: Shape, is_plain: bool = False) -> None:
        """A plain access has no mask, and is at the very start of a buffer."""
        if math.prod(shape) == 1:
            self._agree(element, ())
        else:
            self._agree(element, shape if is_plain else None)

    def _agree(self, element: Element, shape: Shape | None) -> None:
        if element.fills_bytes:
            return
        if shape is None or self._shapes.setdefault(element, shape) != shape:
            raise VectutorError(
                f"This use of {element} in memory is not supported: a vector packs its lanes bit "
                f"to bit, but each element of a memref takes {8 * element.size} bits. Keep "
                f"i{8 * element.size} in memory, and convert with arith.extui and arith.trunci."
            )
