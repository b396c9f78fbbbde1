"""Loads and stores under an AVX-512 mask, and compress and expand, which have both kinds."""

from functools import partial

import numpy as np

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.moves import broadcast, lookup, select
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import fold_halves
from vectutor.support.types import U8, Element

from .forms import FLOATS, INTEGERS, WORDS, X86, forms
from .masking import obeying_mask
from .operations import add, low
from .widths import NARROWINGS, Narrow

store = partial(X86.family, kind="store")

EVERY_FORM = forms(f"{INTEGERS} {FLOATS}")
_ANYWHERE = {"u": "u", "align": 1, "rule": "", "move": "{unaligned}"}
_ALIGNED = {"u": "", "rule": " The address must be aligned to {bytes} bytes."}
ACCESSES = [form | _ANYWHERE for form in EVERY_FORM] + [
    form | _ALIGNED | {"align": form["bytes"], "move": "vmovdqa{bits}" if form["p"] else "vmova{t}"}
    for form in forms(WORDS)
]


@obeying_mask("{S}", "load{u}_{t}(const void * mem_addr)", "{move}", ACCESSES, kind="load")
def load_by_mask_bits(src: Value, k: Value, mem_addr: Value, *, align: int) -> Value:
    """Load the lanes whose mask bit is on; the others {kept}, and touch no memory.{rule}

    r[i] = mem_addr[i] if k[i] else {otherwise}
    """
    return access.gather(mem_addr, access.consecutive(src.type), low(k, len(src)), src, align)


@store("void {mm}_mask_store{u}_{t}(void * mem_addr, {K} k, {V} a)", "{move}", ACCESSES)
def store_by_mask_bits(mem_addr: Value, k: Value, a: Value, *, align: int) -> None:
    """Store the lanes whose mask bit is on; the others touch no memory.{rule}

    if k[i]: mem_addr[i] = a[i]
    """
    access.scatter(mem_addr, access.consecutive(a.type), low(k, len(a)), a, align)


@store(
    "void {mm}_mask_cvt{how}epi{bits}_storeu_{to}(void * base_addr, {K} k, {V} a)",
    "vpmov{how}{x}{to_x}",
    NARROWINGS,
)
def narrow_and_store(
    base_addr: Value, k: Value, a: Value, *, narrow: Narrow, into: Element
) -> None:
    """Narrow each {bits}-bit lane to {into}{effect}, and store those whose mask bit is on.

    if k[i]: base_addr[i] = {written}
    """
    narrowed = narrow(a, into)
    access.scatter(base_addr, access.consecutive(narrowed.type), low(k, len(a)), narrowed)


def _count(on: Value) -> Value:
    """How many lanes are on in each row."""
    return fold_halves(add, convert(on, U8))


def _on_before(k: Value) -> Value:
    """For each lane, how many lanes below it are on."""
    below = constant(np.tri(len(k), k=-1, dtype=bool), k.element)
    return _count(broadcast(k, below.shape) & below)


def _packed_offsets(k: Value, lanes: Value) -> Value:
    return convert(_on_before(k), "u16") * lanes.element.size


@obeying_mask("{M}", "compress_{t}({M} a)", "v{p}compress{x}", EVERY_FORM, kind="shuffle")
def compress(src: Value, k: Value, a: Value, *, lanes: int) -> Value:
    """Compress: pack the lanes whose mask bit is on at the low end; the lanes above {kept}.

    r[i] = the i-th lane of a that is on, if there is one, else {otherwise}
    """
    k, places = low(k, lanes), constant(range(lanes), U8)
    # The lane that goes to place i is the last with at most i lanes on below it.
    before, place = (broadcast(each, (lanes, lanes)) for each in (_on_before(k), places[:, None]))
    return select(places < _count(k), lookup(a, _count(before <= place) - 1), src)


@store(
    "void {mm}_mask_compressstoreu_{t}(void * base_addr, {K} k, {V} a)",
    "v{p}compress{x}",
    EVERY_FORM,
)
def compress_and_store(base_addr: Value, k: Value, a: Value) -> None:
    """Compress: store just the lanes whose mask bit is on, side by side.

    if k[i]: base_addr[the number of lanes on below i] = a[i]
    """
    k = low(k, len(a))
    access.scatter(base_addr, _packed_offsets(k, a), k, a)


@obeying_mask("{M}", "expand_{t}({M} a)", "v{p}expand{x}", EVERY_FORM, kind="shuffle")
def expand(src: Value, k: Value, a: Value) -> Value:
    """Expand: spread the low lanes out to where the mask bit is on; the others {kept}.

    r[i] = a[the number of lanes on below i] if k[i] else {otherwise}
    """
    k = low(k, len(a))
    return select(k, lookup(a, _on_before(k)), src)


@obeying_mask(
    "{S}", "expandloadu_{t}(const void * mem_addr)", "v{p}expand{x}", EVERY_FORM, kind="load"
)
def load_and_expand(src: Value, k: Value, mem_addr: Value) -> Value:
    """Expand: load consecutive elements into the lanes whose mask bit is on; the others {kept}.

    r[i] = mem_addr[the number of lanes on below i] if k[i] else {otherwise}
    """
    k = low(k, len(src))
    return access.gather(mem_addr, _packed_offsets(k, src), k, src)
