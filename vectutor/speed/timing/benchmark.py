"""Times programs on this CPU, against the size of their input."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vectutor.ir.program import Program
from vectutor.support import progress
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.marking import is_marking
from vectutor.support.type_checks import Positive, accept

from . import native
from .harness import Harness
from .job import Job
from .result import Benchmark, Timings
from .workload import Blocks, Sized, workload_of

_MOST_PROGRAMS, _MOST_SIZES = 8, 100
_ELEMENTS = 1e3, 4e3, 16e3, 64e3, 250e3, 1e6, 4e6, 16e6  # from inside L1 to beyond most L3s


def benchmark(
    *programs: Program,
    n: int | Sequence[int] | None = None,
    or_estimate: bool = False,
    **inputs: Any,
) -> Benchmark:
    """Build each Program with clang, and time it on this CPU at each size in `n`.

    The result plots the time for an element, and the speed-up over the first program. `.seconds`
    has the time of a call, by program and size. A kernel with no size is called on block after
    block of n elements. An input that is given by name stays as it is; give a function of n for one
    that grows. Where this computer cannot run the code, that is an error, unless `or_estimate`.
    """
    chosen = [
        accept(getattr(x, "program", x), Program, "vt.benchmark", "a program") for x in programs
    ]
    sizes = None if n is None else _sizes(n)
    or_estimate = accept(or_estimate, bool, "vt.benchmark", "or_estimate")
    if not 0 < len(chosen) <= _MOST_PROGRAMS:
        raise VectutorError(f"vt.benchmark takes from 1 to {_MOST_PROGRAMS} Programs.")
    known = {key: None for program in chosen for key in program.examples}
    for name in (name for name in inputs if name not in known):
        raise VectutorError(f"No program has an input {name}.{did_you_mean(name, known)}")
    try:
        with progress.showing("Getting ready to time…") as report:
            return Benchmark(chosen, sizes, _measure(chosen, sizes, inputs, report))
    except native.CannotRunHereError as error:
        result = Benchmark(chosen, sizes, error)
        if or_estimate or is_marking():
            return result
        offer = "Here is the estimate of vt.cost, which or_estimate=True would draw."
        raise type(error)(f"{error} {offer}\n{result.estimates!r}") from None


def _sizes(n: object) -> list[int]:
    given = [*itertools.islice(n, _MOST_SIZES + 1)] if np.iterable(n) else [n]
    if not 0 < len(given) <= _MOST_SIZES:
        raise VectutorError(f"n has from 1 to {_MOST_SIZES} sizes.")
    whole = (int(x) if isinstance(x, float) and x.is_integer() else x for x in given)  # as 1e6
    return [accept(each, Positive, "vt.benchmark", "each size") for each in whole]


def _usual_sizes(power: int) -> list[int]:
    """Round ones, for a kernel that has no tail."""
    unit = 64 // power
    return [unit * round(each ** (1 / power) / unit) for each in _ELEMENTS]


class _Built(NamedTuple):
    name: str
    workload: Sized | Blocks
    harness: Harness
    library: bytes

    def run_at(self, n: int, job: Job) -> native.NativeRun:
        what = f"{self.name} at n = {n:,}"
        return native.NativeRun(what, self.library, self.harness.memory(job), job.calls)


def _measure(
    programs: Sequence[Program],
    sizes: Sequence[int] | None,
    inputs: Mapping[str, Any],
    report: progress.Report,
) -> Timings:
    programs, built = [*map(native.for_this_computer, programs)], []
    for program in programs:
        report(f"Running {program.name} on the model, and building it…")
        workload, harness = workload_of(program, inputs, programs), Harness(program)
        job = workload.checked_job(min(sizes or _usual_sizes(workload.power)))
        library = native.build(program.name, harness.source(job))
        built.append(_Built(program.name, workload, harness, library))
    sizes = sizes or _usual_sizes(max(each.workload.power for each in built))
    shape = len(programs), len(sizes)
    samples, elements = np.zeros((*shape, native.BATCHES)), np.zeros(shape)
    touched = np.zeros(len(sizes))
    # The largest goes first, so that a limit is met at once.
    for done, (j, n) in enumerate(sorted(enumerate(sizes), key=lambda pair: -pair[1])):
        report(f"Timing n = {n:,}, size {done + 1} of {len(sizes)}…")
        jobs = {each: each.workload.job(n) for each in built}
        samples[:, j] = native.timed([each.run_at(n, job) for each, job in jobs.items()])
        elements[:, j], touched[j] = [job.elements for job in jobs.values()], jobs[built[0]].touched
    remarks = [each.workload.remark for each in built if each.workload.remark]
    return Timings(tuple(sizes), samples, elements, touched, remarks)
