"""The primitives whose meaning depends on the path: those that touch memory, or can fail."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from vectutor.core import access, lifetime, moves
from vectutor.core.memory import WINDOW_BITS
from vectutor.core.op import Op
from vectutor.core.patches import Patched, whole
from vectutor.core.primitive import Node
from vectutor.core.value import Value
from vectutor.ir.program import Block
from vectutor.support.encoding import as_signed
from vectutor.support.limits import limits
from vectutor.verify.budget import Deadline, NoProofError
from vectutor.verify.signature import ALLOCATED, Signature

from . import semantics, terms
from .formula import FALSE, TRUE, Term, const, make, walk
from .lanes import SymbolicLane, address_of, choose_lane, window
from .memory import AccessTarget, Region, SymbolicMemory


class ReviseSignatureError(Exception):
    """A size has been found, so the comparison has to start again with this signature."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature


@dataclass
class Path:
    """One path through a program: its path condition, values and memory."""

    conditions: tuple[Term, ...]  # what holds for just these runs
    values: dict[Value, list[SymbolicLane] | Patched[list[SymbolicLane]]]
    memory: SymbolicMemory
    trips: dict[Block, int] = field(default_factory=dict)  # of each loop that it is in
    chosen_trips: dict[Block, int] = field(default_factory=dict)  # those that data decided on

    def merge(self, other: Path) -> None:
        shared = 0
        for ours, theirs in zip(self.conditions, other.conditions, strict=False):
            if ours is not theirs:
                break
            shared += 1
        this_way, that_way = (terms.all_of(path.conditions[shared:]) for path in (self, other))
        self.conditions = self.conditions[:shared]
        if (one_way := terms.bit_or(this_way, that_way)) is not TRUE:
            self.conditions += (one_way,)
        self.values = {
            value: ours
            if ours is other.values[value]
            else _choose_lanes(this_way, whole(ours), whole(other.values[value]))
            for value, ours in self.values.items()
            if value in other.values
        }
        self.memory.merge(this_way, other.memory)


def _choose_lanes(
    condition: Term, a: list[SymbolicLane], b: list[SymbolicLane]
) -> list[SymbolicLane]:
    return a if a is b else [choose_lane(condition, *pair) for pair in zip(a, b, strict=True)]


@dataclass
class PathEffects:
    """Applies primitives along `path`, for p if `side` is 0 and for q if it is 1."""

    signature: Signature
    side: int
    any_nan: bool
    deadline: Deadline
    path: Path
    choices: dict[tuple[SymbolicLane, int], int]  # what each freeze picks; p and q share it
    faults: dict[Term, None] = field(default_factory=dict)  # if one holds, the run is undefined
    always_faults: bool = False  # every run on the path has faulted
    reach: dict[Region, int] = field(default_factory=dict)  # the bytes needed of each buffer
    frozen: Counter[SymbolicLane] = field(default_factory=Counter)

    def fault(self, condition: Term) -> None:
        if condition is not FALSE:
            self.faults[terms.bit_and(terms.all_of(self.path.conditions), condition)] = None
            self.always_faults = self.always_faults or condition is TRUE

    def fix_size_inputs(self, size: Term) -> None:
        """If a size depends on nothing but scalar inputs, hold those still."""
        numbers = {term.detail for term in walk([size]) if term.op == "input"}
        slots = [self.signature.slots[number] for number in numbers]
        if slots and all(slot.element.is_integer and not slot.type.shape for slot in slots):
            raise ReviseSignatureError(self.signature.with_fixed(numbers))

    def apply(
        self, op: Op, node: Node, operands: list[list[SymbolicLane]]
    ) -> list[SymbolicLane] | None:
        self.deadline.check()
        primitive = node.primitive
        if primitive is access.GATHER:
            return self._gather(node, *operands)
        if primitive is access.SCATTER:
            self._scatter(node, *operands)
        elif primitive is moves.REQUIRE:
            for lane in operands[0]:
                self.fault(terms.bit_or(terms.invert(terms.nonzero(lane.value)), lane.is_undefined))
        elif primitive is lifetime.ALLOCATE:
            return [self._allocate(node.attribute, operands[0][0])]
        elif primitive is lifetime.RELEASE:
            self._release(operands[0][0], ends_scope=node.attribute)
        elif primitive is lifetime.RENEW:
            self.path.memory.renew(self._owner(operands[0][0]))
        elif primitive is lifetime.EXPOSE:
            pass  # a variable is placed where it is in a run, and its address alone decides
        elif primitive is moves.FREEZE:
            return list(map(self._freeze, operands[0]))
        elif self.any_nan and primitive in semantics.FLOAT_OPERATIONS:
            return semantics.apply(replace(node, attribute="any"), operands, self.deadline)
        elif primitive.pure:
            return semantics.apply(node, operands, self.deadline)
        else:
            raise NoProofError(f"what {op.name} does has no formula")
        return None

    def _locate(
        self, node: Node, *operands: list[SymbolicLane]
    ) -> list[tuple[Term, list[AccessTarget]]]:
        """For each lane, whether it is on and where it falls. Bad accesses are noted as faults."""
        bases, offsets, masks = operands[:3]
        if bases == [_NULL]:  # from null, each offset is a whole address
            bases, offsets = offsets, [_NULL] * len(offsets)
        size, located = node.operand("lanes").element.size, []
        for i, (offset, mask) in enumerate(zip(offsets, masks, strict=True)):
            self.deadline.check()
            base, on = bases[i % len(bases)], mask.value
            places = [] if on is FALSE else self.path.memory.locate(base.value, offset.value, size)
            for place in places:
                self._make_room(place, size)
            outside = terms.invert(terms.any_of(place.inside for place in places))
            misaligned = _misaligned(address_of(base.value), node.attribute)
            self.fault(mask.undefined)
            for problem in (base.is_undefined, offset.is_undefined, outside, misaligned):
                self.fault(terms.bit_and(on, problem))
            located.append((on, [place for place in places if place.inside is not FALSE]))
        return located

    def _make_room(self, place: AccessTarget, size: int) -> None:
        """Grow a resizable buffer that p runs off the end of; if p searches it, only so far."""
        region = place.region
        if self.side or not region.slot or not region.slot.resizable:
            return
        end = region.size if place.offset.value is None else place.offset.value + size
        searching = any(self.path.chosen_trips.values())
        most = (
            self.signature.largest_count * region.element.size
            if searching
            else limits.buffer_bytes // 2
        )
        if region.size < end <= most:
            raise ReviseSignatureError(self.signature.with_sizes({region.number: 2 * end}))
        self.reach[region] = max(self.reach.get(region, 0), min(end, region.size))

    def _gather(self, node: Node, *operands: list[SymbolicLane]) -> list[SymbolicLane]:
        element, gathered = node.type.element, []
        for (on, places), fallback in zip(self._locate(node, *operands), operands[3], strict=True):
            lane = self.path.memory.read(places, element.size).resized(element.bits)
            gathered.append(choose_lane(on, lane, fallback))
        return gathered

    def _scatter(self, node: Node, *operands: list[SymbolicLane]) -> None:
        bits = 8 * node.operand("lanes").element.size
        for (on, places), lane in zip(self._locate(node, *operands), operands[3], strict=True):
            self.path.memory.write(on, places, lane.resized(bits))

    def _allocate(self, allocation: lifetime.Allocation, count: SymbolicLane) -> SymbolicLane:
        element, alignment = allocation.element, allocation.alignment
        if count.value.value is None:
            self.fix_size_inputs(count.value)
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
            raise NoProofError("which memory is freed depends on the data")
        return region

    def _release(self, pointer: SymbolicLane, ends_scope: bool) -> None:
        region, released = self._owner(pointer), self.path.memory.released
        if not ends_scope:
            self.fault(released.get(region, FALSE) if region.storage == "heap" else TRUE)
        released[region] = TRUE

    def _freeze(self, lane: SymbolicLane) -> SymbolicLane:
        """q may pick any value. p picks the same for the same lane, which it is free to do."""
        self.frozen[lane] += 1
        choice = self.choices.setdefault((lane, self.frozen[lane]), len(self.choices))
        picked = terms.bit_and(lane.undefined, make("frozen", lane.value.bits, (), choice))
        return SymbolicLane.of(terms.bit_or(lane.least, picked))


_NULL = SymbolicLane.of(const(0, 64))


def _misaligned(address: Term, alignment: int) -> Term:
    if alignment & (alignment - 1):
        raise NoProofError(f"an alignment of {alignment} is not a power of two")
    bits = alignment.bit_length() - 1
    return FALSE if address.zeros >= bits else terms.nonzero(terms.extract(address, 0, bits))
