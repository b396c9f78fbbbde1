"""Keeping the output that settles a prediction behind a click, until there is a guess."""

from vectutor.support.type_checks import type_checked
from vectutor.widgets.curtain import hide_rest_of_cell

from .registry import exercises

_wants_guesses = True


@type_checked
def after_guess(prediction: str | None = None) -> None:
    """Put what the rest of this cell shows behind a button, unless `prediction` has an answer.

    With no name, the question is one in the text, and the button is always there.
    """
    if prediction is None:
        advice = "Make up your mind before you look."
    elif exercises._latest.get(exercises[prediction].name) in ("passed", "failed"):
        return
    else:
        advice = f"Make your guess at `{prediction}` first, and then run this cell again."
    if _wants_guesses:
        hide_rest_of_cell(advice)


def without_guessing() -> None:
    """From now on, `after_guess` hides nothing: for a solved notebook, or a handout."""
    global _wants_guesses
    _wants_guesses = False
