"""How a student's kernel gives its answers to the marker, which trusts none of it."""

import os

from .transcript import Json

COMM_TARGET = "vectutor.answer"


def is_validating() -> bool:
    """Whether nbgrader's Validate is running the notebook."""
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def send(answer: Json) -> None:
    """Unlike an output, a comm's message is not lost to %%capture or clear_output."""
    from comm import create_comm

    create_comm(target_name=COMM_TARGET, data=answer).close()
