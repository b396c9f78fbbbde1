"""From a pattern of bytes to the calls that make it, with no Program and no proof."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from vectutor.core.instruction import Instruction
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86.features import needs_avx512
from vectutor.support.types import U8, Element

from .frontier import Frontier
from .moves import Move, Pattern, RegisterKind
from .search import EFFORT, Best, Search
from .targets import Target, moves_of, target_named

Allowed = Callable[[Instruction[Any]], bool]


def calls_for(
    pattern: Sequence[int], sizes: Sequence[int], target: str, lane: Element = U8
) -> list[Intrinsic]:
    """The intrinsics of a short program, in order, found quickly and with its constants free.

    `sizes` are those of the input registers, in bytes. Each byte of `pattern` is ZERO, ANY, or the
    number of a byte of the inputs laid end to end. One that fills no register is its low part.
    Of names that do the same, it takes those for `lane`.
    """
    found = target_named(target)

    def padded(size: int) -> RegisterKind:
        return RegisterKind(min(each for each in found.sizes if each >= size))

    inputs = Pattern.numbered([*map(padded, sizes)], sizes)
    goal = Pattern.of(padded(len(pattern)), pattern)
    answer = search(goal, inputs, found, lane, constants_free=True, effort=0)
    return [term.intrinsic for term in answer.calls if term.intrinsic]


def search(
    goal: Pattern,
    inputs: Sequence[Pattern],
    target: Target,
    lane: Element,
    *,
    further: Sequence[Pattern] = (),
    constants_free: bool = False,
    allowed: Allowed | None = None,
    effort: int = EFFORT,
    quick: bool = False,
) -> Best:
    """The values at hand are the `inputs`, and then any `further` ones that were made of them."""
    widest = max(each.register.size for each in (goal, *inputs))
    named = []
    for move, intrinsics in moves_of(target).items():
        if usable := [each for each in intrinsics if not allowed or allowed(each.instruction)]:
            named.append((move, min(usable, key=lambda each: _strangeness(each, lane))))
    named.sort(key=lambda pair: _awkwardness(pair[0], pair[1], lane, widest))
    frontier = _frontier(
        (*inputs, *further, *target.literals), tuple(named), target.widens, constants_free
    )
    return Search(frontier, [each.bytes[0] for each in inputs], widest, effort).run(goal, quick)


@lru_cache(maxsize=8)
def _frontier(
    at_hand: tuple[Pattern, ...],
    named: tuple[tuple[Move, Intrinsic], ...],
    widens: bool,
    constants_free: bool,
) -> Frontier:
    return Frontier(at_hand, dict(named), widens, constants_free)


def _strangeness(intrinsic: Intrinsic, lane: Element) -> tuple[int, ...]:
    """How far a name is from the one that a person would write for such lanes."""
    own = intrinsic.element
    return (
        own.is_float != lane.is_float,
        abs(own.bits.bit_length() - lane.bits.bit_length()),
        own is not lane,
        own.signed,
        needs_avx512(intrinsic.name),
        intrinsic.name.rpartition("_")[2] in ("p8", "p16", "p64"),
    )


def _awkwardness(move: Move, intrinsic: Intrinsic, lane: Element, widest: int) -> tuple[int, ...]:
    """Of moves that would serve, the search takes the first by this."""
    registers = move.result, *move.operands
    return (
        max(registers).size > widest,
        any(each.is_scalar for each in registers),
        intrinsic.family.kind in ("arithmetic", "shift") and bool(move.controls),
        intrinsic.family.kind not in ("shuffle", "select") and not move.zeros,
        *_strangeness(intrinsic, lane)[:2],
        move.result.size != widest,
        len(move.operands),
        len(move.every_route),
        needs_avx512(intrinsic.name),
    )
