"""Which buffers a traced function may have stored to, and so can no longer read as numbers."""

from collections.abc import Sequence

from vectutor.core.access import SCATTER
from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer
from vectutor.core.op import Op
from vectutor.core.value import Value, Vec


class StoreTracker:
    """Follows pointers from op to op, so that a question costs the same however many there are."""

    def __init__(self) -> None:
        self.stored_to: set[Buffer] = set()
        self._owners: dict[Value, set[Buffer]] = {}  # what each pointer may point into
        self._seen: set[Buffer] = set()

    def add_input(self, value: Value, owners: Sequence[Buffer]) -> None:
        self._owners[value] = set(owners)
        self._seen.update(owners)

    def lose_track_of(self, values: Sequence[Value]) -> None:
        """For what a jump passes on. A pointer of unknown origin may then be any of these."""
        for value in values:
            self._seen.update(owners_of(value) if isinstance(value, Vec) else ())

    def add(self, op: Op) -> None:
        pointers = [operand for operand in op.operands if operand.element.pointee]
        if not pointers:
            return
        reached: set[Buffer] = set()
        for pointer in pointers:
            known = self._owners.get(pointer, ())
            reached.update(owners_of(pointer) if isinstance(pointer, Vec) else known)
        self._seen |= reached
        reached = reached or self._seen  # a pointer that was made from a number
        self._owners |= {result: reached for result in op.results if result.element.pointee}
        if any(node.primitive is SCATTER for node in op.recipe.nodes):
            self.stored_to |= reached
