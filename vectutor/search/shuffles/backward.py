"""Backwards from a pattern: what the operands of a last call would have to hold."""

import itertools
from collections.abc import Iterator, Sequence

from .frontier import Effort, Frontier
from .moves import ANY, WIDEST, ZERO, Move, Pattern, RegisterKind, RouteRow

_Partial = tuple[int, int]  # bytes of the operands as one number, and a mask of those that count


def operands_wanted(move: Move, want: bytes, work: Effort) -> Iterator[list[Pattern]]:
    """For each immediate with which a fixed move could give `want`, a pattern for each operand."""
    partials: list[_Partial] = [(0, 0)]
    cared = bytes(255 * (byte != ANY) for byte in want)
    for rows in move.fields.values():
        work.done += 2 * len(rows) + len(rows) * len(partials) // 4
        options = dict.fromkeys(filter(None, (_of_row(move, row, want, cared) for row in rows)))
        pairs = itertools.product(partials, options)
        partials = [*dict.fromkeys(filter(None, itertools.starmap(_both, pairs)))]
    size = move.starts[-1]
    blank = int.from_bytes(bytes([ANY] * size), "little")
    for content, mask in partials:
        whole = (content | blank & ~mask).to_bytes(size, "little")
        spans = zip(move.operands, itertools.pairwise(move.starts), strict=True)
        yield [Pattern.of(register, whole[start:stop]) for register, (start, stop) in spans]


def _of_row(move: Move, row: RouteRow, want: bytes, cared: bytes) -> _Partial | None:
    partial: _Partial | None = 0, 0
    for start, stop, [(_, runs, zeros)] in row.cells:
        parts = [(k, at, want[begin:end], cared[begin:end]) for begin, end, k, at in runs]
        if any(cared[start:stop]):
            parts += [(k, at, bytes([ZERO]), b"\xff") for k, at in zeros]
        for operand, offset, part, mask in parts:
            if operand < 0 and min(part) < ZERO:
                return None
            if operand >= 0 and partial:
                shift = 8 * (move.starts[operand] + offset)
                content, bits = (int.from_bytes(each, "little") << shift for each in (part, mask))
                partial = _both(partial, (content & bits, bits))
    return partial


def _both(one: _Partial, other: _Partial) -> _Partial | None:
    is_at_odds = (one[0] ^ other[0]) & one[1] & other[1]
    return None if is_at_odds else (one[0] | other[0], one[1] | other[1])


def unified(one: Pattern, other: Pattern) -> Pattern | None:
    """What a value has to hold to serve as both."""
    pairs = [*zip(one.bytes, other.bytes, strict=True)]
    if one.register.is_scalar != other.register.is_scalar:
        return None
    if any(a != b and a != ANY != b for a, b in pairs):
        return None
    return Pattern(max(one.register, other.register), bytes(map(min, pairs)))


def rest_of_merge(register: RegisterKind, want: bytes, held: bytes) -> Pattern | None:
    """What to `or` with `held` to get `want`; None if `held` has a byte that is in the way."""
    pairs = [*zip(want[: register.size], held, strict=False)]
    if any(wanted != ANY and have not in (wanted, ZERO) for wanted, have in pairs):
        return None
    return Pattern.of(register, (ZERO if wanted == have else wanted for wanted, have in pairs))


def might_chain(frontier: Frontier, want: Pattern, lasts: Sequence[Move]) -> bool:
    """Whether a call with a constant, and then one of `lasts`, might make `want`.

    There are too many such programs to try. So this lets each byte choose by itself, which can
    only allow more, and then looks for a byte that is out of reach or is wanted for two things.
    """
    hand = [term.holds for term in frontier.hand]
    between: set[tuple[frozenset[int], ...]] = set()
    for move in (move for move in frontier.moves if move.controls):
        for operands in itertools.product(hand, repeat=len(move.operands)):
            content = move.content(operands).tolist()
            offers = [frozenset(content[place] for place in each) for each in move.sources]
            between.add((*offers, *[frozenset([ZERO])] * (len(want.bytes) - len(offers))))
    return any(
        _might_end(move, want.bytes, operands, offers, min(frontier.cuts, default=WIDEST))
        for move in lasts
        for operands in itertools.product([*hand, None], repeat=len(move.operands))
        if None in operands
        for offers in between
    )


def _might_end(
    move: Move,
    want: bytes,
    operands: Sequence[Pattern | None],
    offers: Sequence[frozenset[int]],
    cut: int,
) -> bool:
    """An operand that is None may hold any of `offers` at each byte, or zeros from `cut` up."""
    settled: dict[int, int] = {}
    for wanted, sources in zip(want, move.sources, strict=False):
        places = set()
        for operand, offset in (move.places[source] for source in sources):
            if operand < 0 or (held := operands[operand]):
                if wanted in (ANY, ZERO if operand < 0 else held and held.bytes[offset]):
                    break
            elif wanted == ANY or (wanted == ZERO and offset >= cut):
                break
            elif wanted in offers[offset]:
                places.add(offset)
        else:
            if not places or (
                len(places) == 1 and settled.setdefault(min(places), wanted) != wanted
            ):
                return False
    return True
