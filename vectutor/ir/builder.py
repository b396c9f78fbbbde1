"""Builds a Program, by recording the instructions that are called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from vectutor.core.instruction import Instruction
from vectutor.core.memory import Buffer
from vectutor.core.op import Op, map_values
from vectutor.core.primitive import Effects
from vectutor.core.recipe import Returned
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec
from vectutor.support.limits import limits
from vectutor.support.site import Site
from vectutor.support.types import Type

from .clauses import Clause, Position
from .program import Block, Call, Edge, Jump, Program, Return
from .stores import StoreTracker


class Builder:
    """Inside `with Builder(name) as builder:`, calls of instructions add ops to `builder.block`.

    Each op takes the builder's `site`, and the fields in `marks`: label, note or quiet.
    """

    value_class = Value  # what inputs and results are made as

    def __init__(self, name: str, reads_python: bool = False) -> None:
        self.program = Program(name)
        self.block = self.program.blocks[0]
        self.reads_python = reads_python  # take sites and names from the calling Python code
        self.site: Site | None = None
        self.marks: Mapping[str, Any] = {}
        self._constants: dict[Value, Vec] = {}  # results that Python code may read
        self._stores = StoreTracker()
        self._op_count = self._folded_bytes = 0

    def __enter__(self) -> Self:
        self._token = current_recorder.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        current_recorder.reset(self._token)

    def input(self, parameter: str, example: Vec | Buffer, name: str | None = None) -> Value:
        """Add an input that has the type of `example`. A buffer arrives as a pointer."""
        model = example.pointer if isinstance(example, Buffer) else example
        self.program.examples[parameter] = example
        self.program.inputs.append(self.value_class(model.type, name or parameter, model.extent))
        return self.program.inputs[-1]

    def new_block(self, *types: Type) -> Block:
        self.program.blocks.append(Block([Value(type) for type in types]))
        return self.program.blocks[-1]

    def record(
        self, op: Op, types: Sequence[Type], names: Sequence[str | None]
    ) -> tuple[Value, ...]:
        op.results = tuple(map(self.value_class, types, names))
        op.site = op.site or self.site
        for mark, value in self.marks.items():
            setattr(op, mark, value)
        self._append(op)
        if self.reads_python:
            self._stores.add(op)
            known = [self._constants.get(operand, operand) for operand in op.operands]
            if all(isinstance(each, Vec) for each in known) and op.recipe.is_pure:
                self._folded_bytes += op.recipe.recorded_bytes
                limits.check("recorded_bytes", self._folded_bytes, "The size of these constants")
                self._constants.update(zip(op.results, fold_constants(op, known), strict=True))
        return op.results

    def _append(self, op: Op | Call) -> None:
        self._op_count += 1
        limits.check("steps", self._op_count, f"The number of ops in {self.program.name}")
        self.block.ops.append(op)

    def maker(self, value: Value) -> Op | None:
        """The op of the current block that gives a value. The latest ops are looked at first."""
        ops = (op for op in reversed(self.block.ops) if isinstance(op, Op))
        return next((op for op in ops if any(each is value for each in op.results)), None)

    def add_clause(
        self, op: Op | Call | None, instruction: Instruction[Returned], *arguments: Any
    ) -> None:
        """Hang a clause on an op. Each value among the arguments is one of the op's own."""
        assert isinstance(op, Op)
        own = [id(value) for value in (*op.results, *op.operands)]
        placed = map_values(lambda value: Position(own.index(id(value))), arguments)
        op.clauses += (Clause(instruction, placed),)

    def drop(self, *words: str) -> None:
        """Remember that the source says these things, and that they have no effect here."""
        for word in words:
            self.program.dropped.setdefault(str(word), self.site)

    def constant(self, value: Value) -> Vec | None:
        return self._constants.get(value)

    def may_have_stored_to(self, buffer: Buffer) -> bool:
        return buffer in self._stores.stored_to

    def call(self, callee: Program, operands: Sequence[Value], types: Sequence[Type]) -> Call:
        call = Call(callee, tuple(operands), tuple(map(Value, types)), self.site)
        self._append(call)
        return call

    def jump(self, block: Block, *operands: Value) -> None:
        self.block.end = Jump((Edge(block, operands),), site=self.site)

    def branch(self, condition: Value, if_on: Edge, if_off: Edge) -> None:
        self.block.end = Jump((if_on, if_off), condition, (1,), self.site)

    def finish(self, *results: Value) -> Program:
        """End the current block by returning `results`."""
        self.block.end = Return(results)
        return self.program


def fold_constants(op: Op, values: Sequence[Value]) -> list[Vec]:
    """The results of a pure op, as constants. Each of the values must be a constant."""
    operands = [value for value in values if isinstance(value, Vec)]
    lanes = op.run_on([operand.data for operand in operands], op.recipe, Effects(op.name))
    results = [Vec(result.type, data) for result, data in zip(op.results, lanes, strict=True)]
    for result in results:
        result.buffers = tuple(buffer for operand in operands for buffer in operand.buffers)
    return results
