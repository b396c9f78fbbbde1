"""What a lane holds (`Element`), and how many lanes there are (`Type`)."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from .errors import VectutorError

Array = np.ndarray[Any, np.dtype[Any]]  # newer numpy's NDArray hides this from type_checked
Shape = tuple[int, ...]

_FLOATS = {"f16": (16, 10), "bf16": (16, 7), "f32": (32, 23), "f64": (64, 52)}
_KNOWN = "i1, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32 and f64"


@dataclass(frozen=True, eq=False, repr=False)
class Element:
    """A lane type. There is one object for each, so get them from `named` or `integer`."""

    name: str
    kind: Literal["signed", "unsigned", "float", "pointer"]
    bits: int
    fraction_bits: int = 0
    pointee: Element | None = None

    @staticmethod
    def named(name: Any) -> Element:
        if isinstance(name, Element):
            return name
        is_scalar_type = isinstance(name, type) and name in np.sctypeDict.values()
        if is_scalar_type or isinstance(name, np.dtype):
            return Element.of_dtype(np.dtype(name))
        if not isinstance(name, str):
            raise VectutorError(f"A lane type is a string, one of {_KNOWN}; got {name!r}.")
        return _parse("i64" if name == "index" else name)

    @staticmethod
    def integer(bits: int, signed: bool) -> Element:
        if bits == 1:  # i1 reads as 0 or 1; only a sign extension needs it to read as -1
            return _parse("s1" if signed else "i1")
        return _parse(f"{'i' if signed else 'u'}{bits}")

    @staticmethod
    def of_dtype(dtype: np.dtype[Any]) -> Element:
        if dtype.kind in "iuf" and dtype.itemsize in (1, 2, 4, 8):
            return _parse(f"{dtype.kind}{8 * dtype.itemsize}")
        if dtype.name in ("bool", "bfloat16"):
            return _parse("i1" if dtype.name == "bool" else "bf16")
        raise VectutorError(f"No lane holds numpy's {dtype}. The lane types are {_KNOWN}.")

    @cached_property
    def size(self) -> int:
        """The bytes that a lane takes: 1, 2, 4 or 8."""
        return next(size for size in (1, 2, 4, 8) if self.bits <= 8 * size)

    @cached_property
    def container(self) -> np.dtype[Any]:
        """The unsigned dtype that holds a lane's bits."""
        return np.dtype(f"u{self.size}")

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The dtype that users get from `.numpy()`."""
        if self.name == "bf16":
            import ml_dtypes  # slow to import, and only this needs it

            return cast("np.dtype[Any]", np.dtype(ml_dtypes.bfloat16))
        letter = {"signed": "i", "float": "f"}.get(self.kind, "u")
        return np.dtype("bool" if self.name == "i1" else f"{letter}{self.size}")

    @cached_property
    def pointer(self) -> Element:
        return Element(f"ptr to {self}", "pointer", 64, pointee=self)

    @property
    def fills_bytes(self) -> bool:
        """Whether a lane uses every bit of its bytes. An i1 or an i24 does not."""
        return self.bits == 8 * self.size

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def signed(self) -> bool:
        return self.kind == "signed"

    @property
    def lowest(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def highest(self) -> int:
        return (1 << (self.bits - 1 if self.signed else self.bits)) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has to be the same object."""
        return (getattr, (self.pointee, "pointer")) if self.pointee else (_parse, (self.name,))

    def __repr__(self) -> str:
        return self.name


@cache
def _parse(name: str) -> Element:
    if name in _FLOATS:
        return Element(name, "float", *_FLOATS[name])
    if name in ("i1", "s1"):
        return Element(name, "signed" if name == "s1" else "unsigned", 1)
    if re.fullmatch(r"[iu][1-9][0-9]?", name) and 1 < int(name[1:]) <= 64:
        return Element(name, "signed" if name[0] == "i" else "unsigned", int(name[1:]))
    raise VectutorError(f"There is no lane type {name!r}. The lane types are {_KNOWN}.")


class Type(NamedTuple):
    """A shape of lanes. A scalar has the shape ()."""

    element: Element
    shape: Shape = ()

    @staticmethod
    def of(element: str | Element, *shape: int) -> Type:
        return Type(Element.named(element), shape)

    @property
    def lanes(self) -> int:
        return math.prod(self.shape)

    @property
    def bits(self) -> int:
        return self.lanes * self.element.bits

    @property
    def is_one_number(self) -> bool:
        return self.lanes == 1 and not self.element.pointee

    @property
    def is_whole_number(self) -> bool:
        return self.element.is_integer and not self.shape

    def __str__(self) -> str:
        return " × ".join([*map(str, self.shape), self.element.name])


I1, U8, I32, I64, U64, F32, F64 = map(_parse, ("i1", "u8", "i32", "i64", "u64", "f32", "f64"))
