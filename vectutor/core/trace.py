"""What happened: a `Step` is an op that has run, and a `Trace` is a list of them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import cast

from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.services import Displayed
from vectutor.support.words import plural

from .access import Access
from .memory import Buffer, buffers_at
from .op import Op, operands_of
from .patches import Patched, PatchedVec
from .primitive import Effects
from .printing import NOTHING, Printed
from .recipe import Recipe
from .value import Vec

serials = itertools.count()


@dataclass(eq=False, slots=True, repr=False)
class Step(Op):
    """An op whose operands and results are Vecs."""

    results: tuple[Vec, ...] = ()
    op: Op | None = None  # in a run of a program, the op that this was
    iteration: tuple[int, ...] = ()  # the trip of each loop around it, from 0, outermost first
    loops: tuple[object, ...] = ()  # what tells each of those loops from any other
    accesses: Sequence[Access] = ()
    allocated: Sequence[Buffer] = ()
    printed: Printed = NOTHING
    parents: Sequence[Step] = ()  # the steps that gave its operands, or last stored to its memory
    serial: int = 0
    depth: int = 0  # how many steps are in the longest chain that ends here
    recorded_bytes: int = 0  # how many bytes that chain keeps alive
    share: float = 1  # of its recipe's cost, which is less if its result is kept as a patch
    ran: Recipe | None = None

    @property
    def operands(self) -> list[Vec]:
        return cast(list[Vec], operands_of(self.arguments))

    @property
    def recipe(self) -> Recipe:
        """The very recipe that ran, whose nodes the accesses refer to."""
        return self.ran or (self.op.recipe if self.op else self.instruction.recipe(self.arguments))

    def run(self, recipe: Recipe, names: Sequence[str | None]) -> None:
        operands = self.operands
        several = recipe.returns_tuple or self.instruction.takes_registers
        effects = Effects(self.name, several, self.site)
        parents = [operand.step for operand in operands if operand.step]
        buffers = [buffer for operand in operands for buffer in _pointees(operand)]
        self._check_history(parents + [b.last_store for b in buffers if b.last_store], recipe)
        self.ran = recipe
        # A dest that no step made may be a constant, whose bytes this step has to name.
        if (where := recipe.replacement) and operands[1].step and not self.flags:
            self.results = (result := PatchedVec(operands[0], operands[1], where, names[0], self),)
            self.share = where.share if isinstance(result.kept, Patched) else 1
            self.recorded_bytes -= int((1 - self.share) * recipe.recorded_bytes)
        else:
            results = self.run_on([operand.data for operand in operands], recipe, effects)
            named = zip(recipe.results, results, names, strict=True)
            self.results = tuple([Vec.source(v.type, data, name, self) for v, data, name in named])
        if effects.note:
            self.note, self.quiet = effects.note, False
        for access in effects.accesses:
            if access.buffer.last_store:
                parents.append(access.buffer.last_store)
            if access.writes:
                access.buffer.last_store = self
        self.parents, self.serial = parents, next(serials)
        self.accesses, self.allocated = effects.accesses or (), effects.allocated or ()
        self.printed = effects.printed

    def _check_history(self, parents: list[Step], recipe: Recipe) -> None:
        """Refuse an endless loop in a cell before it has taken all the memory."""
        self.depth = 1 + max([parent.depth for parent in parents], default=0)
        self.recorded_bytes = recipe.recorded_bytes + max(
            [parent.recorded_bytes for parent in parents], default=0
        )
        limits.check("steps", self.depth, "The history of this value")
        limits.check("recorded_bytes", self.recorded_bytes, "The history of this value")


class ExitError(VectutorError):
    """C's exit. It is how main may end, and an error only in a run of some other function."""

    def __init__(self, message: str, status: Vec) -> None:
        super().__init__(message)
        self.status = status


@dataclass(eq=False, repr=False)
class Trace(Displayed):
    """One run of a program, or the steps that led to some values."""

    steps: list[Step]
    results: tuple[Vec, ...] = ()
    inputs: dict[str, Vec | Buffer] = field(default_factory=dict)  # of a program, by parameter
    buffers: tuple[Buffer, ...] = ()  # those whose final contents are part of the outcome
    name: str = ""  # of the program, if it is a run of one
    source: str = ""  # the program's text, if it was pasted
    error: VectutorError | None = None  # what stopped the run, if anything did
    failed: Step | None = None  # the step that raised it; it has no results, and is not in `steps`

    def stop(self, error: VectutorError, step: Step | None) -> None:
        """End with an error. A step that met a limit before it ran is not to blame."""
        self.error, error.trace = error, self
        self.failed = step if step and step.ran else None

    @cached_property
    def printed(self) -> Printed:
        """The very bytes of both streams, and the notes."""
        return Printed.joined([step.printed for step in self.steps if step.printed])

    @property
    def output(self) -> str:
        """What the run printed to standard output."""
        return self.printed.output.decode(errors="replace")

    @property
    def error_output(self) -> str:
        """What it printed to standard error."""
        return self.printed.errors.decode(errors="replace")

    @property
    def notes(self) -> list[str]:
        """What to bear in mind about the output, such as that its times mean nothing."""
        return list(self.printed.notes)

    @property
    def beside_output(self) -> str:
        """Standard error and the notes, as they are shown after the output."""
        errors = [self.error_output.removesuffix("\n")] if self.error_output else []
        return "".join(f"{line}\n" for line in [*errors, *(f"Note: {x}" for x in self.notes)])

    @cached_property
    def shown(self) -> list[Step]:
        """The steps without the bookkeeping, unless there is nothing else."""
        return [step for step in self.steps if not step.quiet] or self.steps

    def __repr__(self) -> str:
        outcome = [*map(repr, self.results), *map(repr, self.buffers), self.output]
        lines = "\n".join([plural(len(self.shown), "step"), *outcome]).rstrip()
        return f"{lines}\n{self.beside_output}".rstrip()


def run_now(op: Op, recipe: Recipe, names: Sequence[str | None]) -> tuple[Vec, ...]:
    """Run an op that is in no program, as a cell does."""
    if not all(isinstance(operand, Vec) for operand in op.operands):
        raise VectutorError(f"{op.name} got a value from inside a traced function.")
    step = Step(op.instruction, op.arguments, site=op.site, stage=op.stage, quiet=op.quiet)
    try:
        step.run(recipe, names)
    except VectutorError as error:
        Trace(history(*step.operands).steps).stop(error, step)
        raise
    return step.results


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
    return buffers_at(value.data.bits)
