"""A program as the search holds it: a term, whose operands are terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vectutor.isa.family import Intrinsic
from vectutor.support.graphs import operands_first

from .moves import ANY, JUNK, WIDEST, ZERO, Move, Pattern, RegisterKind

Constant = tuple[int | None, ...]  # a number for each lane; None where any will do


class ShuffleTerm(NamedTuple):
    """A call of an intrinsic, a `cut`, a value at hand or ZEROS. Equal terms are one value."""

    holds: Pattern
    intrinsic: Intrinsic | None = None
    move: Move | None = None
    operands: tuple[ShuffleTerm, ...] = ()
    immediates: tuple[int, ...] = ()
    constants: tuple[Constant, ...] = ()  # one for each of the move's controls
    place: int = -1  # among the values at hand, or OWN_CONSTANT

    @property
    def uncut(self) -> ShuffleTerm:
        return self.operands[0].uncut if self.operands and not self.move else self


ZEROS = ShuffleTerm(Pattern(RegisterKind(WIDEST), bytes([ZERO] * WIDEST)))
OWN_CONSTANT = -2  # the place of an operand that is also the constant of the same call


def cut(term: ShuffleTerm, size: int) -> ShuffleTerm:
    """Its low bytes under zeros, which x86 gets for nothing: it casts down, and then back up."""
    low = Pattern.of(RegisterKind(size), term.holds.bytes[:size], ZERO)
    return term if low.bytes == term.holds.bytes else ShuffleTerm(low, operands=(term,))


def before_cut(want: Pattern, sizes: Sequence[int]) -> Pattern:
    """What a value has to hold, if a cut to one of these sizes may supply the zeros above."""
    for size in sizes:
        if ZERO in (above := {*want.bytes[size:]}) and above <= {ZERO, ANY}:
            return Pattern.of(RegisterKind(size), want.bytes[:size])
    return want


def cut_to_fit(term: ShuffleTerm, want: Pattern, sizes: Sequence[int]) -> ShuffleTerm:
    """Given a term that holds `before_cut(want, sizes)`, one that holds `want`."""
    if all(a == ZERO or b != ZERO for a, b in zip(term.holds.bytes, want.bytes, strict=True)):
        return term
    return cut(term, before_cut(want, sizes).register.size)


def grafted(root: ShuffleTerm, source: ShuffleTerm) -> ShuffleTerm:
    """A program of one input, with the result of `source` for that input."""
    renumbered = source.holds.bytes.ljust(ZERO) + bytes([ZERO, ANY, JUNK])
    new: dict[ShuffleTerm, ShuffleTerm] = {}
    for term in in_order([root]):
        holds = Pattern(term.holds.register, term.holds.bytes.translate(renumbered))
        own = term._replace(holds=holds, operands=tuple(new[each] for each in term.operands))
        new[term] = source if term.place == 0 else own
    return new[root]


def in_order(terms: Iterable[ShuffleTerm]) -> list[ShuffleTerm]:
    """Each term that these need, once, and after its operands."""
    return operands_first(terms, lambda term: term.operands)


def shared_constants(
    terms: Iterable[ShuffleTerm],
) -> dict[tuple[ShuffleTerm, int], list[int | None]]:
    """The register for each constant of each term. Those that can agree are the same list."""
    registers: list[tuple[object, list[int | None]]] = []
    found = {}
    for term in terms:
        for i, lanes in enumerate(term.constants):
            assert term.intrinsic and term.move
            type = term.intrinsic.prototype.parameters[term.move.controls[i]][0].type
            assert type
            kind = type.element.bits, type.lanes, len(lanes)
            for their_kind, theirs in registers:
                pairs = [*zip(lanes, theirs, strict=False)]
                if kind == their_kind and all(a == b or None in (a, b) for a, b in pairs):
                    theirs[:] = [b if a is None else a for a, b in pairs]
                    break
            else:
                registers.append((kind, theirs := [*lanes]))
            found[term, i] = theirs
    return found


def count(terms: Iterable[ShuffleTerm], constants_free: bool) -> int:
    """The calls, and unless they are free the constant registers, that some terms need."""
    needed = in_order(terms)
    calls = [term for term in needed if term.move]
    if constants_free:
        return len(calls)
    return len(calls) + len({*map(id, shared_constants(calls).values())}) + (ZEROS in needed)
