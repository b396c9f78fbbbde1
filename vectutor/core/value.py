"""`Value`, a typed name in a program, and `Vec`, a value whose lanes are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from . import encoding, origin
from .errors import UnknownLanesError, VectutorError
from .limits import limits
from .origin import MADE, ZERO, Data
from .site import name_after_target
from .types import Array, Element, Shape, Type

if TYPE_CHECKING:
    from .memory import Buffer
    from .trace import Step


def _operator(name: str, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Value, *others: Any) -> Any:
        from . import operators  # which is built on this module

        if name in ("eq", "ne") and isinstance(others[0], str | None):
            return NotImplemented
        return operators.apply(name, *((*others, self) if reflected else (self, *others)))

    return method


def not_known(name: str) -> UnknownLanesError:
    return UnknownLanesError(
        f"The lanes of {name} are not known while a function is traced, because the program has "
        "to work for every input. Compute with instructions, and choose between lanes with "
        "vector.select."
    )


class Displayed:
    """Whatever has this base shows in a notebook as a picture."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> Any:
        from vectutor.drawing import mimebundle  # the one import of drawing in the core

        return mimebundle(self)


class Value:
    """Lanes of a known type. Python's operators work on them lane by lane.

    `==` is one of those operators, so find a value with `is`, a set or a dict, never in a list.
    """

    __slots__ = ("__weakref__", "extent", "name", "type")
    __array_priority__ = 1  # so that numpy leaves `np.float32(2) * v` to us

    def __init__(self, type: Type, name: str | None = None, extent: Shape | None = None) -> None:
        self.type = type
        self.name = name
        self.extent = extent  # for a pointer to the start of a buffer, the buffer's shape

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def shape(self) -> Shape:
        return self.type.shape

    def view(self, element: str | Element) -> Any:
        """The same bits, cut into lanes of another type."""
        return _operator("view")(self, element)

    def numpy(self) -> Array:
        """The lanes as a new numpy array."""
        from .program import building

        builder = building.get()
        if builder is None or self not in builder.constants:
            raise not_known(self.name or "this value")
        return builder.constants[self].numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def _number(self) -> Any:
        lanes = self.numpy()
        if lanes.size != 1:
            raise VectutorError(
                f"{self.type} is not one number or one truth value. Pick a lane, as in v[0], or "
                "choose lane by lane with vector.select."
            )
        return lanes.item()

    def __bool__(self) -> bool:
        return bool(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __index__(self) -> int:
        if not self.element.is_integer:
            raise VectutorError(f"A whole number is needed here, not {self.type}.")
        return int(self)

    def __format__(self, style: str) -> str:
        return format(self._number(), style) if style else repr(self)

    def __deepcopy__(self, _: object) -> Value:
        return self

    def __len__(self) -> int:
        shape = self.extent or self.shape
        if not shape:
            raise VectutorError(f"A single {self.type} has no length.")
        return int(np.prod(shape)) if self.extent else shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"{self.name or 'value'}: {self.type}"

    __hash__ = object.__hash__
    __getitem__, __setitem__ = _operator("index"), _operator("assign")
    __neg__, __invert__, __abs__ = _operator("neg"), _operator("invert"), _operator("abs")
    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("floordiv"), _operator("floordiv", reflected=True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", reflected=True)
    __and__, __rand__ = _operator("and"), _operator("and", reflected=True)
    __or__, __ror__ = _operator("or"), _operator("or", reflected=True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", reflected=True)
    __lshift__, __rlshift__ = _operator("shl"), _operator("shl", reflected=True)
    __rshift__, __rrshift__ = _operator("shr"), _operator("shr", reflected=True)
    __eq__, __ne__ = _operator("eq"), _operator("ne")
    __lt__, __le__ = _operator("lt"), _operator("le")
    __gt__, __ge__ = _operator("gt"), _operator("ge")


class Vec(Value, Displayed):
    """Immutable lanes, each byte with its origin. In a program, a Vec is a constant."""

    __slots__ = ("buffers", "data", "fields", "step")

    def __init__(
        self, type: Type, data: Data, name: str | None = None, step: Step | None = None
    ) -> None:
        self.type, self.data, self.name, self.extent = type, data, name, None
        self.step = step  # the step that gave this value, if any did
        self.fields: tuple[str, ...] = ()
        self.buffers: tuple[Buffer, ...] = ()  # what a pointer with no step keeps alive

    def claim(self) -> Vec:
        """Become the origin of the bytes that have none yet. Only for a Vec being built."""
        bits, tags = self.data
        made = tags == MADE
        if count := np.count_nonzero(made):
            first = origin.register(self)
            own = np.arange(first, first + tags.size).reshape(tags.shape)
            self.data = Data(bits, own if count == tags.size else np.where(made, own, tags))
        return self

    def numpy(self) -> Array:
        """The lanes as a new array, undefined ones as 0; for a pointer, the memory from it on."""
        if self.element.pointee and not self.shape:
            from .memory import contents_from

            return contents_from(self)
        return encoding.to_numpy(self.type, self.data.bits)

    def __repr__(self) -> str:
        from .text import describe

        return describe(self)


def vec(
    values: Any,
    element: str | Element | None = None,
    name: str | None = None,
    *,
    fields: Sequence[str] = (),
) -> Vec:
    """A vector, lane 0 first, from any iterable, nested list or numpy array.

    `element` is the lane type: i1, i8 to i64, u8 to u64, f16, bf16, f32 or f64. A numpy array
    brings its own; plain numbers default to i32 or f32. `name` defaults to the variable that
    the vector is assigned to. `fields`, such as "RGB", labels and colours the lanes in turn.
    """
    type, bits = encoding.encode(values, element)
    made = Vec(type, Data.marked(bits), name_after_target(name)).claim()
    made.fields = tuple(map(str, fields))
    return made


def constant(values: Any, element: str | Element, shape: Shape | None = None) -> Vec:
    """Lanes with no origin of their own, repeated to fill `shape`."""
    # A cache takes 0.0 and -0.0 for the same number.
    if isinstance(values, int) or (isinstance(values, float) and values):
        return Vec(*_number(values, element, shape))
    return Vec(*_constant(values, element, shape))


def _constant(values: Any, element: str | Element, shape: Shape | None) -> tuple[Type, Data]:
    type, bits = encoding.encode(values, element)
    if shape is not None and shape != type.shape:
        limits.check("lanes", Type(type.element, shape).lanes, str(Type(type.element, shape)))
        bits = np.broadcast_to(bits.reshape(type.shape), shape).flatten()
        type = Type(type.element, shape)
    return type, Data.marked(bits, MADE if bits.any() else ZERO)


_number = lru_cache(maxsize=256)(_constant)


def filled(type: Type, marker: int) -> Vec:
    """A constant that is all ZERO, or all UNDEFINED."""
    limits.check("lanes", type.lanes, str(type))
    return Vec(type, Data.filled(type, marker))
