"""Loads and stores of consecutive elements."""

from functools import partial
from typing import Any

import numpy as np

from vectutor.core import access
from vectutor.core.moves import bitcast
from vectutor.core.value import Value
from vectutor.isa.family import Form, table
from vectutor.isa.lane_math import top_bit, zeros
from vectutor.support.types import U8, Element, Type

from .forms import AVX, FLOATS, INTEGERS, WHOLE, WORDS, X86, blanks, forms
from .operations import padded

load = partial(X86.family, kind="load")
store = partial(X86.family, kind="store")


def _with_pointer_types(form: Form) -> dict[str, Any]:
    """R is the register, with whatever lanes it holds; P and Q are what its pointers point to."""
    register, is_512 = form["V"].partition(":")[0], form["width"] == 512
    if form["element"].is_float:
        own = {"Q": "{T}", "move": "mov{alignment}{x}", "data": "{x}"}
    else:
        own = {"Q": register, "move": "movdq{alignment}" + ("32" if is_512 else ""), "data": "dq"}
    return {**form, **own, "R": register, "P": "void" if is_512 else "{Q}"}


REGISTERS = [_with_pointer_types(form) for form in forms(WHOLE)]
ALIGNMENTS = table(
    "u alignment aligned rule",
    ("", "a", True, "; the address must be aligned to {bytes} bytes"),
    ("u", "u", False, "; the address need not be aligned"),
)
AVX_INTEGERS = [_with_pointer_types(form) for form in forms("i32", *AVX)]
UNALIGNED = ALIGNMENTS[1:]
NAMED_INTEGERS, NAMED_WORDS = forms(INTEGERS), forms("i32 i64")


def _as_in_memory(pointer: Value, type: Type) -> Type:
    """An integer register takes the lanes of the buffer that it is loaded from."""
    held = pointer.element.pointee or U8
    lane = Element.integer(8 * held.size, held.signed or held.is_float)
    return Type.of(lane, type.bits // lane.bits) if type.element.is_integer else type


@load("{R} {mm}_load{u}_{whole}(const {P} * mem_addr)", "{v}{move}", REGISTERS, ALIGNMENTS)
@load("{R} {mm}_lddqu_{whole}(const {P} * mem_addr)", "{v}lddqu", AVX_INTEGERS, UNALIGNED)
@load("{S} {mm}_loadu_{t}(const void * mem_addr)", "vmovdqu{bits}", NAMED_INTEGERS, UNALIGNED)
@load("{S} {mm}_load_{t}(const void * mem_addr)", "vmovdqa{bits}", NAMED_WORDS, ALIGNMENTS[:1])
def load_register(mem_addr: Value, *, aligned: bool, bytes: int, result: Type) -> Value:
    """Load {bytes} consecutive bytes, the first into lane 0{rule}.

    r[i] = mem_addr[i]
    """
    return access.load(mem_addr, _as_in_memory(mem_addr, result), bytes if aligned else 1)


@store("void {mm}_store{u}_{whole}({P} * mem_addr, {R} a)", "{v}{move}", REGISTERS, ALIGNMENTS)
@store("void {mm}_storeu_{t}(void * mem_addr, {V} a)", "vmovdqu{bits}", NAMED_INTEGERS, UNALIGNED)
@store("void {mm}_store_{t}(void * mem_addr, {V} a)", "vmovdqa{bits}", NAMED_WORDS, ALIGNMENTS[:1])
def store_register(mem_addr: Value, a: Value, *, aligned: bool, bytes: int) -> None:
    """Store the register to {bytes} consecutive bytes, lane 0 first{rule}.

    mem_addr[i] = a[i]
    """
    access.store(mem_addr, a, bytes if aligned else 1)


@store("void {mm}_stream_{whole}({Q} * mem_addr, {R} a)", "{v}movnt{data}", REGISTERS)
def stream(mem_addr: Value, a: Value, *, bytes: int) -> None:
    """Store the register, bypassing the cache; the address must be aligned to {bytes} bytes.

    mem_addr[i] = a[i]
    """
    access.store(mem_addr, a, bytes)


@load("{V} _mm_load_{single}(const {T} * mem_addr)", "mov{single}", forms(FLOATS, 128))
def load_one(mem_addr: Value, *, result: Type) -> Value:
    """Load one element into lane 0, and zero the other lanes.

    r[i] = mem_addr[0] if i == 0 else 0
    """
    return padded(access.load(mem_addr, Type(result.element)), result.lanes)


@store("void _mm_store_{single}({T} * mem_addr, {V} a)", "mov{single}", forms(FLOATS, 128))
def store_one(mem_addr: Value, a: Value) -> None:
    """Store just lane 0.

    mem_addr[0] = a[0]
    """
    access.store(mem_addr, a[0])


PARTS = [
    {**blanks(element, 128), "size": size, "loads": loads, "stores": stores}
    for element, size, loads, stores in [
        ("i16", 2, "pinsrw", "pextrw"),
        ("i32", 4, "movd", "movd"),
        ("i64", 8, "movq", "movq"),
    ]
]


@load("{M} _mm_loadl_epi64(const __m128i * mem_addr)", "movq", PARTS[2:])
@load("{M} _mm_loadu_si{bits}(const void * mem_addr)", "{loads}", PARTS)
def load_low_bytes(mem_addr: Value, *, size: int) -> Value:
    """Load {size} bytes into the low end of a register, and zero the rest.

    byte i of r = byte i of mem_addr if i < {size} else 0
    """
    return padded(access.load(mem_addr, Type.of(U8, size)), 16)


@store("void _mm_storel_epi64(__m128i * mem_addr, __m128i a)", "movq", PARTS[2:])
@store("void _mm_storeu_si{bits}(void * mem_addr, __m128i a)", "{stores}", PARTS)
def store_low_bytes(mem_addr: Value, a: Value, *, size: int) -> None:
    """Store just the low {size} bytes of the register.

    byte i of mem_addr = byte i of a, for i < {size}
    """
    access.store(mem_addr, bitcast(a, U8)[:size])


HALVES = (
    [{**blanks("f32", 128), "t": "pi", "P": "__m64"}, {**blanks("f64", 128), "P": "double"}],
    table("letter side k", ("l", "low", 0), ("h", "high", 1)),
)


@load("{V} _mm_load{letter}_{t}({V} a, const {P} * mem_addr)", "mov{letter}{x}", *HALVES)
def load_half(a: Value, mem_addr: Value, *, k: int, half: int) -> Value:
    """Load 8 bytes into the {side} half of the register; the other half keeps its values.

    r = a, and then the {side} 8 bytes of r = the 8 bytes at mem_addr
    """
    on = np.arange(len(a)) // half == k
    return access.gather(mem_addr, access.consecutive(a.type) % 8, on, a)


@store("void _mm_store{letter}_{t}({P} * mem_addr, {V} a)", "mov{letter}{x}", *HALVES)
def store_half(mem_addr: Value, a: Value, *, k: int, half: int) -> None:
    """Store just the {side} half of the register.

    the 8 bytes at mem_addr = the {side} 8 bytes of a
    """
    access.store(mem_addr, a[k * half : (k + 1) * half])


@load(
    "{V} {mm}_broadcast_{single}(const {T} * mem_addr)",
    "{splat}",
    forms("f32", *AVX) + forms("f64", 256),
)
@load("{V} _mm_load1_{t}(const {T} * mem_addr)", "{splat}", forms(FLOATS, 128))
@load("{V} _mm_load_{t}1(const {T} * mem_addr)", "{splat}", forms(FLOATS, 128))
def load_and_broadcast(mem_addr: Value, *, result: Type) -> Value:
    """Load one element, and broadcast it to every lane.

    r[i] = mem_addr[0]
    """
    return access.gather(mem_addr, 0, True, zeros(result))


@load("{S} {mm}_maskload_{t}(const {T} * mem_addr, {I} mask)", "v{p}maskmov{x}", forms(WORDS, *AVX))
def masked_load(mem_addr: Value, mask: Value, *, result: Type) -> Value:
    """Load the lanes whose mask has its top bit set; the others are 0, and touch no memory.

    r[i] = mem_addr[i] if mask[i] < 0 else 0
    """
    return access.gather(mem_addr, access.consecutive(result), top_bit(mask), zeros(result))


@store(
    "void {mm}_maskstore_{t}({T} * mem_addr, {I} mask, {V} a)", "v{p}maskmov{x}", forms(WORDS, *AVX)
)
def masked_store(mem_addr: Value, mask: Value, a: Value) -> None:
    """Store the lanes whose mask has its top bit set; the others touch no memory.

    if mask[i] < 0: mem_addr[i] = a[i]
    """
    access.scatter(mem_addr, access.consecutive(a.type), top_bit(mask), a)


@store("void _mm_maskmoveu_si128({V} a, {V} mask, char * mem_addr)", "maskmovdqu", forms("i8", 128))
def masked_store_of_bytes(a: Value, mask: Value, mem_addr: Value) -> None:
    """Store the bytes whose mask has its top bit set, bypassing the cache.

    if mask[i] < 0: mem_addr[i] = a[i]
    Unlike this model, a CPU may fault on the address of a byte that is off.
    """
    masked_store.body(mem_addr, mask, a)
