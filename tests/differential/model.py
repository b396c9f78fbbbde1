"""Run a case through the model, by its public interface, and lay the outcome out as C does."""

import numpy as np

import vectutor as vt
from tests.differential import recorded
from tests.differential.cases import make_cases
from tests.differential.prototypes import element_bits, layout
from vectutor.support.types import Element

# __m128i takes any integer lanes, and the bits of the result must not depend on which.
INTEGER_LANES = ("u8", "i32", "i16", "u64", "i8", "u32", "i64")


def _lanes(data, element):
    return np.frombuffer(data, Element.named(element).dtype)


def _argument(ctype, data, lanes):
    shape = layout(ctype)
    if shape.element == "i1":
        return int.from_bytes(data, "little")
    array = _lanes(data, shape.element or lanes)
    if shape.registers > 1:
        return tuple(vt.vec(row, name="a") for row in array.reshape(shape.registers, -1))
    return vt.vec(array.reshape(()) if shape.scalar else array, name="a")


def call(prototype, case, number=0):
    """The results as a tuple, the buffer or None, and the arguments that were passed."""
    lanes = INTEGER_LANES[number % len(INTEGER_LANES)]
    memory = pointer = None
    if prototype.pointer:
        pointee = layout(prototype.pointer)
        held = pointee.element if pointee.scalar else "u8"
        memory = vt.buffer(_lanes(case.memory, held), name="memory")
        pointer = memory + case.offset // (element_bits(held) // 8)
    arguments = [
        pointer if ctype.endswith("*") else _argument(ctype, data, lanes)
        for ctype, data in zip(prototype.parameters, case.arguments, strict=True)
    ]
    arguments = prototype.arguments(arguments, case.immediate)
    returned = getattr(getattr(vt, prototype.isa), prototype.name)(*arguments)
    results = returned if isinstance(returned, tuple) else () if returned is None else (returned,)
    return results, memory, arguments


def outcome(prototype, case, number=0):
    """The defined bytes of the result, then the memory. Any other undefined byte is an error."""
    results, memory, _ = call(prototype, case, number)
    data = b"".join(map(result_bytes, results))
    assert len(data) == prototype.result_size, prototype
    for result in results:
        defined = result.type.lanes * prototype.defined_size // prototype.result_size
        assert (result.data.undefined == (np.arange(result.type.lanes) >= defined)).all(), prototype
    return data[: prototype.defined_size] + (
        memory.numpy().tobytes() if memory is not None else b""
    )


def result_bytes(result):
    lanes = result.numpy()
    return (np.packbits(lanes, bitorder="little") if lanes.dtype == bool else lanes).tobytes()


def first_mismatch(record, numbers=None):
    """The first case on which the model differs from a recorded result, in words; or None.

    `numbers` picks some of the cases.
    """
    cases = list(zip(make_cases(record.prototype, recorded.SEED), record.checksums, strict=True))
    for number in numbers or range(len(cases)):
        case, wanted = cases[number]
        if recorded.checksum(outcome(record.prototype, case, number)) != wanted:
            return describe(record.prototype, case, number)
    return None


def describe(prototype, case, number=0):
    """A case and the model's answer, with the bits of every lane."""
    results, _, arguments = call(prototype, case, number)
    given = [data.hex(" ", -4) for data in case.arguments if data]
    return "\n  ".join(
        [
            f"{prototype}, case {number}",
            *map(repr, arguments),
            *given,
            *(f"gave {r}" for r in results),
        ]
    )
