"""A program, the programs that it calls and the buffers that it captures, as one MLIR module."""

from __future__ import annotations

from vectutor.core.memory import Buffer
from vectutor.core.op import Op
from vectutor.core.origin import POISON
from vectutor.core.value import Value, filled
from vectutor.ir.control_flow import in_order
from vectutor.ir.program import Call, Edge, Jump, Program, Return
from vectutor.isa.vector.alignment import plain_form
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Element, Shape, Type

from . import memory_ops, reduction_ops, vector_ops
from .body import FunctionBody, MemrefPlace, MlirValue
from .recipes import write_flag_check, write_recipe
from .spelling import Names, aligned, listed, literal_text, memref_text, type_text

_NATIVE = vector_ops.NATIVE | reduction_ops.NATIVE | memory_ops.NATIVE


def to_mlir(program: Program) -> str:
    return _ModuleWriter(program).text()


def _hint(element: Element) -> str:
    """An attribute for what MLIR's type leaves out: that lanes are unsigned, or a pointee."""
    lost = element.pointee or (element.kind == "unsigned" and element is not I1 and element)
    return f' {{vectutor.element = "{lost}"}}' if lost else ""


class _ModuleWriter:
    def __init__(self, entry: Program) -> None:
        self.symbols = Names()
        self.functions = {entry: self.symbols.claim(entry.name)}
        self.globals: dict[Buffer, str] = {}
        self.declarations: set[str] = set()
        self.called: set[Program] = set()
        programs = [entry]
        for program in programs:  # which grows as calls are found
            for call in (op for b in program.blocks for op in b.ops if isinstance(op, Call)):
                self.called.add(call.callee)
                if call.callee not in self.functions:
                    self.functions[call.callee] = self.symbols.claim(call.callee.name)
                    programs.append(call.callee)

    def text(self) -> str:
        functions = [_FunctionWriter(self, program).text() for program in self.functions]
        heading = [*sorted(self.declarations), *map(self._global_text, self.globals)]
        return "\n\n".join(filter(None, ["\n".join(heading), *functions])) + "\n"

    def global_name(self, owner: Buffer) -> str:
        if owner not in self.globals:
            self.globals[owner] = self.symbols.claim((owner.name or "buffer").lstrip("@%"))
        return self.globals[owner]

    def _global_text(self, owner: Buffer) -> str:
        if owner.element.pointee:
            raise VectutorError(f"{owner.name} holds pointers, which a memref.global cannot.")
        bits = owner.now.bytes.view(owner.element.container)
        contents = f"dense<{literal_text(owner.element, owner.shape, bits)}>"
        if owner.is_blank:
            contents = "uninitialized"
        type = memref_text(owner.element, owner.shape)
        name = f"{'constant ' * owner.is_constant}@{self.globals[owner]}"
        return f'memref.global "private" {name} : {type} = {contents} {aligned(owner.alignment)}'


class _FunctionWriter:
    def __init__(self, module: _ModuleWriter, program: Program) -> None:
        self.module, self.program = module, program
        self.body = FunctionBody(module.global_name, module.declarations)
        self.labels = {block: f"^bb{i}" for i, block in enumerate(in_order(program))}

    def text(self) -> str:
        body, program = self.body, self.program
        examples = dict(zip(program.inputs, program.examples.values(), strict=False))
        parameters = [
            self.buffer_parameter(value, examples[value].extent)
            if isinstance(examples.get(value), Buffer) and program not in self.module.called
            else self.parameter(value) + _hint(value.element)
            for value in program.inputs
        ]
        for block, label in self.labels.items():
            if block is not program.blocks[0]:
                inputs = listed(map(self.parameter, block.inputs))
                body.begin_block(f"{label}({inputs}):" if inputs else f"{label}:")
            stage = ""
            for op in block.ops:
                if isinstance(op, Op) and op.stage != stage and (stage := op.stage):
                    body.do(_comment(stage))
                self.op(op)
            self.end(block.end)
        results = [type_text(type) + _hint(type.element) for type in program.result_types]
        arrow = f" -> ({listed(results)})" if results else ""
        if len(results) == 1 and "{" not in arrow:
            arrow = f" -> {results[0]}"
        return body.text(
            f"func.func @{self.module.functions[program]}({listed(parameters)}){arrow}"
        )

    def parameter(self, value: Value) -> str:
        named = MlirValue(self.body.fresh(), value.type)
        self.body.bind(value, named)
        return f"{named}: {named.spelt}"

    def buffer_parameter(self, value: Value, example: Shape | None) -> str:
        assert value.element.pointee
        if value.element.pointee.pointee:
            return self.parameter(value) + _hint(value.element)
        extent = value.extent or (example if len(example or ()) > 1 else None)
        place = MemrefPlace(self.body.fresh(), value.element.pointee, extent)
        self.body.bind(value, place)
        return f"{place.memref}: {place.spelt}{_hint(place.element)}"

    def op(self, op: Op | Call) -> None:
        body, before = self.body, len(self.body.lines)
        if isinstance(op, Call):
            return self.call(op)
        plain, alignment = plain_form(op.instruction)
        native = (_NATIVE if alignment == 1 else memory_ops.NATIVE_ALIGNED).get(plain)
        body.flags = list(op.flags)
        results = native and native(body, op, *op.arguments)
        note = op.note
        if results is None:
            results = write_recipe(body, op)
            note = note or ("" if op.instruction.syntax or op.quiet else op.name)
        if promises := tuple(flag for flag in body.flags if flag.is_broken):
            results = write_flag_check(body, op, promises, results[0])
        for value, written in zip(op.results, results, strict=True):
            is_plain = isinstance(written, MlirValue)
            body.bind(value, MlirValue(str(written), value.type) if is_plain else written)
        if note and len(body.lines) > before:
            body.lines[-1] += f"  {_comment(note)}"

    def call(self, call: Call) -> None:
        operands = [self.body.named(operand) for operand in call.operands]
        types = [result.type for result in call.results]
        signature = f"({listed(v.spelt for v in operands)}) -> ({listed(map(type_text, types))})"
        text = f"func.call @{self.module.functions[call.callee]}({listed(operands)}) : {signature}"
        if not types:
            return self.body.do(text)
        for value, named in zip(call.results, self.body.emit_several(types, text), strict=True):
            self.body.bind(value, named)

    def typed(self, values: tuple[Value, ...]) -> str:
        named = [self.body.named(value) for value in values]
        return f"{listed(named)} : {listed(value.spelt for value in named)}" if values else ""

    def edge(self, edge: Edge) -> str:
        return self.labels[edge.block] + (f"({self.typed(edge.operands)})" if edge.operands else "")

    def end(self, end: Jump | Return) -> None:
        body = self.body
        if isinstance(end, Return):
            # A block that traps gives nothing back, but MLIR wants every return to look alike.
            missing = self.program.result_types[len(end.operands) :]
            values = (*end.operands, *(filled(type, POISON) for type in missing))
            return body.do(f"return {self.typed(values)}".rstrip())
        *chosen, otherwise = map(self.edge, end.edges)
        if end.selector is None or not chosen:
            return body.do(f"cf.br {otherwise}")
        selector = body.named(end.selector)
        if selector.type == Type(I1) and len(chosen) == 1:
            targets = [chosen[0], otherwise] if end.cases[0] else [otherwise, chosen[0]]
            return body.do(f"cf.cond_br {selector}, {listed(targets)}")
        signed = [as_signed(case, selector.type.bits) for case in end.cases]
        cases = listed(f"{case}: {edge}" for case, edge in zip(signed, chosen, strict=True))
        body.do(f"cf.switch {selector} : {selector.spelt}, [default: {otherwise}, {cases}]")


def _comment(text: str) -> str:
    return "// " + " ".join(text.replace("%", "").strip("-").split())
