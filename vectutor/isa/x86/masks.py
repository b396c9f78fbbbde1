"""AVX-512's mask registers: one bit for each lane, made by compares, obeyed by almost anything."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.moves import broadcast, lookup, select
from vectutor.core.operators import Binary
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, constant
from vectutor.isa.family import FamilyBody, Table, table
from vectutor.isa.lane_math import fold_halves, zeros
from vectutor.support.types import U8, Type

from .floats import BASIC
from .forms import FLOATS, INTEGERS, UNSIGNED, WORDS, X86, forms
from .logic import ORDERS
from .operations import ADD_OR_SUBTRACT, add
from .predicates import describe, holds

comparison = partial(X86.family, kind="compare")

EVERY_FORM = forms(f"{INTEGERS} {FLOATS}", 512)
WORD_FORMS = forms(WORDS, 512)
MASKED_ARITHMETIC = [
    {**form, **row}
    for form in EVERY_FORM
    for row in (BASIC if form["element"].is_float else ADD_OR_SUBTRACT)
]
MERGING, ZEROING = table(
    "kept otherwise", ("come from the first register", "src[i]"), ("are 0", "0")
)


def masked(
    result: str, rest: str, machine: str, *tables: Table, kind: str
) -> Callable[[FamilyBody], None]:
    """Declare the _mask_ form of a body that takes `src` and `k` first, and the _maskz_ form."""
    name, _, parameters = rest.partition("(")
    merging = f"{result} _mm512_mask_{name}({result} src, {{K}} k, {parameters}"
    zeroing = f"{result} _mm512_maskz_{name}({{K}} k, {parameters}"

    def declare(body: FamilyBody) -> None:
        plain = X86.family(merging, machine, *tables, [MERGING], kind=kind)(body)

        def with_zeros(*arguments: Any, result: Type, **settings: Any) -> Returned:
            return body(zeros(result), *arguments, **settings)

        zeroed = replace(plain, prototype=zeroing, body=with_zeros, tables=[*tables, [ZEROING]])
        X86.add(replace(zeroed, settings=[*plain.settings, "result"]))

    return declare


@comparison(
    "{K} _mm512_cmp{op}_{t}_mask({V} a, {V} b)",
    "vpcmp{u}{x}",
    forms(f"{INTEGERS} {UNSIGNED}", 512),
    ORDERS,
)
def compare_into_mask(a: Value, b: Value, *, test: Binary) -> Value:
    """Turn on the mask bit of each lane where the first is {words} the second{reading}.

    k[i] = a[i] {symbol} b[i]
    """
    return test(a, b)


@comparison(
    "{K} _mm512_cmp_{t}_mask({V} a, {V} b, 0..31 predicate)",
    "vcmp{x}",
    forms(FLOATS, 512),
    detail=describe,
)
def compare_into_mask_by_predicate(a: Value, b: Value, predicate: int) -> Value:
    """Compare, and turn on the mask bit of each lane where the predicate holds.

    k[i] = predicate(a[i], b[i])
    Predicates are named like _CMP_LT_OQ. With a NaN, those with U hold and those with O do not.
    """
    return holds(predicate, a, b)


@X86.family(
    "{M} _mm512_mask_blend_{t}({K} k, {M} a, {M} b)", "v{p}blendm{x}", EVERY_FORM, kind="select"
)
def blend_by_mask_bits(k: Value, a: Value, b: Value) -> Value:
    """Blend: select the second register's lane where the mask bit is on, else the first's.

    r[i] = b[i] if k[i] else a[i]
    """
    return select(k, b, a)


@masked("{M}", "mov_{t}({M} a)", "{unaligned}", EVERY_FORM, kind="select")
def masked_move(src: Value, k: Value, a: Value) -> Value:
    """Copy the lanes whose mask bit is on; the others {kept}.

    r[i] = a[i] if k[i] else {otherwise}
    """
    return select(k, a, src)


@masked("{S}", "{op}_{t}({S} a, {S} b)", "v{p}{op}{x}", MASKED_ARITHMETIC, kind="arithmetic")
def masked_arithmetic(src: Value, k: Value, a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb} in the lanes whose mask bit is on; the others {kept}.

    r[i] = a[i] {symbol} b[i] if k[i] else {otherwise}
    """
    return select(k, compute(a, b), src)


@masked("{S}", "loadu_{t}(const void * mem_addr)", "{unaligned}", EVERY_FORM, kind="load")
def load_by_mask_bits(src: Value, k: Value, mem_addr: Value) -> Value:
    """Load the lanes whose mask bit is on; the others {kept}, and touch no memory.

    r[i] = mem_addr[i] if k[i] else {otherwise}
    """
    return access.gather(mem_addr, access.consecutive(src.type), k, src)


@X86.family(
    "void _mm512_mask_storeu_{t}(void * mem_addr, {K} k, {V} a)",
    "{unaligned}",
    EVERY_FORM,
    kind="store",
)
def store_by_mask_bits(mem_addr: Value, k: Value, a: Value) -> None:
    """Store the lanes whose mask bit is on; the others touch no memory.

    if k[i]: mem_addr[i] = a[i]
    """
    access.scatter(mem_addr, access.consecutive(a.type), k, a)


def _count(on: Value) -> Value:
    """How many lanes are on in each row."""
    return fold_halves(add, convert(on, U8))


def _on_before(k: Value) -> Value:
    """For each lane, how many lanes below it are on."""
    below = constant(np.tri(len(k), k=-1, dtype=bool), k.element)
    return _count(broadcast(k, below.shape) & below)


@masked("{M}", "compress_{t}({M} a)", "v{p}compress{x}", WORD_FORMS, kind="shuffle")
def compress(src: Value, k: Value, a: Value, *, lanes: int) -> Value:
    """Compress: pack the lanes whose mask bit is on at the low end; the lanes above {kept}.

    r[i] = the i-th lane of a that is on, if there is one, else {otherwise}
    """
    places = constant(range(lanes), U8)
    # The lane that goes to place i is the last with at most i lanes on below it.
    before, place = (broadcast(each, (lanes, lanes)) for each in (_on_before(k), places[:, None]))
    return select(places < _count(k), lookup(a, _count(before <= place) - 1), src)


@X86.family(
    "void _mm512_mask_compressstoreu_{t}(void * base_addr, {K} k, {V} a)",
    "v{p}compress{x}",
    WORD_FORMS,
    kind="store",
)
def compress_and_store(base_addr: Value, k: Value, a: Value) -> None:
    """Compress: store just the lanes whose mask bit is on, side by side.

    if k[i]: base_addr[the number of lanes on below i] = a[i]
    """
    access.scatter(base_addr, _on_before(k) * a.element.size, k, a)


@masked("{M}", "expand_{t}({M} a)", "v{p}expand{x}", WORD_FORMS, kind="shuffle")
def expand(src: Value, k: Value, a: Value) -> Value:
    """Expand: spread the low lanes out to where the mask bit is on; the others {kept}.

    r[i] = a[the number of lanes on below i] if k[i] else {otherwise}
    """
    return select(k, lookup(a, _on_before(k)), src)
