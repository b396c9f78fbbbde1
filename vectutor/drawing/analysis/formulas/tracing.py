"""The origins of the bits of any value or memory, found by following steps back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

import numpy as np

from vectutor.core.access import Access
from vectutor.core.contents import byte_places
from vectutor.core.memory import Buffer
from vectutor.core.origin import OFFSET_BITS, Data, locate
from vectutor.core.primitive import Node
from vectutor.core.trace import Step
from vectutor.core.value import Vec
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.last_stores import LastStores, Stored
from vectutor.ir.unrecorded import Unrecorded
from vectutor.support import encoding
from vectutor.support.types import Array, Element

from .bit_table import UNKNOWN, BitTable, by_byte, concrete_bits
from .names import VariableNames, lane_label, lane_place
from .recipes import is_small
from .step_bits import StepBits

SET_UP = 6  # a chain no longer than this is always followed, since constants are made so
_OFFSET = (1 << OFFSET_BITS) - 1


class BitTracer:
    """It runs the steps that it `follows` on origins. What any other computed is as an input.

    If it `tells_steps`, such an input is called `t@12` where several steps give a `t`.
    """

    def __init__(
        self,
        colours: LaneColours,
        stores: LastStores,
        follows: Callable[[Step], bool],
        short_names: Mapping[str, str] = {},
        tells_steps: bool = True,
    ) -> None:
        self.table, self._colours, self._stores = BitTable(), colours, stores
        self._follows = cache(
            lambda step: (
                not isinstance(step, Unrecorded) and is_small(step.recipe) and follows(step)
            )
        )
        self._short_names, self._tells_steps = short_names, tells_steps
        self.names = colours.timeline.derived(VariableNames)
        self._results: dict[Step, list[Array]] = {}
        self._stored: dict[Step, dict[Node, Array]] = {}
        self._inputs: dict[int, list[int]] = {}  # the 8 bits of each byte of an input, by its tag
        self._first_contents = cache(lambda buffer: buffer.at(0).bytes.copy())

    def value(self, value: Vec) -> Array:
        """A row of bits for each lane."""
        self._work_out(self._behind(value))
        if value.step in self._results:
            return self._results[value.step][value.position]
        return self.by_origin(value.data, value.element)

    def lanes(self, value: Vec, indices: Array, data: Data, element: Element) -> Array:
        """The same for `data`, which is some of its lanes when it is read as of another type."""
        if value.step is None or not self._follows(value.step):
            return self.by_origin(data, element)
        bits = self.value(value).ravel()
        return np.asarray(bits[indices[:, None] * element.bits + np.arange(element.bits)])

    def memory(
        self, buffer: Buffer, version: int, offsets: Array, data: Data, element: Element
    ) -> Array:
        """The same for the lanes `data`, which lay at these offsets after `version` stores."""
        places = byte_places(offsets, element.size).ravel()
        stores = [x for x in self._stores.of(buffer, version, places) if self._follows(x.step)]
        self._work_out([each.step for each in stores])
        return with_stores(self.by_origin(data, element), element, stores, self._stored)

    def loaded(self, access: Access, data: Data) -> Array:
        """One element of a constant array is named, since it may be one that the data chose."""
        buffer, size = access.buffer, access.element.size
        is_named = buffer.is_constant and len(data.bits) == 1 and size < buffer.size
        if is_named and (data.origin > 0).all():
            bits = np.array([*map(self._input, data.origin[0].tolist())], np.int64)
            return bits.reshape(1, -1)[:, : access.element.bits]
        return self.memory(buffer, access.version, access.offsets, data, access.element)

    def by_origin(self, data: Data, element: Element) -> Array:
        """The same, knowing only where each byte is from: so `max(a, b)` is just the larger."""
        self._work_out(self._sources(data, element))
        concrete, tags = concrete_bits(data, element), data.origin.ravel()
        rows = np.full((len(tags), 8), -1, np.int64)
        for source, chosen in sources_of(data, element):
            if isinstance(source, Vec) and source.step in self._results:
                made = by_byte(self._results[source.step][source.position], source.element)
                rows[chosen] = made[tags[chosen] & _OFFSET]
            elif not _is_constant(source):
                rows[chosen] = [self._input(tag) for tag in tags[chosen].tolist()]
        bits = rows.reshape(len(concrete), -1)[:, : element.bits]
        return np.where((bits < 0) | (concrete == UNKNOWN), concrete, bits)

    def _behind(self, value: Vec) -> list[Step]:
        if value.step and self._follows(value.step) and not value.element.pointee:
            return [value.step]
        return self._sources(value.data, value.element)

    def _sources(self, data: Data, element: Element) -> list[Step]:
        steps = (getattr(source, "step", None) for source, _ in sources_of(data, element))
        return [step for step in steps if step and self._follows(step)]

    def _work_out(self, waiting: list[Step]) -> None:
        """Depth first, with no recursion: all that a step reads is worked out before it is."""
        begun: dict[Step, StepBits] = {}
        while waiting:
            step = waiting[-1]
            if step in self._results:
                waiting.pop()
            elif step in begun:
                operands = [*map(self.value, step.operands)]
                self._results[step], self._stored[step] = begun.pop(step).run(operands, self.loaded)
            else:
                begun[step] = run = StepBits(step, self.table, self.names.of)
                waiting += [before for each in step.operands for before in self._behind(each)]
                for access, data in run.loads():
                    stores = (each.step for each in self._stores.behind(access))
                    waiting += [
                        *filter(self._follows, stores),
                        *self._sources(data, access.element),
                    ]

    def _label(self, source: Vec | Buffer, usual: str, lane: int) -> str:
        """An origin's label, changed where it is long or could be another's."""
        name = source.name or ""
        if source.fields:
            name = self._short_names.get(name, name)
            return f"{name}.{usual}" if self.names.shares_fields(source) else usual
        is_made = isinstance(source, Vec) and source.step is not None
        if name in self._short_names and usual.startswith(name) and not is_made:
            return self._short_names[name] + usual.removeprefix(name)
        if isinstance(source, Buffer):
            return usual
        name = (self.names.exactly if self._tells_steps else self.names.of)(source)
        if name == self._colours.timeline.name_of(source):
            return usual
        return lane_label(name, lane_place(lane, source.type)) if source.shape else name

    def _input(self, tag: int) -> list[int]:
        if tag not in self._inputs:
            origin = self._colours.origin(tag)
            source, element, start = origin.source, origin.element, origin.path & _OFFSET
            assert source is not None and element
            label = self._label(source, origin.label, start // element.size)
            raw = source.data.bits if isinstance(source, Vec) else self._first_contents(source)
            lane = raw.view(np.uint8)[start : start + element.size].view(element.container)
            data = Data.marked(encoding.wrap(element, lane))
            bits = self.table.add_inputs([label], [origin.path], data, element)
            self._inputs |= enumerate(by_byte(bits, element).tolist(), origin.path)
        return self._inputs[tag]


def with_stores(
    bits: Array,
    element: Element,
    stores: Iterable[Stored],
    stored: Mapping[Step, Mapping[Node, Array]],
) -> Array:
    """The bits of some loaded lanes, but with what these stores put there."""
    rows = by_byte(bits, element).copy()
    for step, access, found, bytes in stores:
        rows[found] = by_byte(stored[step][access.node], access.element)[bytes]
    return np.where(bits == UNKNOWN, bits, rows.reshape(len(bits), -1)[:, : element.bits])


def sources_of(data: Data, element: Element) -> Iterator[tuple[Vec | Buffer, Array]]:
    """Each source of some lanes, with which of their bytes are its. An address has no formula."""
    serials = data.origin.ravel() >> OFFSET_BITS
    for serial in () if element.pointee else dict.fromkeys(serials.tolist()):
        if found := locate(serial << OFFSET_BITS):
            yield found[0], serials == serial


def _is_constant(source: Vec | Buffer) -> bool:
    if isinstance(source, Buffer):
        return source.is_constant
    return bool(source.element.pointee) or (source.step is None and source.name is None)
