"""Takes a gather or scatter down to x86's intrinsics, one legalising step at a time."""

import math
from dataclasses import replace

from vectutor import vector
from vectutor.core.origin import ZERO
from vectutor.core.value import Value, Vec, constant, filled
from vectutor.support.types import I32, I64, U8, Element, Type

from . import legalise
from .addresses import with_one_base
from .emit import apply, converted, named, picked, viewed
from .gather import Gather, on_gathers
from .legalise import NARROWEST_REGISTER, power_of_two_from
from .match import Match

_SCALES = 1, 2, 4, 8
_PREFIXES = {128: "_mm", 256: "_mm256", 512: "_mm512"}
_ON_AVX2_MASKS = "It reads only the top bit of each mask lane, so on is -1 and off is 0."
_ON_AVX512_MASKS = "The mask goes in a mask register, one bit for each lane."


@on_gathers
def for_avx2(op: Match, gather: Gather) -> Value | str | None:
    if not gather.loads:
        return "AVX2 has no scatter; use gather-scalarize, or gather-avx512"
    return _next_step(op, gather, narrowest=128, widest=256)


@on_gathers
def for_avx512(op: Match, gather: Gather) -> Value | str | None:
    return _next_step(op, gather, narrowest=512, widest=512)


def _next_step(op: Match, gather: Gather, narrowest: int, widest: int) -> Value | str | None:
    if gather.stored.bits not in (32, 64):
        return f"x86 has no {gather.noun} of {gather.stored} elements; use gather-scalarize"
    if gather.value.element is not gather.stored:
        return _demote(op, gather)
    if simpler := _simpler_address(op, gather):
        return simpler.emit()
    lane_bits = 64 if gather.base.shape else max(gather.stored.bits, _indices(gather).element.bits)
    if gather.lanes * lane_bits > widest:
        return legalise.split_at(power_of_two_from(gather.lanes) // 2, op, gather)
    lanes = max(power_of_two_from(gather.lanes), narrowest // lane_bits)
    if lanes != gather.lanes:
        return legalise.widen_to(lanes, op, gather)
    return _select_intrinsic(op, gather.flat(), lanes * lane_bits)


def _demote(op: Match, gather: Gather) -> Value | None:
    op.explain(f"x86 moves whole elements, so convert the lanes apart from the {gather.noun}.")
    loaded = replace(gather, value=converted(gather.value, gather.stored)).emit()
    if loaded is None:
        return None
    wide = converted(loaded, gather.value.element)
    chosen: Value = vector.select(gather.mask, wide, gather.value)
    return chosen


def _simpler_address(op: Match, gather: Gather) -> Gather | None:
    """A step towards x86's base + index × scale, or towards plain pointers if there is no base."""
    indices = gather.indices
    if gather.base.shape:
        if rebased := with_one_base(op, gather):
            return rebased
        if isinstance(indices, Vec) and not indices.numpy().any():
            return None
        op.explain("The pointers have no base in common, so add the indices to them beforehand.")
        in_bytes = converted(indices, I64) * gather.scale
        moved = viewed(gather.base, U8.pointer) + in_bytes
        zeros = filled(Type(I64, indices.shape), ZERO)
        return replace(gather, base=viewed(moved, gather.base.element), indices=zeros)
    if gather.scale not in _SCALES:
        scale = math.gcd(gather.scale, gather.stored.size)
        op.explain(
            f"x86 scales by 1, 2, 4 or 8, and not by {gather.scale}. Multiply the indices by "
            f"{gather.scale // scale} beforehand, in 64 bits, where they wrap as addresses do."
        )
        scaled = named("scaled", converted(indices, I64) * (gather.scale // scale))
        return replace(gather, indices=scaled, scale=scale)
    if (extended := legalise.extend_indices(gather)) is not indices:
        op.explain(legalise.extension_sentence(gather, extended))
        return replace(gather, indices=extended)
    return None


def _indices(gather: Gather) -> Value:
    """Constant indices go in 32 bits if they fit, so that a register holds twice as many."""
    indices = gather.indices
    if isinstance(indices, Vec):
        numbers = indices.numpy()
        if I32.lowest <= numbers.min() and numbers.max() <= I32.highest:
            return converted(indices, I32)
    return indices


def _select_intrinsic(op: Match, gather: Gather, width: int) -> Value | None:
    from vectutor import x86  # slow to import, and few rules need it

    bits, is_float = gather.stored.bits, gather.stored.is_float
    integer = Element.integer(bits, signed=True)
    lane = gather.stored if is_float else integer
    base, indices, scale = gather.base, _indices(gather), gather.scale
    remark = ""
    if base.shape:
        base, indices, scale = filled(Type(lane.pointer), ZERO), viewed(base, I64), 1
        remark = " With no base in common, the base is null and each index is a whole address."
    masked = not (isinstance(gather.mask, Vec) and gather.mask.numpy().all())
    suffix = ("ps" if bits == 32 else "pd") if is_float else f"epi{bits}"
    prefix = _PREFIXES[width] + ("_mask" if masked else "")
    name = f"{prefix}_i{indices.element.bits}{gather.noun}_{suffix}"
    intrinsic, base, indices = getattr(x86, name), viewed(base, lane.pointer), _register(indices)
    with_mask = _ON_AVX512_MASKS if width == 512 else _ON_AVX2_MASKS
    how = with_mask if masked else "Every lane is on, so it needs no mask."
    op.explain(f"This {gather.noun} is one instruction, {name}. {how}{remark}")
    if not gather.loads:
        if_masked = [gather.mask] if masked else []
        intrinsic(base, *if_masked, indices, viewed(gather.value, lane), scale)
        return None
    address = (indices, base) if width == 512 else (base, indices)
    if not masked:
        loaded = intrinsic(*address, scale)
    elif width == 512:
        loaded = intrinsic(viewed(gather.value, lane), gather.mask, *address, scale)
    else:
        mask = _register(viewed(_as_lanes(gather.mask, integer), lane))
        loaded = intrinsic(_register(viewed(gather.value, lane)), *address, mask, scale)
    return viewed(picked(viewed(loaded, lane), range(gather.lanes)), gather.stored)


def _as_lanes(mask: Value, element: Element) -> Value:
    return named("lane_mask", apply(vector.select, mask, constant(-1, element, mask.shape), 0))


def _register(value: Value) -> Value:
    """Two 32-bit lanes fill only half of the narrowest register. The rest is never read."""
    missing = max(NARROWEST_REGISTER // value.element.bits - len(value), 0)
    return picked(value, [*range(len(value)), *[-1] * missing])
