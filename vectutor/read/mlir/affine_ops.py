"""The loops, loads and stores of the affine dialect."""

import functools
from collections.abc import Callable, Sequence

from lark import Token

from vectutor.core.instruction import Instruction
from vectutor.core.operators import BY_NAME
from vectutor.core.value import Value
from vectutor.isa.vector import runtime
from vectutor.isa.vector.signless import ON_INTEGERS
from vectutor.support.errors import VectutorError

from . import affine
from .attributes import read_map
from .control_ops import for_loop, loop_nest
from .memory_ops import load, store, want_element
from .memref import Index, SsaValue, add, as_index, as_value, multiply
from .statement import OpResults, Statement, reads
from .syntax import Group, Item, cut, groups, separated, tokens


def _computed(instruction: Instruction[Value]) -> Callable[[Index, Index], Index]:
    return lambda a, b: instruction(as_value(a), as_value(b))


def _division(instruction: Instruction[Value]) -> Callable[[Index, Index], Index]:
    def divide(a: Index, b: Index) -> Index:
        if isinstance(b, Value) or b < 1:
            runtime.check(as_value(b) > 0, "an affine map may divide only by a positive number")
        return _computed(instruction)(a, b)

    return divide


_OPERATORS: dict[str, Callable[[Index, Index], Index]] = {
    "+": add,
    "-": lambda a, b: add(a, multiply(b, -1)),
    "*": multiply,
    "floordiv": _division(BY_NAME["floordiv"]),
    "ceildiv": _division(ON_INTEGERS["arith.ceildivsi"]),
    "mod": _division(BY_NAME["mod"]),
}
_EXTREMES = {name: _computed(ON_INTEGERS[f"arith.{name}si"]) for name in ("min", "max")}


def _evaluate(s: Statement, postfix: affine.Expression, bound: dict[str, Index]) -> Index:
    def lookup(name: str) -> Index:
        if isinstance(name, Token) and name.type == "VALUE":
            return as_index(s.ssa_value(name))
        if name not in bound:
            raise VectutorError(f"{name} is not a dimension or a symbol of this map.")
        return bound[name]

    return affine.evaluate(postfix, lookup, _OPERATORS)


def _expressions(s: Statement, items: Sequence[Item]) -> list[Index]:
    return [_evaluate(s, affine.expression(part), {}) for part in separated(items)]


def _apply(s: Statement, items: Sequence[Item], extreme: str) -> Value:
    """`#map(%i)[%n]`, or the least or greatest of its results if it has several."""
    lists = [*groups(items, "("), *groups(items, "[")]
    written = [item for item in items if not any(item is each for each in lists)]
    mapping = read_map(written, s.aliases)
    inputs = [as_index(ssa_value) for each in lists for ssa_value in s.ssa_values(each.items)]
    if len(inputs) != len(mapping.inputs) or not mapping.results:
        raise VectutorError(f"This map needs {len(mapping.inputs)} operands, and a result.")
    bound = dict(zip(mapping.inputs, inputs, strict=True))
    results = [_evaluate(s, result, bound) for result in mapping.results]
    return as_value(functools.reduce(_EXTREMES[extreme], results))


@reads("affine.apply", "affine.min", "affine.max", keywords="affine_map")
def _apply_op(s: Statement) -> Value:
    return _apply(s, s.head, "min" if s.name == "affine.min" else "max")


def _bound(s: Statement, items: list[Item], extreme: str) -> Value:
    if any(isinstance(item, Group) for item in items) or tokens(items, "ALIAS"):
        return _apply(s, items[items[:1] == [extreme] :], extreme)
    return as_value(s.index(items))


@reads("affine.for", keywords="to step iter_args min max affine_map")
def _for(s: Statement) -> list[SsaValue]:
    heading = cut(cut(s.head, "iter_args")[0], s.region())[0]
    (start, rest) = cut(cut(heading, "=")[1], "to")
    stop, step = cut(rest, "step")
    bounds = _bound(s, start, "max"), _bound(s, stop, "min"), as_value(s.index(step) if step else 1)
    return for_loop(s, bounds, "affine.yield")


@reads("affine.parallel", keywords="to step")
def _parallel(s: Statement) -> None:
    starts, stops = (_expressions(s, s.bracketed("(", which)) for which in (1, 2))
    steps = s.indices(3, "(") if "step" in s.head else [1] * len(starts)
    loop_nest(s, [list(map(as_value, each)) for each in (starts, stops, steps)], "affine.yield")


@reads("affine.load", "affine.vector_load")
def _load(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    type = memref.type.element.type if s.name == "affine.load" else s.result
    return load(s, memref, _expressions(s, s.bracketed()), type.shape)


@reads("affine.store", "affine.vector_store")
def _store(s: Statement) -> None:
    value, memref = s.operands("vm")
    if s.name == "affine.store":
        want_element(s, value, memref)
    store(s, value, memref, _expressions(s, s.bracketed()))
