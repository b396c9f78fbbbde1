"""A few runs, for where one program cannot be had, or many are to be told apart."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.program import Program
from vectutor.verify.testing.concrete_inputs import ConcreteInputs
from vectutor.verify.testing.replay import Tester
from vectutor.verify.testing.samples import Sampler

from .budget import Budget
from .rules import Rules
from .signature import Signature
from .verdict import Verdict

_TRIES = 200


def sample_inputs(
    p: Program, where: Callable[..., Any] | None = None
) -> Iterator[tuple[Vec | Buffer, ...]]:
    """Different inputs on which p is defined and `where` holds; the same on every call."""
    signature, seen = Signature(p, p, {}, where), set()
    tester = Tester(signature, Rules(), Budget(0))
    for inputs in itertools.islice(Sampler(signature), _TRIES):
        key = tuple(bits.tobytes() for bits in inputs)
        if key not in seen and (run := tester.run_p(inputs)) and not run.is_undefined:
            seen.add(key)
            yield tuple(map(ConcreteInputs(signature, inputs, 0).argument, range(len(p.inputs))))


def difference_on_examples(p: Program, q: Program) -> Verdict | None:
    """How q differs from p on the examples of p, if it does."""
    signature = Signature(p, q, {})
    tester = Tester(signature, Rules.of(p, q, any_nan=True), Budget(0))
    found = tester.counterexample(signature.examples)
    return Verdict("different", found.message, (), found, names=signature.names) if found else None
