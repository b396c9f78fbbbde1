"""The values of the steps that an overview shows, in order.

A trip of a loop reads what the last one gave by its name, as `sum0`, and so does what follows.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.access import Access
from vectutor.core.origin import Data
from vectutor.core.primitive import Node
from vectutor.core.trace import Step
from vectutor.core.value import Vec
from vectutor.drawing.analysis.formulas.bit_table import is_constant
from vectutor.drawing.analysis.formulas.names import lane_label, lane_place
from vectutor.drawing.analysis.formulas.recipes import is_small, moves_bytes
from vectutor.drawing.analysis.formulas.step_bits import StepBits
from vectutor.drawing.analysis.formulas.tracing import SET_UP, BitTracer, with_stores
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.lanes_as_read import type_as_made
from vectutor.drawing.analysis.last_stores import LastStores, Stored
from vectutor.ir.unrecorded import Unrecorded
from vectutor.support.types import Array, Element, Type

from .items import Item, Role, Stretch, is_cast
from .short_names import short_names
from .trips import Loop, Use, folded, works_on_data

_MOST_STEPS = 1500  # that are shown, once loops are folded
_MOST_FOLLOWED = 600  # a longer run is not worked through for the formula of what it returns
_MOST_LANES = 256  # in what it returns


class Carried(NamedTuple):
    item: Item
    first: Item  # what it is in the trip that is shown
    then: Vec  # and in the next


class Dataflow:
    """If `names_constants`, a vector of different constants is as an input."""

    def __init__(self, colours: LaneColours, names_constants: bool = False) -> None:
        self.timeline, self._names_constants = colours.timeline, names_constants
        steps = self.timeline.trace.steps
        self.short_names, self.stores = short_names(self.timeline), LastStores(steps)
        deepest = np.inf if len(steps) <= _MOST_FOLLOWED else SET_UP
        self._tracer = BitTracer(
            colours, self.stores, lambda step: step.depth <= deepest, self.short_names
        )
        self.table = self._tracer.table
        self.items: list[Item] = []
        self.runs: dict[Step, StepBits] = {}
        self.operands: dict[Step, list[Item]] = {}
        self.made: dict[Vec, Item] = {}  # as the trip that made it sees it
        self.stored: dict[Step, dict[Node, Array]] = {}
        # By the id of a load's access: the bits that it reads, and the stores that it finds.
        self.loads: dict[int, tuple[Array, list[Stored]]] = {}
        self.carried: list[Carried] = []
        self.is_cut = False
        self._stretch = Stretch((), "")
        self._latest: dict[Vec, Item] = {}
        self._by_bits: dict[bytes, Item] = {}
        self._literals: dict[tuple[Type, bytes], Item] = {}
        self._store_items: dict[Step, Item] = {}
        self._finished: dict[Step | None, Loop] = {}
        self._constants: Counter[str] = Counter()
        self._next_path = -(1 << 31)  # below every origin
        self._walk(folded(steps, 0, self.stores), ())
        self.results = [self._result(value) for value in self.timeline.trace.results]

    def labels(self, name: str, type: Type) -> list[str]:
        """For lanes of a variable that stand for themselves."""
        name = self.short_names.get(name, name)
        lanes = [lane_place(lane, type) for lane in range(type.lanes)]
        return [lane_label(name, lane) for lane in lanes] if type.shape else [name]

    def symbols(
        self, labels: Sequence[str], data: Data, element: Element, is_input: bool = True
    ) -> tuple[Array, range]:
        """The bits of new lanes that stand for themselves, and the path of each."""
        paths = range(self._next_path, self._next_path + len(labels))
        self._next_path = paths.stop
        return self.table.add_inputs(labels, paths, data, element, is_input), paths

    def _walk(self, parts: Sequence[Step | Loop], loops: tuple[Loop, ...]) -> None:
        for part in parts:
            if isinstance(part, Loop):
                self._walk(part.body, (*loops, part))
                self._finished |= dict.fromkeys(itertools.chain(*part.trips, part.rest), part)
            elif (
                isinstance(part, Unrecorded)
                or len(self.runs) >= _MOST_STEPS
                or not is_small(part.recipe)
            ):
                self.is_cut |= not part.quiet
            else:
                if (loops, part.stage) != (self._stretch.loops, self._stretch.stage):
                    self._stretch = Stretch(loops, part.stage)
                self._add(part, [self._operand((part, i)) for i in range(len(part.operands))])

    def _result(self, value: Vec) -> Item | None:
        """What comes of a loop is given in full at the end."""
        comes_of_loop = value.step in self._finished or (self._finished and not value.shape)
        if value in self._latest and not comes_of_loop:
            return self._latest[value]
        if value.type.lanes > _MOST_LANES:
            return None
        self._stretch = Stretch((), "")
        return self._new("returned", value, self._tracer.value(value))

    def _operand(self, use: Use) -> Item:
        value = use[0].operands[use[1]]
        for loop in reversed(self._stretch.loops):
            if (then := loop.carried.get(use)) is not None and loop.makes_data(then):
                return self._carried(value, then, loop)
        ended, known = self._finished.get(value.step), self._latest.get(value)
        if ended and ended.makes_data(value) and not (known and known.role == "after"):
            known = self._latest[value] = self._stand_in("after", value, value, ended)
        is_literal = value.step is None and value.name is None and value.shape
        return known or (self._literal(value, use[0]) if is_literal else self._given(value))

    def _literal(self, value: Vec, user: Step) -> Item:
        """One item for each table, named as the source has it, or else unlike any other."""
        lanes, spellings = value.data.bits, user.site.spellings if user.site else {}
        if self._names_constants or (lanes == lanes[0]).all():
            return self._given(value)
        if (key := (value.type, lanes.tobytes())) not in self._literals:
            item = self._given(value)
            written = next((x for i, x in spellings.items() if user.arguments[i] is value), "")
            item.name = written if written.isidentifier() else item.name
            while item.name in [each.name for each in self._literals.values()]:
                item.name += "′"
            self._literals[key] = item
        return self._literals[key]

    def _carried(self, value: Vec, then: Vec, loop: Loop) -> Item:
        first = self._latest.get(value) or self._given(value)
        for each in self.carried:
            if each.then is then and each.first is first and each.item.loop is loop:
                return each.item
        item = self._stand_in("carried", value, then, loop)
        first.users.append(item)
        self.carried.append(Carried(item, first, then))
        return item

    def _stand_in(self, role: Role, value: Vec, like: Vec, loop: Loop) -> Item:
        """Its name has a prime for each other value by that name that a formula could have."""
        taken = {each.name for each in self.items if each.role == "after"}
        taken |= {each.item.name for each in self.carried if each.item.loop in self._stretch.loops}
        name = self._tracer.names.of(like)
        if role == "carried" and loop.is_used_once_replaced(like):
            taken.add(name)
        while name in taken:
            name += "′"
        item = self._new(role, like, self._symbols(name, value, like))
        item.name, item.loop = name, loop
        return item

    def _given(self, value: Vec) -> Item:
        bits = self._named(value, self._tracer.value(value))
        item = self._latest[value] = self._new("given", value, bits)
        item.is_data = bool(value.shape)
        return item

    def _symbols(self, name: str, value: Vec, like: Vec) -> Array:
        type = type_as_made(like)
        return self.symbols(self.labels(name, type), value.data.view(type.element), type.element)[0]

    def _named(self, value: Vec, bits: Array) -> Array:
        lanes, is_plain = value.data.bits, value.data.is_defined and not value.element.pointee
        if self._names_constants and is_plain and (lanes != lanes[0]).any() and is_constant(bits):
            name = self._tracer.names.exactly(value)
            self._constants[name] += 1  # literals are all called const
            return self._symbols(name + "′" * (self._constants[name] - 1), value, value)
        return bits

    def _new(self, role: Role, value: Vec, bits: Array, operands: Sequence[Item] = ()) -> Item:
        name = self._tracer.names.of(value)
        item = Item(role, value, bits, self._stretch, name, value.step, [*operands])
        self.items.append(item)
        if role != "stored" and not item.is_constant:
            self._by_bits[bits.tobytes()] = item
        for operand in operands:
            operand.users.append(item)
        return item

    def _add(self, step: Step, operands: list[Item]) -> None:
        givers = [*operands]

        def load(access: Access, data: Data) -> Array:
            # What a trip stored is in that trip's own names, which mean nothing after the loop.
            stores = [
                each
                for each in self.stores.behind(access)
                if each.step in self.stored and each.step not in self._finished
            ]
            for store in (self._store_items[each.step] for each in stores):
                givers.append(store)
                store.is_spill |= step.has_vectors
            bits = self._tracer.loaded(access, data)
            self.loads[id(access)] = bits, stores
            return with_stores(bits, access.element, stores, self.stored)

        def name_of(table: Vec) -> str:
            name = dict(zip(step.operands, operands, strict=True))[table].name  # as its row has it
            return self.short_names.get(name, name)

        run = self.runs[step] = StepBits(step, self.table, name_of)
        self.operands[step] = operands
        results, stored = run.run([item.bits for item in operands], load)
        is_data = works_on_data(step) or any(item.is_data for item in operands)
        # A reload or a cast gives the very same item. A shuffle that changes nothing does not.
        may_repeat = moves_bytes(step.recipe) and (step.accesses or is_cast(step))
        is_fresh_load = step.accesses and len(givers) == len(operands)
        for value, bits in zip(step.results, results, strict=True):
            item = self._by_bits.get(bits.tobytes()) if may_repeat else None
            if item and is_fresh_load and (item.stretch.loops or self._stretch.loops):
                item = None  # in another trip it may be at another address
            if item is None or bool(item.value.shape) != bool(value.shape):
                item = self._new("made", value, self._named(value, bits), givers)
                item.is_data = is_data and not value.element.pointee
            self._latest[value] = self.made[value] = item
        if stored:
            bits = np.concatenate([each.ravel() for each in stored.values()])
            item = self._store_items[step] = self._new("stored", step.operands[-1], bits, givers)
            item.step, self.stored[step] = step, stored
