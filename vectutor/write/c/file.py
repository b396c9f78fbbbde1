"""A program, the programs that it calls and the buffers that it captures, as one C file."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions, hints_of
from vectutor.ir.program import Call, Program, Return
from vectutor.isa.x86 import features
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import U8, Element

from .casts import bare
from .copies import with_whole_copies
from .expressions import LEVELS, Expr, word
from .function import CFunction, Heading
from .interface import passed_as
from .lines import comment, wrapped
from .literals import literal
from .names import free_name, identifier
from .operators import Operators
from .printing import Printer
from .types import VOID, Declarations, scalar
from .uses import ValueUses

_HEADERS = {"x86": "immintrin.h", "neon": "arm_neon.h"}
_ARM_FEATURES = {
    "dotprod": r"vdot",
    "i8mm": r"v(us|su)dot|v(us)?mmla",
    "bf16": r"bf",
    "fp16": r"_f16",
    "fp16fml": r"vfml[as]l",
    "crypto": r"_p64",
    "sha3": r"v(eor3|bcax|rax1|xar)",
}
_PLAIN = ("atomic", "volatile")  # the model takes such an access as a plain one
_NO_FUSING = """\
#ifndef __clang__  // gcc would fuse a multiply and an add, even across statements
__attribute__((optimize("fp-contract=off")))
#endif"""


class CFile(NamedTuple):
    text: str
    name: str  # of the function
    parameters: tuple[str, ...]  # a C type for each of the program's inputs
    result: str  # a C type, or "void"; several results are one struct


def c_file(program: Program, defines_externals: bool = True) -> CFile:
    """So that the file can be built alone, another file's global is given the model's contents."""
    program = with_whole_copies(program)
    if defines_externals:
        program.externals = {}
    try:
        writer = _FileWriter(program, may_alias=False)
        if writer.declarations.casts_pointers or _is_given_views(program):
            writer = _FileWriter(program, may_alias=True)
    except RecursionError:
        raise UnsupportedError(f"{program.name} is nested too deeply to be written as C.") from None
    name, parameters, result, _ = writer.signatures[program]
    return CFile(writer.text(), name, tuple(each.spelling for each in parameters), result.spelling)


def _is_given_views(program: Program) -> bool:
    """Whether two of its pointers reach one buffer as different types, which C's rule forbids."""
    pairs = zip(program.inputs, program.examples.values(), strict=False)
    views = {(owner, value.element) for value, example in pairs for owner in owners_of(example)}
    return len(views) > len({owner for owner, _ in views})


class _FileWriter:
    def __init__(self, entry: Program, may_alias: bool) -> None:
        self.entry, self.may_alias, self.uses = entry, may_alias, ValueUses(entry)
        programs = functions(entry)
        used = {op.instruction for program in programs for op in program.ops}
        self.intrinsics = sorted((x.isa, x.name) for x in used if x.isa in _HEADERS)
        if len({isa for isa, _ in self.intrinsics}) > 1:
            raise UnsupportedError(
                f"{entry.name} cannot be written as C: no CPU has both {self.intrinsics[0][1]} "
                f"and {self.intrinsics[-1][1]}."
            )
        self.isa = self.intrinsics[0][0] if self.intrinsics else None
        has_avx512 = any(features.needs_avx512(name) for _, name in self.intrinsics)
        self.declarations = Declarations(self.isa, has_avx512)
        self.names = set[str]()
        self.globals: dict[Buffer, str] = {}
        constants = (value for value in self.uses.written if isinstance(value, Vec))
        self.changed = {owner for value in constants for owner in owners_of(value)}
        self.signatures = {program: self._signature(program) for program in programs}
        self.writers = [
            CFunction(
                program,
                self.signatures,
                Operators(self.declarations, self._pointer),
                self.uses,
                may_alias,
            )
            for program in reversed(programs)
        ]

    def _claim(self, wish: str) -> str:
        self.names.add(name := free_name(wish, self.names, is_global=True))
        return name

    def _signature(self, program: Program) -> Heading:
        name = self._claim(identifier(program.name) or "kernel")
        parameters = tuple(
            passed_as(self.declarations, value.type, value not in self.uses.written)
            for value in program.inputs
        )
        results = [passed_as(self.declarations, type) for type in program.result_types]
        if len(results) < 2:
            return Heading(name, parameters, next(iter(results), VOID), ())
        ends = (block.end.operands for block in program.blocks if isinstance(block.end, Return))
        members: dict[str, int] = {}
        for at, value in enumerate(next(filter(None, ends))):
            members[free_name(identifier(value.name) or f"r{at}", members)] = at
        typed = tuple(zip(members, results, strict=True))
        listed = [type.declare(member) for member, type in typed]
        struct = self.declarations.struct(self._claim(f"{name.rstrip('_')}_result"), listed)
        return Heading(name, parameters, struct, typed)

    def _pointer(self, address: int, element: Element) -> Expr:
        owner = buffer_at(address)
        if owner is None:
            type = scalar(element)
            return word(type, f"({type.spelling}){address:#x}".replace(")0x0", ")0"), bits=address)
        name, is_const = self._global(owner), self._is_const(owner)
        type = scalar(owner.element.pointer, is_const)
        steps, spare = divmod(address - owner.address, owner.element.size)
        if spare:
            type, steps = scalar(U8.pointer, is_const), address - owner.address
            name = f"({type.spelling}){name}"
        return word(type, f"{name} + {steps}", level=LEVELS["+"]) if steps else word(type, name)

    def _is_const(self, owner: Buffer) -> bool:
        may_change = owner in self.changed or owner in self.entry.changing
        return not owner.element.pointee and (owner.is_constant or not may_change)

    def _global(self, owner: Buffer) -> str:
        if owner in self.globals:
            return self.globals[owner]
        name = self.globals[owner] = self._claim(identifier(owner.name) or "table")
        element, contents = owner.element, ""
        bits = owner.now.bytes.view(element.container).tolist()
        if owner in self.entry.externals:
            length = len(bits) if self.entry.externals[owner] else ""
            array = scalar(element).declare(f"{name}[{length}]")
            is_const = self._is_const(owner)
            return self.declarations.declare(name, f"extern {'const ' * is_const}{array};")
        if element.pointee:
            self.changed.update(filter(None, map(buffer_at, bits)))  # by way of this one, perhaps
            lanes = [f"(void *)({self._pointer(each, element).template})" for each in bits]
        else:
            lanes = [str(bare(literal(element, each)).template) for each in bits]
        is_const = self._is_const(owner)
        is_static = is_const or self.entry.language == "python" or owner in self.entry.statics
        if any(bits) or is_const:
            contents = f" = {{{', '.join(lanes) if any(bits) else '0'}}}"
        alignment = owner.alignment or 64
        aligned = f"_Alignas({alignment}) " if alignment > element.size else ""
        array = scalar(element).declare(f"{name}[{max(len(bits), 1)}]")
        line = f"{'static ' * is_static}{aligned}{'const ' * is_const}{array}{contents};"
        return self.declarations.declare(name, "\n".join(wrapped(line)))

    def text(self) -> str:
        definitions = [self._definition(writer) for writer in self.writers]
        code = "\n\n".join(text for _, text in definitions)
        order = [writer.program for writer in self.writers]
        early = {
            op.callee
            for at, program in enumerate(order)
            for block in program.blocks
            for op in block.ops
            if isinstance(op, Call) and op.callee in order[at + 1 :]
        }
        needed = self.declarations.needed_by(code)
        needed += [
            f"{x};" for each, (x, _) in zip(order, definitions, strict=True) if each in early
        ]
        lines = [each for each in needed if not each.startswith("static inline")]
        lines.sort(key=lambda each: not each.startswith("typedef"))
        helpers = [each for each in needed if each.startswith("static inline")]
        rest = "\n\n".join(filter(None, ["\n".join(lines), *helpers, code]))
        headers = [_HEADERS[self.isa]] if self.isa else []
        if any(re.search(r"^v\w+h_.*(?<!b)f16", name) for _, name in self.intrinsics):
            headers.append("arm_fp16.h")
        headers += ["stdbool.h"] * bool(re.search(r"\b(bool|true|false)\b", rest)) + ["stdint.h"]
        includes = "\n".join(f"#include <{header}>" for header in headers)
        dropped = {word for each in self.writers for word in each.program.dropped}
        notes = [self._flags()]
        notes += [f"What was {x} in the source is not so here." for x in _PLAIN if x in dropped]
        notes += [f"Each {x} of the source is left out." for x in hints_of(self.entry)]
        return "\n".join([*map(comment, notes), includes, "", rest, ""])

    def _flags(self) -> str:
        names = [name for _, name in self.intrinsics]
        if self.isa == "x86":
            extra = sorted({flag.replace("_", "") for x in names for flag in features.needed(x)})
            return " ".join(["Build with -O2 -march=haswell", *(f"-m{flag}" for flag in extra)])
        if self.isa == "neon":
            extra = [x for x, found in _ARM_FEATURES.items() if re.search(found, " ".join(names))]
            is_late = re.search(r"vrnd(32|64)|vc(add|mla)", " ".join(names))
            version = "8.5" if is_late else "8.2" if extra or "vqrdml" in " ".join(names) else "8"
            # clang's header has vmlaq_f32 as a + b * c, which it would fuse.
            fuses = any(re.fullmatch(r"vml[as]q?(_\w+)?_f(32|64)", name) for name in names)
            flags = "-O2 -ffp-contract=off" if fuses else "-O2"
            return "+".join([f"Build for AArch64 with {flags} -march=armv{version}-a", *extra])
        return "Build with -O2, and on x86 with -march=haswell"

    def _definition(self, writer: CFunction) -> tuple[str, str]:
        """The heading, and the whole."""
        program = writer.program
        printer = Printer(writer.entry, writer.parameters, self.names)
        parameters = [
            each.type.declare(
                "restrict " * (program.contract(at).is_restrict and bool(each.type.element.pointee))
                + printer.names[each]
            )
            for at, each in enumerate(writer.parameters)
        ]
        name, _, result, _ = self.signatures[program]
        heading = f"{result.declare(name)}({', '.join(parameters) or 'void'})"
        heading = heading if program is self.entry else f"static {heading}"
        lines = [_NO_FUSING] * _may_be_fused(program)
        lines += [*wrapped(heading + " {"), *printer.lines(writer.body.arrays), "}"]
        return heading, "\n".join(lines)


def _may_be_fused(program: Program) -> bool:
    """gcc also makes a product of `a / 2`, and of any sum that it finds to be `a + a`."""
    ops = (op for function in functions(program) for op in function.ops)
    used = Counter(node.primitive.name for op in ops for node in op.recipe.nodes)
    sums = used["fadd"] + used["fsub"]
    return sums > 0 and sums + used["fmul"] + used["fdiv"] > 1
