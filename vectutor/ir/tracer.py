"""Turns a Python function into a Program."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from vectutor.core.conversions import is_asked_by_user, not_a_key
from vectutor.core.copies import Copies, is_one_pointer, owners_of
from vectutor.core.memory import Buffer, rest_of_buffer
from vectutor.core.op import Op, map_values
from vectutor.core.recipe import as_tuple
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec, vec
from vectutor.support.errors import VectutorError
from vectutor.support.types import U8, Shape, Type

from .builder import Builder
from .control_flow import operands_at_end
from .extents import Assumed
from .program import Block, Program

CARRY_IT = (
    "One traced trip stands for them all, so what changes has to be carried: give it a start, and "
    "return it from each trip."
)


class StandIn(Value):
    """What a traced function has in place of lanes. It notes what is asked about its memory."""

    __slots__ = ("_extent",)

    @property
    def extent(self) -> Shape | None:
        self._assume(Assumed.ROWS)
        return self._extent

    @extent.setter
    def extent(self, extent: Shape | None) -> None:
        self._extent = extent

    @property
    def shape(self) -> Shape:
        if self._extent and isinstance(current_recorder.get(), Tracer) and is_asked_by_user():
            raise VectutorError(
                f"While a function is traced, {self.name} is one pointer, and has not the shape "
                f"of its buffer. len({self.name}) gives the number of elements."
            )
        return self.type.shape

    def __len__(self) -> int:
        self._assume(Assumed.LENGTH)
        return Type(self.element, self._extent).lanes if self._extent else super().__len__()

    def __hash__(self) -> int:
        is_traced = isinstance(current_recorder.get(), Tracer)
        if is_traced and self.type.is_one_number and is_asked_by_user():
            raise not_a_key(self)
        return id(self) >> 4

    def _assume(self, what: Assumed) -> None:
        if self._extent and isinstance(tracer := current_recorder.get(), Tracer):
            tracer.program.assumed[self] = tracer.program.assumed.get(self, what) | what


class Tracer(Builder):
    value_class = StandIn

    def __init__(self, name: str) -> None:
        super().__init__(name, reads_python=True)
        self._ended: set[Value] = set()  # the values of loops that are over
        self._trips = 0  # how many loops are round the code that is running

    def enter(self, block: Block) -> None:
        self.program.blocks.append(block)
        self.block = block

    def repeat(self, header: Block, body: Block, trip: Callable[[], None]) -> None:
        """Trace the one trip that stands for them all, and then another to see that it can."""
        blocks, earlier = self.program.blocks, Buffer(Type(U8, (1,))).address
        self._trips += 1
        self.enter(body)
        trip()
        kept, op_count = len(blocks), self._op_count
        self.enter(Block())
        trip()
        self._trips -= 1
        if any(each.address > earlier for each in self._stores.stored_to):
            raise VectutorError(
                "A buffer that a trip of vt.loop makes and stores to would not be new in the next "
                "trip. Make it before the loop."
            )
        if _outline(blocks[blocks.index(body) : kept], earlier) != _outline(blocks[kept:], earlier):
            raise VectutorError(f"The second trip of this vt.loop is unlike the first. {CARRY_IT}")
        self._ended.update(_made_in(blocks[blocks.index(header) :]))
        del blocks[kept:]
        self._op_count = op_count

    def may_have_stored_to(self, buffer: Buffer) -> bool:
        """A store later in this trip would come before the next one."""
        return self._trips > 0 or super().may_have_stored_to(buffer)

    def _require_in_scope(self, values: Iterable[Value]) -> None:
        for value in self._ended.intersection(values):
            raise VectutorError(
                f"{value.name or 'A value'} was made in a trip of vt.loop, and is used after the "
                "loop. To keep it, carry it: give it a start, and return it from each trip."
            )

    def jump(self, block: Block, *operands: Value) -> None:
        self._require_in_scope(operands)
        self._stores.lose_track_of(operands)
        super().jump(block, *operands)

    def finish(self, *results: Value) -> Program:
        self._require_in_scope(results)
        return super().finish(*results)

    def add_example(self, parameter: str, example: Vec | Buffer, name: str | None) -> None:
        owners = [self.program.originals[owner] for owner in owners_of(example)]
        value = self.input(parameter, example, name)
        if is_one_pointer(example):
            with suppress(VectutorError):  # from outside its buffer, it has no length
                value.extent = rest_of_buffer(example)[1].shape
        self._stores.add_input(value, owners)

    def record(
        self, op: Op, types: Sequence[Type], names: Sequence[str | None]
    ) -> tuple[Value, ...]:
        if self._ended:
            self._require_in_scope(op.operands)
        # A load or a store takes only the rows from an extent. A transfer also stops at its end.
        if op.name.startswith("vector.transfer"):
            for base in (each for each in op.operands if each in self.program.assumed):
                self.program.assumed[base] |= Assumed.LENGTH
        return super().record(op, types, names)


def _made_in(blocks: Sequence[Block]) -> Iterator[Value]:
    for block in blocks:
        yield from block.inputs
        yield from (result for op in block.ops for result in op.results)


def _outline(blocks: Sequence[Block], earlier: int) -> list[object]:
    """What is equal for two tracings of one piece of code. New buffers lie above `earlier`."""
    numbers = {value: number for number, value in enumerate(_made_in(blocks))}

    def describe(value: Value) -> object:
        if not isinstance(value, Vec):
            return numbers.get(value, -id(value))
        if new := [each for each in owners_of(value) if each.address > earlier]:
            return value.type, new[0].now.bytes.tobytes()
        return value.type, value.data.bits.tobytes()

    ops = (op for block in blocks for op in block.ops if isinstance(op, Op))
    ends = [describe(value) for block in blocks for value in operands_at_end(block)]
    return [*((op.instruction, map_values(describe, op.arguments)) for op in ops), ends]


def program(function: Callable[..., Any], *examples: Any) -> Program:
    """Trace `function` into a Program. Nothing runs: the function sees types, and no lanes.

    There is one example for each argument: a vector, a buffer, a pointer, a number or a numpy
    array. It gives the input its type, its name and its default.
    """
    if not callable(function):
        raise VectutorError(f"vt.program wants a function first, and got {function!r}.")
    name = str(getattr(function, "__name__", "kernel")).strip("<>")
    parameters, copies = _parameters(function, name, examples), Copies()
    defaults = [_default(*each, copies) for each in zip(examples, parameters, strict=True)]
    names = [None if is_one_pointer(default) else default.name for default in defaults]
    distinct = len(set(names)) == len(names)
    with Tracer(name) as builder:
        builder.program.originals = copies.originals
        for parameter, default, own_name in zip(parameters, defaults, names, strict=True):
            builder.add_example(parameter, default, own_name if distinct else None)
        results = as_tuple(function(*builder.program.inputs))
    for result in results:
        if not isinstance(result, Value):
            raise VectutorError(
                f"{name} must return a vector, a tuple of vectors or None, and it returned "
                f"{'a numpy array' if isinstance(result, np.ndarray) else repr(result)}."
            )
    return builder.finish(*results)


def _parameters(function: Callable[..., Any], name: str, examples: Sequence[Any]) -> list[str]:
    try:
        signature = inspect.signature(function)
    except ValueError:
        raise VectutorError(
            f"vt.program cannot tell what {name} takes. Call it from a def or a lambda."
        ) from None
    try:
        bound = signature.bind(*examples)
    except TypeError as error:
        raise VectutorError(
            f"vt.program needs an example for each argument of {name}{signature}: {error}."
        ) from None
    return parameter_names(bound)


def parameter_names(bound: inspect.BoundArguments) -> list[str]:
    """One for each argument. Those of `*rows` are rows0, rows1 and so on."""
    parameters = []
    for key, value in bound.arguments.items():
        variadic = bound.signature.parameters[key].kind is inspect.Parameter.VAR_POSITIONAL
        parameters += [f"{key}{i}" for i in range(len(value))] if variadic else [key]
    return parameters


def _default(example: Any, parameter: str, copies: Copies) -> Vec | Buffer:
    if isinstance(example, Vec | Buffer):
        return copies.of(example)
    try:
        return vec(example, name=parameter)
    except VectutorError as error:
        raise type(error)(f"For {parameter}: {error}") from None
