"""What a program takes for granted about the shape of a buffer that it is given."""

import math
from enum import Flag, auto

from vectutor.core.value import Value
from vectutor.support.errors import VectutorError
from vectutor.support.types import Shape


class Assumed(Flag):
    LENGTH = auto()  # how many elements there are
    ROWS = auto()  # how far apart the rows are


def check_extent(who: str, slot: Value, assumed: Assumed | None, shape: Shape) -> None:
    """Refuse memory on which the program would do something else than its source says.

    Flat memory has no rows of its own, so it is cut into the program's.
    """
    if assumed is None or (extent := slot.extent) is None:
        return
    has_other_length = Assumed.LENGTH in assumed and math.prod(shape) != math.prod(extent)
    has_other_rows = Assumed.ROWS in assumed and len(shape) > 1 and shape[1:] != extent[1:]
    if has_other_length or has_other_rows:
        raise VectutorError(
            f"{who} has the {'length' if has_other_length else 'rows'} of {slot.name} built in, "
            f"for the shape {list(extent)}, and got {list(shape)}. Make the program again for "
            "that shape."
        )
