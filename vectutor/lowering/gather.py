"""One view of every gather and scatter, so that each rule covers them all."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from vectutor import vector
from vectutor.core.value import Value
from vectutor.isa.vector.scaled import scaled_gather, scaled_scatter
from vectutor.support.types import Element

from .emit import apply, named, reshaped
from .match import Match, Outcome, Pattern

_PLAIN, _SCALED = (vector.gather, vector.scatter), (scaled_gather, scaled_scatter)
_LOADS = {
    "vector.gather": True,
    "vector.scatter": False,
    scaled_gather.name: True,
    scaled_scatter.name: False,
}


@dataclass(frozen=True, eq=False)
class Gather:
    """Lane i, if it is on, loads from or stores to `indices[i] * scale` bytes after `base`."""

    base: Value  # one pointer, or one for each lane
    indices: Value
    scale: int
    mask: Value
    value: Value  # the pass-through, or what is stored
    loads: bool

    @property
    def noun(self) -> str:
        return "gather" if self.loads else "scatter"

    @property
    def lanes(self) -> int:
        return self.value.type.lanes

    @property
    def stored(self) -> Element:
        """The type in memory, which `promote` leaves narrower than the lanes."""
        assert self.base.element.pointee
        return self.base.element.pointee

    def map(self, change: Callable[[Value], Value], prefix: str) -> Gather:
        """The same, with each operand that has lanes changed."""
        roles = [*(["base"] if self.base.shape else []), "indices", "mask", "value"]
        new = {role: change(getattr(self, role)) for role in roles}
        for role, value in new.items():
            named(f"{prefix}_{role.replace('value', 'fallback') if self.loads else role}", value)
        return replace(self, **new)  # type: ignore[arg-type]

    def flat(self) -> Gather:
        if len(self.value.shape) == 1:
            return self
        return self.map(lambda value: apply(vector.shape_cast, value, (self.lanes,)), "flat")

    def emit(self) -> Value | None:
        plain = self.scale == self.stored.size and self.value.element is self.stored
        gather, scatter = _PLAIN if plain else _SCALED
        where = (self.base, self.indices) if plain else (self.base, self.indices, self.scale)
        result: Value | None = (gather if self.loads else scatter)(*where, self.mask, self.value)
        return result


# It gives the loaded lanes, in any shape; or None, for a scatter; or the reason why it declines.
GatherRewrite = Callable[[Match, Gather], Value | str | None]


def on_gathers(step: GatherRewrite) -> Pattern:
    @functools.wraps(step)
    def pattern(op: Match) -> Outcome:
        if op.name not in _LOADS:
            return None
        base, indices, *scale, mask, value = op.arguments
        size = scale[0] if scale else base.element.pointee.size
        gather = Gather(base, op.folded(indices), size, op.folded(mask), value, _LOADS[op.name])
        outcome = step(op, gather)
        if isinstance(outcome, Value):
            return reshaped(outcome, value.shape)
        return outcome or ()

    return pattern
