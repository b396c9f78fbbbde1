"""Few enough instructions to draw them all, with every shape of picture among them."""

from functools import cache

from vectutor.isa.catalogue import INTRINSICS
from vectutor.search.keywords import entries


def _traits(name):
    """What a picture depends on: the sentence and the wires, and the rows of lanes."""
    if name not in INTRINSICS:
        return {name}
    each = INTRINSICS[name]
    ctypes = [each.prototype.result, *(ctype for ctype, _ in each.prototype.parameters)]
    rows = tuple(c.type and (c.type.shape, c.type.element.bits, c.is_pointer) for c in ctypes)
    return {(id(each.family), each.element.kind), (each.family.kind, rows)}


@cache
def names_of_every_shape():
    """Each name that has a trait which none before it has."""
    seen, names = set(), []
    for name in entries():
        if new := _traits(name) - seen:
            seen |= new
            names.append(name)
    return names
