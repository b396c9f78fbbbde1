"""The primitives that carry bytes, with their origins, and never compute."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import I1, Array, Element, Shape, Type

from .origin import COMPUTED, POISON, UNDEFINED, ZERO, Data
from .patches import Replacement
from .primitive import Effects, Node, Primitive
from .value import Value, filled


def _move(node: Node, _: Effects, *sources: Data) -> Data:
    return (sources[0] if len(sources) == 1 else Data.joined(sources)).take(node.attribute)


def packs_bits(bitcast: Node) -> bool:
    """Whether it regroups lanes that are not whole bytes, so that no byte keeps its origin."""
    old, new = bitcast.operands[0].element, bitcast.type.element
    return old.bits != new.bits and not (old.fills_bytes and new.fills_bytes)


def _repacked(lanes: Array, old: Element, new: Element) -> Array:
    bits = ((lanes[:, None] >> np.arange(old.bits, dtype=old.container)) & 1).astype(np.uint64)
    packed = (bits.reshape(-1, new.bits) << np.arange(new.bits, dtype=np.uint64)).sum(axis=1)
    return np.asarray(packed.astype(new.container))


def _bitcast(node: Node, _: Effects, source: Data) -> Data:
    old, new = node.operands[0].element, node.type.element
    if not packs_bits(node):
        return source.view(new)
    packed = Data.marked(_repacked(source.bits, old, new))
    if source.shadow is None:
        return packed
    return packed.shadowed(np.stack([_repacked(part, old, new) for part in source.shadow.T], 1))


def _select(node: Node, _: Effects, condition: Data, a: Data, b: Data) -> Data:
    on = condition.bits != 0
    chosen = Data(np.where(on, a.bits, b.bits), np.where(on[:, None], a.origin, b.origin))
    if condition.is_defined and a.is_defined and b.is_defined:
        return chosen
    # Under an undefined condition, only the bits on which both choices agree are defined.
    either = a.full_shadow | b.full_shadow
    either[:, 0] |= a.bits ^ b.bits
    shadow = np.where(on[:, None], a.full_shadow, b.full_shadow)
    shadow = np.where(condition.undefined[:, None], either, shadow)
    return chosen.shadowed(shadow).poisoned_by(condition).within(node.type.element)


def _lookup(node: Node, _: Effects, table: Data, index: Data) -> Data:
    wide = index.bits.astype(np.uint64)
    outside = wide >= len(table.bits)
    found = table.take((wide * ~outside).astype(np.intp)).undefined_at(outside, POISON)
    if not index.is_defined:  # any lane may come, which is not taken for poison
        unknown = index.undefined
        found = found.shadowed(found.full_shadow * ~unknown[:, None]).undefined_at(unknown)
        found = found.poisoned_by(index)
    return found.within(node.type.element)


def _freeze(_: Node, __: Effects, source: Data) -> Data:
    return Data(source.bits, np.where(source.origin == UNDEFINED, COMPUTED, source.origin))


def _poison_where(node: Node, effects: Effects, condition: Data, value: Data) -> Data:
    if np.count_nonzero(condition.bits):
        effects.note = node.attribute
    elif condition.is_defined:
        return value
    poisoned = value.undefined_at(condition.bits != 0, POISON).poisoned_by(condition)
    return poisoned.within(node.type.element)


def _require(node: Node, effects: Effects, condition: Data) -> None:
    failed = np.flatnonzero((condition.bits == 0) | condition.undefined)
    if failed.size:
        where = f" in lane {failed[0]}" if node.operands[0].shape else ""
        doubt = "has an undefined operand, and so perhaps " * int(condition.undefined[failed[0]])
        raise UndefinedBehaviourError(f"{effects.who} {doubt}{node.attribute}{where}.")


MOVE = Primitive("move", {"sources": "data"}, _move, moves=True)
BITCAST = Primitive("bitcast", {"source": "data"}, _bitcast, moves=True)
SELECT = Primitive(
    "select", {"condition": "control", "a": "data", "b": "data"}, _select, moves=True, lanewise=True
)
LOOKUP = Primitive("lookup", {"table": "data", "index": "control"}, _lookup, moves=True)
FREEZE = Primitive("freeze", {"source": "data"}, _freeze, moves=True, lanewise=True)
POISON_WHERE = Primitive(
    "poison_where",
    {"condition": "control", "value": "data"},
    _poison_where,
    moves=True,
    lanewise=True,
)
REQUIRE = Primitive("require", {"condition": "control"}, _require, pure=False)


def move(arrange: Callable[..., ArrayLike], *sources: Value) -> Value:
    """Rearrange lanes. `arrange` gets each source as an array of lane ids, and gives the result's.

    `move(lambda a, b: np.stack([a, b], axis=1).ravel(), a, b)` interleaves. In place of an id,
    it may give ZERO, UNDEFINED or POISON.
    """
    element = sources[0].element
    assert all(source.element is element for source in sources)
    ids, count = [], 0
    for source in sources:
        ids.append(np.arange(count, count + source.type.lanes).reshape(source.shape))
        count += source.type.lanes
    chosen = np.asarray(arrange(*ids), dtype=np.intp)
    assert chosen.size and chosen.min() >= POISON and chosen.max() < count
    # A marker becomes one more source, so the node's attribute holds plain lane ids.
    for marker in (ZERO, UNDEFINED, POISON):
        if (chosen == marker).any():
            sources = (*sources, filled(Type(element), marker))
            chosen, count = np.where(chosen == marker, count, chosen), count + 1
    return MOVE.emit(Type(element, chosen.shape), *sources, attribute=chosen.ravel())


def replace(dest: Value, piece: Value, start: int) -> Value:
    """`dest`, with the lanes of `piece` from the flat lane `start` on."""
    where = Replacement(start, piece.type.lanes, dest.type.lanes)
    return MOVE.emit(dest.type, piece, dest, attribute=where)


def bitcast(value: Value, element: str | Element, shape: Shape | None = None) -> Value:
    """The same bits as another type. By default only the last dimension changes."""
    element = Element.named(element)
    if shape is None:
        last = (value.shape or (1,))[-1] * value.element.bits // element.bits
        shape = (*value.shape[:-1], last) if value.shape or last != 1 else ()
    type = Type(element, shape)
    assert type.bits == value.type.bits
    return value if type == value.type else BITCAST.emit(type, value)


def broadcast(value: Value, shape: Shape) -> Value:
    return value if value.shape == shape else move(lambda ids: np.broadcast_to(ids, shape), value)


def select(condition: Value, a: Value, b: Value) -> Value:
    """Lane by lane, a where the i1 condition is on, and b where it is off."""
    assert condition.element is I1 and a.element is b.element
    shape = np.broadcast_shapes(condition.shape, a.shape, b.shape)
    operands = [broadcast(operand, shape) for operand in (condition, a, b)]
    return SELECT.emit(Type(a.element, shape), *operands)


def lookup(table: Value, index: Value) -> Value:
    """The lanes of the flat table at each unsigned index; poison past its end."""
    assert index.element.is_integer
    return LOOKUP.emit(Type(table.element, index.shape), table, index)


def freeze(value: Value) -> Value:
    """Give undefined bits a value. Any is allowed; a run gives 0."""
    return FREEZE.emit(value.type, value)


def poison_where(condition: Value, value: Value, why: str) -> Value:
    """The value, but poison in each lane that is certainly on. The step then says `why`."""
    return POISON_WHERE.emit(value.type, broadcast(condition, value.shape), value, attribute=why)


def require(condition: Value, otherwise: str) -> None:
    """Stop the run unless every lane is on. `otherwise` follows the instruction's name."""
    REQUIRE.emit_effect(condition, attribute=otherwise)
