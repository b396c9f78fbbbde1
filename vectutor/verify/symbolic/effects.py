"""The primitives whose meaning depends on the path: those that touch memory, or can fail."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

from vectutor.core import access, arithmetic, lifetime, moves
from vectutor.core.memory import WINDOW_BITS
from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.ir import clauses
from vectutor.ir.clauses import Touch
from vectutor.ir.extents import DIMENSION, dimension
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import Type
from vectutor.verify.budget import Budget, NoProofError
from vectutor.verify.rules import Rules
from vectutor.verify.slots import ALLOCATED

from . import semantics, terms
from .counting import SizeFinder
from .formula import FALSE, TRUE, Term, const
from .lanes import Lanes, SymbolicLane, address_of, choose_lane, window
from .liberties import LEFT_OPEN, Liberties
from .memory import AccessTarget, Region, windows
from .path import Path
from .reach import BufferReach


@dataclass
class PathEffects:
    """Applies primitives along `path`, for p if `side` is 0 and for q if it is 1."""

    side: int
    rules: Rules
    budget: Budget
    path: Path
    reach: BufferReach
    sizes: SizeFinder
    liberties: Liberties
    faults: dict[Term, None] = field(default_factory=dict)  # if one holds, the run is undefined
    always_faults: bool = False  # every run on the path has faulted
    doubts: dict[str, None] = field(
        default_factory=dict
    )  # why the formulas are not the whole story
    unreal: str = ""  # why a difference between two runs may be none
    widest_access: int = 1  # in elements of its buffer
    reads_addresses: bool = False
    has_undefined: bool = False  # some operand had bits that are undefined, and not poison
    exposed: set[int] = field(default_factory=set)  # the slots whose addresses it has seen
    compared: set[int] = field(default_factory=set)  # and those held against another's
    null_tested: set[int] = field(default_factory=set)

    def fault(self, condition: Term) -> None:
        if condition is not FALSE:
            self.faults[terms.bit_and(terms.all_of(self.path.conditions), condition)] = None
            self.always_faults = self.always_faults or condition is TRUE

    def apply(self, op: Op, node: Node, operands: list[Lanes]) -> Lanes | None:
        primitive = node.primitive
        lanes = len(operands[-1]) if operands else 1
        self.budget.spend(15 + lanes * (1 if primitive.moves and primitive.pure else 20))
        if not self.has_undefined and primitive not in _ONLY_CARRY:
            self.has_undefined = any(x.undefined is not x.poison for each in operands for x in each)
        if primitive in LEFT_OPEN:
            return LEFT_OPEN[primitive](self.liberties, node, *operands)
        if primitive.pure:
            if self.rules.nans == "any" and primitive in semantics.FLOAT_OPERATIONS:
                node = replace(node, attribute="any")
            return semantics.apply(node, operands, self.budget)
        if primitive is access.GATHER:
            return self._gather(node, *operands)
        if primitive is access.SCATTER:
            self._scatter(node, *operands)
        elif primitive is moves.REQUIRE:
            for lane in operands[0]:
                self.fault(terms.bit_or(terms.invert(terms.nonzero(lane.value)), lane.is_undefined))
        elif primitive is clauses.WITHIN:
            return list(map(self._is_within, operands[0]))
        elif primitive is clauses.ALIGNED:
            for pointer, on in zip(*operands, strict=True):
                self._require_aligned(pointer, on.value, node.attribute)
        elif primitive is DIMENSION:
            return [self._dimension(node, operands[0][0])]
        elif primitive is lifetime.ALLOCATE:
            return [self._allocate(node.attribute, operands[0][0])]
        elif primitive is lifetime.RELEASE:
            self._release(operands[0][0], ends_scope=node.attribute)
        elif primitive is lifetime.RENEW:
            self.path.memory.renew(self._owner(operands[0][0]))
        elif primitive is lifetime.EXPOSE:
            self.reads_addresses = True
            self.exposed |= self._slots_at(operands[0])
            self.doubt(op, "reads an address, and a proof covers just one")
        else:
            self.doubts[f"what {op.name} does has no formula"] = None
            if node.result is not None:
                raise NoProofError(f"what {op.name} does has no formula")
        return None

    def doubt(self, op: Op, what: str) -> str:
        name, at = self.reach.signature.names[self.side], op.site and f" at line {op.site.line}"
        self.doubts[reason := f"{name}{at or ''} {what}"] = None
        return reason

    def note_comparison(self, op: Op, pointers: list[Lanes]) -> None:
        """With one operand, it is a test for null."""
        lanes = [lane for operand in pointers for lane in operand]
        found = {each for lane in lanes for each in windows(lane.value) or ()}
        if len(pointers) == 1 or 0 in found:
            self.null_tested |= self._slots_at(lanes)
        is_across = len(found - {0}) > 1
        if is_across:
            self.compared |= self._slots_at(lanes)
        program = self.reach.signature.programs[self.side]
        is_ordered = any(node.primitive is arithmetic.lt for node in op.recipe.nodes)
        # An optimiser's own checks on overlap choose between two ways to the same end.
        if is_across and (self.rules.is_llvm or (is_ordered and not program.is_optimised)):
            self.doubt(op, "compares pointers into two buffers, which may lie anywhere")
        # In LLVM a pointer may go any distance, and in the model it may not.
        if self.rules.is_llvm and any(lane.value.op == "advance" for lane in lanes):
            self.unreal = self.doubt(op, "compares a pointer that may be far from its buffer")

    def _slots_at(self, pointers: Lanes) -> set[int]:
        aims = (self.path.memory.aimed_at(lane.value, _NULL.value) for lane in pointers)
        return {region.number for each in aims for region, *_ in each if region.slot}

    def _places(
        self, base: Term, distance: Term, size: int, on: Term, touch: Touch
    ) -> list[AccessTarget]:
        memory, places = self.path.memory, []
        self.budget.spend(4 * len(self.path.conditions))
        when = terms.bit_and(terms.all_of(self.path.conditions), on)
        is_search = not self.sizes.counted.issuperset(self.path.chosen_trips)
        for region, offset, is_here in memory.aimed_at(base, distance) if on is not FALSE else ():
            self.reach.visit(region, offset, size, terms.bit_and(when, is_here), touch, is_search)
            is_refused = touch is Touch.WRITE and region.slot and region.slot.is_constant
            inside = FALSE if is_refused else memory.has_room(region, offset, size)
            places.append(AccessTarget(region, offset, terms.bit_and(is_here, inside)))
        return places

    def _locate(
        self, node: Node, touch: Touch, *operands: Lanes
    ) -> list[tuple[Term, list[AccessTarget]]]:
        """For each lane, whether it is on and where it falls. Bad accesses are noted as faults."""
        bases, offsets, masks = operands[:3]
        if bases == [_NULL]:  # from null, each offset is a whole address
            bases, offsets = offsets, [_NULL] * len(offsets)
        size, located = node.operands[-1].element.size, []
        if len(bases) == 1:
            self.widest_access = max(
                self.widest_access, self._elements(bases[0], len(masks) * size)
            )
        if block := self._block(node, touch, bases, offsets, masks):
            region, first = block
            self.budget.spend(10 * len(masks))
            starts = range(first, first + size * len(masks), size)
            return [(TRUE, [AccessTarget(region, const(at, 64), TRUE)]) for at in starts]
        for i, (offset, mask) in enumerate(zip(offsets, masks, strict=True)):
            self.budget.spend(30)
            base, on = bases[i % len(bases)], mask.value
            self._require_aligned(base, on, node.attribute)
            places = self._places(base.value, offset.value, size, on, touch)
            outside = terms.invert(terms.any_of(place.inside for place in places))
            self.fault(mask.undefined)
            for problem in (base.is_undefined, offset.is_undefined, outside):
                self.fault(terms.bit_and(on, problem))
            located.append((on, [place for place in places if place.inside is not FALSE]))
        return located

    def _elements(self, pointer: SymbolicLane, size: int) -> int:
        region = self.path.memory.regions.get((pointer.value.value or 0) >> WINDOW_BITS)
        return (
            size // region.element.size if region and region.slot and region.slot.resizable else 1
        )

    def _block(
        self, node: Node, touch: Touch, bases: Lanes, offsets: Lanes, masks: Lanes
    ) -> tuple[Region, int] | None:
        """Most accesses are of lanes side by side, all on, at a known place. One check will do."""
        base, size, count = bases[0], node.operands[-1].element.size, len(masks)
        is_known = len(bases) == 1 and base.value.value is not None and base.undefined.value == 0
        if not (is_known and offsets == _side_by_side(count, size) and masks == [_ON] * count):
            return None
        self._require_aligned(base, TRUE, node.attribute)
        match self._places(base.value, _NULL.value, count * size, TRUE, touch):
            case [AccessTarget(region, offset, inside)] if inside is TRUE:
                return region, offset.value or 0
        return None

    def _require_aligned(self, pointer: SymbolicLane, on: Term, alignment: int) -> None:
        if alignment == 1 or on is FALSE:
            return
        for region, offset, is_here in self.path.memory.aimed_at(pointer.value, _NULL.value):
            self.reach.need_alignment(region, offset, alignment)
            promised = region.address & -region.address
            if alignment > promised and not self.reads_addresses:  # and so has aligned it by hand
                self.fault(terms.bit_and(on, is_here))
        self.fault(terms.bit_and(on, _misaligned(address_of(pointer.value), alignment)))

    def _is_within(self, pointer: SymbolicLane) -> SymbolicLane:
        places = self._places(pointer.value, _NULL.value, 0, TRUE, Touch(0))
        inside = terms.any_of(place.inside for place in places)
        return SymbolicLane.of(terms.bit_and(inside, terms.invert(pointer.is_undefined)))

    def _gather(self, node: Node, *operands: Lanes) -> Lanes:
        element, gathered = node.type.element, []
        located = self._locate(node, Touch.READ, *operands)
        for (on, places), fallback in zip(located, operands[3], strict=True):
            lane = self.path.memory.read(places, element.size).resized(element.bits)
            gathered.append(choose_lane(on, lane, fallback))
        return gathered

    def _scatter(self, node: Node, *operands: Lanes) -> None:
        bits = 8 * node.operands[-1].element.size
        located = self._locate(node, Touch.WRITE, *operands)
        for (on, places), lane in zip(located, operands[3], strict=True):
            self.path.memory.write(on, places, lane.resized(bits))

    def _dimension(self, node: Node, pointer: SymbolicLane) -> SymbolicLane:
        region = self._owner(pointer)
        if pointer.value.value is None:
            raise NoProofError("which memory's size is asked depends on the data")
        type = region.slot.type if region.slot else Type(region.element, (region.length,))
        try:
            size = dimension(node, "a buffer", type, pointer.value.value - region.address)
        except VectutorError:
            self.fault(TRUE)
            return _NULL
        return SymbolicLane.of(const(size, 64))

    def _allocate(self, allocation: lifetime.Allocation, count: SymbolicLane) -> SymbolicLane:
        element, alignment = allocation.element, allocation.alignment
        if count.value.value is None:
            self.sizes.note_size(count.value)
            raise NoProofError("the size of an allocation depends on the data")
        length = as_signed(count.value.value, 64)
        self.fault(TRUE if length < 0 else count.is_undefined)
        if length * element.size > limits.buffer_bytes:
            raise NoProofError("an allocation is past the limit on buffer bytes")
        regions = self.path.memory.regions
        address = (ALLOCATED << self.side) + (len(regions) << WINDOW_BITS) + (alignment or 0)
        region = Region(address, element, max(length, 0), storage=allocation.storage)
        regions[region.window] = region
        return SymbolicLane.of(const(address, 64))

    def _owner(self, pointer: SymbolicLane) -> Region:
        region = self.path.memory.regions.get(window(pointer.value).value or 0)
        if region is None:
            raise NoProofError("which memory is meant depends on the data")
        return region

    def _release(self, pointer: SymbolicLane, ends_scope: bool) -> None:
        region, released = self._owner(pointer), self.path.memory.released
        if not ends_scope:
            self.fault(released.get(region, FALSE) if region.storage == "heap" else TRUE)
        released[region] = TRUE


_ONLY_CARRY = moves.MOVE, moves.BITCAST, access.GATHER, access.SCATTER
_NULL, _ON = SymbolicLane.of(const(0, 64)), SymbolicLane.of(TRUE)


@lru_cache(maxsize=64)
def _side_by_side(count: int, size: int) -> Lanes:
    return [SymbolicLane.of(const(i * size, 64)) for i in range(count)]


def _misaligned(address: Term, alignment: int) -> Term:
    if alignment & (alignment - 1):
        raise NoProofError(f"an alignment of {alignment} is not a power of two")
    bits = alignment.bit_length() - 1
    return FALSE if address.zeros >= bits else terms.nonzero(terms.extract(address, 0, bits))
