"""A loop that Python code can be traced through, however many trips it makes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any

from vectutor.core.memory import Buffer
from vectutor.core.recipe import as_tuple
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec, constant
from vectutor.support.caller import Caller
from vectutor.support.errors import VectutorError
from vectutor.support.type_checks import Positive, accept, bind
from vectutor.support.types import I1, I32

from .program import Block, Edge
from .tracer import CARRY_IT, StandIn, Tracer, parameter_names

Trip = Callable[..., Any]


def loop(n: Any, step: int, trip: Trip, *start: Any) -> Any:
    """Call `trip(i, *carried)` for i = 0, step, 2 × step..., while `step` of `n` elements are left.

    The first trip gets `start`, and each other one what the trip before returned. The result is
    what the last one returned: a value, a tuple of them, or None. Under `vt.program`, an `n` that
    is an argument gives a Program with a loop in it, in which one trip stands for them all.
    """
    step = accept(step, Positive, "vt.loop", "step")
    bind(accept(trip, Callable, "vt.loop", "trip"), (0, *start), {})
    carried = tuple(map(_as_value, start))
    count = n if isinstance(n, Value) else constant(accept(n, int, "vt.loop", "n"), I32)
    if count.shape or not count.element.is_integer or count.element is I1:
        raise VectutorError(f"vt.loop wants one whole number for n, and got {count.type}.")
    tracer = current_recorder.get()
    if isinstance(count, Vec):
        for i in range(0, int(count) - step + 1, step):
            carried = _one_trip(trip, constant(i, count.element), _shapeless(carried))
        carried = _shapeless(carried)
    elif isinstance(tracer, Tracer):
        names = Caller().result_names(len(carried), as_tuple=len(carried) > 1)
        carried = _traced(tracer, count, step, trip, carried, names)
    else:
        raise VectutorError("vt.loop takes an n that is not known only under vt.program.")
    return carried if len(carried) > 1 else next(iter(carried), None)


def _as_value(given: Any) -> Value:
    if not isinstance(given, Value | Buffer):
        return constant(given, None)
    if len(given.extent or ()) > 1:
        raise VectutorError(
            "vt.loop carries a buffer as a pointer, which has no rows. Use the buffer in the trip "
            "without carrying it, or carry buffer + 0."
        )
    return given.pointer if isinstance(given, Buffer) else given


def _shapeless(carried: Sequence[Value]) -> tuple[Value, ...]:
    """A traced loop cannot tell that a pointer is still at the start of its buffer."""
    return tuple(value + 0 if value.extent else value for value in carried)


def _one_trip(trip: Trip, index: Value, carried: Sequence[Value]) -> tuple[Value, ...]:
    returned = as_tuple(trip(index, *carried))
    wanted, got = _in_words(carried), _in_words(returned)
    if got != wanted:
        raise VectutorError(
            f"A trip has to return what it carries to the next one: {wanted}. It returned {got}."
        )
    return returned


def _in_words(things: Sequence[object]) -> str:
    kinds = (str(x.type) if isinstance(x, Value) else f"a {type(x).__name__}" for x in things)
    return ", ".join(kinds) or "nothing"


def _traced(
    tracer: Tracer,
    count: Value,
    step: int,
    trip: Trip,
    start: Sequence[Value],
    result_names: Sequence[str | None],
) -> tuple[Value, ...]:
    if step > count.element.highest:
        raise VectutorError(f"A step of {step} is too large for n, which is {count.type}.")
    first = constant(0, count.element), *start
    names = parameter_names(bind(trip, first, {}))
    header = Block([StandIn(value.type, name) for value, name in zip(first, names, strict=True)])
    body, after = Block(), Block([*map(StandIn, [value.type for value in start], result_names)])
    index, *carried = header.inputs
    tracer.jump(header, *first)
    tracer.enter(header)
    with _bookkeeping(tracer):  # i + step might wrap, and n - i cannot
        has_more = index < count if step == 1 else count - index >= step
    tracer.branch(has_more, Edge(body), Edge(after, tuple(carried)))

    def one_trip() -> None:
        returned = _one_trip(trip, index, carried)
        with _bookkeeping(tracer):
            following = index + step
        following.name = index.name
        tracer.jump(header, following, *returned)

    before = _variables(trip)
    tracer.repeat(header, body, one_trip)
    for name, now in _variables(trip).items():
        if [*map(id, now)] != [*map(id, before.get(name, ()))]:
            raise VectutorError(f"A trip of vt.loop changes {name}. {CARRY_IT}")
    tracer.enter(after)
    return tuple(after.inputs)


def _variables(trip: Trip) -> dict[str, list[object]]:
    """What the Python variables that it can see hold now, with the items of lists and dicts."""
    if not isinstance(trip, FunctionType):
        return {}
    code = trip.__code__
    seen = {name: trip.__globals__[name] for name in code.co_names if name in trip.__globals__}
    for name, cell in zip(code.co_freevars, trip.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            seen[name] = cell.cell_contents
    return {
        name: [x, *(x.values() if isinstance(x, dict) else x if isinstance(x, list) else ())]
        for name, x in seen.items()
    }


@contextmanager
def _bookkeeping(tracer: Tracer) -> Iterator[None]:
    """Ops that the user did not write take no name from their code, and are not shown."""
    tracer.reads_python, tracer.marks = False, {"quiet": True}
    try:
        yield
    finally:
        tracer.reads_python, tracer.marks = True, {}
