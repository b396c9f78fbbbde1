"""Gives the programs of one benchmark the same data."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.program import Program
from vectutor.read.input_uses import InputUses, Use

from .job import BufferOffset, Job, RepeatedMemory


class _Candidate(NamedTuple):
    is_stated: bool
    data: Vec | RepeatedMemory

    @property
    def rank(self) -> tuple[bool, int]:
        """One that the user stated wins, and then the largest, which suits the widest vectors."""
        if isinstance(self.data, RepeatedMemory):
            return self.is_stated, self.data.size
        return self.is_stated, int(self.data) if self.data.type.is_whole_number else 0

    @property
    def numbers(self) -> bytes:
        if isinstance(self.data, RepeatedMemory):
            return np.unique(self.data.pattern.view(self.data.element.container)).tobytes()
        return self.data.data.bits.tobytes()


def _example(program: Program, key: str) -> _Candidate:
    job = Job.of(program.examples)
    given = job.arguments[key]
    data = job.regions[given.region] if isinstance(given, BufferOffset) else given
    return _Candidate(key not in program.guessed, data)


def _types(program: Program) -> dict[str, object]:
    """A pointer to structs has the type of whichever field is used, so it goes by their size."""
    return {
        key: x.record.size if isinstance(x, Buffer) and x.record else slot.type
        for (key, x), slot in zip(program.examples.items(), program.inputs, strict=True)
    }


def _counterparts(program: Program, key: str, rivals: Sequence[Program]) -> Iterator[_Candidate]:
    """Inputs go by position where only their names differ, and otherwise by name."""
    types = _types(program)
    for rival in rivals:
        theirs = _types(rival)
        if types.keys() != theirs.keys() and [*types.values()] == [*theirs.values()]:
            yield _example(rival, [*theirs][[*types].index(key)])
        elif theirs.get(key) == types[key]:
            yield _example(rival, key)


def shared_examples(program: Program, rivals: Sequence[Program]) -> Job:
    """A reader makes up examples to suit each program. Here one of them serves for all."""
    job = Job.of(program.examples)
    regions, arguments = dict(job.regions), dict(job.arguments)
    for key in program.guessed:
        best = max(_counterparts(program, key, [*rivals, program]), key=lambda x: x.rank).data
        if isinstance(best, Vec):
            arguments[key] = best
        elif own := regions.get(key):
            length = max(own.size, best.size) // own.element.size
            regions[key] = own._replace(pattern=best.pattern, length=length)
    return Job(regions, arguments)


def unshared(
    program: Program, uses: InputUses, rivals: Sequence[Program], ignored: Collection[str]
) -> list[str]:
    """The inputs that steer the program, and for which a rival was given other numbers."""
    found = []
    for key, slot in zip(program.examples, program.inputs, strict=True):
        if key not in {*ignored, *program.guessed} and uses.of(slot) & (Use.COUNT | Use.INDEX):
            stated = (each for each in _counterparts(program, key, rivals) if each.is_stated)
            found += [key] * (len({each.numbers for each in stated}) > 1)
    return found
