"""Ways to make a pattern from easier ones. These find an answer to any goal, but prove nothing."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .moves import ANY, ZERO, Pattern, RegisterKind, grain_of

Parts = tuple[Pattern, ...]
Homes = dict[int, int]  # the offset that each wanted byte has in its own input

_BLOCK = 16  # bytes. Most x86 shuffles stay inside one


def pieces(want: Pattern, starts: Sequence[int], widest: int) -> Iterator[Parts]:
    """Sets of patterns from which one call might make `want`. `starts` are those of the inputs."""
    content = want.bytes[: want.register.size]
    homes, blend = homes_of(want, starts), blended(want, starts, widest)
    grain = grain_of(np.array([[*content]]))
    for size in (each for each in (4, 8, 16, 2, 1) if each >= grain):
        may_move = size > min(grain, 2)
        yield from _gathered(want, homes, size, may_move, lambda byte: byte)
        if blend and may_move:
            yield from _gathered(want, homes, size, may_move, homes.__getitem__)
    if blend:
        yield (blend,)
    if widest > _BLOCK:
        for size in (each for each in (8, 4) if each > grain):
            yield from _prepared(content, homes, size, widest)
    if ZERO in content:
        yield (Pattern.of(want.register, content.replace(bytes([ZERO]), bytes([ANY]))),)
    sides: list[Callable[[int, int], int]] = [
        lambda i, _: i % 2 * (grain == 1 and len(content) > 2 * _BLOCK),  # for lookups of words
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
            yield from _sides(
                want, {i: each < kinds[len(kinds) // 2] for i, each in labels.items()}
            )
    if (half := len(content) // 2) >= _BLOCK:
        yield tuple(Pattern.of(RegisterKind(half), content[at : at + half]) for at in (0, half))
    yield from _windows(content)


def by_input(want: Pattern, starts: Sequence[int]) -> Parts:
    """The bytes of the first input and those of the rest, for an `or`; nothing if it has one."""
    homes = homes_of(want, starts)
    is_first = {i: homes[byte] == byte for i, byte in enumerate(want.bytes) if byte < ZERO}
    return next(_sides(want, is_first)) if len({*is_first.values()}) > 1 else ()


def homes_of(want: Pattern, starts: Sequence[int]) -> Homes:
    return {byte: byte - max(s for s in starts if s <= byte) for byte in want.bytes if byte < ZERO}


def blended(want: Pattern, starts: Sequence[int], widest: int) -> Pattern | None:
    """Each wanted byte where its input has it; None if two would be in one place."""
    homes = homes_of(want, starts)
    places = {home: byte for byte, home in homes.items()}
    return _pattern(widest, places) if len(places) == len(homes) else None


def _pattern(size: int, places: dict[int, int]) -> Pattern:
    return Pattern.of(RegisterKind(size), (places.get(i, ANY) for i in range(size)))


def _blocks(content: bytes) -> Iterator[tuple[int, list[int]]]:
    """Where each block starts, and the bytes of the inputs that it wants."""
    for start in range(0, len(content), _BLOCK):
        yield start, sorted({byte for byte in content[start : start + _BLOCK] if byte < ZERO})


def _sides(want: Pattern, is_first: dict[int, bool]) -> Iterator[Parts]:
    """For an `or`; and for a blend, with the zeros from either side."""

    def side(first: bool, others: int, zeros: int) -> Pattern:
        content = [
            (byte if is_first[i] == first else others) if i in is_first else max(byte, zeros)
            for i, byte in enumerate(want.bytes)
        ]
        return Pattern.of(want.register, content)

    yield side(True, ZERO, ZERO), side(False, ZERO, ZERO)
    yield side(True, ANY, ZERO), side(False, ANY, ANY)
    if ZERO in want.bytes:
        yield side(True, ANY, ANY), side(False, ANY, ZERO)


def _gathered(
    want: Pattern, homes: Homes, size: int, may_move: bool, number: Callable[[int], int]
) -> Iterator[Parts]:
    """Each lane of `size` bytes in a block that needs it, for a lookup in each block to finish.

    Bytes travel together if their `number`s are in one lane.
    """
    places: dict[int, int] = {}
    room = min(_BLOCK, want.register.size) // size
    for start, needed in _blocks(want.bytes):
        lanes = {number(byte) // size: homes[byte] // size % max(room, 1) for byte in needed}
        owners = {home: lane for lane, home in lanes.items()}
        if len(lanes) > min(room, room if may_move else len(owners)):
            return
        free = (slot for slot in range(room) if slot not in owners)
        slots = {lane: home if owners[home] == lane else next(free) for lane, home in lanes.items()}
        places |= {start + slots[number(b) // size] * size + b % size: b for b in needed}
    yield (_pattern(want.register.size, places),)


def _prepared(content: bytes, homes: Homes, size: int, widest: int) -> Iterator[Parts]:
    """Each lane of the result made in the block that has its bytes, for a permute to finish."""
    lanes = [*dict.fromkeys(content[at : at + size] for at in range(0, len(content), size))]
    for apart in (False, True):  # in one register, or in one for each input
        made: dict[tuple[int, int], list[bytes]] = {}
        for lane in (each for each in lanes if min(each) < ANY):
            blocks = {(apart * (b - homes[b]), homes[b] // _BLOCK) for b in lane if b < ZERO}
            made.setdefault(blocks.pop() if blocks else (0, 0), []).append(lane)
            if blocks:
                break
        else:
            if made and max(map(len, made.values())) <= _BLOCK // size:
                parts: dict[int, dict[int, int]] = {}
                for (register, block), own in made.items():
                    parts.setdefault(register, {}).update(enumerate(b"".join(own), block * _BLOCK))
                yield tuple(_pattern(widest, places) for places in parts.values())


def _windows(content: bytes) -> Iterator[Parts]:
    """In each block, a run of the inputs that has all that it needs."""
    blocks = [(start, needed) for start, needed in _blocks(content) if needed]
    if all(needed[-1] - needed[0] < min(_BLOCK, len(content)) for _, needed in blocks):
        places = {start + byte - needed[0]: byte for start, needed in blocks for byte in needed}
        yield (_pattern(len(content), places),)
