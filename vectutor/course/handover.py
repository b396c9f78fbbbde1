"""How a student's kernel gives its answers to the marker, which trusts none of it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from vectutor.support.errors import VectutorError

if TYPE_CHECKING:
    from .exercise import Result

MARKING = "VECTUTOR_MARKING"  # set in the environment of a kernel that the marker starts
COMM_TARGET = "vectutor.answer"


def hand_over(result: Result, is_given: bool) -> None:
    """An answer `is_given` with `@vt.exercise`, and only tried with `.check`."""
    if MARKING not in os.environ:
        return
    # Unlike an output, a comm's message is not lost to %%capture or clear_output.
    from comm import create_comm

    answer = {"name": result.exercise.name, "is_given": is_given, "transcript": None}
    answer |= {"status": result.status, "reason": result.reason}
    if result.traced and result.status != "not attempted":
        try:
            answer["transcript"] = result.traced.transcript()
        except VectutorError as error:
            answer["reason"] = str(error)
    create_comm(target_name=COMM_TARGET, data=answer).close()
