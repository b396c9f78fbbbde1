"""One function's blocks of ops, as blocks of C expressions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vectutor.core.op import Op
from vectutor.core.origin import POISON
from vectutor.core.value import Value, Vec, filled
from vectutor.ir import program as ir
from vectutor.ir.control_flow import in_order, loops
from vectutor.isa.catalogue import INTRINSICS
from vectutor.support.errors import UnsupportedError, VectutorError
from vectutor.support.types import I1, U64

from .casts import bare
from .expressions import CBlock, Expr
from .interface import passed, received
from .intrinsics import write_intrinsic
from .lanes import Held, name_rows
from .literals import literal
from .memory import CMemory, Setting
from .names import identifier
from .operators import Operators
from .types import TypeName, row_lanes, scalar
from .uses import ValueUses


class Heading(NamedTuple):
    name: str
    parameters: tuple[TypeName, ...]
    result: TypeName
    members: tuple[tuple[str, TypeName], ...]  # of the result, if there are several


class CFunction:
    def __init__(
        self,
        program: ir.Program,
        signatures: Mapping[ir.Program, Heading],
        body: Operators,
        uses: ValueUses,
        may_alias: bool,
    ) -> None:
        self.program, self.signatures, self.body = program, signatures, body
        self.uses, self.may_alias = uses, may_alias
        self.entry, self.held = body.block, dict[Value, Held]()
        self.is_as_written = program.is_c and not program.is_optimised
        self._words = set(re.findall(r"\w+", program.source)) if program.is_c else None
        self.parameters = [
            Expr(type, name=identifier(value.name) or f"arg{at}", is_kept=True)
            for at, (value, type) in enumerate(
                zip(program.inputs, signatures[program].parameters, strict=True)
            )
        ]
        self._starts: dict[ir.Block, tuple[CBlock, list[list[Expr]]]] = {}
        for value, parameter in zip(program.inputs, self.parameters, strict=True):
            parameter.is_index = self.is_as_written and value.element is U64
        self._write()

    def _write(self) -> None:
        body, blocks = self.body, in_order(self.program)
        for value, parameter in zip(self.program.inputs, self.parameters, strict=True):
            self.held[value] = received(body, value.type, parameter)
            body.raw_rows(self.held[value])
        self._arrivals = Counter(each for block in blocks for each in block.successors)
        self._starts[blocks[0]] = self.entry, []
        if self._arrivals[blocks[0]]:
            self._arrivals[blocks[0]] += 1
            del self._starts[blocks[0]]
            self._leave(ir.Edge(blocks[0], tuple(self.program.inputs)))
        in_loops = loops(self.program)
        for block in blocks:
            body.block, variables = self._starts[block]
            for value, rows in zip(block.inputs, variables, strict=False):
                self.held[value] = Held(value.type, rows)
            for op in block.ops:
                body.begin_op(op.stage if isinstance(op, Op) else body.stage)
                if isinstance(op, ir.Call):
                    self._call(op)
                else:
                    self._op(op, bool(in_loops[block]))
            self._end(block.end)

    def get(self, value: Value) -> Held:
        if isinstance(value, Vec):
            return Held(value.type, known=value)
        if value not in self.held:
            raise VectutorError(f"{value.name or 'A value'} is used where it is not defined.")
        return self.held[value]

    def _op(self, op: Op, is_in_loop: bool) -> None:
        intrinsic = (
            INTRINSICS.get(op.instruction.name) if op.instruction.isa in ("x86", "neon") else None
        )
        try:
            if intrinsic:
                results = write_intrinsic(self.body, op, intrinsic, self.get)
            else:
                is_trusted = self.uses.hedged.isdisjoint(op.results)
                setting = Setting(is_trusted, is_in_loop, self.may_alias)
                writer = CMemory(self.body, op, [*map(self.get, op.operands)], setting)
                # The only quiet sums in Python count vt.loop's trips, and are made not to wrap.
                writer.arithmetic.never_wraps |= op.quiet and self.program.language == "python"
                results = writer.results()
        except UnsupportedError as lacking:
            error = UnsupportedError(f"{op.name} cannot be written as C, since it needs {lacking}.")
            error.site = op.site
            raise error from None
        for value, held in zip(op.results, results, strict=True):
            self._bind(value, held, op)

    def _is_users(self, value: Value, op: Op | None) -> bool:
        """Whether its name is worth a line. A compiler's own is not, nor an address's in IR."""
        if self._words is not None:
            return value.name in self._words
        is_address = op is not None and (op.instruction.kind == "address" or op.quiet)
        return self.program.language == "python" or not is_address

    def _bind(self, value: Value, held: Held, op: Op | None) -> None:
        body = self.body
        is_place = self.program.is_c and op is not None and op.instruction.kind == "load"
        name = None if is_place and "[" in (value.name or "") else identifier(value.name)
        is_renamed = (
            op is None
            or all(value.name != each.name for each in op.operands)
            or op.instruction.kind != "cast"
        )
        is_kept = bool(name) and is_renamed and self._is_users(value, op)
        if held.known is not None:
            self.held[value] = Held(
                value.type, known=Vec(value.type, held.known.data, name if is_kept else None)
            )
            return
        rows = body.raw_rows(held)
        is_own = rows[0].type in (
            body.declarations.variable(value.type),
            body.declarations.row(value.type),
        )
        if is_kept and not is_own and value.element.bits > 1 and not rows[0].type.is_opaque:
            rows = body.rows(held)
        if name and is_renamed:
            name_rows(rows, name, is_kept)
        rows[0].is_index |= self.is_as_written and value.element is U64
        is_passing = not is_kept and self.uses.counts[value] == 1
        is_shared = value.element.pointee or (len(rows) > 1 and not is_kept)
        keeps_picks = value.shape and (is_passing or is_shared)
        self.held[value] = Held(value.type, rows, held.picks if keeps_picks else None)

    def _call(self, call: ir.Call) -> None:
        body, signature = self.body, self.signatures[call.callee]
        pairs = zip(call.operands, signature.parameters, strict=True)
        given = [passed(body, self.get(operand), type) for operand, type in pairs]
        result = body.call(signature.result, signature.name, given, is_effect=True)
        parts = [body.part(type, result, f".{name}") for name, type in signature.members] or [
            result
        ]
        for value, part, type in zip(call.results, parts, call.callee.result_types, strict=False):
            held = received(body, type, part)
            self._bind(value, Held(value.type, body.raw_rows(held)), None)

    def _end(self, end: ir.Jump | ir.Return) -> None:
        body, block = self.body, self.body.block
        if isinstance(end, ir.Return):
            block.tested = self._returned(end.operands)
            return
        *chosen, otherwise = end.edges
        if end.selector is None or not chosen:
            if self._arrivals[otherwise.block] > 1:
                return self._leave(otherwise)
            return self._go_on(otherwise, block)
        (tested,) = body.rows(self.get(end.selector))
        edges = list(end.edges)
        if end.selector.element.bits == 1 and len(chosen) == 1:
            block.tested, edges = bare(tested), edges if end.cases[0] else edges[::-1]
        else:
            element = tested.type.element
            block.tested = body.converted(tested, U64) if element is I1 else tested
            block.cases = [bare(literal(block.tested.type.element, case)) for case in end.cases]
        for edge in edges:
            body.block = CBlock()
            block.successors.append(body.block)
            if self._arrivals[edge.block] > 1:
                self._leave(edge)
            else:
                self._go_on(edge, body.block)

    def _go_on(self, edge: ir.Edge, block: CBlock) -> None:
        """To a block that nothing else leads to, which so needs no variables."""
        self._starts[edge.block] = block, []
        for input, operand in zip(edge.block.inputs, edge.operands, strict=True):
            self.held[input] = self.get(operand)

    def _leave(self, edge: ir.Edge) -> None:
        body, given = self.body, [*map(self.get, edge.operands)]
        if edge.block not in self._starts:
            pairs = zip(edge.block.inputs, given, strict=True)
            self._starts[edge.block] = CBlock(), [self._variables(*pair) for pair in pairs]
        target, variables = self._starts[edge.block]
        for held, rows in zip(given, variables, strict=True):
            body.block.copies += zip(rows, body.rows_as(held, rows[0].type), strict=True)
        body.block.successors = [target]

    def _variables(self, value: Value, first: Held) -> list[Expr]:
        type = self.body.declarations.variable(value.type)
        if value.element.pointee and not value.shape:
            own = self.body.rows(first)[0]
            type = scalar(
                own.type.element if own.bits is None else value.element,
                value not in self.uses.written,
            )
        elif value.element.bits == 1 and type.lanes and first.rows and first.rows[0].type.lanes:
            type = first.rows[0].type
        name, count = identifier(value.name), value.type.lanes // row_lanes(value.type)
        is_users = self.program.language == "python" or (
            self.program.is_c and self._is_users(value, None)
        )
        return [
            Expr(
                type,
                name=name and (name if count == 1 else f"{name}{row}"),
                is_kept=bool(name) and is_users,
                is_index=self.is_as_written and value.element is U64,
            )
            for row in range(count)
        ]

    def _returned(self, operands: Sequence[Value]) -> Expr | None:
        signature = self.signatures[self.program]
        missing = self.program.result_types[len(operands) :]  # after a trap
        values = [*operands, *(filled(type, POISON) for type in missing)]
        types = [type for _, type in signature.members] or [signature.result]
        parts = [
            passed(self.body, self.get(x), type) for x, type in zip(values, types, strict=False)
        ]
        return (
            self.body.braces(signature.result, parts)
            if signature.members
            else next(iter(parts), None)
        )
