"""C prototypes of intrinsics as the compilers declare them. Nothing here reads the model."""

import re
from dataclasses import dataclass
from functools import cached_property

SCALARS = {
    "char": "i8", "short int": "i16", "int": "i32", "long long int": "i64", "float": "f32",
    "double": "f64", "unsigned int": "u32", "void": "u8", "unsigned char": "u8",
    "short unsigned int": "u16", "long long unsigned int": "u64",
}  # fmt: skip
NEON_KINDS = {"int": "i", "uint": "u", "poly": "u", "float": "f", "bfloat": "bf"}
X86_FLOATS = {"": "f32", "d": "f64", "bh": "bf16"}
SCALES = (1, 2, 4, 8)


@dataclass(frozen=True)
class Layout:
    """How the bytes of a C value divide into registers and lanes."""

    element: str | None  # None for __m128i and its kin, whose lanes have no one type
    size: int  # in bytes, of all the registers together
    registers: int = 1
    scalar: bool = False


def element_bits(element):
    return int(element.lstrip("iubf"))


def layout(ctype):
    """The layout of a value of this C type, or of what it points to."""
    ctype = ctype.removeprefix("const ").removesuffix(" *")
    if ctype == "poly128_t":
        return Layout("u64", 16)
    if match := re.fullmatch(r"([a-z]+)(\d+)(?:x(\d+))?(?:x(\d))?_t", ctype):
        kind, bits, lanes, registers = match.groups(default="1")
        size = int(bits) // 8 * int(lanes) * int(registers)
        return Layout(NEON_KINDS[kind] + bits, size, int(registers), scalar=not match[3])
    if match := re.fullmatch(r"__mmask(\d+)", ctype):
        return Layout("i1", int(match[1]) // 8)
    if match := re.fullmatch(r"__m(\d+)(\w*)", ctype):
        return Layout(X86_FLOATS.get(match[2]), int(match[1]) // 8)
    return Layout(SCALARS[ctype], element_bits(SCALARS[ctype]) // 8, scalar=True)


@dataclass(frozen=True)
class Prototype:
    """One intrinsic. An immediate comes last, and is not among the `parameters`.

    Only vcopy has another, after its first operand: the lane that it writes, one of `targets`.
    """

    result: str
    name: str
    parameters: tuple[str, ...]
    immediates: tuple[int, ...] = ()
    targets: int = 0

    @classmethod
    def parse(cls, text):
        """The inverse of `str`."""
        result, name, listed = re.fullmatch(r"(.*) (\w+)\((.*)\)", text).groups()
        parameters = listed.split(", ") if listed else []
        immediates = ()
        if parameters and parameters[-1] == "scale":
            immediates = SCALES
        elif parameters and ".." in parameters[-1]:
            low, high = map(int, parameters[-1].split(".."))
            immediates = tuple(range(low, high + 1))
        parameters = parameters[:-1] if immediates else parameters
        targets = int(parameters.pop(1)[3:]) + 1 if name.startswith("vcopy") else 0
        return cls(result, name, tuple(parameters), immediates, targets)

    def __str__(self):
        listed = list(self.parameters)
        if self.immediates == SCALES:
            listed.append("scale")
        elif self.immediates:
            listed.append(f"{self.immediates[0]}..{self.immediates[-1]}")
        if self.targets:
            listed.insert(1, f"0..{self.targets - 1}")
        return f"{self.result} {self.name}({', '.join(listed)})"

    @property
    def choices(self):
        """A number for each way to set the immediates. With one immediate, it is that."""
        return tuple(range(self.targets * len(self.immediates))) or self.immediates

    def arguments(self, operands, choice):
        """All that a call passes, in order."""
        if self.targets:
            target, source = divmod(choice, len(self.immediates))
            return [operands[0], target, operands[1], source]
        return [*operands, choice] if self.immediates else operands

    @property
    def isa(self):
        return "x86" if self.name.startswith("_") else "neon"

    @cached_property
    def pointer(self):
        """The C type of the pointer parameter, if there is one."""
        return next((ctype for ctype in self.parameters if ctype.endswith("*")), None)

    @cached_property
    def result_size(self):
        return 0 if self.result == "void" else layout(self.result).size

    @cached_property
    def defined_size(self):
        """The bytes of the result that the vendor defines: a widening cast leaves the rest open."""
        if re.search(r"_cast\w+\d_\w+\d", self.name):
            return min(self.result_size, layout(self.parameters[0]).size)
        return self.result_size
