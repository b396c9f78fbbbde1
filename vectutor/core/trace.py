"""What happened: a `Step` is an op that has run, and a `Trace` is a list of them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

import numpy as np

from .access import GATHER, Access, read
from .errors import VectutorError
from .limits import limits
from .memory import Buffer, buffer_at
from .origin import Data
from .program import Op, Program
from .recipe import Effects, Node, Recipe
from .value import Displayed, Value, Vec

_serials = itertools.count()


@dataclass(eq=False, slots=True, repr=False)
class Step(Op):
    """An op whose operands and results are Vecs."""

    op: Op | None = None  # in a run of a program, the op that this was
    iteration: tuple[int, ...] = ()  # the trip of each loop around it, from 0, outermost first
    accesses: Sequence[Access] = ()
    allocated: Sequence[Buffer] = ()
    printed: str = ""
    parents: Sequence[Step] = ()  # the steps that gave its operands, or last stored to its memory
    serial: int = 0
    depth: int = 0  # steps, and
    weight: int = 0  # bytes, in the longest chain of steps that ends here
    ran: Recipe | None = None

    @property
    def recipe(self) -> Recipe:
        """The very recipe that ran, whose nodes the accesses refer to."""
        return self.ran or self.instruction.recipe(self.arguments)

    def run(self, recipe: Recipe, names: Sequence[str | None]) -> None:
        operands, self.ran = self.operands, recipe
        if not all(isinstance(operand, Vec) for operand in operands):
            raise VectutorError(f"{self.name} got a value from inside a traced function.")
        several = recipe.returns_tuple or self.instruction.takes_registers
        effects = Effects(self.name, several)
        parents = [operand.step for operand in operands if operand.step]
        buffers = [buffer for operand in operands for buffer in _pointees(operand)]
        self._check_history(parents + [b.last_store for b in buffers if b.last_store], recipe)
        try:
            results = recipe.run([operand.data for operand in operands], effects)
        except VectutorError as error:
            error.step = self
            raise
        self.results = tuple(
            [
                Vec(result.type, data, name, self).claim()
                for result, data, name in zip(recipe.results, results, names, strict=True)
            ]
        )
        for access in effects.accesses:
            if access.buffer.last_store:
                parents.append(access.buffer.last_store)
            if access.writes:
                access.buffer.last_store = self
        self.parents, self.serial = parents, next(_serials)
        self.accesses, self.allocated = effects.accesses or (), effects.allocated or ()
        self.printed = effects.printed

    def _check_history(self, parents: list[Step], recipe: Recipe) -> None:
        """Refuse an endless loop in a cell before it has taken all the memory."""
        self.depth = 1 + max([parent.depth for parent in parents], default=0)
        self.weight = recipe.weight + max([parent.weight for parent in parents], default=0)
        limits.check("steps", self.depth, "The history of this value")
        limits.check("recorded_bytes", self.weight, "The history of this value")

    def replay(self) -> dict[Value, Data]:
        """Every value of the recipe as it was when the step ran. Memory is left alone."""

        def apply(node: Node, operands: list[Data]) -> Data | None:
            if node.primitive is GATHER:
                return read([each for each in self.accesses if each.node is node], operands[3])
            if node.primitive.pure:
                return node.primitive.run(node, Effects(self.name), *operands)
            return None if node.result is None else self.results[0].data

        with np.errstate(all="ignore"):
            inputs = [operand.data for operand in self.operands]
            return self.recipe.evaluate(inputs, lambda constant: constant.data, apply)


@dataclass(eq=False, repr=False)
class Trace(Displayed):
    """One run of a program, or the steps that led to some values."""

    steps: list[Step]
    results: tuple[Vec, ...] = ()
    inputs: dict[str, Vec | Buffer] = field(default_factory=dict)  # of a program, by parameter
    buffers: tuple[Buffer, ...] = ()  # those whose final contents are part of the outcome
    program: Program | None = None

    @property
    def output(self) -> str:
        """What the run printed."""
        return "".join(step.printed for step in self.steps)

    @cached_property
    def shown(self) -> list[Step]:
        """The steps without the bookkeeping, unless there is nothing else."""
        return [step for step in self.steps if not step.quiet] or self.steps

    @cached_property
    def _numbers(self) -> dict[Step, int]:
        return {step: number for number, step in enumerate(self.shown, 1)}

    def name_of(self, value: Vec | Buffer) -> str:
        """The user's name for a value, or one made from the number of its step."""
        if value.name:
            return value.name
        if isinstance(value, Buffer) or value.step is None:
            return "buffer" if isinstance(value, Buffer) else "const"
        name, siblings = f"v{self._numbers.get(value.step, '')}", value.step.results
        position = [sibling is value for sibling in siblings].index(True)
        return f"{name}[{position}]" if len(siblings) > 1 else name

    def __repr__(self) -> str:
        count = len(self.shown)
        outcome = [*map(repr, self.results), *map(repr, self.buffers), self.output]
        return "\n".join([f"{count} step{'s' * (count != 1)}", *outcome]).rstrip()


def history(*things: Vec | Buffer) -> Trace:
    """The steps that led to some values and to the contents of some buffers, in the order run."""
    wholes = [_pointed_at(thing) for thing in things]
    values = tuple(thing for thing in wholes if isinstance(thing, Vec))
    buffers = tuple(thing for thing in wholes if isinstance(thing, Buffer))
    last = [value.step for value in values] + [buffer.last_store for buffer in buffers]
    steps = list({step: None for step in last if step})
    seen = set(steps)
    for step in steps:  # which grows as it is walked
        for parent in step.parents:
            if parent not in seen:
                seen.add(parent)
                steps.append(parent)
    steps.sort(key=attrgetter("serial"))
    return Trace(steps, values, buffers=buffers)


def _pointed_at(thing: Vec | Buffer) -> Vec | Buffer:
    return next(iter(_pointees(thing)), thing) if isinstance(thing, Vec) else thing


def _pointees(value: Vec) -> list[Buffer]:
    """The buffer that a single pointer points into, if the value is one."""
    if value.type.element.pointee is None or value.shape:
        return []
    owner = buffer_at(int(value.data.bits[0]))
    return [] if owner is None else [owner]
