"""Whether this process is a marker, or a kernel that one has started."""

import os

MARKING = "VECTUTOR_MARKING"  # in the environment


def is_marking() -> bool:
    return MARKING in os.environ
