"""The values of one function, and how an operand as written becomes a value of the model.

LLVM's integers have no sign and its pointers no lane type, while the model's have both. A value
keeps whichever it came with, for display, and is viewed as another where an instruction needs it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from lark import Token

from vectutor.core.instruction import Instruction
from vectutor.core.moves import bitcast
from vectutor.core.origin import ZERO
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec, filled
from vectutor.ir.builder import Builder
from vectutor.ir.program import Program
from vectutor.isa.family import Intrinsic
from vectutor.isa.llvm.arithmetic import view
from vectutor.isa.vector import shapes
from vectutor.read.llvm.attributes import consequential
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.literals import UNKNOWN, in_limbs, literal_lanes, model_type, string_bytes
from vectutor.read.llvm.promises import promise_aligned
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand, TypeSyntax
from vectutor.read.llvm.types import POINTER, VOID, ArrayType, IrType, RegisterType, registers
from vectutor.read.llvm.variables import members
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.limits import limits
from vectutor.support.types import Element, Type


class LlvmValue(NamedTuple):
    """An LLVM value. An aggregate is held as its scalars and vectors, and takes no steps."""

    type: IrType
    parts: tuple[Value, ...]


def part_types(type: IrType) -> list[Type]:
    if isinstance(type, RegisterType):
        return [model_type(type)]
    limits.check("lanes", type.size // type.alignment, f"A value of type {type}")
    return [model_type(register) for _, register in registers(type)]


def viewed(value: Value, type: Type) -> Value:
    """The same bits as exactly this type."""
    if value.type == type:
        return value
    if value.type.bits != type.bits:
        raise VectutorError(f"{type} is needed here, not {value.type}.")
    if isinstance(value, Vec) and not value.element.pointee:
        return bitcast(value, *type)
    result = view(value, *type)
    result.name = value.name
    return result


def with_element(value: Value, element: Element) -> Value:
    return viewed(value, Type(element, value.shape))


def with_sign(value: Value, signed: bool) -> Value:
    if value.element.is_float:
        raise VectutorError(f"Integers are needed here, not {value.type}.")
    return with_element(value, Element.integer(value.element.bits, signed))


def is_like(own: Element, plain: Element) -> bool:
    """Whether LLVM would call these one type."""
    if own.is_integer and plain.is_integer:
        return own.bits == plain.bits
    return own is plain or own.kind == plain.kind == "pointer"


def shown_element(pointer: Value, plain: Element) -> Element:
    """Lanes take their sign, or what they point to, from the memory that they come from."""
    own = pointer.element.pointee
    return own if own and is_like(own, plain) else plain


def alike(*values: Value) -> list[Any]:
    """Operands in one lane type: that of the first which is not a constant."""
    model = next((value for value in values if not isinstance(value, Vec)), values[0])
    if not all(is_like(value.element, model.element) for value in values):
        raise VectutorError(f"The operands differ: {', '.join(str(v.type) for v in values)}.")
    return [with_element(value, model.element) for value in values]


def known_integer(value: Value, signed: bool = True) -> int:
    if not isinstance(value, Vec) or value.shape or not value.element.is_integer:
        raise VectutorError(f"{value.name or 'this operand'} must be a constant integer.")
    return int(with_sign(value, signed and value.element.bits > 1))


class Symbols(Protocol):
    """The rest of the module, as one function sees it. `Linker` is the one there is."""

    entities: Entities

    def variable(self, name: str) -> Value:
        """A pointer to a global."""

    def callee(self, name: str, types: tuple[Type, ...]) -> Program:
        """A function, for arguments of these types."""


class ValueScope(ABC):
    shows_bitcasts = True
    heeds_promises = True  # those that no CPU checks, such as inbounds

    def __init__(self, symbols: Symbols, builder: Builder) -> None:
        self.symbols, self.builder = symbols, builder
        self.locals: dict[str, LlvmValue] = {}
        self.on_stack: set[Value] = set()  # pointers into local variables
        self._literals: dict[tuple[RegisterType, tuple[str, ...]], Vec] = {}

    @abstractmethod
    def evaluate(self, operation: LlvmOperation) -> LlvmValue:
        """Emit an instruction, or a constant expression."""

    def external(self, name: str) -> Intrinsic | None:
        """The model of a function that has no body in the file, if there is one."""
        return None

    def spelling(self, callee: str) -> str:
        """How the user wrote the call that is being read."""
        return callee

    def describe_alloca(self, local: str) -> tuple[str, Element | None]:
        """The name to show, and the lane type if more is known than LLVM says."""
        return f"%{local}", None

    def is_for_a_distance(self, local: str) -> bool:
        """Whether an address is only one side of `p - q`, which tells nothing of where it lies."""
        return local.startswith("sub.ptr.")  # clang's name for it

    def loaded_type(self, pointer: Value, plain: Type) -> Type:
        return Type(shown_element(pointer, plain.element), plain.shape)

    def type(self, written: TypeSyntax | None) -> IrType:
        return VOID if written is None else self.symbols.entities.resolve(written)

    def type_in_memory(self, written: TypeSyntax | None) -> IrType:
        return self.symbols.entities.layout.check_in_memory(self.type(written))

    def drop(self, *texts: str) -> None:
        """Have the Program remember those of these attributes that could matter."""
        self.builder.drop(*consequential(self.symbols.entities, texts))

    def promise(self, result: Value, clause: Instruction[Returned], *arguments: Any) -> None:
        """Hang a clause on the op that has just given `result`."""
        if self.heeds_promises and (op := self.builder.maker(result)):
            self.builder.add_clause(op, clause, result, *arguments)

    def promise_aligned(self, pointer: Value, alignment: int, mask: Value | None = None) -> None:
        if self.heeds_promises and alignment > 1:
            promise_aligned(self.builder, pointer, alignment, mask)

    def register(self, written: TypeSyntax | None) -> RegisterType:
        type = self.type(written)
        if not isinstance(type, RegisterType):
            raise VectutorError(f"A scalar or a vector is needed here, not {type}.")
        return type

    def value(self, operand: TypedOperand) -> Value:
        """A scalar or a vector, with the lanes that its written type has."""
        register = self.register(operand.type)
        if register.element_bits > 64:
            raise VectutorError(f"{register.element} is not supported: a lane has at most 64 bits.")
        (value,), plain = self.llvm_value(operand).parts, model_type(register)
        fits = value.shape == plain.shape and is_like(value.element, plain.element)
        return value if fits else viewed(value, plain)

    def values(self, operand: TypedOperand) -> Sequence[Value]:
        """The one value of a scalar or a vector, or the parts of an aggregate."""
        is_register = isinstance(self.type(operand.type), RegisterType)
        return [self.value(operand)] if is_register else self.llvm_value(operand).parts

    def pointer(self, operand: TypedOperand) -> Value:
        if self.type(operand.type) != POINTER:
            raise VectutorError(f"A pointer is needed here, not {self.type(operand.type)}.")
        return self.value(operand)

    def llvm_value(self, operand: TypedOperand) -> LlvmValue:
        type, written = self.type(operand.type), operand.value
        if isinstance(written, Token):
            llvm_value = self._named(written) or LlvmValue(type, self._literal(written, type))
        elif written.opcode.type == "CONSTANT":
            llvm_value = LlvmValue(type, self._composite(written, type))
        else:
            llvm_value = self._quietly(written)
        if llvm_value.type != type:
            name = written if isinstance(written, Token) else "this constant"
            raise VectutorError(f"{name} is {llvm_value.type}, and is used as {type}.")
        return llvm_value

    def _named(self, token: Token) -> LlvmValue | None:
        if token.type == "GLOBAL":
            return LlvmValue(POINTER, (self.symbols.variable(unquoted(token)),))
        if token.type != "LOCAL":
            return None
        if (llvm_value := self.locals.get(unquoted(token))) is None:
            hint = did_you_mean(token, (f"%{name}" for name in self.locals))
            raise VectutorError(f"{token} is undefined here.{hint}")
        return llvm_value

    def _literal(self, token: Token, type: IrType) -> tuple[Value, ...]:
        if token in ("zeroinitializer", *UNKNOWN):
            return tuple(filled(part, UNKNOWN.get(token, ZERO)) for part in part_types(type))
        if token.type == "BYTES" and type == ArrayType(
            len(string_bytes(token)), RegisterType("i8")
        ):
            return tuple(self._lanes(RegisterType("i8"), str(byte)) for byte in string_bytes(token))
        if not isinstance(type, RegisterType) or type.lanes:
            raise VectutorError(f"{token[:40]} is not a constant of type {type}.")
        return (self._lanes(type, token.value),)

    def _lanes(self, register: RegisterType, *texts: str) -> Vec:
        if (register, texts) not in self._literals:
            limbs = in_limbs(texts, register) if register.element_bits > 64 else texts
            self._literals[register, texts] = literal_lanes(limbs, model_type(register))
        return self._literals[register, texts]

    def _composite(self, constant: LlvmOperation, type: IrType) -> tuple[Value, ...]:
        if not isinstance(type, RegisterType):
            parts = map(self.llvm_value, members(self.symbols.entities, type, constant))
            values = tuple(value for llvm_value in parts for value in llvm_value.parts)
            if [value.type.bits for value in values] != [part.bits for part in part_types(type)]:
                raise VectutorError(f"This constant does not have the members of {type}.")
            return values
        lanes, lane_type = constant.operands, RegisterType(type.element)
        count = 1 if constant.opcode == "splat" else type.lanes
        if (
            not type.lanes
            or len(lanes) != count
            or {self.type(x.type) for x in lanes} != {lane_type}
        ):
            raise VectutorError(f"This constant does not have the lanes of {type}.")
        texts = [lane.value for lane in lanes]
        if all(isinstance(text, Token) and text.type in ("NUMBER", "LITERAL") for text in texts):
            return (self._lanes(type, *map(str, texts)),)
        stacked = shapes.from_elements(alike(*map(self.value, lanes)) * (type.lanes // count))
        self.builder.block.ops[-1].quiet = True  # type: ignore[union-attr]
        return (stacked,)

    def _quietly(self, expression: LlvmOperation) -> LlvmValue:
        marks, self.builder.marks = self.builder.marks, {"quiet": True}
        llvm_value = self.evaluate(expression)
        self.builder.marks = marks
        return llvm_value
