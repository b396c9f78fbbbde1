"""What a Program does to the bytes of its registers, or why it is no shuffle."""

from collections.abc import Callable, Sequence

import numpy as np

from vectutor.core.origin import Data
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.types import Array, Type

from .moves import ANY, JUNK, ZERO, Pattern
from .routes import bytes_of, register_of
from .sampling import watched_route
from .targets import TARGETS, Target

ONLY_SHUFFLES = "vt.find takes only a fixed rearrangement of bytes, and zeros."


def is_register(type: Type, target: Target) -> bool:
    is_row = len(type.shape) == 1 and type.element.fills_bytes and not type.element.pointee
    return is_row and type.bits // 8 in target.sizes


def check_signature(goal: Program, target: Target, most_inputs: int) -> None:
    for value in goal.inputs:
        if value.element.pointee:
            raise VectutorError(
                f"{goal.name} touches memory, through {value.name}. vt.find rearranges registers, "
                "so leave the loads and stores out."
            )
    if not 1 <= len(goal.inputs) <= most_inputs:
        raise LimitError(
            f"{goal.name} takes {len(goal.inputs)} inputs, and vt.find rearranges one register "
            "or two."
        )
    if len(goal.result_types) != 1:
        raise VectutorError(
            f"{goal.name} gives {len(goal.result_types)} results, and vt.find makes one register."
            + " Ask for each by itself." * bool(goal.result_types)
        )
    named = [(value.name, value.type) for value in goal.inputs]
    for name, type in (*named, (f"The result of {goal.name}", goal.result_types[0])):
        if not is_register(type, target):
            raise _no_register(f"{name} is {type}", type, target)
    if sum(type.bits for _, type in named) > 8 * ZERO:
        raise LimitError(f"The inputs of {goal.name} are too large: they have over {ZERO} bytes.")


def _no_register(opening: str, type: Type, target: Target) -> VectutorError:
    if len(type.shape) != 1 or not type.element.fills_bytes or type.element.pointee:
        return VectutorError(
            f"{opening}, and vt.find wants a register: one row of lanes of 8, 16, 32 or 64 bits."
        )
    *others, last = (str(8 * size) for size in target.sizes)
    widths = f"{', '.join(others)} or {last}" if others else last
    fitting = [each.name for each in TARGETS.values() if is_register(type, each)]
    advice = f' It fits target="{fitting[0]}".' if fitting else ""
    is_too_large = type.bits > 8 * max(target.sizes)
    return (LimitError if is_too_large else VectutorError)(
        f"{opening}, which is {'too large: ' * is_too_large}{type.bits} bits, and a register of "
        f"{target.name} has {widths}.{advice}"
    )


def patterns_of(
    run: Callable[..., Sequence[Vec]], inputs: Sequence[Value], results: Sequence[Type]
) -> list[Pattern]:
    """What each result holds: ANY where it is undefined, and JUNK where it is computed."""
    sizes = [value.type.bits // 8 for value in inputs]

    def on_bytes(content: Array) -> Array:
        parts = zip(inputs, np.split(content, np.cumsum(sizes)), strict=False)
        given = [Vec(v.type, Data.marked(part.view(v.element.container))) for v, part in parts]
        return np.concatenate([bytes_of(result.data) for result in run(*given)])

    route = watched_route(on_bytes, np.ones(sum(sizes), bool))
    parts = np.split(route, np.cumsum([type.bits // 8 for type in results]))
    return [Pattern.of(register_of(t), p.tolist()) for t, p in zip(results, parts, strict=False)]


def pattern_of(goal: Program) -> Pattern:
    """What the one result of a goal should hold."""
    (type,) = goal.result_types
    try:
        (pattern,) = patterns_of(lambda *given: goal.run(*given).results, goal.inputs, [type])
    except VectutorError as error:
        message = f"{ONLY_SHUFFLES} {goal.name} fails on some inputs: {error}"
        raise VectutorError(message) from None
    if {*pattern.bytes} == {ANY}:
        raise VectutorError(f"Every lane that {goal.name} gives is undefined: anything will do.")
    if JUNK in pattern.bytes:
        lane = pattern.bytes.index(JUNK) // type.element.size
        raise VectutorError(
            f"{goal.name} {suspicion(goal)}: lane {lane} of its result is not always the same "
            f"bytes of its inputs, nor zero. {ONLY_SHUFFLES}"
        )
    return pattern


def suspicion(goal: Program) -> str:
    """Why it may be no shuffle. A constant table, or a variable on the stack, does no harm."""
    uses_memory = any(v.element.pointee for op in goal.ops for v in op.operands)
    return f"computes{', touches memory' * uses_memory} or depends on its data"


def as_held(pattern: Pattern) -> Pattern:
    """A value that a program made, as one at hand."""
    content = pattern.bytes[: pattern.register.size].replace(bytes([ANY]), bytes([JUNK]))
    return Pattern.of(pattern.register, content, ZERO)
