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
from vectutor.ir.control_flow import captured_buffers, in_order, loops
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.llvm.ending import refuse
from vectutor.support.c_layout import row_lanes
from vectutor.support.errors import UnsupportedError, VectutorError
from vectutor.support.types import I1, U64

from .addresses import Setting
from .casts import bare
from .expressions import CBlock, Expr
from .interface import passed, received
from .intrinsics import write_intrinsic
from .lanes import Held, known, name_rows
from .literals import literal
from .memory import CMemory
from .names import identifier
from .operators import Operators
from .types import TypeName, scalar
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
        self._globals = {owner.name for owner in captured_buffers(program)}
        self.parameters = [
            Expr(type, name=identifier(value.name) or f"arg{at}", is_users=True)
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
        try:
            if intrinsic := INTRINSICS.get(op.instruction.name):
                results = write_intrinsic(self.body, op, intrinsic, self.get)
            else:
                is_trusted = self.uses.hedged.isdisjoint(op.results)
                setting = Setting(is_trusted, is_in_loop, self.may_alias)
                writer = CMemory(self.body, op, [*map(self.get, op.operands)], setting)
                # The only quiet sums in Python count vt.loop's trips, and are made not to wrap.
                writer.arithmetic.never_wraps |= op.quiet and self.program.language == "python"
                results = writer.results()
        except UnsupportedError as lacking:
            what = self.program.name if op.instruction is refuse else op.name
            error = UnsupportedError(f"{what} cannot be written as C: {lacking}")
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

    def _name(self, value: Value, op: Op | None) -> str | None:
        """A load is shown by its place, and a cast by its operand; neither is a name for it."""
        kind = op.instruction.kind if op else ""
        is_loaded = self.program.is_c and kind == "load"
        is_place = "[" in (value.name or "") and (is_loaded or not value.shape)
        is_place |= is_loaded and value.name in self._globals
        is_operands = op and kind == "cast" and any(value.name == x.name for x in op.operands)
        return None if is_place or is_operands else identifier(value.name)

    def _bind(self, value: Value, held: Held, op: Op | None) -> None:
        body, type, name = self.body, value.type, self._name(value, op)
        is_users, uses = bool(name) and self._is_users(value, op), self.uses.counts[value]
        if held.known is not None:
            self.held[value] = Held(
                type, known=Vec(type, held.known.data, name if is_users else None)
            )
            return
        rows = body.raw_rows(held)
        is_number = not (type.shape or type.element.pointee or rows[0].is_cheap)
        is_variable = is_users or (uses > 1 and is_number)
        if is_variable and type.element.bits > 1 and not rows[0].type.is_opaque:
            own = body.declarations.variable(type), body.declarations.row(type)
            rows = rows if rows[0].type in own or rows[0].is_variable else body.rows(held)
            rows[0].is_kept |= rows[0].block is not None and not type.shape
        if name:
            name_rows(rows, name, is_users)
        rows[0].is_index |= self.is_as_written and type.element is U64
        # A move of what was only moved here picks from the same sources.
        is_passing = type.element.pointee or (not is_users and (uses == 1 or len(rows) > 1))
        self.held[value] = Held(type, rows, held.picks if type.shape and is_passing else None)

    def _call(self, call: ir.Call) -> None:
        body, signature = self.body, self.signatures[call.callee]
        pairs = zip(call.operands, signature.parameters, strict=True)
        given = [passed(body, self.get(operand), type) for operand, type in pairs]
        result = body.call(signature.result, signature.name, given, is_effect=True)
        members = [body.part(type, result, f".{name}") for name, type in signature.members]
        parts = members or [result]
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
            if held.known is not None:  # each variable starts from its own `{0}`
                body.forget_constants()
                held = known(held.type, held.known.data)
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
        is_users = self._is_users(value, None) and self.program.language not in ("llvm", "mlir")
        return [
            Expr(
                type,
                name=name and (name if count == 1 else f"{name}{row}"),
                is_users=bool(name) and is_users,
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
        if signature.members:
            return self.body.braces(signature.result, parts)
        return next(iter(parts), None)
