"""The rows of an overview, and which lanes of other rows feed each of their lanes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from vectutor.core.access import Access
from vectutor.core.origin import Data
from vectutor.core.primitive import Node
from vectutor.core.trace import Step
from vectutor.drawing.analysis.formulas.bit_table import SPAN, is_mask
from vectutor.drawing.analysis.formulas.names import VariableNames
from vectutor.drawing.analysis.formulas.terms import NEGATE, LaneTerm
from vectutor.drawing.analysis.formulas.tracing import with_stores
from vectutor.support.types import I1, Array

from .choice import chosen_items, ends_of
from .dataflow import Dataflow
from .items import Item
from .rows import OverviewRow, in_lanes, stored_bits, stored_row, value_row
from .trips import Loop

_SIGNS = {"·": "×", "/": "÷"} | {sign: sign for sign in "+−&|^<>=≤≥≠"}


class LinkedRows:
    def __init__(self, flow: Dataflow) -> None:
        self._flow, self._ends = flow, ends_of(flow)
        chosen = chosen_items(flow, self._ends)
        self.of: dict[Item, OverviewRow] = {}
        for item in (item for item in chosen if item.role != "stored"):
            self.of[item] = value_row(item, self._sources([item]), flow.table)
        stores: dict[object, list[Item]] = defaultdict(list)
        for item in chosen:
            if item.role == "stored" and item.step:
                stores[item if item.step.has_vectors else (item.stretch, item.write.buffer)].append(
                    item
                )
        for items in stores.values():
            given = [self.of[each] for each in items[0].operands if each in self.of]
            self.of |= dict.fromkeys(items, stored_row(items, flow, given))
        # A row that several stores share comes where the last of them does.
        rows = [self.of[item] for item in chosen if item is self.of[item].items[-1]]
        place = {row: i for i, row in enumerate(rows)}
        for row in rows:
            row.sources = self._sources(row.items)
            stored = (self.of.get(each) for each in row.item.operands if each.role == "stored")
            row.reads = [each for each in stored if each and place[each] < place[row]]
        used = {source for row in rows for source in row.sources}
        self.rows = [row for row in rows if row in used or row.item.role != "after"]
        self._lanes: dict[int, tuple[OverviewRow, int]] = {}  # by the path of what stands for each

    def join(self, as_drawn: Sequence[OverviewRow]) -> None:
        """Fill in their links, which use names that depend on the order in which they are drawn."""
        _tell_apart(as_drawn, self._flow.timeline.derived(VariableNames))
        self._link()
        self._find_live()

    def carried_by(self, loop: Loop) -> Iterator[tuple[OverviewRow, OverviewRow]]:
        """Each row that a trip hands on, with each that takes it in the next."""
        for item, _, then in self._flow.carried:
            if item.loop is loop and (made := self._flow.made.get(then)) and made in self.of:
                takers = [*item.nearest(self.of, attrgetter("users"))] or [made]
                yield from ((self.of[made], self.of[taker]) for taker in takers)

    def _sources(self, items: Sequence[Item]) -> list[OverviewRow]:
        found = (x for item in items for x in item.nearest(self.of, attrgetter("operands")))
        return [*dict.fromkeys(self.of[each] for each in found)]

    def _link(self) -> None:
        """Run the steps once more, with each row's lanes as the inputs of what follows it."""
        flow = self._flow
        local: dict[Item, Array] = {}
        results: dict[Step, list[Array]] = {}
        stored: dict[Step, dict[Node, Array]] = dict(flow.stored)

        def load(access: Access, _: Data) -> Array:
            bits, stores = flow.loads[id(access)]
            return with_stores(bits, access.element, stores, stored)

        for item in flow.items:
            step, local[item] = item.step, item.bits
            if step and item.role in ("made", "stored") and not item.is_constant:
                if step not in results:
                    operands = [local[each] for each in flow.operands[step]]
                    results[step], stored[step] = flow.runs[step].run(operands, load)
                if item.role == "made":
                    local[item] = results[step][item.value.position]
            if (row := self.of.get(item)) and not row.buffer:
                self._read_links(row, local[item])
                local[item] = self._stand_in(row)
        for row in self.rows:
            if row.buffer:
                self._read_links(row, stored_bits(row.items, stored))

    def _stand_in(self, row: OverviewRow) -> Array:
        """A new input for each lane that is not a constant. That of a mask is one bit."""
        data, element, masks = row.data, row.type.element, [*map(is_mask, row.bits)]
        varying = np.asarray((row.bits >= SPAN).any(axis=1))
        if any(masks) and all(np.array(masks) == varying):
            data, element = Data.marked((data.bits != 0).astype(np.uint8)), I1
        labels = self._flow.labels(row.item.name, row.type)
        is_input = self._flow.table.is_given(row.bits)
        symbols, paths = self._flow.symbols(labels, data, element, is_input)
        self._lanes |= {path: (row, lane) for lane, path in enumerate(paths)}
        bits = row.item.bits.flatten()
        bits[: row.bits.size] = np.where(varying[:, None], symbols, row.bits).ravel()
        return bits

    def _read_links(self, row: OverviewRow, bits: Array) -> None:
        row.from_sources = in_lanes(bits, row.type) if row.sources else None
        table = self._flow.table
        lanes = (in_lanes(bits, row.type) // SPAN).tolist() if row.sources else []
        for lane, numbers in enumerate(lanes):
            held = [table.entries[number] for number in dict.fromkeys(numbers) if number]
            paths = sorted({part.path for entry in held for part in entry.term.inputs})
            row.links[lane] = [self._lanes[path] for path in paths if path in self._lanes]
            made = next((entry.term for entry in held if entry.term.symbol), None)
            # An or that meets only zeros of the rows above computes nothing.
            if made and not all(each.is_input for each in table.entries_in(row.bits[lane])):
                row.signs[lane] = _sign(made)

    def _find_live(self) -> None:
        """All of a row is live if it is an end, starts a loop, or steers."""
        firsts = [each.first for each in self._flow.carried]
        behind = self._sources([each for each in firsts if each not in self.of])
        ends = {*self._ends, *firsts, *(row.item for row in behind)}
        for row in reversed(self.rows):
            if row.item not in ends and _is_dead(row):
                continue
            if not row.live or row.item in ends:
                row.live = set(range(row.type.lanes))
            for source, lane in (link for each in row.live for link in row.links.get(each, ())):
                source.live.add(lane)
            linked = {source for links in row.links.values() for source, _ in links}
            for source in row.sources:
                if source not in linked or "control" in row.item.roles_of(source.item):
                    source.live = set(range(source.type.lanes))


def _tell_apart(rows: Sequence[OverviewRow], names: VariableNames) -> None:
    """Rename a row that is still read while another by that name is: `t′`, or of many, `t@12`."""
    counts = Counter(row.item.name for row in rows if not row.buffer)
    last_read = {source: i for i, row in enumerate(rows) for source in row.sources}
    for i, row in reversed([*enumerate(rows)]):
        if row.item.role == "made":
            later = (each for each in rows[i + 1 : last_read.get(row, i)] if not each.buffer)
            fixed = (x for x in rows[:i] if x.item.role != "made" and last_read.get(x, 0) > i)
            taken = {x.item.name for x in (*later, *fixed) if not np.array_equal(x.bits, row.bits)}
            if row.item.name in taken and counts[row.item.name] > 2:
                row.item.name = names.exactly(row.item.value)
            while row.item.name in taken:
                row.item.name += "′"


def _is_dead(row: OverviewRow) -> bool:
    return bool(row.item.value.shape) and not (row.buffer or row.item.users)


def _sign(term: LaneTerm) -> str:
    if term.symbol == "+" and any(each.symbol == "·" for each in term.operands):
        return ""  # it does more than add
    subtracts = any(NEGATE in (each.symbol, each.text[:1]) for each in term.operands)
    return NEGATE if term.symbol == "+" and subtracts else _SIGNS.get(term.symbol, "")
