"""The loads and stores of a trip: which a compiler would keep in registers, and which wait."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from vectutor.core.memory import Buffer

from . import sums
from .graph import Graph, Vertex, reached_from
from .moves import LaneOf, Mover
from .sums import Sum

_FARTHEST = 16  # trips; a load that waits for an earlier store than that is not held up


class Transfer(NamedTuple):
    node: Vertex
    address: Vertex
    size: int  # in bytes
    stored: Vertex | None = None  # for a plain store, the value
    writes: bool = False

    @property
    def offset(self) -> int:
        return int(self.address.sum.get((), 0))

    @property
    def place(self) -> frozenset[tuple[object, int]]:
        return sums.variable_part(self.address.sum)

    @property
    def base(self) -> Vertex | None:
        return next((each for each in sums.unknowns(self.address.sum) if each.pointee), None)

    @property
    def is_local(self) -> bool:
        """Whether it is at a fixed place in a variable, which then needs no memory."""
        return [each.op for each in sums.unknowns(self.address.sum)] == ["local"]

    @property
    def element_bytes(self) -> int:
        """A pointer to bytes may be to anything, as malloc's is. Then the lanes have to tell."""
        base = self.base
        if base is None or base.pointee is None:
            return self.node.lane_bytes
        is_untyped = base.pointee.size == 1 and (base.op == "returned" or self.node.lane[0] == "f")
        return self.node.lane_bytes if is_untyped else base.pointee.size

    def overlaps(self, other: Transfer, shift: int = 0) -> bool:
        gap = other.offset + shift - self.offset
        return -other.size < gap < self.size and self.place == other.place

    def may_alias(self, other: Transfer) -> bool:
        """For two at different places."""
        a, b = self.base, other.base
        if a is None or b is None or a is b:
            return True
        if "local" in (a.op, b.op) or a.op == b.op == "global" or a.is_restrict or b.is_restrict:
            return False
        return not any(isinstance(x.detail, Buffer) and x.detail.is_constant for x in (a, b))


class Traffic:
    """`is_final` is for code that a compiler has been over, where every access is meant."""

    def __init__(self, graph: Graph, mover: Mover, is_final: bool) -> None:
        self.graph, self.mover, self.is_final = graph, mover, is_final
        self.loads: list[Transfer] = []
        self.stores: list[Transfer] = []
        self._known: list[Transfer] = []  # whose value is still in a register, and still right

    def address(self, parts: tuple[Vertex, ...], total: Sum) -> Vertex:
        made = self.graph.new("address", "i64", 1, parts)
        made.sum = total
        return made

    def load(self, address: Vertex, lane: str, lanes: int) -> Vertex:
        wanted = Transfer(address, address, lanes * int(lane[1:]) // 8)
        if not self.is_final and (held := self._in_registers(wanted)):
            return self.graph.view(held, lane, lanes)
        node = self.graph.new("load", lane, lanes, (address,))
        self.note(wanted._replace(node=node))
        self._known.append(wanted._replace(node=node, stored=node))
        return node

    def store(self, address: Vertex, value: Vertex) -> None:
        fields = self.mover.fields(value)
        op = f"store{len(fields)}" if len(fields) > 1 else "store"
        node = self.graph.new(op, value.lane, fields[0].lanes, (address, *fields))
        self.note(access := Transfer(node, address, value.bytes, value, writes=True))
        self._known.append(access)

    def note(self, access: Transfer) -> None:
        if not access.writes:
            access.address.operands += tuple(x.node for x in self.stores if access.overlaps(x))
            self.loads.append(access)
            return
        if access.stored and not self.is_final:
            self.stores = [each for each in self.stores if not self._hides(access, each)]
        self.stores.append(access)
        if not access.is_local:  # a variable's bytes are read from the latest store that has them
            self._known = [each for each in self._known if not _disturbs(access, each)]
        elif access.stored is None:
            self._known = [each for each in self._known if not access.overlaps(each)]

    def _hides(self, store: Transfer, earlier: Transfer) -> bool:
        """Whether a store overwrites another before anything can have read that."""
        if (
            store.offset != earlier.offset
            or store.size < earlier.size
            or store.place != earlier.place
        ):
            return False
        since = (each for each in self.loads if each.node.serial > earlier.node.serial)
        return not any(_disturbs(earlier, each) for each in since)

    def _in_registers(self, wanted: Transfer) -> Vertex | None:
        near = [each for each in self._known if wanted.overlaps(each)]
        if near and (near[-1].offset, near[-1].size) == (wanted.offset, wanted.size):
            return near[-1].stored
        if not wanted.is_local:
            return None
        held: dict[int, LaneOf] = {}
        for each in near:
            assert each.stored
            row = self.graph.view(each.stored, "i8", each.size)
            held |= {each.offset + i: LaneOf(row, i) for i in range(each.size)}
        picked = [held.get(wanted.offset + i) for i in range(wanted.size)]
        return self.mover.row(picked, "i8") if all(picked) else None

    def carry(self, steps: dict[Vertex, Sum], carried: dict[Vertex, Vertex]) -> list[Vertex]:
        """Link each load to the store of an earlier trip that it reads.

        Gives the loads that cannot be moved out of the loop, since something may store there.
        """
        for load in list(self.loads):
            stride = sums.as_number(sums.growth(load.address.sum, steps))
            if stride is None or len(load.address.operands) > 2:  # this trip stored it
                continue
            found = (
                (trips, store)
                for trips in range(1, _FARTHEST + 1 if stride else 2)
                for store in reversed(self.stores)
                if load.overlaps(store, -trips * stride)
            )
            if (nearest := next(found, None)) and _moves_evenly(load, steps, carried):
                self._link(load, *nearest, stride, carried)
        return [x.node for x in self.loads if any(_disturbs(store, x) for store in self.stores)]

    def _link(
        self,
        load: Transfer,
        trips: int,
        store: Transfer,
        stride: int,
        carried: dict[Vertex, Vertex],
    ) -> None:
        is_same = (store.offset - stride, store.size) == (load.offset, load.size)
        between = [
            x for x in self.stores if not load.node.serial < x.node.serial <= store.node.serial
        ]
        is_safe = not any(x.place != load.place and x.may_alias(load) for x in between)
        if is_same and is_safe and store.stored and load.node.op == "load" and not self.is_final:
            load.node.op, load.node.operands = "carried", ()
            load.node.name = load.base.name if load.base else ""
            carried[load.node] = store.stored
            self.loads = [each for each in self.loads if each is not load]
            return
        earlier = store.node
        for _ in range(trips):
            later = self.graph.new("carried", "i64", 1)
            later.name = load.base.name if load.base else ""
            carried[later], earlier = earlier, later
        load.address.operands += (earlier,)

    def lasting_stores(self) -> list[Vertex]:
        """A store to a variable is needed only by a load that still reads it."""
        read = {each.base for each in self.loads}
        return [x.node for x in self.stores if self.is_final or not x.is_local or x.base in read]

    def elements(self, steps: dict[Vertex, Sum] | None) -> int:
        """How many a trip reads of the array that it reads fastest, or else writes."""
        for accesses in (self.loads, self.stores):
            touched: dict[object, set[tuple[object, int]]] = defaultdict(set)
            counts = [0]
            for each in accesses:
                growth = {(): 1 << 40} if steps is None else sums.growth(each.address.sum, steps)
                if growth and not each.is_local:
                    bytes = touched[each.base]
                    bytes.update((each.place, each.offset + i) for i in range(each.size))
                    covered = min(len(bytes), abs(sums.as_number(growth) or len(bytes)))
                    counts.append(covered // each.element_bytes)
            if max(counts):
                return max(counts)
        return 0 if steps is None else self.elements(None)  # the data choose every address


def _disturbs(store: Transfer, other: Transfer) -> bool:
    return store.overlaps(other) if store.place == other.place else store.may_alias(other)


def _moves_evenly(load: Transfer, steps: dict[Vertex, Sum], carried: dict[Vertex, Vertex]) -> bool:
    """Whether the counters alone move it. Otherwise it is taken to miss the earlier stores."""
    changing = (x for x in sums.unknowns(load.address.sum) if x not in steps)
    return not any(
        (y in carried and y not in steps) or y.op == "load" for y in reached_from(changing)
    )
