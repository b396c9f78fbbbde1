"""An input on which two programs differ, and what each of them did with it."""

from __future__ import annotations

from dataclasses import dataclass

from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.support.errors import VectutorError


@dataclass(frozen=True, repr=False)
class Counterexample:
    """An input on which p is defined and q does something else."""

    inputs: dict[str, Vec | Buffer]  # as they were before the runs
    traces: tuple[Trace, Trace]  # of p and of q; if q failed, its trace stops there
    message: str
    error: VectutorError | None = None  # with which q failed
    place: str = ""  # "the result", "result 1", the name of a buffer, or "the output"
    lane: int | None = None  # the first that is wrong, or whose access is bad
    expected: Vec | None = None  # all the lanes of that place, from p
    actual: Vec | None = None  # and from q
    wrong: tuple[int, ...] = ()  # every lane there that is wrong

    @property
    def heading(self) -> str:
        """A title for `expected` and `actual`."""
        is_result = self.place.startswith(("the result", "result "))
        return self.place.capitalize() if is_result else f"Afterwards, {self.place}"

    @property
    def is_undefined(self) -> bool:
        """Whether q's first wrong lane is undefined, and not another number."""
        return self.actual is not None and bool(self.actual.data.undefined[self.lane])

    def __repr__(self) -> str:
        return self.message


def result_name(number: int, count: int) -> str:
    return "the result" if count == 1 else f"result {number}"
