"""Times programs on this CPU, against the size of their input."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from vectutor.ir.program import Program
from vectutor.support import progress
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.marking import is_marking
from vectutor.support.type_checks import Positive, accept, bind

from . import native
from .measuring import measure
from .result import Benchmark

_MOST_PROGRAMS, _MOST_SIZES = 8, 100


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
    for function in filter(callable, inputs.values()):
        bind(function, (1,), {})
    try:
        with progress.showing("Getting ready to time…") as report:
            return Benchmark(chosen, sizes, measure(chosen, sizes, inputs, report))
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
