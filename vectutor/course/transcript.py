"""What some Python code traced to, as JSON: the instructions that it called, and what it gave.

To replay a transcript is to call those instructions again, by name and with every argument
checked. So one from a stranger can do only what a kernel can.
"""

from __future__ import annotations

import base64
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from vectutor.core.indexing import Key
from vectutor.core.instruction import Instruction
from vectutor.core.memory import WINDOW_BITS, Buffer, Storage, buffer_at
from vectutor.core.op import Op
from vectutor.core.origin import Data
from vectutor.core.recipe import Returned
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program
from vectutor.support import encoding
from vectutor.support.errors import VectutorError
from vectutor.support.limits import cpu_seconds, limits
from vectutor.support.site import Site
from vectutor.support.types import Array, Element, Type

from .instructions import instruction_named, returned

Json = Any
_LONGEST_NAME, _LONGEST_LINE = 60, 300


class Traced(NamedTuple):
    """What an answer comes to: a program for each goal, and how to make them again elsewhere."""

    programs: list[Program]
    transcript: Callable[[], Json]

    @staticmethod
    def of(program: Program) -> Traced:
        return Traced([program], lambda: transcribe(program.inputs, program.ops, returned(program)))


def transcribe(known: Iterable[Value], ops: Iterable[Op], outcome: Iterable[object]) -> Json:
    """`known` are the values that there were before the ops, which `replay` is given too."""
    writer = _Writer(known)
    calls = [writer.call(op) for op in ops]
    given = writer.plain(tuple(outcome))
    return {"buffers": writer.buffers, "vectors": writer.vectors, "calls": calls, "outcome": given}


def replay(
    transcript: Json, known: Iterable[Value], own: Mapping[str, Instruction[Returned]] = {}
) -> tuple[Any, ...]:
    """Add the ops to the program being traced, and give the outcome.

    `own` has instructions that Python code cannot name, but may have been handed.
    """
    try:
        reader, end = _Reader(transcript, known), cpu_seconds() + limits.answer_seconds
        for call in transcript["calls"]:
            if cpu_seconds() > end:
                raise VectutorError("What it traced to takes too long to go through.")
            reader.call(own.get(call["name"]) or instruction_named(call["name"]), call)
        return tuple(reader.thing(transcript["outcome"]))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise VectutorError(f"What it traced to cannot be read: {error!r}.") from None


class _Writer:
    def __init__(self, known: Iterable[Value]) -> None:
        self.buffers: list[Json] = []
        self.vectors: list[Json] = []
        self._values = list(known)
        self._written: dict[int, Json] = {id(x): {"value": i} for i, x in enumerate(self._values)}

    def call(self, op: Op) -> Json:
        arguments = self.plain(op.arguments)
        for result in op.results:
            self._written[id(result)] = {"value": len(self._values)}
            self._values.append(result)
        return {
            "name": op.instruction.name,
            "arguments": arguments,
            "results": [result.name for result in op.results],
            "line": op.site.text if op.site else "",
        }

    def plain(self, thing: object) -> Json:
        match thing:
            case _ if id(thing) in self._written:
                return self._written[id(thing)]
            case Buffer():
                return self._kept(thing, "buffer", self.buffers, self._buffer(thing))
            case Vec():
                return self._kept(thing, "vector", self.vectors, self._vector(thing))
            case None | bool() | str():
                return thing
            case numbers.Integral():
                return int(thing)
            case numbers.Real():  # JSON has no infinity or NaN
                return {"float": float(thing).hex()}
            case Key():
                return {"key": self.plain(thing.parts)}
            case tuple():
                return [*map(self.plain, thing)]
            case Element() | np.dtype() | type():
                return Element.named(thing).name
        if thing is ...:
            return {"ellipsis": None}
        raise VectutorError(f"{thing!r} is no part of this function, and cannot be handed over.")

    def _kept(self, thing: object, kind: str, table: list[Json], entry: Json) -> Json:
        self._written[id(thing)] = {kind: len(table)}
        table.append(entry)
        return self._written[id(thing)]

    def _buffer(self, buffer: Buffer) -> Json:
        if buffer.element.pointee:
            raise VectutorError("A buffer of pointers cannot be handed over.")
        return _lanes(buffer, buffer.now.bytes, buffer.now.shadow) | {"storage": buffer.storage}

    def _vector(self, vector: Vec) -> Json:
        if not vector.element.pointee:
            return _lanes(vector, vector.data.bits, vector.data.shadow)
        addresses = vector.data.bits.tolist()
        owners = [*map(buffer_at, addresses)]
        offsets = [x - (y.address if y else 0) for x, y in zip(addresses, owners, strict=True)]
        lanes = _lanes(vector, np.array(offsets, np.int64), None)
        return lanes | {"into": self.plain(tuple(owners)), "extent": self.plain(vector.extent)}


def _lanes(thing: Vec | Buffer, bits: Array, shadow: Array | None) -> dict[str, Json]:
    return {
        "name": thing.name,
        "element": (thing.element.pointee or thing.element).name,
        "shape": list(thing.shape),
        "fields": list(thing.fields),
        "bits": _text(bits),
        "shadow": None if shadow is None else _text(shadow),
    }


def _text(array: Array) -> str:
    return base64.b64encode(array.tobytes()).decode()


class _Reader:
    def __init__(self, transcript: Json, known: Iterable[Value]) -> None:
        self._tables: dict[str, list[Any]] = {"value": list(known)}
        self._tables["buffer"] = [*map(self._buffer, transcript["buffers"])]
        self._tables["vector"] = [*map(self._vector, transcript["vectors"])]

    def call(self, instruction: Instruction[Returned], call: Json) -> None:
        recorder = current_recorder.get()
        assert recorder
        arguments = instruction.bind(self.thing(call["arguments"]), {})
        site = Site("the answer", 1, str(call["line"])[:_LONGEST_LINE]) if call["line"] else None
        op = Op(instruction, arguments, site=site, quiet=instruction.quiet)
        named = list(zip(op.recipe.results, call["results"], strict=True))
        types, names = [x.type for x, _ in named], [_name(name) for _, name in named]
        self._tables["value"] += recorder.record(op, types, names)

    def thing(self, plain: Json) -> Any:
        match plain:
            case None | int() | str():
                return plain
            case list():
                return tuple(map(self.thing, plain))
            case {"key": list(parts)}:
                return Key(self.thing(parts))
            case {"float": str(digits)}:
                return float.fromhex(digits)
            case {"ellipsis": _}:
                return ...
        [(kind, number)] = plain.items()
        return self._tables[kind][number]

    def _buffer(self, entry: Json) -> Buffer:
        type = _type(entry)
        if (storage := entry["storage"]) not in get_args(Storage):
            raise ValueError(storage)
        size, shadow = type.lanes * type.element.size, entry["shadow"]
        shadow = shadow and _array(shadow, np.uint8, (size, 2))
        buffer = Buffer(
            type, _bits(entry, type), _name(entry["name"]), shadow=shadow, storage=storage
        )
        buffer.fields = tuple(map(str, map(_name, entry["fields"])))
        return buffer

    def _vector(self, entry: Json) -> Vec:
        type, name = _type(entry), _name(entry["name"])
        if "into" in entry:
            return self._pointers(entry, Type(type.element.pointer, type.shape), name)
        shadow = entry["shadow"]
        shadow = shadow and _array(shadow, type.element.container, (type.lanes, 2))
        data = Data.marked(_bits(entry, type)).shadowed(shadow).within(type.element)
        vector = Vec.source(type, data, name) if name else Vec(type, data)
        vector.fields = tuple(map(str, map(_name, entry["fields"])))
        return vector

    def _pointers(self, entry: Json, type: Type, name: str | None) -> Vec:
        owners, offsets = self.thing(entry["into"]), _array(entry["bits"], np.int64, (type.lanes,))
        if max(map(abs, offsets.tolist())) >> (WINDOW_BITS - 1):
            raise ValueError("a pointer is far from its buffer")
        starts = np.array([owner.address if owner else 0 for owner in owners], np.int64)
        addresses = starts.reshape(type.lanes) + offsets
        pointers = Vec(type, Data.marked(addresses.astype(np.uint64)), name)
        pointers.buffers, pointers.extent = tuple(filter(None, owners)), self.thing(entry["extent"])
        return pointers


def _type(entry: Json) -> Type:
    shape = tuple(map(int, entry["shape"]))
    if min(shape, default=1) < 1:
        raise ValueError(shape)
    return Type(Element.named(entry["element"]), shape)


def _bits(entry: Json, type: Type) -> Array:
    element = type.element
    return encoding.wrap(element, _array(entry["bits"], element.container, (type.lanes,)))


def _array(text: str, dtype: Any, shape: Sequence[int]) -> Array:
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)


def _name(name: Json) -> str | None:
    return str(name)[:_LONGEST_NAME] if name else None
