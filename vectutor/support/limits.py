"""How large an input may be. Raise one by assignment: `vt.limits.steps = 1_000_000`."""

import sys
import time
from dataclasses import dataclass, fields
from typing import Annotated

from .errors import LimitError, UnknownNameError, did_you_mean
from .type_checks import accept

_MOST_COUNT = sys.maxsize // 2  # so that one past a limit is still an index
_MOST_SECONDS = 1_000_000  # the timers of subprocess and Z3 overflow soon after
# The CPU time of this thread. A browser keeps none, and is slower, so it counts part of the clock.
cpu_seconds = getattr(time, "thread_time", lambda: time.monotonic() / 3)


@dataclass(slots=True)
class Limits:
    """Sizes past which input is refused, so that a slip cannot take the kernel down."""

    lanes: int = 65_536
    buffer_bytes: int = 64 << 20
    steps: int = 100_000
    loop_steps: int = 5_000  # after which a loop's trips are not recorded
    recorded_bytes: int = 512 << 20
    call_depth: int = 1_000
    exported_steps: int = 1_000  # in one .html, .gif or .pdf file
    answer_seconds: float = 5  # to run the answer to an exercise, and again to prove it
    source_characters: int = 2_000_000
    nested_brackets: int = 100
    compile_seconds: float = 60
    benchmark_seconds: float = 10  # to time one program at one size
    benchmark_bytes: int = 1 << 30

    def __setattr__(self, name: str, value: object) -> None:
        """A bad limit is refused here, and not by whatever next meets it."""
        types = {field.name: field.type for field in fields(self)}
        if name not in types:
            raise UnknownNameError(f"There is no limit {name}.{did_you_mean(name, types)}")
        amount = accept(value, Annotated[float, 0], "vt.limits", name)
        # Counts are often written as 1e6, and no limit at all as infinity.
        amount = min(amount, _MOST_COUNT if types[name] is int else _MOST_SECONDS)
        object.__setattr__(self, name, int(amount) if types[name] is int else amount)

    def check(self, name: str, amount: int, what: str, advice: str = "") -> None:
        """Refuse `amount` if it is past the limit `name`; `what` starts the message."""
        limit = getattr(self, name)
        if amount > limit:
            raise LimitError(
                f"{what} is past the limit of {limit:,} {name.replace('_', ' ')}. To raise it, set "
                f"vt.limits.{name}, or give the command --limit {name}=N. {advice}".strip()
            )


limits = Limits()
