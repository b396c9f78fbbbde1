"""The shape of a function's branches, as a walk through one trip needs it."""

from __future__ import annotations

from vectutor.core.op import Op
from vectutor.ir.control_flow import loops
from vectutor.ir.program import Block, Call, Edge, Jump, Program
from vectutor.isa.llvm import memory

_MOST_SPECULATED = 24  # ops in the arms of a branch


class Flow:
    """What a walk needs to know about one function."""

    def __init__(self, program: Program) -> None:
        self.program, self.loops = program, loops(program)
        self.position = {block: i for i, block in enumerate(self.loops)}
        self.makers = {id(v): op for block in self.loops for op in block.ops for v in op.results}
        # A long memcpy or memset is read as a loop, which says nothing of a real library's speed.
        self.copies = {
            around[-1]: op
            for block, around in self.loops.items()
            for op in block.ops
            if isinstance(op, Op) and around and _is_piece(op)
        }
        self.length: dict[Block, float] = {}  # of the longest way on, to the end of a trip
        for block in reversed(self.loops):
            later = [self.length.get(each, 0) for each in self.staying(block)]
            stops = any(isinstance(op, Op) and _stops(op) for op in block.ops)
            own = sum(1 if isinstance(op, Op) else len(op.callee.ops) for op in block.ops)
            is_header = block in self.loops[block] and block not in self.copies
            self.length[block] = -1e9 if stops else own + 1e3 * is_header + max(later, default=0)

    def staying(self, block: Block) -> list[Block]:
        """Its successors in its innermost loop."""
        inside = set(self.loops[block][-1:])
        return [each for each in block.successors if inside.issubset(self.loops[each])]

    def entries(self, header: Block) -> list[Edge]:
        """The edges by which a loop is entered."""
        ends = [block.end for block, around in self.loops.items() if header not in around]
        edges = [edge for end in ends if isinstance(end, Jump) for edge in end.edges]
        return [edge for edge in edges if edge.block is header]


def _is_piece(op: Op) -> bool:
    return op.instruction in (memory.memcpy, memory.memset) and op.arguments[-1] is not None


def _stops(op: Op) -> bool:
    return op.instruction.name in ("llvm.stop", "llvm.stop_saying", "llvm.exit")


def short_arms(flow: Flow, start: Block) -> list[Block]:
    """The blocks from a branch to where its arms meet, if they are few and only compute."""
    waiting, arms, count = set(start.successors), [], 0
    while waiting:
        arms.append(block := min(waiting, key=flow.position.__getitem__))
        waiting.remove(block)
        if flow.position[block] <= flow.position[start] or flow.loops[block] != flow.loops[start]:
            return []
        if not waiting:
            return arms
        if any(isinstance(op, Call) or not _can_speculate(op) for op in block.ops):
            return []
        count += sum(not op.quiet for op in block.ops if isinstance(op, Op))
        if count > _MOST_SPECULATED or not block.successors:
            return []
        waiting.update(block.successors)
    return []


def _can_speculate(op: Op) -> bool:
    return op.recipe.is_pure or op.instruction.kind in ("load", "lifetime")
