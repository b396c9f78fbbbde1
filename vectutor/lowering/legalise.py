"""Turns a gather or scatter that a machine lacks into ones that it has, or into scalar code."""

from dataclasses import replace

from vectutor import vector
from vectutor.core.op import stage
from vectutor.core.value import Value, Vec, constant
from vectutor.ir.program import Edge
from vectutor.support.types import I1, I32, I64, U8, Element

from .emit import apply, builder, converted, named, picked, viewed
from .gather import Gather, on_gathers
from .match import Match

NARROWEST_REGISTER = 128  # bits


def power_of_two_from(number: int) -> int:
    return 1 << (number - 1).bit_length()


@on_gathers
def widen(op: Match, gather: Gather) -> Value | str | None:
    fewest = NARROWEST_REGISTER // max(gather.value.element.bits, 32)
    lanes = max(power_of_two_from(gather.lanes), fewest)
    if lanes == gather.lanes:
        return f"{lanes} lanes are a power of two, and fill a register"
    return widen_to(lanes, op, gather)


def widen_to(lanes: int, op: Match, gather: Gather) -> Value | None:
    count, gather = gather.lanes, gather.flat()
    op.explain(
        f"Pad the {gather.noun} from {count} to {lanes} lanes. The new lanes are off, and a lane "
        "that is off touches no memory, so their addresses and values do not matter."
    )

    def padded(value: Value) -> Value:
        if value is not gather.mask:
            return picked(value, [*range(count), *[-1] * (lanes - count)])
        off, order = constant([0], I1), [*range(count), *[count] * (lanes - count)]
        return apply(vector.shuffle, value, off, order)

    wide = gather.map(padded, "wide").emit()
    return None if wide is None else picked(named("wide", wide), range(count))


@on_gathers
def promote(op: Match, gather: Gather) -> Value | str | None:
    indices, element = extend_indices(gather), gather.value.element
    sentences = [] if indices is gather.indices else [extension_sentence(gather, indices)]
    bits = 64 if gather.lanes == 2 and element.is_integer else 32  # two lanes fill 128 bits so
    if element.bits >= bits:
        op.explain(" ".join(sentences))
        reason = f"{gather.indices.element} indices and {element} lanes are wide enough"
        return replace(gather, indices=indices).emit() if sentences else reason
    narrow, wide = (Element.integer(n, element.signed) for n in (element.bits, bits))
    value = named("promoted", converted(viewed(gather.value, narrow), wide))
    base = viewed(gather.base, narrow.pointer) if element.is_float else gather.base
    sentences.append(
        f"Hold each {element} in a {bits}-bit lane. Each access still takes {gather.stored.bits} "
        "bits of memory, since a wider one could run off the end, and the extra bits are dropped."
    )
    op.explain(" ".join(sentences))
    loaded = replace(gather, base=base, indices=indices, value=value).emit()
    return None if loaded is None else viewed(converted(named("wide", loaded), narrow), element)


def extend_indices(gather: Gather) -> Value:
    """The indices as the signed 32-bit or 64-bit numbers that hardware reads."""
    element = gather.indices.element
    if element.bits == 64:
        return gather.indices
    wide = I32 if element.highest <= I32.highest else I64
    return named("extended", converted(gather.indices, wide))


def extension_sentence(gather: Gather, indices: Value) -> str:
    old = gather.indices.element
    filler = "copies of their sign" if old.signed else "zeros"
    return f"Extend the {old} indices to {indices.element} with {filler}, which keeps their values."


@on_gathers
def split(op: Match, gather: Gather) -> Value | str | None:
    if gather.lanes == 1:
        return "one lane cannot be cut in halves"
    return split_at((gather.lanes + 1) // 2, op, gather)


def split_at(middle: int, op: Match, gather: Gather) -> Value | None:
    count, gather = gather.lanes, gather.flat()
    why = "Loads change nothing, so the two parts cannot affect each other."
    if not gather.loads:
        why = "The low part goes first, so that where two lanes collide the higher still wins."
    op.explain(f"Cut the {gather.noun} of {count} lanes into {middle} and {count - middle}. {why}")

    def part(name: str, lanes: range) -> Value | None:
        with stage(f"{name} half"):
            loaded = gather.map(lambda value: picked(value, lanes), name).emit()
        return None if loaded is None else named(name, loaded)

    low, high = part("low", range(middle)), part("high", range(middle, count))
    with stage("join"):
        return vector.shuffle(low, high, range(count)) if gather.loads else None


@on_gathers
def scalarize(op: Match, gather: Gather) -> Value | None:
    gather, access = gather.flat(), "load" if gather.loads else "store"
    result = gather.value
    if isinstance(gather.mask, Vec):
        op.explain(
            f"Do one scalar {access} for each lane that is on, lane 0 first. The mask is a "
            "constant, so no branch is needed."
        )
        for lane in gather.mask.numpy().nonzero()[0].tolist():
            with stage(f"lane {lane}"):
                result = _one_lane(gather, lane, result)
    else:
        op.explain(
            f"Test each lane of the mask, lane 0 first, and branch around a scalar {access}. A "
            "lane that is off must touch no memory, so a select could not replace the branch."
        )
        for lane in range(gather.lanes):
            with stage(f"lane {lane}"):
                result = _if_on(gather, lane, result)
    return result if gather.loads else None


def _if_on(gather: Gather, lane: int, so_far: Value) -> Value:
    def carried(value: Value) -> tuple[Value, ...]:
        return (value,) if gather.loads else ()  # a scatter carries no value past the branch

    built = builder()
    taken, joined = built.new_block(), built.new_block(*(each.type for each in carried(so_far)))
    on = named(f"on{lane}", vector.extract(gather.mask, lane))
    built.branch(on, Edge(taken), Edge(joined, carried(so_far)))
    built.block = taken
    built.jump(joined, *carried(_one_lane(gather, lane, so_far)))
    built.block = joined
    return named(f"so_far{lane}", joined.inputs[0]) if gather.loads else so_far


def _one_lane(gather: Gather, lane: int, so_far: Value) -> Value:
    def own(value: Value, name: str) -> Value:
        return named(f"{name}{lane}", apply(vector.extract, value, lane))

    pointer = own(gather.base, "pointer") if gather.base.shape else gather.base
    index = own(gather.indices, "index")
    if gather.scale != gather.stored.size:
        moved = viewed(pointer, U8.pointer) + converted(index, I64) * gather.scale
        pointer, index = viewed(moved, gather.base.element), constant(0, I64)
    if not gather.loads:
        pointer[index] = converted(own(gather.value, "value"), gather.stored)
        return so_far
    loaded = converted(named(f"loaded{lane}", pointer[index]), so_far.element)
    return named(f"after{lane}", vector.insert(loaded, so_far, lane))
