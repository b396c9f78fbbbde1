"""Where a program may give more than one outcome. q may give any, and p whichever suits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from vectutor.verify.budget import Budget

from .formula import Term, const, make, walk
from .lanes import SymbolicLane
from .rewriting import rewritten

# The bits of a "pick" may be any. A "rough" value may be the default, or others that we cannot
# list. An "unknown" one is fixed by its operands, and need not be the default.
Kind = Literal["pick", "rough", "unknown"]


class OpenChoice(NamedTuple):
    """The detail of a `choice` term, whose operands are its default and what it depends on."""

    why: str
    kind: Kind
    turn: int  # a program that comes to the same choice twice may choose twice


class Chooser:
    """Makes the choices of one run."""

    def __init__(self) -> None:
        self.turns: Counter[Term] = Counter()
        self.count = 0

    def choose(self, why: str, kind: Kind, default: Term, *operands: Term) -> Term:
        first = make("choice", default.bits, (default, *operands), OpenChoice(why, kind, 1))
        self.turns[first] += 1
        self.count += 1
        return first if kind == "unknown" else _at_turn(first, self.turns[first])


def _at_turn(choice: Term, turn: int) -> Term:
    return make("choice", choice.bits, choice.args, choice.detail._replace(turn=turn))


def choices_in(roots: Iterable[Term]) -> list[Term]:
    return [term for term in walk(roots) if term.op == "choice"]


class FirstProgram:
    """Settles p's choices: as q does where it has the same one, and else in a way of our own.

    A `loose` term is bits that the model calls undefined, though they cannot be just anything. For
    p they are taken to be defined, as whatever its formula says, which is one thing that they can.
    """

    def __init__(self, of_q: Chooser, budget: Budget) -> None:
        self._of_q = of_q.turns
        self.usual = rewritten(self._settler(lambda choice: choice.args[0]), budget)
        self._other = rewritten(self._settler(_other), budget)
        self._open = rewritten(self._settler(lambda choice: choice), budget)

    def _settler(self, settle: Callable[[Term], Term]) -> Callable[[Term], Term]:
        def settled(term: Term) -> Term:
            if term.op == "loose":
                return const(0, term.bits)
            if term.op != "choice" or term.detail.kind == "unknown":
                return term
            turns = self._of_q[_at_turn(term, 1)]
            return _at_turn(term, min(term.detail.turn, turns)) if turns else settle(term)

        return settled

    def versions(self, lanes: Sequence[SymbolicLane]) -> list[list[SymbolicLane]]:
        """What each lane may be. One that shares a choice of p's own with another has no say."""
        opened = [SymbolicLane(*map(self._open, lane)) for lane in lanes]
        own = [{x for x in choices_in(lane) if not self._of_q[_at_turn(x, 1)]} for lane in opened]
        users = Counter(choice for each in own for choice in each)
        versions = []
        for lane, left_open, choices in zip(lanes, opened, own, strict=True):
            usual, other = (SymbolicLane(*map(way, lane)) for way in (self.usual, self._other))
            has_a_say = choices and all(users[choice] == 1 for choice in choices)
            versions.append(
                list(dict.fromkeys([usual, other, left_open] if has_a_say else [usual]))
            )
        return versions


def _other(choice: Term) -> Term:
    return const(-1, choice.bits) if choice.detail.kind == "pick" else choice.args[0]
