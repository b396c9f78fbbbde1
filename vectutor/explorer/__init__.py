"""The explorer: find an instruction, and turn its controls."""

from typing import Any

from .search import find
from .widget import Explorer

__all__ = ["explore"]


def explore(name: Any = "") -> Explorer:
    """Draw an instruction, with a control for each immediate, lane number, mask bit and index.

    `name` is its name, such as "vld3q_u8" or "vector.gather", or the function itself. With words,
    such as "saturate", or with nothing, the explorer opens on a search.
    """
    text = name.instruction.name if hasattr(name, "instruction") else str(name).strip()
    return Explorer(*find(text))
