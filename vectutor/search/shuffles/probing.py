"""Works out the moves of an intrinsic from its recipe, by trying its immediates and constants."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vectutor.isa.family import Intrinsic
from vectutor.support.types import I1, Array, Type

from .moves import ZERO, RegisterKind, kept_in_order
from .routes import Immediates, Router, register_of

MoveData = dict[str, Any]  # the fields of a Move, as JSON has them
Lanes = tuple[int | None, ...]  # a number for all the lanes of each constant; None if any will do

# Indices, a lane of all ones, and the counts by which NEON shifts right.
_CONSTANT_LANES = (*range(65), -1, *range(-8, -65, -8))
_PATIENCE = 32  # so many immediates in a row that do nothing new, and the rest are out of range
_CHECKS = 12


def derive(intrinsic: Intrinsic) -> list[MoveData]:
    """Nothing if it computes. Otherwise what it does with no constant, or with the fewest."""
    result, _, parameters = intrinsic.prototype
    types = {i: ctype.type for i, (ctype, _) in enumerate(parameters) if ctype.type}
    if any(ctype.is_pointer for ctype, _ in parameters) or not result.type or not types:
        return []
    if result.type.element is I1 or len(result.type.shape) > 1:
        return []
    scalars = [each for each in (*types.values(), result.type) if not each.shape]
    # A lane of a wider register takes two instructions to reach, though it has one name.
    if scalars and (intrinsic.width > 128 or any(each.element.is_float for each in scalars)):
        return []
    masks = [i for i, type in types.items() if type.element is I1]
    plain = _Probe(intrinsic, masks)
    if not plain.operands or all(each.is_scalar for each in plain.operands):
        return []
    if moves := [*plain.by_settings()] or [*plain.among_zeros()]:
        return moves
    if plain.ranges or len(types) <= len(masks) + 1:
        return []
    vectors = [i for i, type in types.items() if i not in masks and len(type.shape) == 1]
    alike = [i for i in reversed(vectors) if types[i].bits == result.type.bits]
    return next(filter(None, ([*_Probe(intrinsic, [*masks, i]).by_settings()] for i in alike)), [])


class _Probe(Router):
    """Each move that it gives is the data of a Move."""

    def by_settings(self) -> Iterator[MoveData]:
        """The move that it makes of any data, if it makes one."""
        cell = self._cell()
        choices = self._choices() if cell else []
        if not choices:
            return
        rows, shifts = self._by_fields(choices, cell) or self._by_value(choices)
        routes = np.array([*rows.values()])
        if not rows or not (any(shifts) or _is_of_use(routes, self.operands, self.result)):
            return
        data = self._data(routes, [*rows], shifts, cell)
        if self.controls:
            data |= {"controls": self.controls, "lanes": choices}
        if not self.controls or self._cells_are_independent(choices, next(iter(rows)), routes[0]):
            yield data
        elif not self.ranges and choices == [(1,), (0,)]:
            yield from self._keeping_order(data, routes[0], cell)

    def among_zeros(self) -> Iterator[MoveData]:
        """What `or` does where only one operand is not zero, and a pack where no lane saturates."""
        is_merge = {*self.operands} == {register_of(self.result)} and len(self.operands) > 1
        if self.controls or self.intrinsic.family.kind not in ("logic", "convert"):
            return
        places, size = np.arange(self.size), self.result.bits // 8
        whole, lane = [0] * size, self.slots[0][1].element.size
        if not self.ranges and lane > 1:
            route = self.route((), {}, is_low := places % lane < lane // 2)
            if route is not None and {*route[: self.size // 2]} == {*places[is_low]}:
                zeros = [[[] if at == ZERO else [at + lane // 2] for at in route.tolist()]]
                yield self._data(route[None, None], [()], whole, lane // 2) | {"zeros": zeros}
        if is_merge:
            routes = places.reshape(-1, size)
            owner = np.arange(size) * 5 // 3 % len(routes)  # of each byte, in no order of lanes
            owners = [(owner + k) % len(routes) for k in range(len(routes))]
            for immediates in reversed([*itertools.product(*self.ranges)]):
                wanted = [routes[each, np.arange(size)] for each in owners]
                found = (self.route(immediates, {}, np.isin(places, each)) for each in wanted)
                if all(map(np.array_equal, found, wanted)):  # type: ignore[arg-type]
                    zeros = [np.delete(routes, k, 0).T.tolist() for k in range(len(routes))]
                    yield self._data(routes[None], [immediates], whole, 1) | {"zeros": zeros}
                    return

    def _data(
        self, routes: Array, immediates: list[Immediates], shifts: list[int], cell: int
    ) -> MoveData:
        result = register_of(self.result)
        if result.is_scalar and (routes[..., -1] == ZERO).all():  # so C widens it with zeros
            routes = np.pad(routes, [(0, 0), (0, 0), (0, 8 - result.size)], constant_values=ZERO)
            result, shifts, cell = RegisterKind(8, True), [*shifts, *shifts[-1:] * 8][:8], 8
        return {
            "operands": self.operands,
            "result": result,
            "routes": [[bytes(route).hex() for route in row] for row in routes.tolist()],
            "immediates": immediates,
            "shifts": shifts,
            "cell": cell,
        }

    def _cell(self) -> int:
        """The bytes of the result that one lane of each constant governs; 0 if they disagree."""
        elements = [self.types[i].element for i in self.controls]
        sizes = {(self.result.element if each is I1 else each).size for each in elements}
        return 0 if len(sizes) > 1 else min(sizes, default=self.result.bits // 8)

    def _choices(self) -> list[Lanes]:
        masks = [i for i in self.controls if self.types[i].element is I1]
        if len(masks) == len(self.controls):
            return [*itertools.product((1, 0), repeat=len(masks))]
        on, found = (1,) * len(masks), dict[bytes, int]()
        for number in _CONSTANT_LANES:
            route = self._even_route((), (*on, number))
            if route is None and number == 0:
                return []
            # For "nothing", people write all ones, and not the first index that is out of range.
            if route is not None and (number == -1 and (route == ZERO).all()):
                found[route.tobytes()] = number
            elif route is not None:
                found.setdefault(route.tobytes(), number)
        off: list[Lanes] = [(0, None)] if masks else []
        return [*((*on, number) for number in found.values()), *off] if len(found) > 1 else []

    def _even_route(self, immediates: Immediates, lanes: Lanes) -> Array | None:
        constants = {i: np.array(lane or 0) for i, lane in zip(self.controls, lanes, strict=True)}
        return self.route(immediates, constants)

    def _row(self, immediates: Immediates, choices: list[Lanes]) -> Array | None:
        routes = []
        for lanes in choices:
            if (route := self._even_route(immediates, lanes)) is None:
                return None
            routes.append(route)
        return np.array(routes)

    def _by_value(self, choices: list[Lanes]) -> tuple[dict[Immediates, Array], list[int]]:
        """A row for each immediate that does something new."""
        found: dict[bytes, tuple[Immediates, Array]] = {}
        idle = 0
        for immediates in itertools.product(*self.ranges):
            row, idle = self._row(immediates, choices), idle + 1
            if row is not None and row.tobytes() not in found:
                found[row.tobytes()], idle = (immediates, row), 0
            if idle > _PATIENCE or not (found or self.is_watched):
                break
        return dict(found.values()), [0] * (self.result.bits // 8)

    def _by_fields(
        self, choices: list[Lanes], cell: int
    ) -> tuple[dict[Immediates, Array], list[int]] | None:
        """A row for each value of a bit field, if each byte heeds just one field."""
        if len(self.ranges) != 1 or (first := self._row((self.ranges[0][0],), choices)) is None:
            return None
        bits, size = len(self.ranges[0]).bit_length() - 1, first.shape[1]
        if self.ranges[0] != range(1 << bits):
            return None
        for width in (each for each in (1, 2, 4) if each < bits and bits % each == 0):
            fields, shifts = range(0, bits, width), np.zeros(size, np.int64)
            routes = np.array([first] * (1 << width))
            for shift, number in itertools.product(fields, range(1, 1 << width)):
                if (row := self._row((number << shift,), choices)) is None:
                    return None
                changed = (row != first).any(axis=0)
                shifts[changed], routes[number][:, changed] = shift, row[:, changed]
            chance = random.Random(bits)
            checks = [int(chance.random() * (1 << bits)) for _ in range(_CHECKS)]
            is_whole = not self.controls or (shifts == shifts[::cell].repeat(cell)).all()
            if is_whole and all(
                np.array_equal(
                    self._row((number,), choices),  # type: ignore[arg-type]
                    routes[(number >> shifts) % (1 << width), :, np.arange(size)].T,
                )
                for number in [*checks, *(1 << bit for bit in range(bits)), (1 << bits) - 1]
            ):
                return {(number,): row for number, row in enumerate(routes)}, shifts.tolist()
        return None

    def _cells_are_independent(
        self, choices: list[Lanes], immediates: Immediates, row: Array
    ) -> bool:
        chance, size, cell = random.Random(0), row.shape[1], self._cell()
        numbers = np.array([[lane or 0 for lane in lanes] for lanes in choices])
        for _ in range(_CHECKS):
            picks = np.array([int(chance.random() * len(choices)) for _ in range(size // cell)])
            route = self.route(immediates, dict(zip(self.controls, numbers[picks].T, strict=True)))
            if route is None or (route != row[picks.repeat(cell), np.arange(size)]).any():
                return False
        return True

    def _keeping_order(self, data: MoveData, row: Array, cell: int) -> Iterator[MoveData]:
        """A compress or an expand. Choice j takes lane j, where it could; the last takes none."""
        on, off = row.reshape(2, -1, cell)
        count, chance = len(on), random.Random(0)
        masks = np.array([[chance.random() < 0.5 for _ in on] for _ in range(_CHECKS)])
        routes = [self.route((), {self.controls[0]: mask}) for mask in masks]
        for order, reaches in (("compress", np.greater_equal), ("expand", np.less_equal)):
            taken = kept_in_order(order, masks)
            expected = np.where(taken[..., None] < 0, off, on[taken]).reshape(len(masks), -1)
            if all(map(np.array_equal, routes, expected)):  # type: ignore[arg-type]
                can = reaches.outer(np.arange(count), np.arange(count))
                choices = np.array([*np.where(can[..., None], on[:, None], off), off])
                own = self._data(choices.reshape(1, count + 1, -1), [()], data["shifts"], cell)
                yield own | {"controls": self.controls, "order": order}


def _is_of_use(routes: Array, operands: Sequence[RegisterKind], result: Type) -> bool:
    """Not if each route gives zeros, or just what a cast of one operand would."""
    starts = np.cumsum([0, *(each.size for each in operands)])[:-1]
    size = routes.shape[2]
    alike = [s for s, each in zip(starts, operands, strict=True) if each.size >= size]
    casts = [np.arange(size) + start for start in alike if result.shape]
    idle = {each.astype(np.int64).tobytes() for each in (*casts, np.full(size, ZERO))}
    rows = ({route.astype(np.int64).tobytes() for route in row} for row in routes)
    return any(len(row) > 1 or not row <= idle for row in rows)
