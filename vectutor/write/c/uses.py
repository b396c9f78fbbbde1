"""What becomes of a program's values: which pointers are stored through, and what may be poison."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from vectutor.core.access import SCATTER
from vectutor.core.op import Op
from vectutor.core.value import Value
from vectutor.ir.control_flow import functions, operands_at_end
from vectutor.ir.program import Call, Jump, Program, Return
from vectutor.support.graphs import reached

_CHANGE_MEMORY = ("scatter", "free")


class ValueUses:
    """Over a program and all that it calls."""

    def __init__(self, entry: Program) -> None:
        self.counts = Counter[Value]()
        self._sources: dict[Value, list[Value]] = defaultdict(list)
        written: list[Value] = []
        hedged: list[Value] = []
        for program in functions(entry):
            is_as_written = program.is_c and not program.is_optimised
            for block in program.blocks:
                self.counts.update(operands_at_end(block))
                if isinstance(block.end, Return):
                    written += block.end.operands
                for edge in block.end.edges if isinstance(block.end, Jump) else ():
                    self._pass(edge.operands, edge.block.inputs)
                for op in block.ops:
                    self.counts.update(op.operands)
                    if isinstance(op, Call):
                        self._pass(op.operands, op.callee.inputs)
                        continue
                    for result in (
                        op.results if op.instruction.kind not in ("load", "gather") else ()
                    ):
                        self._sources[result] += op.operands
                    written += _written_through(op)
                    hedged += () if is_as_written else _hedged_by(op)
        self.written = self._behind(written, lambda value: bool(value.element.pointee))
        # Poison in these may be harmless, since it need not be chosen. In C it would be a fault.
        self.hedged = self._behind(hedged, lambda _: True)

    def _pass(self, operands: Iterable[Value], inputs: Iterable[Value]) -> None:
        for operand, input in zip(operands, inputs, strict=False):
            self._sources[input].append(operand)

    def _behind(self, values: list[Value], counts: Callable[[Value], bool]) -> set[Value]:
        return reached(filter(counts, values), lambda x: filter(counts, self._sources.get(x, ())))


def _written_through(op: Op) -> Iterator[Value]:
    """The operands that give an address to store to, and pointers that are stored."""
    feeding = set[Value]()
    for node in reversed(op.recipe.nodes):
        is_freed = node.primitive.name == "release" and not node.attribute
        if node.primitive.name in _CHANGE_MEMORY or is_freed:
            feeding.update(node.operands[::3] if node.primitive is SCATTER else node.operands)
        elif node.result in feeding and node.primitive.pure:
            feeding.update(node.operands)
    pairs = zip(op.recipe.inputs, op.operands, strict=True)
    return (operand for input, operand in pairs if input in feeding)


def _hedged_by(op: Op) -> Iterable[Value]:
    if op.instruction.kind == "select":
        return op.operands[1:]
    return op.operands if op.instruction.name == "llvm.freeze" else ()
