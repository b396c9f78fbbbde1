"""A file's `datalayout`, as far as it differs from the model's: that of x86-64 and AArch64."""

from __future__ import annotations

import re

from vectutor.read.llvm.types import ArrayType, IrType, RegisterType
from vectutor.support.errors import VectutorError

_LAYOUT = re.compile(r'^[ \t]*target\s+datalayout\s*=\s*"([^"]*)"', re.MULTILINE)
_POINTER = re.compile(r"(?:^|-)p0?:(\d{1,9})")
_ALIGNMENT = re.compile(r"(?:^|-)([ifv]\d+):(\d{1,9})")
_ARM = re.compile(r'(?m)^target triple = "(aarch64|arm64)')
_ACCESS_WITH_NO_ALIGN = re.compile(
    r"(?m)^[^;\n]{0,200}\b(load|store)\s+(volatile\s+)?<\d+ x(?![^;\n]{0,100000}\balign\b)"
)


class DataLayout:
    def __init__(self, text: str) -> None:
        """With no `datalayout`, IR takes that of the machine that runs it."""
        stated = _LAYOUT.search(text)
        layout = stated[1] if stated else ""
        pointer = _POINTER.search(layout)
        # Arm traps on no vector's alignment, and IR written by hand often gives it no thought.
        self.minds_alignment = not (_ARM.search(text) or _ACCESS_WITH_NO_ALIGN.search(text))
        self.is_big_endian = "E" in layout.split("-")
        self.pointer_bits = int(pointer[1]) if pointer else 64
        self._alignments = {"i64": 4} if layout else {}  # LLVM's default
        self._alignments |= {name: int(bits) // 8 or 1 for name, bits in _ALIGNMENT.findall(layout)}

    def alignment(self, type: IrType) -> int:
        """What the ABI promises a value of this type."""
        if isinstance(type, RegisterType):
            kind = "v" if type.lanes else "i" if type.element.startswith("i") else "f"
            name = f"{kind}{type.element_bits * (type.lanes or 1)}"
            return (
                type.alignment
                if type.element == "ptr"
                else self._alignments.get(name, type.alignment)
            )
        if isinstance(type, ArrayType):
            return self.alignment(type.item)
        return 1 if type.packed else max(map(self.alignment, set(type.fields)), default=1)

    def promised(self, type: IrType, stated: int | None) -> int | None:
        """A variable's alignment, as Buffer takes it."""
        return (stated or type.alignment) if self.minds_alignment else None

    def check_in_memory(self, type: IrType) -> IrType:
        """Refuse a type whose bytes would lie elsewhere than the model puts them."""
        if isinstance(type, RegisterType):
            if type.element == "ptr" and self.pointer_bits != 64:
                raise VectutorError(
                    f"The datalayout has {self.pointer_bits}-bit pointers, and in memory only "
                    "64-bit ones are modelled."
                )
        elif isinstance(type, ArrayType):
            self.check_in_memory(type.item)
        elif self._alignments or self.pointer_bits != 64:
            end = 0
            for field, offset in zip(type.fields, type.offsets, strict=False):
                self.check_in_memory(field)
                end += 0 if type.packed else -end % self.alignment(field)
                if end != offset:
                    break
                end += field.size
            if end != type.offsets[-1] or end + -end % self.alignment(type) != type.size:
                raise VectutorError(
                    f"The datalayout pads {type} otherwise than x86-64 and AArch64 do, which is "
                    "not modelled."
                )
        return type
