"""A lane's formula as text, with the brackets that show how its sums are grouped."""

from __future__ import annotations

import numpy as np

from vectutor.core.origin import Data
from vectutor.core.text import lane_texts
from vectutor.core.types import Element

from . import terms
from .signature import Signature
from .terms import Term

_SYMBOLS = {"fadd": "+", "fsub": "-", "fmul": "×", "fdiv": "/"}
_LONGEST = 400


def tree_text(root: Term, element: Element, signature: Signature) -> str:
    texts: dict[Term, str] = {}
    for term in terms.walk([root]):
        parts = [texts[arg] for arg in term.args]
        if term.op == "const":
            bits = np.array([term.detail % (1 << element.bits)], element.container)
            text = lane_texts(element, Data.marked(bits))[0]
        elif term.op == "input":
            slot, lane = signature.slots[term.detail], term.args[0].value
            index = (
                "…"
                if lane is None
                else ", ".join(map(str, np.unravel_index(lane, slot.type.shape or 1)))
            )
            text = f"{slot.name}[{index}]" if slot.type.shape else slot.name
        elif term.op in _SYMBOLS:
            text = f"({f' {_SYMBOLS[term.op]} '.join(parts)})"
        elif term.op == "choose":
            text = f"({parts[1]} or {parts[2]})"
        else:
            text = f"fma({', '.join(parts)})" if term.op == "fma" else "…"
        texts[term] = text if len(text) <= _LONGEST else "…"
    return texts[root][1:-1] if root.op in _SYMBOLS and texts[root] != "…" else texts[root]
