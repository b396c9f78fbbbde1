"""Ways to make a pattern from easier ones. These find an answer to any goal, but prove nothing."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .moves import ANY, ZERO, Pattern, RegisterKind, grain_of

_BLOCK = 16  # bytes. Most x86 shuffles stay inside one


def pieces(want: Pattern, starts: Sequence[int], widest: int) -> Iterator[tuple[Pattern, ...]]:
    """Sets of patterns from which one call might make `want`. `starts` are those of the inputs."""
    content = want.bytes[: want.register.size]
    homes = {byte: byte - max(s for s in starts if s <= byte) for byte in content if byte < ZERO}
    grain = grain_of(np.array([[*content]]))
    for size in (2, 4, 8, 16):
        if size > grain or size == grain > 2:
            yield from _gathered(want, homes, size, widest)
    yield from _at_home(want, homes, widest)
    if ZERO in content:
        yield (Pattern.of(want.register, content.replace(bytes([ZERO]), bytes([ANY]))),)
    sides: list[Callable[[int, int], int]] = [
        lambda i, byte: i % 2 * (grain == 1 and len(content) > 2 * _BLOCK),
        lambda _, byte: byte - homes[byte],  # its input
        lambda i, byte: homes[byte] // _BLOCK != i // _BLOCK,
        lambda _, byte: homes[byte] // _BLOCK,
        lambda i, byte: homes[byte] != i,
        lambda i, _: i // grain % 2,
        lambda i, _: i // grain,
    ]
    for side in sides:
        labels = {i: side(i, byte) for i, byte in enumerate(content) if byte < ZERO}
        if len(kinds := sorted({*labels.values()})) > 1:
            is_low = {i: label < kinds[len(kinds) // 2] for i, label in labels.items()}
            yield from _halves(want, is_low)


def _halves(want: Pattern, is_low: dict[int, bool]) -> Iterator[tuple[Pattern, ...]]:
    """For an `or`; and for a blend, with the zeros from either side or from neither."""

    def half(low: bool, others: int, zeros: int) -> Pattern:
        content = [
            (byte if is_low[i] == low else others) if i in is_low else max(byte, zeros)
            for i, byte in enumerate(want.bytes)
        ]
        return Pattern.of(want.register, content)

    yield half(True, ZERO, ZERO), half(False, ZERO, ZERO)
    yield half(True, ANY, ZERO), half(False, ANY, ANY)
    if ZERO in want.bytes:
        yield half(True, ANY, ANY), half(False, ANY, ZERO)


def _at_home(want: Pattern, homes: dict[int, int], widest: int) -> Iterator[tuple[Pattern]]:
    """Each byte where its input has it, so that a blend brings them all into one register."""
    places = {home: byte for byte, home in homes.items()}
    if len(places) == len(homes):
        yield (Pattern.of(RegisterKind(widest), (places.get(i, ANY) for i in range(widest))),)


def _gathered(
    want: Pattern, homes: dict[int, int], size: int, widest: int
) -> Iterator[tuple[Pattern]]:
    """Each lane of `size` bytes in a block that needs it, for a lookup in each block to finish."""
    content = [ANY] * widest
    for block in range(0, want.register.size, _BLOCK):
        needed = [byte for byte in want.bytes[block : block + _BLOCK] if byte < ZERO]
        lanes = {byte // size: homes[byte] % _BLOCK // size for byte in sorted(needed)}
        if len(lanes) > _BLOCK // size:
            return
        slots = {home: lane for lane, home in lanes.items()}  # its own if it can, else any
        free = (slot for slot in range(_BLOCK // size) if slot not in slots)
        places = {lane: home if slots[home] == lane else next(free) for lane, home in lanes.items()}
        for byte in needed:
            content[block + places[byte // size] * size + byte % size] = byte
    yield (Pattern.of(want.register, content[: want.register.size]),)
