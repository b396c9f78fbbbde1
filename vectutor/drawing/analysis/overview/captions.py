"""The words of an overview. A row's are its line of code, with what was folded written in."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.op import Op, map_values
from vectutor.core.text import lane_texts, pointer_text, vec_text
from vectutor.core.trace import Step
from vectutor.core.value import Value, Vec
from vectutor.drawing.analysis.lanes_as_read import lanes_as_read, type_as_made
from vectutor.ir.listing import expression_text
from vectutor.support.types import Element
from vectutor.support.words import plural

from .dataflow import Dataflow
from .items import Item, is_cast
from .rows import OverviewRow
from .trips import Loop

_DEEPEST = 3  # calls within calls
_MOST_CARRIED = 4


def short_name(name: str) -> str:
    """Without the prefix that every instruction of its set has."""
    return re.sub(r"^(_mm\d*_|(vector|arith|llvm|math)\.)", "", name)


class Captions:
    def __init__(self, flow: Dataflow, with_rows: Collection[Item]) -> None:
        self._flow, self._with_rows = flow, with_rows

    def of(self, row: OverviewRow) -> str:
        item, name = row.item, row.item.name
        if row.buffer and item.step:
            place = pointer_text(row.buffer.address + row.places[0])
            return self._call(item.step, 0) if len(row.items) == 1 else f"stores to {place}"
        if item.role == "returned":
            return f"{name}, at the end" if item.value.name else "the result"
        if item.loop:
            return f"{name}, after {plural(item.loop.count, 'trip')}"
        if item.role == "given" or item.step is None or (item.is_constant and item.users):
            return name
        call = self._call(item.step, 0)
        is_returned = self._flow.timeline.trace.inputs and item in self._flow.results
        if is_returned and not item.users and not item.value.name:
            return f"return {call}"
        return f"{name} = {call}"

    def of_loop(self, loop: Loop) -> str:
        which = "the first" if loop.shown == 0 else f"trip {loop.shown + 1}"
        mine = [each for each in self._flow.carried if each.item.loop is loop]
        carried = [
            item.name
            if loop.shown or (start := self._operand(first, 1)) == item.name
            else f"{item.name} (from {start})"
            for item, first, _ in mine
        ]
        others = {
            f"{each.name} (in memory)" if isinstance(each, Buffer) else each.name: None
            for each in loop.handed_on(self._flow.stores)
            if each.name and all(each.name != then.name for *_, then in mine)
        }
        carried += others
        carried[_MOST_CARRIED:] = ["…"] * (len(carried) > _MOST_CARRIED)
        text = f"A loop of {loop.count:,} trips; this is {which}."
        return f"{text} It carries {', '.join(carried)}." if carried else text

    def legend(self, has_short_names: bool) -> str:
        """The numbers that the run was given, and the short names."""
        labels = {entry.term.text for entry in self._flow.table.entries if entry.is_input}
        stems = {re.split(r"[.:]|\d+(?:,\d+)?(?:\.|$)", label)[0] for label in labels}
        short = self._flow.short_names.items() if has_short_names else ()
        names = "; ".join(f"{text} stands for {name}" for name, text in short if text in stems)
        given = self._flow.timeline.trace.inputs.items()
        scalars = [(name, v) for name, v in given if isinstance(v, Vec) and v.type.is_one_number]
        numbers = ", ".join(f"{name} = {vec_text(value)}" for name, value in scalars)
        return " ".join(
            filter(None, [numbers and f"With {numbers}.", names and f"In the lanes, {names}."])
        )

    def ending(self) -> str:
        pairs = zip(self._flow.timeline.trace.results, self._flow.results, strict=True)
        unseen = [value for value, item in pairs if item not in self._with_rows and not value.shape]
        sentences = [f"It returns {vec_text(value)}." for value in unseen]
        if self._flow.is_cut:
            sentences.append("Steps that are too many or too large to draw are left out.")
        elif not self._with_rows:
            sentences.append("No lane is loaded, made or stored here.")
        return " ".join(sentences)

    def _call(self, step: Step, depth: int) -> str:
        items = zip(self._flow.operands[step], step.recipe.inputs, strict=True)

        def spelled(value: Vec) -> Value:
            item, slot = next(items)
            is_literal = item.role != "carried" and value.step is None and value.name is None
            is_literal &= not (item.is_constant and item in self._with_rows)
            if is_literal or (value.element.pointee and not value.shape):
                return value
            read_as = lanes_as_read(step.recipe).get(slot, slot.type)
            text = self._operand(item, depth + 1, read_as.element)
            is_nested = " " in re.sub(r"\(.*\)", "", text) and step.instruction.syntax
            return Value(value.type, f"({text})" if is_nested and not step.label else text)

        arguments = map_values(spelled, step.arguments)
        op = Op(step.instruction, arguments, site=step.site, label=step.label)
        return short_name(expression_text(op, lambda value: value.name or "const"))

    def _operand(self, item: Item, depth: int, read_as: Element | None = None) -> str:
        """A splat is just its scalar, unless its bits are `read_as` other numbers."""
        value, step = item.value, item.step
        if step is None or item.role != "made" or item in self._with_rows or depth > _DEEPEST:
            is_number = item.is_constant and not item.varies and not value.name
            return _first_lane(value) if is_number else item.name
        only_casts = _only_casts(item, step)
        if only_casts and item.is_splat:
            return self._operand(item.operands[0], depth, read_as)
        made = type_as_made(value).element
        is_recut = read_as and not _reads_alike(value, made, read_as)
        is_one_number = item.is_constant and not item.varies
        if is_recut and (item.is_splat or is_one_number) and item.bits.any():
            return self._call(step, depth)
        is_splat = item.is_splat and not step.accesses
        # One number in every lane is written as the author wrote it.
        if is_splat and len(step.arguments) == 1 and step.operands[0].type.bits == made.bits:
            return self._call(step, depth).partition("(")[2].removesuffix(")")
        if is_one_number:
            return _first_lane(value)
        # With no row to show which it is, a name must have only one meaning.
        if value.name and (item.is_constant or not value.shape) and self._is_only_one(item):
            return item.name
        varying = {each for each in item.operands if not each.is_constant}
        lane = set(item.bits[0].tolist())
        is_spread = is_splat and all(lane == set(each.bits[0].tolist()) for each in varying)
        if only_casts or (is_spread and len(varying) == 1):
            return self._operand(varying.pop() if varying else item.operands[0], depth, read_as)
        return self._call(step, depth)

    def _is_only_one(self, item: Item) -> bool:
        namesakes = (x for x in self._flow.items if x.value.name == item.value.name)
        return all(x.role == "stored" or x.bits.tobytes() == item.bits.tobytes() for x in namesakes)


def _only_casts(item: Item, step: Step) -> bool:
    """Whether a caption may write the step's operand in its place."""
    if not is_cast(step) or len(step.operands) != 1 or step.accesses:
        return False
    value, (operand,) = item.value, step.operands
    is_part = value.shape and value.type.bits < operand.type.bits and not item.operands[0].is_splat
    # A bare number would not say what its type was.
    is_bare = item.is_constant and not (operand.shape and operand.step)
    return not (is_part or is_bare)


def _reads_alike(value: Vec, made: Element, read_as: Element) -> bool:
    """Whether its lanes are the same numbers in both types."""
    has_top_bit = value.element.bits == made.bits and (value.data.bits >> made.bits - 1).any()
    is_alike = (read_as.bits, read_as.is_float) == (made.bits, made.is_float)
    return is_alike and not (has_top_bit and read_as.signed != made.signed)


def _first_lane(value: Vec) -> str:
    return lane_texts(value.element, value.data.take(np.arange(1)))[0]
