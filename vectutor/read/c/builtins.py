"""What C cannot say for itself: the primitives under the library, and the use of `...`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from vectutor.core.recipe import Returned
from vectutor.core.value import Value, constant
from vectutor.isa.llvm import arithmetic, ending, heap, maths, memory, output, strings
from vectutor.isa.vector import arith, shapes
from vectutor.read.c import cpp_library
from vectutor.read.c.reader import CReader
from vectutor.read.llvm import addressing
from vectutor.read.llvm.call_site import CallSite
from vectutor.read.llvm.intrinsics import INTRINSICS
from vectutor.read.llvm.operations import read_as
from vectutor.read.llvm.scope import known_integer, with_element, with_sign
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import I32, U8, U64

_ALLOCATORS = list(heap.RELEASED_BY)  # in the order of the library's own enum
# For each ABI: the size of a va_list, where it has the address of the arguments in memory, and the
# offsets and values of the two counters that say that no register is left.
_VA_LISTS = {"x86-64": (24, 8, {0: 48, 4: 304}), "aarch64": (32, 0, {24: 0, 28: 0})}


def _allocate(
    reader: CReader, _: CallSite, size: Value, alignment: Value, allocator: Value, zeroes: Value
) -> Value:
    name, element = reader.context.block
    kind = heap.BlockKind(
        name or "block",
        element or U8,
        _ALLOCATORS[known_integer(allocator)],
        bool(known_integer(zeroes)),
        reader.symbols.entities.layout.minds_alignment,
    )
    return heap.allocate(_size(size), _size(alignment), kind)


def _size(number: Value) -> Value:
    return with_element(number, U64)


def _va_list(reader: CReader) -> tuple[int, int, dict[int, int]]:
    return _VA_LISTS["aarch64" if reader.linker.options.target == "neon" else "x86-64"]


def _va_start(reader: CReader, _: CallSite, va_list: Value) -> None:
    """Every argument is put in memory, as those are that find no register."""
    offsets, end = [], 0
    for value in reader.variadic:
        size = max(value.type.bits // 8, 8)
        offsets.append(end + -end % size)
        end = offsets[-1] + size
    area = memory.alloca(U8, end, "the list of arguments")
    for value, offset in zip(reader.variadic, offsets, strict=True):
        memory.store(value, addressing.moved(area, offset))
    pointer_at, counters = _va_list(reader)[1:]
    memory.store(area, addressing.moved(va_list, pointer_at))
    for offset, number in counters.items():
        memory.store(constant(number, I32), addressing.moved(va_list, offset))


def _va_copy(reader: CReader, _: CallSite, target: Value, source: Value) -> None:
    addressing.copy(reader, target, source, constant(_va_list(reader)[0], U64))


def _format_list(reader: CReader, _: CallSite, template: Value, va_list: Value) -> Value:
    area = memory.load(addressing.moved(va_list, _va_list(reader)[1]), (), 1, U8.pointer)
    return output.format_text(template, [area], True)


def _exit(reader: CReader, _: CallSite, status: Value) -> None:
    if not reader.linker.root.is_whole_program:
        reader.builder.drop("exit")
    ending.exit_with(with_element(status, I32))


def _throw(reader: CReader, _: CallSite, template: Value, *values: Value) -> None:
    cpp_library.throw(reader.cpp_call, reader.linker.source.text, template, values)


def _refuse(reader: CReader, _: CallSite, case: Value) -> None:
    raise UnsupportedError(f"{reader.context.label} {_REFUSALS[known_integer(case)]}")


_REFUSALS = [  # in the order of the library's own enum
    "is not modelled for reading: a program here never touches the machine's files. Put the data "
    "in the source, or read it from standard input and give that as stdin.",
    "is not supported with this argument.",
    "is not supported with more than 32 handlers.",
    "is not supported with an option after another argument. Put the options first.",
]


def _ptrmask(_: CReader, __: CallSite, pointer: Value, mask: Value) -> Value:
    return with_element(memory.ptrtoint(pointer) & _size(mask), pointer.element)


def _plain(instruction: Callable[..., Returned]) -> Callable[..., Returned]:
    return lambda _, __, *operands: instruction(*operands)


def _nothing(*_: object) -> None:
    return None


def _on_floats(
    instruction: Callable[..., Returned], _: CReader, __: CallSite, *v: Value
) -> Returned:
    return instruction(*read_as("float", *v))


def _with_integer(
    instruction: Callable[..., Returned], _: CReader, __: CallSite, v: Value, n: Value
) -> Returned:
    exponent = arith.convert(with_sign(n, True), v.element)
    return instruction(v, exponent if n.shape == v.shape else shapes.broadcast(exponent, v.shape))


_WITH_NO_EFFECT = (
    "va_end x86.sse2.lfence x86.sse2.mfence x86.sse2.pause x86.sse2.clflush x86.clflushopt x86.clwb"
    " x86.avx.vzeroupper x86.avx.vzeroall x86.mmx.emms aarch64.dmb aarch64.dsb aarch64.isb"
    " aarch64.hint aarch64.prefetch"
)

# Each takes the reader, the CallSite and the operands. libc/primitives.h declares the library's.
BUILTINS: dict[str, Callable[..., Returned]] = {
    "__allocate": _allocate,
    "__release": lambda _, __, block, by: heap.free(block, _ALLOCATORS[known_integer(by)]),
    "__block_size": _plain(heap.block_size),
    "__bytes_left": _plain(strings.bytes_left),
    "__string_length": lambda _, __, string, most: strings.length(string, _size(most)),
    "__float_length": lambda _, __, string: strings.parse_float(string, U64),
    **dict.fromkeys(
        ["__parse_double", "__parse_float"],
        lambda _, call, string: strings.parse_float(string, call.result.element),
    ),
    "__format": lambda reader, _, template: output.format_text(template, reader.variadic),
    "__format_list": _format_list,
    "__write_bytes": lambda _, __, stream, start, size: output.write(stream, start, _size(size)),
    "__note": _plain(output.note),
    "__refuse": _refuse,
    "__vectutor_throw": _throw,
    "_Exit": _exit,
    "_exit": _exit,
    "abort": lambda *_: arithmetic.stop("stops the program"),
    "fprintf": lambda _, __, stream, template, *values: output.fprintf(stream, template, values),
    "llvm.ldexp": partial(_with_integer, maths.LDEXP),
    "llvm.powi": partial(_with_integer, maths.FUNCTIONS["pow"]),
    "llvm.frexp": lambda _, __, v: maths.frexp(v),
    "llvm.modf": lambda _, __, v: maths.modf(v),
    "llvm.sincos": lambda _, __, v: (maths.FUNCTIONS["sin"](v), maths.FUNCTIONS["cos"](v)),
    "llvm.ptrmask": _ptrmask,
    "llvm.va_start": _va_start,
    "llvm.va_copy": _va_copy,
    **{f"llvm.{name}": _nothing for name in _WITH_NO_EFFECT.split()},
    **{
        spelling: partial(_on_floats, instruction)
        for name, instruction in maths.FUNCTIONS.items()
        for spelling in (name, f"{name}f", f"llvm.{name}")
        if spelling == name or spelling.removeprefix("llvm.") not in INTRINSICS
    },
}
