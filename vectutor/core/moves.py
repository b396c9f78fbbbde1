"""The primitives that carry bytes, with their origins, and never compute."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import I1, Element, Shape, Type

from .origin import COMPUTED, UNDEFINED, ZERO, Data
from .primitive import Effects, Node, Primitive
from .value import Value, filled


def _move(node: Node, _: Effects, *sources: Data) -> Data:
    if len(sources) == 1:
        return sources[0].take(node.attribute)
    bits, origins = zip(*sources, strict=True)
    return Data(np.concatenate(bits), np.concatenate(origins)).take(node.attribute)


def packs_bits(bitcast: Node) -> bool:
    """Whether it regroups lanes that are not whole bytes, so that no byte keeps its origin."""
    old, new = bitcast.operands[0].element, bitcast.type.element
    return old.bits != new.bits and not (old.fills_bytes and new.fills_bytes)


def _bitcast(node: Node, _: Effects, source: Data) -> Data:
    old, new = node.operands[0].element, node.type.element
    if not packs_bits(node):
        return source.view(new)
    bits = ((source.bits[:, None] >> np.arange(old.bits, dtype=old.container)) & 1).astype(
        np.uint64
    )
    packed = (bits.reshape(-1, new.bits) << np.arange(new.bits, dtype=np.uint64)).sum(axis=1)
    undefined = source.undefined.repeat(old.bits).reshape(-1, new.bits).any(axis=1)
    return Data.marked(packed.astype(new.container)).undefined_at(np.asarray(undefined))


def _select(_: Node, __: Effects, condition: Data, a: Data, b: Data) -> Data:
    on = condition.bits != 0
    chosen = Data(np.where(on, a.bits, b.bits), np.where(on[:, None], a.origin, b.origin))
    return chosen.undefined_with(condition)


def _lookup(_: Node, __: Effects, table: Data, index: Data) -> Data:
    wide = index.bits.astype(np.uint64)
    outside = (wide >= len(table.bits)) | index.undefined
    return table.take((wide * ~outside).astype(np.intp)).undefined_at(outside)


def _freeze(_: Node, __: Effects, source: Data) -> Data:
    return Data(source.bits, np.where(source.origin == UNDEFINED, COMPUTED, source.origin))


def _require(node: Node, effects: Effects, condition: Data) -> None:
    failed = np.flatnonzero((condition.bits == 0) | condition.undefined)
    if failed.size:
        where = f" in lane {failed[0]}" if node.operands[0].shape else ""
        raise UndefinedBehaviourError(f"{effects.who} {node.attribute}{where}.")


MOVE = Primitive("move", {"sources": "data"}, _move, moves=True)
BITCAST = Primitive("bitcast", {"source": "data"}, _bitcast, moves=True)
SELECT = Primitive(
    "select", {"condition": "control", "a": "data", "b": "data"}, _select, moves=True, lanewise=True
)
LOOKUP = Primitive("lookup", {"table": "data", "index": "control"}, _lookup, moves=True)
FREEZE = Primitive("freeze", {"source": "data"}, _freeze, moves=True, lanewise=True)
REQUIRE = Primitive("require", {"condition": "control"}, _require, pure=False)


def move(arrange: Callable[..., ArrayLike], *sources: Value) -> Value:
    """Rearrange lanes. `arrange` gets each source as an array of lane ids, and gives the result's.

    `move(lambda a, b: np.stack([a, b], axis=1).ravel(), a, b)` interleaves. In place of an id,
    it may give ZERO or UNDEFINED.
    """
    element = sources[0].element
    assert all(source.element is element for source in sources)
    ids, count = [], 0
    for source in sources:
        ids.append(np.arange(count, count + source.type.lanes).reshape(source.shape))
        count += source.type.lanes
    chosen = np.asarray(arrange(*ids), dtype=np.intp)
    assert chosen.size and chosen.min() >= UNDEFINED and chosen.max() < count
    # A marker becomes one more source, so the node's attribute holds plain lane ids.
    for marker in (ZERO, UNDEFINED):
        if (chosen == marker).any():
            sources = (*sources, filled(Type(element), marker))
            chosen, count = np.where(chosen == marker, count, chosen), count + 1
    return MOVE.emit(Type(element, chosen.shape), *sources, attribute=chosen.ravel())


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
    """The lanes of the flat table at each unsigned index; undefined past its end."""
    assert index.element.is_integer
    return LOOKUP.emit(Type(table.element, index.shape), table, index)


def freeze(value: Value) -> Value:
    """Give undefined bytes a value. Any is allowed; a run gives 0."""
    return FREEZE.emit(value.type, value)


def require(condition: Value, otherwise: str) -> None:
    """Stop the run unless every lane is on. `otherwise` follows the instruction's name."""
    REQUIRE.emit_effect(condition, attribute=otherwise)
