"""The inline assembly that benchmarks have: barriers, fences, the cycle counter and cpuid."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from vectutor.core.origin import UNDEFINED
from vectutor.core.value import Value, constant, filled
from vectutor.isa.vector import arith
from vectutor.read.llvm import addressing
from vectutor.read.llvm.scope import LlvmValue, ValueScope, part_types, viewed, with_sign
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import U64, Type

LibraryCall = Callable[..., Value]  # from a function's name and its arguments; all are u64

_NO_EFFECT = re.compile(r"([lms]fence|pause|vzeroupper|yield|isb|d[ms]b|prefetch\w*|prfm)\b.*")
_ASKING = re.compile(r"rdtscp?|cpuid|xgetbv|\.byte 0x0f, *0x01, *0xd0|mrs .*cnt(vct|frq)_el0")
_OPERAND = re.compile(
    r"%(?P<size>[er])(?P<register>[abcd]x|[sd]i)|\$\$(?P<number>0x[\da-f]+|\d+)"
    r"|\$\{?(?P<position>\d+)(:[qkx]\})?"
)
_LOW_HALF = 2**32 - 1


def _refusal() -> UnsupportedError:
    return UnsupportedError("Inline assembly is not supported: it is never run.")


def _instructions(template: str) -> list[str]:
    """Those that do something, in AT&T's syntax where there is a choice."""
    text = re.sub(r"\\([0-9A-F]{2})", lambda escape: chr(int(escape[1], 16)), template)
    text = re.sub(r"\$\((.*?)\$\|.*?\$\)", r"\1", text.lower())
    lines = re.split(r"[\n;]", re.sub(r"(?m)^\s*#.*|//.*|/\*.*?\*/", "", text))
    tidy = (" ".join(line.split()) for line in lines)
    return [line for line in tidy if line and not _NO_EFFECT.fullmatch(line)]


def read(scope: ValueScope, operation: LlvmOperation, library: LibraryCall) -> LlvmValue:
    template, listed = re.findall(r'"([^"]*)"', str(operation.callee))
    constraints = [each for each in listed.split(",") if each and each[0] != "~"]
    # An output is a result unless it has a star: then it is stored through an argument.
    results = [i for i, each in enumerate(constraints) if each[0] == "=" and "*" not in each]
    positions = [i for i in range(len(constraints)) if i not in results]
    arguments = dict(zip(positions, operation.operands, strict=True))
    ties = {i: int(tie[0]) for i in positions if (tie := re.match(r"\d+", constraints[i]))}
    type = scope.type(operation.type)
    wanted = dict(zip(results, part_types(type), strict=True))
    if instructions := _instructions(template):
        if "*" in listed or not any(map(_ASKING.fullmatch, instructions)):
            raise _refusal()
        registers = _RegisterFile(constraints, library)
        for i, argument in arguments.items():
            registers.set_operand(ties.get(i, i), scope.value(argument))
        for instruction in instructions:
            registers.execute(instruction)
        return LlvmValue(type, registers.outputs(wanted))
    tied = {output: arguments[i] for i, output in ties.items()}
    for output in tied.keys() - results:
        addressing.store(scope.llvm_value(tied[output]), scope.pointer(arguments[output]))
    parts = [
        viewed(scope.value(tied[output]), part) if output in tied else filled(part, UNDEFINED)
        for output, part in wanted.items()
    ]
    return LlvmValue(type, tuple(parts))


class _RegisterFile:
    """Enough of a CPU for the moves and shifts that stand round rdtsc and cpuid."""

    def __init__(self, constraints: Sequence[str], library: LibraryCall) -> None:
        # The register of each operand: the one that its constraint names, or else one of its own.
        self._homes = [
            named[1] if (named := re.search(r"\{(\w+)\}", each)) else str(position)
            for position, each in enumerate(constraints)
        ]
        if any("A" in each for each in constraints):  # a pair of registers
            raise _refusal()
        self._library, self._values = library, dict[str, Value]()

    def __getitem__(self, register: str) -> Value:
        return self._values[register] if register in self._values else filled(Type(U64), UNDEFINED)

    def set_operand(self, position: int, value: Value) -> None:
        self._values[self._homes[position]] = arith.convert(with_sign(value, False), U64)

    def outputs(self, types: Mapping[int, Type]) -> tuple[Value, ...]:
        if not all(type.element.is_integer and not type.shape for type in types.values()):
            raise _refusal()
        return tuple(arith.convert(self[self._homes[i]], type.element) for i, type in types.items())

    def execute(self, instruction: str) -> None:
        name, _, rest = instruction.partition(" ")
        values, operands = self._values, [each.strip() for each in rest.split(",")]
        if not _ASKING.fullmatch(instruction):
            self._compute(name, operands)
        elif name == "mrs":
            function = "__read_cycles" if "cntvct" in rest else "__cycles_a_second"
            values[self._operand(operands[0])[0]] = self._library(function)
        elif name == "cpuid" and "ax" not in values:  # only a fence, whose answer may be anything
            for register in ("bx", "cx", "dx"):
                values.pop(register, None)
        elif name == "cpuid":
            leaves = self["ax"], self["cx"]
            for number, register in enumerate(("ax", "bx", "cx", "dx")):
                values[register] = self._library("__cpuid_word", *leaves, constant(number, U64))
        else:
            both = self._library("__read_cycles" if "rdtsc" in name else "__enabled_registers")
            values["ax"], values["dx"] = both & _LOW_HALF, both >> 32
            if name == "rdtscp":
                values["cx"] = constant(0, U64)

    def _compute(self, name: str, operands: list[str]) -> None:
        known = re.fullmatch(r"(mov|xchg|or|xor|shl|sal)[lq]?", name)
        if not known or len(operands) != 2:
            raise _refusal()
        (source, a), (target, b) = map(self._operand, operands)
        if known[1] == "mov":
            result = a
        elif known[1] == "xchg":
            self._values[source], result = b, a
        elif known[1] == "xor":
            result = constant(0, U64) if source == target else a ^ b
        else:
            result = b | a if known[1] == "or" else b << (a & 63)
        is_narrow = (name[-1] == "l" and name != known[1]) or "%e" in "".join(operands)
        self._values[target] = result & _LOW_HALF if is_narrow else result

    def _operand(self, text: str) -> tuple[str, Value]:
        """Its register, and its value."""
        if not (operand := _OPERAND.fullmatch(text)):
            raise _refusal()
        if operand["number"]:
            return "", constant(int(operand["number"], 0), U64)
        register = operand["register"] or self._homes[int(operand["position"])]
        return register, self[register]
