"""The steps that only prepare for others: constants, reloads, spills and casts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache

from vectutor.core.contents import byte_places
from vectutor.core.memory import Buffer
from vectutor.core.moves import BITCAST, packs_bits
from vectutor.core.recipe import Recipe
from vectutor.core.trace import Step, Trace
from vectutor.core.value import Vec
from vectutor.ir.unrecorded import Unrecorded

from .lanes_as_read import type_as_made


class SetUp:
    """`folded` are the steps that a reader can do without. It takes one or two quick passes."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._inputs = trace, {id(each) for each in trace.inputs.values()}
        self._is_run = bool(trace.name or trace.inputs)  # and not the history of some values
        # With no input, as in a `main`, the data is what it loads. Or else there is none.
        if not (self._sort(loads_are_data=False) or self._sort(loads_are_data=True)):
            self._constants.clear()
        self._copies.update(self._spills())
        spare = self._constants | self._copies
        spare -= _behind(self._wanted(), spare)
        spare = {step for step in spare if not (step.quiet or self._may_be_work(step))}
        if spare:  # each trip of a loop shows the same steps
            needed = {_place(step) for step in trace.shown if step not in spare}
            spare = {step for step in spare if _place(step) not in needed}
        self.folded = spare

    def is_constant(self, value: Vec) -> bool:
        """Whether it only serves the work on the data, which it does not depend on."""
        if value.step is None:
            return not self._is_input(value)
        return value.step in self._constants and (value.step.quiet or value.step in self.folded)

    def _sort(self, loads_are_data: bool) -> bool:
        """Find the constants and the copies, and say whether any step works on data."""
        self._constants: set[Step] = set()
        self._copies: set[Step] = set()  # they give what a register has already, or spill it
        self._parked: set[Step] = set()  # stores that are loaded back whole, and copies of memory
        self._locals: set[Buffer] = set()
        self._held: dict[tuple[Buffer, int], tuple[Step, Vec]] = {}  # by the place in memory
        self._first_bits: dict[Hashable, list[bytes]] = {}
        has_data = False
        for step in self._trace.steps:
            self._locals.update(step.allocated)
            if len(step.accesses) > 1 and len({each.writes for each in step.accesses}) > 1:
                self._parked.add(step)
            if step.accesses and (original := self._reloaded(step)) is not None:
                is_constant = self._is_from_constant(original)
            else:
                is_constant = self._constants.issuperset(step.parents) and not (
                    self._reads_data(step, loads_are_data) or self._varies(step)
                )
            if is_constant:
                self._constants.add(step)
            elif not step.quiet:
                has_data = has_data or bool(step.results)
            if step.ran and _only_casts(step.ran):
                self._copies.add(step)
        return has_data

    def _reloaded(self, step: Step) -> Vec | None:
        """The register that a load gives again: one that came from there, or was stored there."""
        access, *others = step.accesses
        vectors = [value for value in step.operands if value.shape]
        if access.writes:
            registers = vectors or [value for value in step.operands if not value.element.pointee]
        else:
            registers = [*step.results, *vectors]
        if others or len(registers) != 1:  # a mask or indices make it more than a load or a store
            return None
        [value], place = registers, (access.buffer, int(access.offsets[0]))
        earlier, original = self._held.get(place, (step, value))
        if access.writes or earlier is step or not _is_same(original, value):
            self._held[place] = step, value
            return None
        self._copies.add(step)
        if not earlier.results:
            self._parked.add(earlier)
        return original

    def _spills(self) -> Iterator[Step]:
        """The stores that park data in a local or where more will go, or a constant in a global."""
        parked = {step for step in self._parked if not step.quiet}
        buffers = {step.accesses[-1].buffer for step in parked}
        later: dict[Buffer, set[int]] = defaultdict(set)  # the bytes that are still to be written
        recut: dict[Buffer, set[int]] = defaultdict(set)  # and to be loaded, but not as they went
        for step in reversed(self._trace.steps if parked else ()):
            if not step.accesses or (buffer := (last := step.accesses[-1]).buffer) not in buffers:
                continue
            places = byte_places(last.offsets, last.element.size).ravel().tolist()
            if last.writes:
                is_setting = step in self._constants and buffer.storage == "static"
                is_scratch = buffer in self._locals or later[buffer].issuperset(places)
                is_whole = len(step.accesses) > 1 or recut[buffer].isdisjoint(places)
                if step in parked and (is_setting or (is_scratch and is_whole)):
                    yield step
                later[buffer].update(places)
                recut[buffer].difference_update(places)
            elif not step.quiet and step not in self._copies:
                recut[buffer].update(places)

    def _is_from_constant(self, value: Vec) -> bool:
        return value.step in self._constants if value.step else not self._is_input(value)

    def _is_input(self, value: Vec) -> bool:
        if self._is_run:
            return id(value) in self._inputs
        bits = value.data.bits
        return not value.element.pointee and bool(value.name or (bits != bits[0]).any())

    def _reads_data(self, step: Step, loads_are_data: bool) -> bool:
        if isinstance(step, Unrecorded):
            return True
        if read := [access.buffer for access in step.accesses if not access.writes]:
            if loads_are_data and not step.quiet and any(each.shape for each in step.results):
                return True
            if not all(each.is_constant or each in self._locals for each in read):
                return True
        return any(each.step is None and self._is_input(each) for each in step.operands)

    def _varies(self, step: Step) -> bool:
        """Whether it gave something else on an earlier trip, as a vector of counters does."""
        if step.quiet or not step.parents:
            return False
        bits = [result.data.bits.tobytes() for result in step.results]
        return self._first_bits.setdefault(_place(step), bits) != bits

    def _wanted(self) -> list[Step]:
        """What was asked for, what has something to say, and the constants that are put out."""
        trace = self._trace
        wanted = [*trace.shown[-1:], *(value.step for value in trace.results if value.step)]
        for step in trace.steps:
            if step.note or (step.accesses and not all(v.data.is_defined for v in step.results)):
                wanted.append(step)
            elif step.printed or not (step.results or step.quiet or step in self._copies):
                wanted += [step, *self._constants.intersection(step.parents)]
        return wanted

    def _may_be_work(self, step: Step) -> bool:
        """Where no parameter brings the data, lanes that are written out may be it."""
        if self._trace.inputs or step in self._copies:
            return False
        rows = (each.data.view(type_as_made(each).element).bits for each in step.operands)
        return any((bits != bits[0]).any() for bits in rows)


def _behind(steps: Iterable[Step], among: set[Step]) -> set[Step]:
    """Those of the steps that are `among` some, and all of those that lead straight to them."""
    found = among.intersection(steps)
    waiting = list(found)
    while waiting:
        parents = among.intersection(waiting.pop().parents) - found
        found |= parents
        waiting += parents
    return found


def _place(step: Step) -> Hashable:
    """What the trips of a loop have in common. Python's loops leave no mark but their line."""
    if step.site and not step.site.pasted:
        return step.site.file, step.site.line, step.name
    return step.op if step.iteration else step


def _is_same(one: Vec, other: Vec) -> bool:
    pairs = (one.data.origin, other.data.origin), (one.data.bits, other.data.bits)
    return all(a.tobytes() == b.tobytes() for a, b in pairs)


@lru_cache(maxsize=1024)
def _only_casts(recipe: Recipe) -> bool:
    """But to flatten a matrix, or to make one, is worth seeing."""
    return len(recipe.inputs) == len(recipe.results) == 1 and all(
        node.primitive is BITCAST
        and not packs_bits(node)
        and node.type.shape[:-1] == node.operands[0].shape[:-1]
        for node in recipe.nodes
    )
