"""The work for a kernel that has a size: one call, on buffers that are as long as it needs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.program import Program
from vectutor.read.example_maker import STRIDE
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.words import listed

from .growth import MOST_PROBED, Growth, probe
from .job import BufferOffset, Footprint, Job, RepeatedMemory

_PERIOD = 1 << 16  # elements; more than a branch predictor can learn
_FIRST_USUAL = {1: 1024, 2: 32, 3: 16}  # size, by the power of n
_WIDE_STRIDE = 16  # times n, until the length of a row is known
_SLACK = 0.95  # the share of its elements that a kernel has to get to


class Sized:
    def __init__(
        self,
        program: Program,
        examples: Job,
        given: Mapping[str, Any],
        length: list[str],
        sizes: Sequence[int] | None,
    ) -> None:
        self._program, self._given, self._length = program, given, length
        self._slots = dict(zip(program.examples, program.inputs, strict=True))
        own = {k: _shuffled(x) for k, x in examples.regions.items()}
        self._examples = examples._replace(regions=own)
        open_numbers = {k for k in program.guessed if self._slots[k].type.is_whole_number}
        strides = sorted(filter(STRIDE.search, open_numbers.difference(given, length)))
        self._strides = dict.fromkeys(strides, _WIDE_STRIDE)  # as multiples of n
        self._strides = self._fitted_strides() if strides else {}
        self._probes = probe(self._probe_at, max(sizes or [_FIRST_USUAL[1]]))
        self.cautions = self._check_growth()
        reaches = self._probes.whole.reaches
        self._ends = {each: self._growth(each, "end") for each in reaches}
        counts = {each: self._growth(each, "met") for each in reaches}
        self._counts = [(counts[key], each.element.size) for key, each in reaches.items()]
        self.power = max((each.power for each in counts.values()), default=1)
        self.element_bytes = sum(x.rate * size for x, size in self._counts if x.power == self.power)
        # Up to here, the model can afford to record a run; and then to make one with no record.
        self._recorded_until = 2 * self._probes.n - 1
        most = min(self._probes.n * 2 ** (4 // self._probes.work_power), MOST_PROBED)
        sizes = sorted({min(n, most) for n in sizes or [_FIRST_USUAL[self.power]]})
        self._checked_until = max(*sizes, self._probes.n)
        self.cautions += self._check(sizes)
        half = self._probes.n // 2
        self.is_repeatable = self.job(half).is_repeatable(program, "on its own output")
        self.remark = self._remark()

    def job(self, n: int) -> Job:
        job = self._job(n, {key: each.room(n) for key, each in self._ends.items()})
        for key in self._ends:
            if isinstance(key, Buffer):
                self._require_room(n, key, len(key))
            elif key in self._given and not callable(self._given[key]):
                self._require_room(n, key, job.regions[key].length)
        touched = sum(growth.at(n) * size for growth, size in self._counts)
        return job._replace(elements=n**self.power, touched=round(touched))

    def _require_room(self, n: int, key: str | Buffer, length: int) -> None:
        """For a buffer that cannot grow.

        It is a table that data picks from, if its reach wanders or has outlasted the forecast.
        """
        if self._probes.wanders(lambda each: each.reaches[key].end):
            return
        name, growth = key.name if isinstance(key, Buffer) else key, self._ends[key]
        if n > self._checked_until and growth.at(self._checked_until) <= length < growth.at(n):
            raise LimitError(
                f"At n = {n:,}, {self._program.name} would run past the {length:,} elements of "
                f"{name}. Give a smaller n, or make {name} an input that grows."
            )

    def _job(self, n: int, rooms: Mapping[Any, int], strides: Mapping[str, int] = {}) -> Job:
        given = {key: each(n) if callable(each) else each for key, each in self._given.items()}
        numbers = {key: times * n for key, times in {**self._strides, **strides}.items()}
        numbers |= dict.fromkeys(self._length if len(self._length) == 1 else (), n)
        for key, number in numbers.items():
            if number > (element := self._slots[key].element).highest:
                raise LimitError(
                    f"{key} of {self._program.name} is {element}, which cannot hold {number:,}."
                )
        own, arguments = self._examples.regions, dict(self._examples.arguments)
        if len(self._length) == 2 and isinstance(start := arguments[self._length[0]], BufferOffset):
            end = start.offset + n * own[start.region].item_size
            arguments[self._length[1]] = start._replace(offset=end)
        regions = {k: x._replace(length=x.length + rooms.get(k, 0)) for k, x in own.items()}
        return Job(regions, arguments).taking(self._program, given | numbers)

    def _probe_at(
        self, n: int, seen: Mapping[int, Footprint], strides: Mapping[str, int] = {}
    ) -> Footprint:
        rooms = dict.fromkeys(self._examples.regions, 1024 + 256 * n)
        for key, reach in seen[max(seen)].regions.items() if seen else ():
            rooms[key] = rooms.get(key, 0) + 10 * reach.end
        return self._job(n, rooms, strides).footprint(self._program, f"at n = {n}")

    def _growth(self, key: str | Buffer, amount: str) -> Growth:
        return self._probes.growth(lambda each: getattr(each.reaches[key], amount))

    def _check_growth(self) -> list[str]:
        """A search of the user's own data may be meant to end early, so that is only a caution."""
        whole = self._probes.whole
        if self._probes.keep_growing or not (whole.regions and whole.bytes):
            return []
        stops = f"{self._program.name} reaches no further into its buffers as"
        if any(map(callable, self._given.values())):
            return [f"{stops} n grows, so its time for an element means little."]
        raise VectutorError(
            f"{stops} {' to '.join(self._length)} grows. If it stops at something that it finds, "
            "give it data in which it finds nothing, as in x=lambda n: np.ones(n). If that is no "
            "size, give it a number, by name."
        )

    def _fitted_strides(self) -> dict[str, int]:
        """Each is the least that keeps rows apart. It stays as it is where rows do not grow."""
        n, _, _, wide = probe(self._probe_at, 0)
        fitted = dict(self._strides)

        def met(size: int, key: str, times: int) -> dict[str, int]:
            regions = self._probe_at(size, {n: wide}, {key: times}).regions
            return {name: each.met for name, each in regions.items()}

        for key in self._strides:
            with suppress(VectutorError):  # it may assert that the stride is large enough
                short, long = met(n // 2, key, 0), met(n, key, 0)  # all rows are then one
                rows = [x for x in long if short[x] < long[x] < wide.regions[x].met]
                if not rows:
                    del fitted[key]
                    continue
                times = math.ceil(long[rows[0]] / n)
                is_in_bytes = met(n, key, times)[rows[0]] < wide.regions[rows[0]].met
                fitted[key] = times * (wide.regions[rows[0]].element.size if is_in_bytes else 1)
        return fitted

    def _check(self, sizes: Sequence[int]) -> list[str]:
        """Run the model at these sizes. It gives a caution if any is not worked through."""
        short = []
        for n in sizes:
            if n > self._recorded_until:
                self.job(n).check(self._program, f"at n = {n}")
            elif n != self._probes.n and self._stops_short(n):
                short.append(str(n))
        if not short:
            return []
        where = f"n = {listed(short) if len(short) < 5 else f'{short[0]} and other sizes'}"
        return [
            f"{self._program.name} leaves elements out at {where}, and so looks faster than it "
            "is. A loop with no tail needs a multiple of its step."
        ]

    def _stops_short(self, n: int) -> bool:
        """The rate is only rough, so a smaller n has to be seen to do as much."""
        done = self.job(n).footprint(self._program, f"at n = {n}").bytes
        if done >= _SLACK * self.element_bytes * n**self.power:
            return False
        with suppress(VectutorError):
            return done <= self.job(int(_SLACK * n)).footprint(self._program, "").bytes
        return False

    def _remark(self) -> str:
        """Any whole number may be a size too, which the reader should know of."""
        said = [f"{self._length[1]} = {self._length[0]} + n"] if len(self._length) == 2 else []
        small, large = (self._job(self._probes.n // each, {}).arguments for each in (2, 1))
        for key, each in large.items():
            if key in self._strides or [key] == self._length != ["n"]:
                times = self._strides.get(key, 1)
                said.append(f"{key} = {times if times > 1 else ''}n")
            elif isinstance(each, Vec) and each.type.is_whole_number:
                other = small[key]
                said += [f"{key} = {int(each)}"] * (
                    isinstance(other, Vec) and int(other) == int(each)
                )
        said += [f"n{'²³'[self.power - 2]} elements"] if self.power > 1 else []
        return f"has {listed(said)}." if said else ""


def _shuffled(example: RepeatedMemory) -> RepeatedMemory:
    """The example, which may be a table, and then its items at random.

    Buffers of one length are drawn from alike, so that what held between them still does.
    """
    size = example.item_size
    items = np.resize(example.pattern, (max(len(example.pattern) // size, 1), size))
    drawn = np.random.default_rng(0).integers(len(items), size=_PERIOD // math.ceil(size / 64))
    return example._replace(pattern=np.concatenate([items, items[drawn]]).ravel())
