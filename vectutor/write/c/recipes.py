"""Any instruction that is not an intrinsic, written as the primitives of its recipe."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from vectutor.core.moves import packs_bits
from vectutor.core.op import Op
from vectutor.core.operators import BY_NAME
from vectutor.core.primitive import Node
from vectutor.core.value import Value, Vec
from vectutor.isa.vector.arith import maxnum, minnum
from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import F32, F64, I1, Element, Type

from .expressions import POSTFIX
from .integer_helpers import as_helper
from .lanes import Held, Pick, known
from .literals import literal
from .operators import Operators
from .primitives import NOTATIONS, CArithmetic
from .types import integer, scalar

_UNSEEN = ("renew", "expose", "note", "aligned")  # they only tell the model what to check
_LACKING = {
    **dict.fromkeys(("print", "write", "format"), "it prints, which a kernel does not."),
    **dict.fromkeys(("dim", "bytes_left"), "a pointer there does not know its buffer's size."),
}


class CRecipe:
    """Each `write_NAME` writes the primitive NAME. What comes to nothing is dropped later."""

    def __init__(self, body: Operators, op: Op, operands: Sequence[Held], is_trusted: bool) -> None:
        """`is_trusted` says that the result is never poison in a run that is worth having."""
        self.body, self.op, self.recipe, self.is_trusted = body, op, op.recipe, is_trusted
        self.held = dict(zip(self.recipe.inputs, operands, strict=True))
        self._constants = {value for value, held in self.held.items() if held.known is not None}
        self.makers = {node.result: node for node in self.recipe.nodes if node.result is not None}
        self.arithmetic = CArithmetic(body)
        self.arithmetic.never_wraps = is_trusted and any(flag.name == "nsw" for flag in op.flags)

    def results(self) -> list[Held]:
        """Effects are written in order, and anything else only if they or the results need it."""
        if name := self._function_of_maths():
            return [self.arithmetic.write(name, self.op.results[0].type, [*self.held.values()])]
        if whole := as_helper(self.body, self.op, [*self.held.values()]):
            return [whole]
        nodes, needed = [], set(self.recipe.results)
        for node in reversed(self.recipe.nodes):
            if node.result in needed or not node.primitive.pure:
                nodes.append(node)
                is_dropped = node.primitive.name == "require" and not self._traps
                needed.update(() if is_dropped else self._operands(node))
        for node in reversed(nodes):
            result = self._write(node)
            if node.result is not None:
                assert result is not None
                self.held[node.result] = result
        return [self.get(result) for result in self.recipe.results]

    def _function_of_maths(self) -> str | None:
        """An op that math.h has whole. Its fmax may give either zero, as a clause must allow."""
        instruction, results = self.op.instruction, self.op.results
        if not results or results[0].element not in (F32, F64):
            return None
        if instruction is BY_NAME["abs"] and not results[0].shape:
            return "fabs"
        if not self.op.clauses:
            return None
        return "fmin" if instruction is minnum else "fmax" if instruction is maxnum else None

    @property
    def _traps(self) -> bool:
        return self.op.instruction.kind == "trap"

    def get(self, value: Value) -> Held:
        return Held(value.type, known=value) if isinstance(value, Vec) else self.held[value]

    def _notation(self, node: Node) -> tuple[str, tuple[Value, ...]] | None:
        """Several primitives that C has one operator for."""
        found = self.recipe.notations.get(node.result) if node.result is not None else None
        if not found or " ".join(found.symbols) not in NOTATIONS:
            return None
        first = found.operands[0]
        if self._constants.issuperset(found.operands):
            return None  # so that it is worked out now
        is_alike = all(
            x.shape == node.type.shape and x.element is first.element for x in found.operands
        )
        return (
            (found.symbols[0], found.operands)
            if is_alike and first.element.name != "bf16"
            else None
        )

    def _operands(self, node: Node) -> tuple[Value, ...]:
        if self._is_guard(node):
            return node.operands[1:2]
        notation = self._notation(node)
        return notation[1] if notation else node.operands

    def _is_guard(self, node: Node) -> bool:
        """Whether it makes poison of a result that is out of range. Any value will do for that."""
        return node.primitive.name == "select" and self._is_poison(node.operands[2])

    def _is_poison(self, value: Value) -> bool:
        return isinstance(value, Vec) and bool(value.data.poison.all())

    def _write(self, node: Node) -> Held | None:
        name = node.primitive.name
        if name in _UNSEEN:
            return None
        if name == "refusal" or name in _LACKING:
            raise UnsupportedError(_LACKING.get(name) or node.attribute)
        if name == "require":
            self.write_require(node)
            return None
        operands = [self.get(each) for each in self._operands(node)]
        if self._is_guard(node):
            return operands[0]
        notation = self._notation(node)
        given = [each.known for each in operands if each.known is not None]
        is_plain = not any(each.type.element.pointee for each in operands)
        if node.primitive.pure and is_plain and not notation and len(given) == len(operands):
            return known(node.type, node.compute([each.data for each in given]))
        method: Callable[..., Held | None] | None = getattr(self, f"write_{name}", None)
        if method and not notation:
            return method(node, *operands)
        if not (notation or node.primitive.lanewise):
            raise UnsupportedError(f"nothing there stands for the primitive {name}.")
        is_guarded = any(map(self._is_guard, self.recipe.nodes))
        self.arithmetic.is_in_range = self.is_trusted and is_guarded
        return self.arithmetic.write(notation[0] if notation else name, node.type, operands)

    def write_require(self, node: Node) -> None:
        """A run that fails a check has no meaning, so only what the source asserts is kept."""
        self.arithmetic.is_checked = True
        for holds in self.body.scalars(self.get(node.operands[0])) if self._traps else ():
            if holds.bits is None:
                self.body.do("if ({}) __builtin_trap()", self.body.negate(holds))
            elif not holds.bits:
                self.body.do("__builtin_trap()")

    def write_freeze(self, _: Node, a: Held) -> Held:
        if a.known is not None:
            return known(a.type, a.known.data.shadowed(None))
        return a

    def write_poison_where(self, _: Node, __: Held, a: Held) -> Held:
        return a

    def write_move(self, node: Node, *sources: Held) -> Held:
        lanes = [pick for source in sources for pick in self.body.picks(source)]
        return Held(node.type, picks=[lanes[i] for i in np.asarray(node.attribute).tolist()])

    def write_select(self, node: Node, condition: Held, a: Held, b: Held) -> Held:
        body, type = self.body, node.type
        if condition.known is not None:
            choices = zip(condition.known.data.bits, body.picks(a), body.picks(b), strict=True)
            return Held(type, picks=[x if on else y for on, x, y in choices])
        conditions = body.rows(condition)
        if condition.picks and len(set(condition.picks)) == 1:
            conditions = [body.scalars(condition)[0]] * len(conditions)
        firsts, seconds = body.rows(a), body.rows(b)
        if type.shape and type.element.bits == 1:
            seconds = [
                body.converted(y, x.type.element) for x, y in zip(firsts, seconds, strict=True)
            ]
        rows = zip(conditions, firsts, seconds, strict=True)
        return Held(type, [body.select(*each) for each in rows])

    def write_lookup(self, node: Node, table: Held, index: Held) -> Held:
        """Past the end any lane will do, so the index wraps."""
        body, element = self.body, table.type.element
        if index.known is not None:
            lanes, places = body.picks(table), index.known.data.bits.tolist()
            return Held(node.type, picks=[lanes[i] if i < len(lanes) else None for i in places])
        whole = body.row(body.picks(table), element)
        whole.is_kept |= whole.block is not None
        plain = Type(integer(index.type.element.size), index.type.shape)
        places = self._viewed(index, plain) if index.type.element.fills_bytes else index
        found = []
        for at in body.scalars(places):
            if whole.type.lanes <= 1 << 8 * at.type.size:
                at = body.apply(at, "&", literal(at.type.element, whole.type.lanes - 1))
            lane = body.make(scalar(whole.type.element), "{}[{}]", whole, at, needs=(POSTFIX,))
            found.append(body.cut(lane, I1) if element.bits == 1 else lane)
        return body.of_scalars(node.type, found)

    def write_bitcast(self, node: Node, a: Held) -> Held:
        old, new = a.type, node.type
        if old.element.pointee and new.element.pointee:
            return Held(new, picks=self.body.picks(a))
        is_seen = any(each.primitive.name == "expose" for each in self.recipe.nodes)
        if old.element.pointee and not (old.shape or new.shape or is_seen):
            return Held(new, [self.body.address(self.body.rows(a)[0])])
        return self._repacked(a, new) if packs_bits(node) else self._viewed(a, new)

    def _viewed(self, a: Held, new: Type) -> Held:
        body, old = self.body, a.type
        widths = [row_lanes(each) * each.element.bits for each in (old, new)]
        is_exact = all(padded(row_lanes(each)) == row_lanes(each) for each in (old, new))
        if old.element is new.element and a.rows is None:
            return Held(new, picks=body.picks(a))
        is_row_for_row = widths[0] == widths[1] and (is_exact or old.lanes == new.lanes)
        if is_row_for_row and (old.element.bits > 1 or bool(old.shape) == bool(new.shape)):
            return Held(new, body.raw_rows(a))
        if old.element.bits == new.element.bits and not new.element.fills_bytes:
            return Held(new, picks=body.picks(a))
        # In pieces that are whole lanes of both types, and as many lanes as a vector can have.
        width = max(widths[0] & -widths[0], new.element.bits)
        picks, lanes = body.picks(a), width // old.element.bits
        type = body.declarations.vector(new.element, width // new.element.bits)
        starts = range(0, old.lanes, lanes)
        pieces = [body.viewed(body.row(picks[i : i + lanes], old.element), type) for i in starts]
        return Held(new, picks=[Pick(each, lane) for each in pieces for lane in range(type.lanes)])

    def _repacked(self, a: Held, new: Type) -> Held:
        """Lanes that are not whole bytes are cut and joined bit by bit."""
        body, old = self.body, a.type
        if old.element.bits == 1 and not new.shape and new.element.is_integer:
            return Held(new, [body.mask_bits(a, _unsigned(new.element))])
        if new.element.bits == 1 and not old.shape and len(new.shape) == 1:
            return Held(new, [body.viewed(body.raw_rows(a)[0], scalar(integer(old.element.size)))])
        lanes, size, made = body.scalars(a), old.element.bits, []
        for first in range(0, new.bits, new.element.bits):
            pieces, at, end = [], first, first + new.element.bits
            while at < end:
                count = min(size - at % size, end - at)
                pieces.append((lanes[at // size], at % size, count, at - first))
                at += count
            made.append(body.packed(pieces, new.element))
        return body.of_scalars(new, made)


def _unsigned(element: Element) -> Element:
    return Element.integer(element.bits, signed=False)
