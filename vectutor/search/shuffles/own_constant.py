"""A lookup in two tables can take its zeros from its own indices, which saves a constant."""

import numpy as np

from vectutor.support.types import I1, Type

from .frontier import Effort, Frontier
from .matching import call
from .moves import JUNK, ZERO, Move, Pattern
from .routes import bytes_of, lanes_as_data, register_of
from .terms import OWN_CONSTANT, ZEROS, ShuffleTerm


def with_own_constant(frontier: Frontier, want: Pattern) -> ShuffleTerm | None:
    """One call that has its one constant for an operand too, in place of a register of zeros."""
    moves = [move for move in frontier.moves if _constant_type(frontier, move)]
    for move, ways in frontier.last_calls(want, moves, [*frontier.hand, ZEROS], {}, Effort()):
        for operands in (each for each in ways if ZEROS in each):
            held = _zeros_of_constant(frontier, frontier.call(move, want, operands))
            own = ShuffleTerm(held, place=OWN_CONSTANT)
            operands = [own if each == ZEROS else each for each in operands]
            # Pointing at the zeros changes the constant, which may then have lost one.
            if found := call(frontier.moves[move], move, want.bytes, operands):
                now = _zeros_of_constant(frontier, found)
                if all(a >= b for a, b in zip(held.bytes, now.bytes, strict=True)):
                    return found
    return None


def _constant_type(frontier: Frontier, move: Move) -> Type | None:
    """That of its constant, if it has just one, and that is like its operands."""
    parameters = frontier.moves[move].prototype.parameters
    type = parameters[move.controls[0]][0].type if len(move.controls) == 1 else None
    is_alike = type and type.element is not I1 and {*move.operands} == {register_of(type)}
    return type if is_alike else None


def _zeros_of_constant(frontier: Frontier, term: ShuffleTerm) -> Pattern:
    type = term.move and _constant_type(frontier, term.move)
    assert type
    content = bytes_of(lanes_as_data(np.array([lane or 0 for lane in term.constants[0]]), type))
    return Pattern.of(register_of(type), np.where(content, JUNK, ZERO).tolist(), ZERO)
