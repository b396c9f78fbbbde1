"""Programs: SSA in basic blocks, with no values in them but constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from .access import SCATTER
from .listing import call_text, listing
from .memory import Buffer, buffer_at
from .recipe import Effects, Recipe
from .site import Site
from .types import Type
from .value import Value, Vec

if TYPE_CHECKING:
    from .instruction import Instruction
    from .trace import Trace

current_stage: ContextVar[str] = ContextVar("current_stage", default="")
building: ContextVar[Builder | None] = ContextVar("building", default=None)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Group the steps inside `with vt.stage("name"):` under that name in the stepper."""
    token = current_stage.set(str(name))
    try:
        yield
    finally:
        current_stage.reset(token)


def map_values(function: Callable[[Any], Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments with each operand replaced, and each immediate kept."""
    return tuple(
        [
            function(part)
            if isinstance(part, Value)
            else tuple(map(function, part))
            if type(part) is tuple and part and isinstance(part[0], Value)
            else part
            for part in arguments
        ]
    )


def operands_of(arguments: tuple[Any, ...]) -> list[Any]:
    operands: list[Any] = []
    map_values(operands.append, arguments)
    return operands


@dataclass(eq=False, slots=True, repr=False)
class Op:
    """One use of an instruction. `op.instruction(*op.arguments)` does the same again."""

    instruction: Instruction
    arguments: tuple[Any, ...]  # for each parameter a Value, a tuple of them, or an immediate
    results: tuple[Any, ...] = ()
    _: KW_ONLY
    site: Site | None = None
    stage: str = ""
    quiet: bool = False
    label: str = ""  # the name that pasted source has for the instruction
    note: str = ""  # a remark to show beside it, such as the machine instruction that it is

    @property
    def name(self) -> str:
        return self.label or self.instruction.name

    @property
    def operands(self) -> list[Any]:
        return operands_of(self.arguments)

    @property
    def recipe(self) -> Recipe:
        return self.instruction.recipe(self.arguments)

    @property
    def meaning(self) -> str:
        meaning = self.instruction.meaning
        return meaning if isinstance(meaning, str) else meaning(*self.arguments)

    def __repr__(self) -> str:
        return call_text(self, lambda value: value.name or "_")


@dataclass(eq=False)
class Call:
    callee: Program
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    site: Site | None = None


class Edge(NamedTuple):
    block: Block
    operands: tuple[Value, ...] = ()  # these become the block's inputs


class Jump(NamedTuple):
    """Take `edges[i]` if the selector's bits are `cases[i]`, and otherwise the last edge."""

    edges: tuple[Edge, ...]
    selector: Value | None = None
    cases: tuple[int, ...] = ()
    site: Site | None = None


class Return(NamedTuple):
    operands: tuple[Value, ...] = ()


@dataclass(eq=False, repr=False)
class Block:
    inputs: list[Value] = field(default_factory=list)
    ops: list[Op | Call] = field(default_factory=list)
    end: Jump | Return = field(default_factory=Return)

    @property
    def successors(self) -> list[Block]:
        return [edge.block for edge in self.end.edges] if isinstance(self.end, Jump) else []


@dataclass(eq=False, repr=False)
class Program:
    """A function of vectors and buffers. It starts in its first block."""

    name: str
    blocks: list[Block] = field(default_factory=lambda: [Block()])
    examples: dict[str, Vec | Buffer] = field(default_factory=dict)  # default inputs, by parameter
    guessed: frozenset[str] = field(default=frozenset(), kw_only=True)  # examples that we made up
    source: str = ""  # for pasted code, all of it
    language: str = "python"
    # For pasted code, how to read each function of the same source again, with inputs by name.
    # A rewritten copy is no longer what the source says, so it does not inherit this.
    functions: Mapping[str, Callable[..., Program]] | None = field(default=None, init=False)

    @property
    def inputs(self) -> list[Value]:
        return self.blocks[0].inputs

    @property
    def ops(self) -> list[Op]:
        return [op for block in self.blocks for op in block.ops if isinstance(op, Op)]

    @property
    def result_types(self) -> tuple[Type, ...]:
        ends = [block.end.operands for block in self.blocks if isinstance(block.end, Return)]
        return tuple(value.type for value in max(ends, key=len, default=()))

    def run(self, /, *inputs: Any, **named: Any) -> Trace:
        """Run on new inputs, by position or name; any left out is a copy of its example.

        A buffer that is passed in is stored to. `.results` of the Trace is a tuple of Vec.
        """
        from .interpreter import run

        return run(self, inputs, named)

    def to_mlir(self) -> str:
        """The program as MLIR text, which mlir-opt accepts and `vt.read_mlir` reads back."""
        from vectutor.write import to_mlir  # which knows the instructions, as the core does not

        return to_mlir(self)

    def __repr__(self) -> str:
        return listing(self)


class Builder:
    """Inside `with Builder(name) as builder:`, calls of instructions add ops to `builder.block`.

    Each op takes the builder's `site`, and the fields in `marks`: label, note or quiet.
    """

    def __init__(self, name: str, reads_python: bool = False) -> None:
        self.program = Program(name)
        self.block = self.program.blocks[0]
        self.reads_python = reads_python  # take sites and names from the calling Python code
        self.site: Site | None = None
        self.marks: Mapping[str, Any] = {}
        self.constants: dict[Value, Vec] = {}  # results that Python code may read

    def __enter__(self) -> Builder:
        self._token = building.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        building.reset(self._token)

    def input(self, parameter: str, example: Vec | Buffer, name: str | None = None) -> Value:
        """Add an input that has the type of `example`. A buffer arrives as a pointer."""
        model = example.pointer if isinstance(example, Buffer) else example
        self.program.examples[parameter] = example
        self.program.inputs.append(Value(model.type, name or parameter, model.extent))
        return self.program.inputs[-1]

    def new_block(self, *types: Type) -> Block:
        self.program.blocks.append(Block([Value(type) for type in types]))
        return self.program.blocks[-1]

    def append(self, op: Op, types: Sequence[Type], names: Sequence[str | None]) -> None:
        op.results = tuple(map(Value, types, names))
        op.site = op.site or self.site
        for mark, value in self.marks.items():
            setattr(op, mark, value)
        self.block.ops.append(op)
        if self.reads_python:
            self._work_out(op)

    def _work_out(self, op: Op) -> None:
        known = [self.constants.get(operand, operand) for operand in op.operands]
        if all(isinstance(each, Vec) for each in known) and op.recipe.is_pure:
            results = op.recipe.run([each.data for each in known], Effects(op.name))
            for result, data in zip(op.results, results, strict=True):
                self.constants[result] = Vec(result.type, data)

    def may_have_stored_to(self, buffer: Buffer) -> bool:
        """Whether, so far, the traced Python has both used a pointer into it and stored."""
        ops = self.program.ops if self.reads_python else []
        captured = (each for op in ops for each in op.operands if isinstance(each, Vec))
        pointers = (each.data.bits.tolist() for each in captured if each.element.pointee)
        is_used = any(buffer_at(address) is buffer for lanes in pointers for address in lanes)
        return is_used and any(node.primitive is SCATTER for op in ops for node in op.recipe.nodes)

    def call(self, callee: Program, operands: Sequence[Value], types: Sequence[Type]) -> Call:
        call = Call(callee, tuple(operands), tuple(map(Value, types)), self.site)
        self.block.ops.append(call)
        return call

    def jump(self, block: Block, *operands: Value) -> None:
        self.block.end = Jump((Edge(block, operands),), site=self.site)

    def branch(self, condition: Value, if_on: Edge, if_off: Edge) -> None:
        self.block.end = Jump((if_on, if_off), condition, (1,), self.site)

    def finish(self, *results: Value) -> Program:
        """End the current block by returning `results`."""
        self.block.end = Return(results)
        return self.program
