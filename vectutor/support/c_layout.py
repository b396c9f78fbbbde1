"""How a value lies in C: as a vector for each row, with a power of two of lanes."""

from typing import NamedTuple

from .types import Type


class CPart(NamedTuple):
    """A parameter, a result or a member of a result, as C declares it."""

    size: int  # in bytes
    has_lanes: bool  # it is a vector or a struct
    alignment: int
    offset: int


class CDeclaration(NamedTuple):
    """What is lost when a calling convention turns these into registers and pointers."""

    parameters: tuple[CPart, ...]
    result: CPart
    members: tuple[CPart, ...]  # of the result


def row_lanes(type: Type) -> int:
    """A column counts as a single row."""
    return type.shape[-1] if type.shape and type.shape[-1] > 1 else type.lanes


def padded(lanes: int) -> int:
    return 1 << (lanes - 1).bit_length()
