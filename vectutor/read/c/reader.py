"""Reads clang's IR as the C that it came from: with its lines, names and lane types."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from lark import Token

from vectutor.core.op import Op, current_stage, stage
from vectutor.core.value import Value, Vec
from vectutor.ir.clauses import Contract, Touch
from vectutor.ir.program import Program
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.read.c import cpp_library
from vectutor.read.c.contraction import FUSED, contract
from vectutor.read.c.prelude import PREFIX
from vectutor.read.c.stages import show_alias_checks, stages_in
from vectutor.read.c.unit import CallContext, CUnit
from vectutor.read.c.written import place_at, spellings_at
from vectutor.read.llvm.attributes import consequential
from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.entities import unquoted
from vectutor.read.llvm.function import LlvmFunctionReader
from vectutor.read.llvm.scope import LlvmValue, is_like, part_types, viewed
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.read.llvm.types import IrType, RegisterType, registers
from vectutor.support.site import Site
from vectutor.support.types import I32, I64, U8, Element, Type

# #dbg_value(<4 x float> %sum, !12, !DIExpression(), !13): %sum is now the variable !12.
_RECORD = re.compile(
    r"#dbg_(?P<kind>value|declare)\([^!]* (?P<local>%[-\w$.]+), (?P<variable>!\d+), "
    r"!DIExpression\((DW_OP_LLVM_fragment, (?P<start>\d+), (?P<bits>\d+))?\), (?P<place>!\d+)"
)
_CALLED = r"([\w:]+)\s*[(<]"
# What clang infers, or says again in LLVM's words. Given C's own rules, none changes an outcome.
_CLANGS_OWN = re.compile(
    r"!?(noundef|nonnull|nofpclass|range|align|dereferenceable|noalias|alias\.scope|returned)"
    r"|captures|memory|read(only|none)|writeonly|initializes|norecurse|noreturn|inbounds|nusw|nuw"
    r'|memcpy|dead_on_return|llvm\.(noalias|stackrestore|lifetime)|"no-|!invariant|!llvm\.access'
    r"|alloc(size|align|kind|ptr)|!heapallocsite|!callees|inrange"
    r"|fast|nnan|ninf|nsz|reassoc|arcp|contract|afn"  # on a phi or a call, whose ops have them too
)
_OF_C = re.compile(r"dereferenceable\(|range\(\s*!\{i8 0, i8 2\}")  # a reference, and a bool


class Holding(NamedTuple):
    """A debug record: a local is some bits of a variable or, if `is_address`, its address."""

    local: str
    variable: Metadata
    start: int
    depth: int  # how many inlined calls the variable is inside
    is_address: bool


class CReader(LlvmFunctionReader):
    shows_bitcasts = False  # C needs them at every turn, and they cost nothing
    heeds_promises = False  # they are clang's notes to itself, and never reach the CPU

    def __init__(self, linker: CUnit, name: str, program: Program, context: CallContext) -> None:
        super().__init__(linker, name, program)
        self.linker, self.debug, self.context = linker, linker.debug, context
        self.builder.site = context.site
        self.cpp_call = ""  # for an instruction of C++'s library, what the program called there
        self.holdings: list[Holding] = []
        self._in_registers: dict[str, tuple[Metadata, int]] = {}
        self._in_memory: dict[str, Metadata] = {}
        self._result_types: list[Type] = []
        if not linker.options.as_written:
            contract(self.blocks, linker.options.target)
        self._find_variables()
        self._pass_variables_back()

    def _find_variables(self) -> None:
        """A value is the first variable that it is put in, or the caller's if that is next."""
        records = [_RECORD.match(x) if isinstance(x, Token) else None for x in self.function.body]
        depths = defaultdict[str | None, set[int]](set)  # at which each name is declared
        for match in filter(None, records):
            depths[self.debug.node(match["variable"]).get("name")].add(self._depth(match["place"]))
        latest: dict[str, int] = {}  # the depth of each name given since the last instruction
        for item, record in zip(self.function.body, records, strict=True):
            if isinstance(item, LlvmOperation):
                latest.clear()
            if not record:
                continue
            local, variable = unquoted(record["local"]), self.debug.node(record["variable"])
            depth = self._depth(record["place"])
            # A helper's parameter is no name for an argument, if a caller's variable has it too.
            hides = "arg" in variable and depth > min(depths[variable.get("name")])
            start, is_address = int(record["start"] or 0), record["kind"] == "declare"
            self.holdings.append(Holding(local, variable, start, depth, is_address))
            if is_address:
                self._in_memory.setdefault(local, variable)
            elif self.debug.is_in_cpp_library(variable):
                continue
            elif not hides and (local not in self._in_registers or depth < latest.get(local, 0)):
                self._in_registers[local] = variable, start
                latest[local] = depth

    def _pass_variables_back(self) -> None:
        operations = [each for each in self.function.body if isinstance(each, LlvmOperation)]
        for item in reversed(operations):
            if item.name not in self._in_registers:
                continue
            # An aggregate is the variable that its first member begins.
            is_first = item.opcode == "extractvalue" and set(item.indices) == {"0"}
            sources = item.operands[:1] if is_first else []
            if item.opcode == "phi" and self.linker.options.as_written:  # of `return`s, or of ?:
                sources = list(item.incoming.values())
            for source in (str(each.value) for each in sources):
                if source.startswith("%"):
                    self._in_registers.setdefault(unquoted(source), self._in_registers[item.name])

    def _depth(self, place: str | None) -> int:
        """How many inlined calls a place is inside."""
        caller = self.debug.node(place).get("inlinedAt")
        return 1 + self._depth(caller) if caller else 0

    @cached_property
    def untyped_lanes(self) -> Element:
        """What an __m128i holds when nothing else says: the lanes of the first intrinsic."""
        for item in self.function.body:
            callee = item.callee if isinstance(item, LlvmOperation) else None
            intrinsic = isinstance(callee, Token) and self.external(unquoted(callee))
            for ctype, _ in intrinsic.prototype.parameters if intrinsic else ():
                if ctype.is_untyped and ctype.type and ctype.marks not in ("*", "="):
                    return ctype.type.element
        return I32

    def heeded(self, attributes: Sequence[str]) -> Sequence[str]:
        return [each for each in attributes if not _CLANGS_OWN.match(each) or _OF_C.match(each)]

    def drop(self, *texts: str) -> None:
        words = consequential(self.symbols.entities, texts)
        self.builder.drop(*(word for word in words if not _CLANGS_OWN.match(word)))

    def contract(self, local: str, attributes: Sequence[str]) -> Contract:
        contract = super().contract(local, attributes)
        variable = self._in_registers.get(local, ({}, 0))[0]
        pointee = self.debug.pointee(self.debug.node(variable.get("type")))
        return replace(
            contract,
            alignment=max(self.debug.alignment(pointee), contract.alignment or 1),
            pointee=self.debug.scalar_name(pointee),
            allowed=~Touch(0),
            initialised=frozenset(),
        )

    def is_for_a_distance(self, local: str) -> bool:
        """The optimiser takes distances too, for its trip counts and its checks on overlap."""
        is_clangs = not self.linker.options.as_written and self._is_only_subtracted(f"%{local}")
        return is_clangs or super().is_for_a_distance(local)

    def _is_only_subtracted(self, name: str) -> bool:
        operations = (each for block in self.blocks for each in (*block.phis, *block.operations))
        users = [each for each in operations if any(name == x.value for x in each.operands)]
        return all(
            user.opcode == "sub"
            or (user.opcode in ("add", "xor") and self._is_only_subtracted(f"%{user.name}"))
            for user in users
        )

    def site(self, token: Token, notes: str) -> Site | None:
        place = None if self.context.label else self.debug.place(self.debug.attached(notes))
        return self.linker.source.site(*place) if place else self.builder.site

    def external(self, name: str) -> Intrinsic | None:
        return INTRINSICS.get(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else None

    def spelling(self, callee: str) -> str:
        if not callee.startswith("llvm."):
            return self.linker.table.source_name(callee)
        written = self._written(_CALLED)
        return f"{written} ({callee})" if written and "_" in written else callee

    def written_callee(self) -> str | None:
        return self._written(_CALLED)

    def _written(self, pattern: str) -> str | None:
        """The text that starts where the current instruction stands."""
        site = self.builder.site
        match = re.match(pattern, site.text[max(site.column - 1, 0) :]) if site else None
        return match[1] if match else None

    def _described(
        self, local: str, types: Sequence[tuple[int, RegisterType]]
    ) -> list[tuple[str, Metadata]]:
        if local not in self._in_registers:
            return []
        variable, start = self._in_registers[local]
        return [self.debug.part(variable, start + 8 * at, 8 * part.size) for at, part in types]

    def names(self, local: str, llvm_value: LlvmValue) -> Sequence[str | None]:
        described = [name for name, _ in self._described(local, list(registers(llvm_value.type)))]
        if described and all(name[:1].isidentifier() for name in described):
            return described
        count = len(llvm_value.parts)
        if local in self.parameters:
            name = re.sub(r"\W", "_", f"unnamed{local}" if local.isdigit() else local)
            name = name.replace("_coerce", "").replace("agg_result", "result")
            return [f"{name}[{i}]" for i in range(count)] if count > 1 else [name]
        # The optimiser's own names, such as wide.load, say what it had in mind.
        is_telling = not self.linker.options.as_written and not local.isdigit()
        return [local if is_telling and count == 1 else None] * count

    def label(self, operation: LlvmOperation) -> str:
        label = self.cpp_call or super().label(operation)
        if label == "llvm.ubsantrap":  # the only check that clang is ever asked for
            return "A signed overflow"
        if label.startswith("llvm.mem") and self.written_callee() == label.removeprefix("llvm."):
            return label.removeprefix("llvm.")
        is_named_in_c = label.startswith(("llvm.x86", "__assert_fail"))
        is_named_in_c |= label.startswith("llvm.masked") and self.linker.options.as_written
        return (self._written(_CALLED) if is_named_in_c else None) or label

    def read(self, types: Sequence[Type] | None) -> None:
        if types is None:
            described = self.debug.attached(self.function.notes)
            cpp_library.require_plain_inputs(self.debug, described)
            self.builder.program.declaration = self.debug.declaration(described)
        super().read(types)
        if self._stages:
            show_alias_checks(self.builder.program)

    def read_block(self, block: BasicBlock) -> None:
        with stage(self._stages.get(id(block.operations[-1]), "")):
            super().read_block(block)

    def _statement(self, operation: LlvmOperation) -> None:
        self.cpp_call = cpp_library.called(self.debug, self.linker.table, operation)
        super()._statement(operation)

    def _is_bookkeeping(self, op: Op) -> bool:
        return super()._is_bookkeeping(op) or bool(self.cpp_call and op.instruction.kind != "trap")

    @cached_property
    def _stages(self) -> dict[int, str]:
        is_staged = not self.linker.options.as_written and not self.context.label
        return stages_in(self.blocks, self._is_looped) if is_staged else {}

    def _is_looped(self, operation: LlvmOperation) -> bool:
        lines = self.debug.block_lines(self.debug.attached(operation.notes))
        return not self.linker.vectorised.isdisjoint(lines)

    def evaluate(self, operation: LlvmOperation) -> LlvmValue:
        callee, site = operation.callee, self.builder.site
        if site and isinstance(callee, Token) and (intrinsic := self.external(unquoted(callee))):
            spellings = spellings_at(self.linker.source, site, intrinsic)
            self.builder.site = replace(site, spellings=spellings)
        # A constant expression is no statement, and has the stage of the one that it is in.
        with stage(self._stages.get(id(operation), current_stage.get())):
            llvm_value = super().evaluate(operation)
        if callee is FUSED and (fma := self.builder.maker(llvm_value.parts[0])):
            fma.note = "contract lets a multiply and an add become one, as in the assembly"
        # A value that passes through an array is named after its place there.
        if operation.opcode == "load" and operation.name not in self._in_registers:
            for value in llvm_value.parts[:1]:
                is_as_in_c = (
                    self.linker.options.as_written or not value.shape
                ) and not self.cpp_call
                value.name = place_at(site) if site and is_as_in_c else None
        return llvm_value

    def loaded_type(self, pointer: Value, plain: Type) -> Type:
        """*(__m128i *)pixels has the lanes of the pixels."""
        own = pointer.element.pointee
        is_untyped = plain.element is I64 and plain.shape and self.linker.options.as_written
        if is_untyped and own and own.is_integer and pointer not in self.on_stack:
            return Type(own, (plain.bits // own.bits,))
        return super().loaded_type(pointer, plain)

    def describe_alloca(self, local: str) -> tuple[str, Element | None]:
        variable = self._in_memory.get(local, {})
        element = self.debug.element(self.debug.node(variable.get("type")), self.untyped_lanes)
        return variable.get("name", local.partition(".")[0]), element

    def _as_declared(self, plain: Type, declared: Metadata, untyped: Element | None = None) -> Type:
        element = self.debug.element(declared, untyped or self.untyped_lanes)
        if element and is_like(element, plain.element):
            return Type(element, plain.shape)
        lanes, rest = divmod(plain.bits, element.bits) if element else (0, 0)
        is_register = lanes > 1 and not rest and not plain.element.pointee
        return Type(element, (lanes,)) if element and is_register else plain

    def _declared_types(
        self, local: str, type: IrType, plain: Sequence[Type], untyped: Element | None = None
    ) -> list[Type]:
        described = [node for _, node in self._described(local, list(registers(type)))]
        return [self._as_declared(*pair, untyped) for pair in zip(plain, described, strict=False)]

    def parameter_types(self, local: str, type: IrType) -> list[Type]:
        """Where C leaves the lanes open, the user's own array decides, or else the first use."""
        guessed, given = super().parameter_types(local, type), self.linker.given.get(local)
        variable = self._in_registers.get(local, ({}, 0))[0]
        if self.debug.is_opaque_pointer(self.debug.node(variable.get("type"))):
            used = self.pointees.of(local) if local in self.pointees.elements else None
            return [Type((given or used or U8).pointer)]
        return self._declared_types(local, type, guessed, given) or guessed

    def phi_types(self, local: str, first: LlvmValue) -> list[Type]:
        own = super().phi_types(local, first)
        if not all(isinstance(value, Vec) for value in first.parts):
            return own
        return self._declared_types(local, first.type, own) or own

    def returned(self, llvm_value: LlvmValue) -> list[Value]:
        """The function that the user asked for gives its results as C declares them."""
        if not self.is_entry:
            return super().returned(llvm_value)
        signature = self.debug.node(self.debug.attached(self.function.notes).get("type"))
        declared = next(iter(self.debug.items(signature.get("types"))), {})
        self._result_types = self._result_types or [
            value.type if self.debug.is_untyped(declared) else self._as_declared(plain, declared)
            for value, plain in zip(llvm_value.parts, part_types(llvm_value.type), strict=True)
        ]
        return list(map(viewed, llvm_value.parts, self._result_types))

    def is_spill(self, op: Op) -> bool:
        return self.linker.options.as_written or super().is_spill(op)
