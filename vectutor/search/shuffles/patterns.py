"""From a pattern of bytes to the shortest calls that can be found for it, with no proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from vectutor.core.instruction import Instruction
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86.features import needs_avx512
from vectutor.support.types import Element

from .frontier import Frontier
from .matching import ALL
from .moves import ZERO, Move, Pattern, grain_of
from .own_constant import with_own_constant
from .pieces import blended, homes_of
from .search import Search
from .targets import Target, moves_of
from .terms import ShuffleTerm, before_cut, cut_to_fit, grafted, in_order

Allowed = Callable[[Instruction[Any]], bool]

EFFORT = 200_000  # choices tried in each stage of a search
_DEEPEST = 5  # last calls that are undone one after another
_FEW = 40  # moves


@dataclass(frozen=True)
class Best:
    term: ShuffleTerm | None  # None if no program was found, which takes a ban on some instructions
    count: int | None
    at_least: int  # every program with a lower count was ruled out

    @property
    def calls(self) -> list[ShuffleTerm]:
        """In an order in which they can run."""
        return [term for term in in_order([self.term] if self.term else []) if term.move]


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
    """The values at hand are the `inputs`, and then any `further` ones that were made of them.

    A `quick` search tries only one call or two. With no `effort`, it goes on to the first longer
    programs that it can build from pieces.
    """
    sizes = target.sizes * target.widens
    whole, goal = goal, before_cut(goal, sizes)
    widest = max(each.register.size for each in (goal, *inputs))
    cuts = tuple(size for size in sizes if size < widest)
    named = []
    for move, intrinsics in moves_of(target).items():
        if usable := [each for each in intrinsics if not allowed or allowed(each.instruction)]:
            named.append((move, min(usable, key=lambda each: _strangeness(each, lane))))
    named.sort(key=lambda pair: _awkwardness(pair[0], pair[1], lane, goal.register.size, widest))
    at_hand, grain = (*inputs, *further, *target.literals), grain_of(np.array([[*goal.bytes]]))
    full = Search(_frontier(at_hand, tuple(named), target.widens, constants_free))
    best, at_least = full.near(goal), full.floor
    if best and best.constants and full.count(best) == 2:
        best = _in_whole_lanes(full, goal, grain) or best
    if cuts and ZERO in goal.bytes and full.count(best):
        # A compiler copies a register for a cut, so one is taken only where it lowers the count.
        full = Search(_frontier(at_hand, tuple(named), target.widens, constants_free, cuts))
        best = full.near(goal, min(full.count(best) - 1, at_least)) or best
    if full.count(best) > 2 and ZERO in goal.bytes and not constants_free:
        best = with_own_constant(full.frontier, goal) or best
    if full.count(best) > at_least and not quick:
        # To find a program it pays to look among few moves. To rule one out, all are needed.
        likely = [p for p in named if len(named) < _FEW or _is_likely(*p, grain, widest)]
        lean = Search(_frontier(at_hand, tuple(likely), target.widens, constants_free), grain)
        starts = [each.bytes[0] for each in inputs]
        best = _improved(lean, goal, best, starts, widest, effort)
        if effort and full.count(best) > at_least + 1:
            best = min(best, _from_a_blend(lean, goal, starts, widest, effort), key=full.count)
    is_worth_it = (
        effort and not quick and (constants_free or allowed or full.count(best) == at_least + 1)
    )
    if is_worth_it and full.count(best) > at_least and full.can_rule_out_floor(goal):
        full.allow(3 * effort)
        best = full.shorten(goal, at_least) or best
        at_least += not (full.is_tired or full.work.skipped)
    if not (target.widens or allowed) and min(each.register for each in inputs) < goal.register:
        at_least = min(at_least, 2)  # NEON widens as it adds or multiplies, which was not tried
    best = best and cut_to_fit(best, whole, sizes)
    return Best(best, full.count(best) if best else None, min(at_least, full.count(best)))


def _improved(
    search: Search,
    goal: Pattern,
    best: ShuffleTerm | None,
    starts: Sequence[int],
    widest: int,
    effort: int,
) -> ShuffleTerm | None:
    """Ever longer and deeper searches, each with what effort the ones before it have left."""
    search.allow(effort)
    if effort and (found := search.shorten(goal, search.floor)):
        return found
    search.allow(effort)
    best = min(best, search.build(goal, starts, widest), key=search.count)
    search.allow(effort)
    for depth in range(1, _DEEPEST if effort else 0):
        limit = min(search.count(best) - 1, search.floor + depth + 1)
        if limit > search.floor:
            best = search.shorten(goal, limit, depth) or best
    return best


def _from_a_blend(
    search: Search, goal: Pattern, starts: Sequence[int], widest: int, effort: int
) -> ShuffleTerm | None:
    """Blend the inputs into one register, and search afresh with only that at hand."""
    blend = blended(goal, starts, widest)
    source = blend and search.near(blend)
    if not (blend and source and source.move) or source.holds.register > blend.register:
        return None
    homes, old = homes_of(goal, starts), search.frontier
    want = Pattern(goal.register, bytes(homes.get(byte, byte) for byte in goal.bytes))
    at_hand = tuple(Pattern.numbered([blend.register]))
    frontier = _frontier(at_hand, tuple(old.moves.items()), old.widens, old.constants_free)
    alone = Search(frontier, search.grain)
    found = _improved(alone, want, alone.near(want), [0], widest, effort)
    return found and grafted(found, source)


def _in_whole_lanes(search: Search, goal: Pattern, grain: int) -> ShuffleTerm | None:
    """Two calls that a person would write sooner than a table of indices."""
    pair = search.frontier.second_call(goal, 1, ALL, search.work) or ()
    sizes = [each.intrinsic.element.size for each in pair if each.intrinsic]
    return pair[1] if pair and min(sizes) >= grain else None


def _is_likely(move: Move, intrinsic: Intrinsic, grain: int, widest: int) -> bool:
    """Whether it is worth trying in a long program for lanes of `grain` bytes."""
    if max(move.result, *move.operands).size > widest:
        return False
    if not move.controls:
        rows = move.routes[len(move.routes) > 1 :, 0]  # the first of several may move nothing
        return any(grain_of(row[None]) >= min(grain, 4) for row in rows)
    is_masked = "_mask" in intrinsic.name
    is_plain = intrinsic.family.kind in ("shuffle", "select", "logic")
    return is_plain and not (is_masked and (move.cell > grain or move.order))


@lru_cache(maxsize=8)
def _frontier(
    at_hand: tuple[Pattern, ...],
    named: tuple[tuple[Move, Intrinsic], ...],
    widens: bool,
    constants_free: bool,
    cuts: tuple[int, ...] = (),
) -> Frontier:
    return Frontier(at_hand, dict(named), widens, constants_free, cuts)


def _strangeness(intrinsic: Intrinsic, lane: Element) -> tuple[int, ...]:
    """How far a name is from the one that a person would write for such lanes."""
    own = intrinsic.element
    return (
        own.is_float != (lane.is_float and (lane.bits > 16 or own is lane)),
        abs(own.bits.bit_length() - lane.bits.bit_length()),
        own is not lane,
        own.signed,
        needs_avx512(intrinsic.name),
        intrinsic.name.rpartition("_")[2] in ("p8", "p16", "p64"),
        ("f128" in intrinsic.name) != lane.is_float,
        len(intrinsic.name),
    )


def _awkwardness(
    move: Move, intrinsic: Intrinsic, lane: Element, size: int, widest: int
) -> tuple[int, ...]:
    """Of moves that would serve, the search takes the first by this."""
    registers = move.result, *move.operands
    return (
        max(registers).size > widest,
        any(each.is_scalar for each in registers),
        intrinsic.family.kind in ("arithmetic", "shift") and bool(move.controls),
        intrinsic.family.kind not in ("shuffle", "select") and not move.zeros,
        move.result.size != size,
        *_strangeness(intrinsic, lane)[:2],
        sum(each.size != widest for each in move.operands),
        len(move.operands),
        len(move.every_route),
        needs_avx512(intrinsic.name),
    )
