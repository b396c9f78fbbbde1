"""Tells where bytes go by watching them, for code that moves them by arithmetic, as a shift does.

A route found so is a guess until a program that relies on it is proved, as each answer is.
"""

import random
from collections.abc import Callable, Iterator

import numpy as np

from vectutor.support.types import Array

from .moves import ANY, JUNK, ZERO

_RANDOM_SAMPLES = 4


def watched_route(run: Callable[[Array], Array], live: Array, all_or_none: bool = False) -> Array:
    """Which byte of the input each byte of the output is; JUNK where it is none of them.

    `run` takes bytes and gives bytes, with -1 for one that is undefined. Input bytes that are not
    `live` are held at zero. With `all_or_none`, it stops at the first JUNK.
    """
    samples = _samples(len(live))
    first = next(samples) * live
    places = np.full(257, JUNK)
    places[first] = np.arange(len(first))
    places[0], places[-1] = ZERO, ANY
    route: Array = places[run(first)]
    while not (all_or_none and JUNK in route) and (sample := next(samples, None)) is not None:
        expected = np.zeros(256, np.int64)
        expected[: len(live)], expected[ANY] = sample * live, -1
        route[run(sample * live) != expected[route]] = JUNK
    return route


def _samples(size: int) -> Iterator[Array]:
    """Bytes that all differ; then ones, which make NaNs and saturate; small numbers; any."""
    chance = random.Random(size)
    yield np.array(sorted(range(1, 256), key=lambda _: chance.random())[:size], np.uint8)
    yield np.full(size, 255, np.uint8)
    yield np.resize(np.array([3, 0, 0, 0, 0, 0, 0, 0], np.uint8), size)
    for _ in range(_RANDOM_SAMPLES):
        yield np.array([int(256 * chance.random()) for _ in range(size)], np.uint8)
