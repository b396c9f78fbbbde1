"""The inputs of a kernel at any size, worked out from runs of the model at small ones."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Value, Vec
from vectutor.ir.control_flow import functions, loops
from vectutor.ir.program import Program
from vectutor.read.c.sizes import trip_count
from vectutor.read.example_maker import STRIDE
from vectutor.read.given_inputs import conform
from vectutor.read.input_uses import InputUses, Use
from vectutor.support.errors import VectutorError
from vectutor.support.types import Array
from vectutor.support.words import listed

from .job import BufferOffset, Job, RepeatedMemory, argument_of, checked_run

_PROBES = (8, 16, 32), (64, 128, 256), (512, 1024, 2048)  # until the loop is seen to go round
_PROBE_ROOM = 1 << 16  # elements, as for a table, beside those for a square of a small n
_CHECKED = {1: 1024, 2: 32}  # the largest n that the model checks, by the power of n
_PERIOD = 1 << 16  # elements; more than a branch predictor can learn


def workload_of(
    program: Program, given: Mapping[str, Any], rivals: Sequence[Program] = ()
) -> Sized | Blocks:
    """`given` has inputs by name: each as for `read_c`, or a function that gives that for n."""
    if program.name == "main":
        raise VectutorError('A main has no size. Time one function: vt.read_c(text, "its_name").')
    slots = dict(zip(program.examples, program.inputs, strict=True))
    for key, slot in slots.items():
        if (pointee := slot.element.pointee) and (slot.shape or pointee.pointee):
            raise VectutorError(
                f"{program.name} cannot be timed: {key} holds pointers, and there is no telling "
                "where they should point at another size."
            )
    given = {key: each for key, each in given.items() if key in slots}
    has_loops = any(any(loops(function).values()) for function in functions(program))
    length = _length(program, slots) if has_loops else []
    if not given and len(length) < 2:  # examples never have an end that belongs to their start
        checked_run(program, {}, "on its examples")
    length = length if given.keys().isdisjoint(length) else []
    if length or any(map(callable, given.values())):
        return Sized(program, slots, _agreed(program, rivals, length) | given, length)
    return Blocks(program, {key: conform(slots[key], each) for key, each in given.items()})


def _agreed(program: Program, rivals: Sequence[Program], length: list[str]) -> dict[str, int]:
    """A made-up number, such as a height, has to be the same for all that are compared.

    One that the user stated wins, and then the largest, which suits the widest vectors.
    """
    agreed = {}
    for key in program.guessed.difference(length):
        known = [
            (key not in each.guessed, int(example))
            for each in (program, *rivals)
            if isinstance(example := each.examples.get(key), Vec) and _is_whole_number(example)
        ]
        if _is_whole_number(program.examples[key]) and not STRIDE.search(key):
            agreed[key] = max(known)[1]
    return agreed


def _is_whole_number(value: Value | Buffer) -> bool:
    return value.element.is_integer and not value.shape


def _length(program: Program, slots: Mapping[str, Value]) -> list[str]:
    """The parameter that is the size; or two pointers, which are a start and an end; or none."""
    count = slots.get("n")
    if count is None or not _is_whole_number(count):
        count = trip_count(program)
    if count is not None:
        return [key for key, slot in slots.items() if slot is count]
    uses = InputUses(program)
    ends = [key for key, x in slots.items() if x.element.pointee and Use.END in uses.of(x)]
    return ends if len(ends) == 2 and slots[ends[0]].type == slots[ends[1]].type else []


class Blocks:
    """A kernel of one size is called on block after block, each a copy of its examples."""

    power = 1

    def __init__(self, program: Program, given: Mapping[str, Vec | Buffer]) -> None:
        self._arguments = {k: argument_of(x) for k, x in (program.examples | dict(given)).items()}
        places = [each for each in self._arguments.values() if isinstance(each, BufferOffset)]
        whole = {place.owner: RepeatedMemory.of(place.owner) for place in places}
        reaches = Job(whole, self._arguments).reaches(program, "on its inputs")
        self._blocks = {}
        for owner, region in whole.items():
            # A block is whole registers, so that every call has the alignment of the first.
            unit = min(1 << max(reaches[owner] - 1, 0).bit_length(), _lanes_aligned(program, owner))
            length = math.ceil(max(reaches[owner], 1) / unit) * unit
            self._blocks[owner] = RepeatedMemory(owner, np.resize(region.pattern, length), length)
        registers = [x.type for x in self._arguments.values() if isinstance(x, Vec) and x.shape]
        results = program.result_types
        self._elements = max(
            1,
            sum(each.lanes for each in results),
            *(each.lanes for each in registers),
            *(reaches[x.owner] - x.offset // x.owner.element.size for x in places),
        )
        self._touched = sum(each.bits // 8 for each in (*registers, *results))
        self._touched += sum(each.size for each in self._blocks.values())
        self.remark = f"{program.name} is called for each {self._elements} elements."

    def checked_job(self, n: int) -> Job:
        """Every call is the one that the model has run."""
        return self.job(n)

    def job(self, n: int) -> Job:
        calls = max(1, n // self._elements)
        return Job(
            self._blocks, self._arguments, calls, calls * self._elements, calls * self._touched
        )


def _lanes_aligned(program: Program, owner: Buffer) -> int:
    """How many elements of a buffer make the widest register that the program loads or stores."""
    ops = (op for function in functions(program) for op in function.ops)
    accesses = (op for op in ops if op.instruction.kind in ("load", "store"))
    bits = max((x.type.bits for op in accesses for x in (*op.operands, *op.results)), default=8)
    return max(min(bits & -bits, 512) // (8 * owner.element.size), 1)


class Sized:
    """A kernel with a size is called once, on buffers that are as long as it needs."""

    def __init__(
        self,
        program: Program,
        slots: Mapping[str, Value],
        given: Mapping[str, Any],
        length: list[str],
    ) -> None:
        self._program, self._slots, self._given, self._length = program, slots, given, length
        self._examples = {k: argument_of(x) for k, x in program.examples.items() if k not in given}
        if len(length) == 2:
            self._examples[length[1]] = self._examples[length[0]]
        owners = {x.owner: None for x in self._examples.values() if isinstance(x, BufferOffset)}
        self._patterns = {owner: _pattern(owner, seed) for seed, owner in enumerate(owners)}
        self._growth = self._probe() if owners else {}
        self.power = max((each.power for each in self._growth.values()), default=1)
        held = [each for each in self._whole_numbers(32) if each in self._whole_numbers(64)]
        self.remark = f"{program.name} has {listed(held)}." if held else ""

    def _whole_numbers(self, n: int) -> list[str]:
        """Any of them may be a size too, which the reader should know of."""
        slots = {key: x for key, x in self._slots.items() if _is_whole_number(x)}
        numbers = {key: self._argument(key, slot, n) for key, slot in slots.items()}
        return [f"{key} = {int(each)}" for key, each in numbers.items() if isinstance(each, Vec)]

    def checked_job(self, n: int) -> Job:
        """One of at most this size, which the model has run."""
        n = min(n, _CHECKED[self.power])
        (job := self.job(n)).check(self._program, f"at n = {n}")
        return job

    def job(self, n: int) -> Job:
        arguments = self._arguments(n)
        regions = self._regions(arguments, {x: each.room(n) for x, each in self._growth.items()})
        used = {x: each.used(n) for x, each in self._growth.items()}
        touched = sum(used.get(x, each.length) * x.element.size for x, each in regions.items())
        return Job(regions, arguments, 1, n**self.power, round(touched))

    def _arguments(self, n: int) -> dict[str, Vec | BufferOffset]:
        return {key: self._argument(key, slot, n) for key, slot in self._slots.items()}

    def _argument(self, key: str, slot: Value, n: int) -> Vec | BufferOffset:
        if key in self._given:
            given = self._given[key]
            return argument_of(conform(slot, given(n) if callable(given) else given))
        example = self._examples[key]
        if isinstance(example, BufferOffset):
            reach = n * example.owner.element.size if self._length[1:] == [key] else 0
            return example._replace(offset=example.offset + reach)
        if [key] == self._length:
            return argument_of(conform(slot, n))
        length = self._examples[self._length[0]] if self._length else None
        if isinstance(length, Vec) and key in self._program.guessed and STRIDE.search(key):
            return argument_of(conform(slot, math.ceil(int(example) / max(int(length), 1)) * n))
        return example

    def _regions(
        self, arguments: Mapping[str, Vec | BufferOffset], rooms: Mapping[Buffer, int]
    ) -> dict[Buffer, RepeatedMemory]:
        return {
            x: RepeatedMemory(x, self._patterns[x], len(x) + rooms[x])
            if x in rooms
            else RepeatedMemory.of(x)
            for x in (each.owner for each in arguments.values() if isinstance(each, BufferOffset))
        }

    def _probe(self) -> dict[Buffer, _Growth]:
        for sizes in _PROBES:
            reaches = [self._reaches(n) for n in sizes]
            seen = {x: [each[x] for each in reaches] for x in self._patterns}
            if any(map(callable, self._given.values())) or any(
                a < b < c for a, b, c in seen.values()
            ):
                return {owner: _Growth.fitted(sizes[-1], *each) for owner, each in seen.items()}
        raise VectutorError(
            f"{self._program.name} reaches no further into its buffers as "
            f"{' to '.join(self._length)} grows. If it stops at something that it finds, give it "
            "data in which it finds nothing, as in x=lambda n: np.ones(n). If that is no size, "
            "give it a number, by name."
        )

    def _reaches(self, n: int) -> dict[Buffer, int]:
        arguments, room = self._arguments(n), _PROBE_ROOM + 4 * n * min(n + 64, 320)
        regions = self._regions(arguments, dict.fromkeys(self._patterns, room))
        return Job(regions, arguments).reaches(self._program, f"at n = {n}")


class _Growth(NamedTuple):
    """A kernel reaches about rate × n ** power elements of a buffer, and at most `start` more."""

    start: int
    rate: float = 0
    power: int = 1

    @staticmethod
    def fitted(n: int, quarter: int, half: int, whole: int) -> _Growth:
        """From the reach at n / 4, n / 2 and n. The second rise of a line is twice the first."""
        rise = max(whole - half, 0)
        if rise > 2.6 * (half - quarter) and whole >= n * n / 4:
            return _Growth(whole, rise * 4 / 3 / n**2, 2)
        return _Growth(whole, 2 * rise / n)

    def used(self, n: int) -> float:
        return float(self.rate * n**self.power or self.start)

    def room(self, n: int) -> int:
        """A loop that takes long steps hides up to a third of its rate, or for a while all."""
        return self.start + math.ceil(max(1.5 * self.rate, 1) * math.pow(n, self.power))


def _pattern(example: Buffer, seed: int) -> Array:
    """The example, which may be a table, and then its numbers at random. Structs just repeat."""
    own = RepeatedMemory.of(example).pattern
    drawn = np.random.default_rng(seed).choice(own, _PERIOD)
    return own if example.record else np.concatenate([own, drawn])
