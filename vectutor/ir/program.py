"""Programs: SSA in basic blocks, with no values in them but constants."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vectutor.core.memory import Buffer
from vectutor.core.op import Op
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.support import services
from vectutor.support.c_layout import CDeclaration
from vectutor.support.site import Site
from vectutor.support.types import Type

from .clauses import Clause, Contract, Touch
from .extents import Assumed

# What changes only the time of a single thread, with a pattern for how instructions spell it.
HINTS = {
    "prefetch": "prefetch|prfm",
    "fence": r"[lms]fence|\b(d[ms]b|isb)\b",
    "cache flush": "clflush|clwb",
}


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
    # The examples' buffers are copies, so that later stores do not change the program.
    originals: Mapping[Buffer, Buffer] = field(default_factory=dict, kw_only=True)  # by copy
    assumed: dict[Value, Assumed] = field(default_factory=dict, kw_only=True)  # by input
    source: str = ""  # for pasted code, all of it
    language: str = "python"
    # What this function says and is not modelled: its HINTS, and what could matter to a verdict.
    dropped: dict[str, Site | None] = field(default_factory=dict, kw_only=True)
    contracts: dict[int, Contract] = field(default_factory=dict, kw_only=True)  # by position
    result_clauses: tuple[Clause, ...] = field(default=(), kw_only=True)
    on_globals: Touch = field(default=Touch.READ | Touch.WRITE, kw_only=True)  # what it may do
    # The globals that may hold anything when it is called, whatever they were initialised to.
    changing: frozenset[Buffer] = field(default=frozenset(), kw_only=True)
    statics: frozenset[Buffer] = field(default=frozenset(), kw_only=True)  # no other file has these
    # The globals that another file defines, and whether this one states the size of each.
    externals: Mapping[Buffer, bool] = field(default_factory=dict, kw_only=True)
    target: str | None = field(default=None, kw_only=True)  # that C was compiled for
    compiler_flags: tuple[str, ...] = field(default=(), kw_only=True)  # such as -DN=4
    is_optimised: bool = field(default=False, kw_only=True)
    stands_for: str = field(default="", kw_only=True)  # the C library's function, if it models one
    declaration: CDeclaration | None = field(default=None, kw_only=True)  # if it was read from C
    # For C that names no target and has no intrinsics, how to compile it for another.
    for_target: Callable[[str], Program] | None = field(default=None, init=False)
    # For pasted code, how to read each function of the same source again, with inputs by name.
    # A rewritten copy is no longer what the source says, so it does not inherit this.
    functions: Mapping[str, Callable[..., Program]] | None = field(default=None, init=False)

    @property
    def inputs(self) -> list[Value]:
        return self.blocks[0].inputs

    @property
    def is_c(self) -> bool:
        return self.language in ("c", "c++")

    @property
    def ops(self) -> list[Op]:
        return [op for block in self.blocks for op in block.ops if isinstance(op, Op)]

    @property
    def result_types(self) -> tuple[Type, ...]:
        ends = [block.end.operands for block in self.blocks if isinstance(block.end, Return)]
        return tuple(value.type for value in max(ends, key=len, default=()))

    def contract(self, number: int) -> Contract:
        return self.contracts.get(number, Contract())

    def run(self, /, *inputs: Any, **named: Any) -> Trace:
        """Run on new inputs, by position or name; any left out is a copy of its example.

        A buffer that is passed in is stored to. Examples that share a buffer share its copy.
        `.results` of the Trace is a tuple of Vec.
        """
        trace = self.try_run(*inputs, **named)
        if trace.error:
            raise trace.error
        return trace

    def try_run(self, /, *inputs: Any, **named: Any) -> Trace:
        """As `run`, but a run that fails gives its Trace so far, with the `.error`."""
        trace: Trace = services.try_run(self, inputs, named, checks_extents=True, records_all=False)
        return trace

    def to_mlir(self) -> str:
        """The program as MLIR text, which mlir-opt accepts and `vt.read_mlir` reads back."""
        return services.to_mlir(self)

    def to_c(self) -> str:
        """The program as a C file, which gcc and clang build and `vt.read_c` reads back."""
        text: str = services.c_file(self, defines_externals=False).text
        return text

    def __repr__(self) -> str:
        from .listing import listing

        return listing(self)
