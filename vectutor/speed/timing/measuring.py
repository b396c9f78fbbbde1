"""Takes some programs through the model, clang and the clock, and doubts what comes back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from vectutor.ir.program import Program
from vectutor.support.errors import LimitError
from vectutor.support.progress import Report
from vectutor.support.types import Array
from vectutor.support.words import listed

from . import native
from .blocks import Blocks
from .harness import Harness
from .workload import Workload, workload_of

# From inside L1 to beyond most L3s.
_ELEMENTS = 1024, 4096, 16_384, 64_000, 256_000, 1_024_000, 4_000_000, 16_000_000
_ROUND = {1: 256, 2: 32, 3: 16}  # by the power of n: sizes that suit a kernel with no tail
_SLOW_SECONDS = 0.12  # for a call of each program; the usual sizes end before that
_UNLIKE = 1.3  # times the bytes for an element
_FEWEST_DOUBTED = 1000  # elements; fewer may take no longer than the call itself
_SUSPECT = 0.4  # times the time for an element at a smaller size, where caches only raise it


class Timings(NamedTuple):
    sizes: tuple[int, ...]
    samples: Array  # seconds a call, by program, size and batch
    elements: Array  # in a call, by program and size
    touched: Array  # the bytes of the first program's data, by size
    remarks: tuple[str, ...]
    cautions: tuple[str, ...]

    @property
    def nanoseconds(self) -> Array:
        """For an element, by program, size and batch."""
        return np.asarray(1e9 * self.samples / self.elements[..., None])


class _Built(NamedTuple):
    name: str
    workload: Workload
    harness: Harness
    library: bytes


class _AtOneSize(NamedTuple):
    samples: Array  # by program and batch
    elements: Array
    touched: int

    @property
    def best(self) -> Array:
        return np.asarray(self.samples.min(axis=1))


def measure(
    programs: Sequence[Program],
    sizes: Sequence[int] | None,
    inputs: Mapping[str, Any],
    report: Report,
) -> Timings:
    programs, built = [*map(native.for_this_computer, programs)], []
    # A function may be random, and all the programs have to get what it gave.
    inputs = {key: lru_cache(1)(each) if callable(each) else each for key, each in inputs.items()}
    for program in programs:
        report(f"Running {program.name} on the model, and building it…")
        harness, workload = Harness(program), workload_of(program, inputs, sizes, programs)
        library = native.build(program.name, harness.source(workload.job(min(sizes or [16]))))
        built.append(_Built(program.name, workload, harness, library))
    remarks, power = _remarks(built), _power(built)
    if sizes:
        ordered = sorted(set(sizes), reverse=True)  # so that a limit is met at once
        found = {n: _time(built, n, ordered, report) for n in ordered}
    else:
        found, why_no_more = _at_usual_sizes(built, power, report)
        sizes, remarks = [*found], [*remarks, why_no_more]
    cautions = [caution for each in built for caution in each.workload.cautions]
    cautions += [*_unlike_elements(built), *_flat_times(built, found, power, report)]
    return Timings(
        tuple(sizes),
        np.stack([found[n].samples for n in sizes], axis=1),
        np.stack([found[n].elements for n in sizes], axis=1),
        np.array([found[n].touched for n in sizes]),
        tuple(dict.fromkeys(filter(None, remarks))),
        tuple(dict.fromkeys(cautions)),
    )


def _remarks(built: Sequence[_Built]) -> list[str]:
    said = {each.workload.remark for each in built}
    if len(built) > 1 and len(said) == 1:
        return [f"Each {remark}" for remark in said if remark]
    return [f"{each.name} {each.workload.remark}" for each in built if each.workload.remark]


def _power(built: Sequence[_Built]) -> int:
    return max(each.workload.power for each in built)


def _time(built: Sequence[_Built], n: int, sizes: Sequence[int], report: Report) -> _AtOneSize:
    progress = f", size {sizes.index(n) + 1} of {len(sizes)}" if sizes else ""
    report(f"Timing n = {n:,}{progress}…")
    # Beside a kernel for n × n matrices, one for tiles gets as many elements.
    jobs = [
        x.workload.job(n ** _power(built) if isinstance(x.workload, Blocks) else n) for x in built
    ]
    runs = [
        native.NativeRun(f"{x.name} at n = {n:,}", x.library, x.harness.memory(job), job.calls)
        for x, job in zip(built, jobs, strict=True)
    ]
    elements = np.array([job.elements for job in jobs], float)
    return _AtOneSize(np.array(native.timed(runs)), elements, jobs[0].touched)


def _at_usual_sizes(
    built: Sequence[_Built], power: int, report: Report
) -> tuple[dict[int, _AtOneSize], str]:
    """As many as are quick and within the limits, and why the others were left out."""
    unit = _ROUND[power]
    odd = int(power > 1)  # rows that are a power of two apart fight for a place in the cache
    sizes = sorted({unit * (round(each ** (1 / power) / unit) | odd) for each in _ELEMENTS})
    found: dict[int, _AtOneSize] = {}
    for n in sizes:
        seconds = [each.best.sum() for each in found.values()]
        if len(seconds) > 1 and seconds[-1] ** 2 / seconds[-2] > _SLOW_SECONDS:
            return found, "Larger sizes are slow, and are timed only if n asks for them."
        try:
            found[n] = _time(built, n, sizes, report)
        except LimitError as error:
            if not found:
                raise
            return found, str(error).partition(". ")[0].rstrip(".") + "."
    return found, ""


def _unlike_elements(built: Sequence[_Built]) -> Iterator[str]:
    sizes = [each.workload.element_bytes for each in built]
    if max(sizes) > _UNLIKE * min(sizes):
        said = (f"{size:.3g} in {each.name}" for each, size in zip(built, sizes, strict=True))
        yield (
            "These may not be doing the same work. The bytes that are read or written for an "
            f"element are {listed(said)}."
        )


def _flat_times(
    built: Sequence[_Built], found: Mapping[int, _AtOneSize], power: int, report: Report
) -> Iterator[str]:
    """Only the clock can tell that a loop is gone, or ends past where the model followed it."""
    n = max(found)
    if n**power < _FEWEST_DOUBTED or all(isinstance(x.workload, Blocks) for x in built):
        return
    part = int(n / 4 ** (1 / power))
    part -= part % min(_ROUND[power], 1 << part.bit_length() - 1)
    large, small = found[n], found.get(part) or _time(built, part, [], report)
    ratios = large.best / large.elements / (small.best / small.elements)
    for each, ratio in zip(built, ratios, strict=True):
        if ratio < _SUSPECT:
            yield (
                f"{each.name} takes little longer at n = {n:,} than at {part:,}. It may stop "
                "early, or clang may have dropped its loop. Its time for an element means little."
            )
