"""Python source as it is being written. It holds only numbers and names of our own making."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from vectutor.core.value import Vec
from vectutor.support.site import Site

from .lanes import NOT_ORDINARY, NotOrdinaryError, Opaque, from_data

_CALL_WORK = 15


class Namespace(dict[str, Any]):
    """The globals of the code, and the maker of its names."""

    def __init__(self, given: dict[str, Any]) -> None:
        super().__init__(given, NOT_ORDINARY=NOT_ORDINARY, Opaque=Opaque)
        self["NotOrdinaryError"] = NotOrdinaryError
        self._numbers = itertools.count()

    def variables(self, count: int) -> list[str]:
        return [f"v{next(self._numbers)}" for _ in range(count)]

    def bound(self, thing: object) -> str:
        self[name := f"k{next(self._numbers)}"] = thing
        return name

    def literal(self, lane: Any) -> str:
        is_written = type(lane) is not Opaque and math.isfinite(lane)
        return f"({lane!r})" if is_written else self.bound(lane)


class OpSource:
    """The lines of one op."""

    def __init__(self, namespace: Namespace, site: Site | None) -> None:
        self._namespace, self.bound, self.site = namespace, namespace.bound, site
        self.lines: list[str] = []
        self.work = 0  # in lines, of which a call counts as several
        self._unclaimed: set[str] = set()  # the variables that they set, and that are no result
        self._known: dict[str, str] = {}
        self._has_changed = False

    def do(self, line: str) -> None:
        if self._has_changed:  # if this line raised, the recipe would make the change again
            raise NotOrdinaryError
        self.lines.append(line)
        self.work += 1

    def constant(self, value: Vec) -> list[str]:
        return [*map(self._namespace.literal, from_data(value.element, value.data))]

    def change(self, line: str) -> None:
        """A line that changes memory, or else raises with nothing changed."""
        self.do(line)
        self._has_changed, self.work = True, self.work + _CALL_WORK

    def let(self, expression: str, shared: bool = True) -> str:
        """A variable that holds it. If `shared`, the same text always has the same value."""
        if not shared or expression not in self._known:
            (self._known[expression],) = self._new(1)
            self.do(f"{self._known[expression]} = {expression}")
        return self._known[expression]

    def let_each(self, expression: str, count: int) -> list[str]:
        self.do(f"{listed(names := self._new(count))} = {expression}")
        self.work += _CALL_WORK
        return names

    def owned(self, lanes: Sequence[str]) -> list[str]:
        """The lanes in variables that nothing else has, which the recipe can set in their place."""
        names = []
        for lane in lanes:
            if lane not in self._unclaimed:
                self.lines.append(f"{(own := self._new(1)[0])} = {lane}")
            names.append(lane if lane in self._unclaimed else own)
            self._unclaimed.remove(names[-1])
        return names

    def require_not(self, condition: str) -> None:
        self.do(f"if {condition}: raise NotOrdinaryError")

    def _new(self, count: int) -> list[str]:
        self._unclaimed.update(names := self._namespace.variables(count))
        return names


def listed(names: Sequence[str]) -> str:
    """As a tuple, which can be read or assigned to."""
    return f"({''.join(f'{name}, ' for name in names)})"
