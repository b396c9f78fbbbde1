"""The func, cf and scf dialects. Structured loops and branches are read into blocks."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from lark import Token

from vectutor.core.value import Value
from vectutor.ir.program import Edge, Jump
from vectutor.isa.vector import runtime
from vectutor.isa.vector.signless import CMPI
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Type

from . import syntax
from .memref import Memref, SsaValue, as_value, from_parts, part_types, to_parts
from .statement import OpResults, Statement, reads
from .symbols import has_body, symbol
from .syntax import Group, Item, MlirRegion, cut, groups, integer, separated, spell, tokens
from .types import DeclaredType, ValueType, read_types

_MARKS = {f"print{name.title()}": text for name, text in runtime.PUNCTUATION.items()}


@reads("func.return", "scf.yield", "affine.yield", "scf.reduce")
def _leave(s: Statement) -> None:
    if groups(s.head, "("):
        raise VectutorError(f"{s.name} is not supported with values in brackets.")
    if s.name == "scf.reduce":  # with nothing to reduce, it only ends a loop's body
        s.name = "scf.yield"
    s.function.leave(s, s.ssa_values(s.head))


@reads("func.call")
def _call(s: Statement) -> OpResults:
    name, operands, unit = symbol(s.head), s.ssa_values(s.bracketed("(")), s.function.unit
    if not (name in unit.symbols and has_body(unit.symbols[name])) and _print(name, operands):
        return None
    callee = unit.callee(name)
    inputs, program = to_parts(operands, callee.parameters), callee.reader.builder.program
    call = s.function.builder.call(program, inputs, part_types(callee.results))
    return from_parts(call.results, callee.results)


def _print(name: str, operands: list[SsaValue]) -> bool:
    """Model the printing functions of mlir-runner's libraries; False for any other."""
    match operands:
        case [] if name in _MARKS:
            runtime.print_text(_MARKS[name])
        case [Value() as v] if re.fullmatch(r"print([IU]64|F32|F64|B?F16)", name):
            runtime.print_lanes(v, "no_punctuation", name == "printU64")
        case [Memref() as m] if re.fullmatch(r"printMemref(I32|I64|F32|F64|B?F16)", name):
            runtime.print_memref(m.pointer, [m.offset], m.sizes, m.strides)
        case _:
            return False
    return True


def _edge(s: Statement, items: Sequence[Item]) -> Edge:
    match items:
        case [Token("BLOCK", _) as label]:
            return s.function.edge(label, [])
        case [Token("BLOCK", _) as label, Group("(", inner)]:
            return s.function.edge(label, s.ssa_values(inner))
    raise VectutorError(f"Expected a block to jump to, and found `{spell(items)}`.")


def _jump(s: Statement, edges: Sequence[Edge], selector: Any = None, cases: Any = ()) -> None:
    builder = s.function.builder
    builder.block.end = Jump(tuple(edges), selector, tuple(cases), builder.site)
    s.function.has_ended = True


def _truth(s: Statement, items: Sequence[Item]) -> Value:
    values = s.values(items)[:1]
    if not values or values[0].type != Type(I1):
        raise VectutorError(f"{s.name} needs an i1 as its condition.")
    return values[0]


def _cases(selector: Value, numbers: Sequence[Sequence[Item]]) -> list[int]:
    if selector.shape or not selector.element.is_integer:
        raise VectutorError(f"A switch chooses by one integer, not by {selector.type}.")
    return [integer(spell(number)) % (1 << selector.element.bits) for number in numbers]


@reads("cf.br")
def _branch(s: Statement) -> None:
    _jump(s, [_edge(s, s.head)])


@reads("cf.cond_br")
def _conditional_branch(s: Statement) -> None:
    parts = separated(s.head)
    if len(parts) != 3:
        raise VectutorError("cf.cond_br takes a condition and two blocks.")
    _jump(s, [_edge(s, part) for part in parts[1:]], _truth(s, parts[0]), [1])


@reads("cf.switch")
def _switch(s: Statement) -> None:
    (selector,), (s.signature, table) = s.operands("v"), cut(s.signature, ",")
    rows = [cut(row, ":") for group in groups(table, "[") for row in separated(group.items)]
    if not rows or rows[0][0] != ["default"]:
        raise VectutorError("cf.switch needs a list of cases that starts with the default.")
    edges = [_edge(s, target) for _, target in (*rows[1:], rows[0])]
    _jump(s, edges, selector, _cases(selector, [number for number, _ in rows[1:]]))


@reads("cf.assert")
def _assert(s: Statement) -> None:
    runtime.check(_truth(s, s.head), "".join(map(syntax.string, tokens(s.head, "STRING"))))


def result_types(s: Statement) -> list[DeclaredType]:
    """The types after the arrow, as in `-> (f32, i32) {…}`."""
    return read_types(cut(s.head, "->")[1][:1], s.aliases)


def _choose(
    s: Statement, regions: list[MlirRegion], selector: Value | None, cases: Any
) -> list[SsaValue]:
    """Run one of the regions, and go on with what it yields."""
    function, types = s.function, result_types(s)
    arms, after = [function.new_block() for _ in regions], function.new_block(types)
    _jump(s, list(map(Edge, arms)), selector, cases)

    def leave(_: Statement, ssa_values: list[SsaValue]) -> None:
        function.builder.jump(after, *to_parts(ssa_values, types))

    for arm, region in zip(arms, regions, strict=True):
        function.enter(arm)
        function.region(region, [], [], "scf.yield", leave)
    return function.enter(after, types)


@reads("scf.if", keywords="else")
def _if(s: Statement) -> list[SsaValue]:
    otherwise = s.region(1) if "else" in s.items else MlirRegion([])
    return _choose(s, [s.region(), otherwise], _truth(s, s.head), [1])


@reads("scf.execute_region")
def _execute_region(s: Statement) -> list[SsaValue]:
    return _choose(s, [s.region()], None, [])


@reads("scf.index_switch", keywords="case default")
def _index_switch(s: Statement) -> list[SsaValue]:
    (selector,) = s.operands("v")
    numbers = [case[:-1] for case in separated(cut(s.head, "default")[0], "case")[1:]]
    regions = [s.region(which) for which in range(len(numbers) + 1)]
    return _choose(s, regions, selector, _cases(selector, numbers))


def assignments(s: Statement, items: Sequence[Item]) -> tuple[list[str], list[SsaValue]]:
    """The names and first values in `(%sum = %zero, %n = %one)`."""
    pairs = [tokens(part, "VALUE") for each in groups(items, "(") for part in separated(each.items)]
    if any(len(pair) != 2 for pair in pairs):
        raise VectutorError(f"{s.name} expects `%name = %value` for each value that it carries.")
    return [str(name) for name, _ in pairs], [s.ssa_value(value) for _, value in pairs]


LoopBody = Callable[[Value, list[SsaValue], Callable[[Any, list[SsaValue]], None]], None]


def count(
    s: Statement,
    bounds: Sequence[Value],
    first: list[SsaValue],
    types: list[DeclaredType],
    body: LoopBody,
) -> list[SsaValue]:
    """A counted loop. `body` gets the counter, the carried values, and a way to go round again."""
    function, builder, (start, stop, step) = s.function, s.function.builder, bounds
    if not start.type == stop.type == step.type or start.shape or not start.element.is_integer:
        raise VectutorError(f"{s.name} needs bounds and a step that are integers of one type.")
    carried = [ValueType(start.type), *types]
    header, inside, after = map(function.new_block, (carried, (), types))
    builder.jump(header, *to_parts([start, *first], carried))
    (_, *current), counter, site = function.enter(header, carried), header.inputs[0], builder.site
    more = CMPI("ult" if s.says("unsigned", "unsignedCmp") else "slt", counter, stop)
    builder.branch(more, Edge(inside), Edge(after, tuple(header.inputs[1:])))

    def again(_: Any, ssa_values: list[SsaValue]) -> None:
        parts, builder.site = to_parts(ssa_values, types), site
        following = counter + step
        following.name = counter.name
        builder.jump(header, following, *parts)

    function.enter(inside)
    body(counter, current, again)
    return function.enter(after, types)


def for_loop(s: Statement, bounds: Sequence[Value], terminator: str) -> list[SsaValue]:
    names, first = assignments(s, cut(s.head, "iter_args")[1][:1])
    counter_name = tokens(s.head, "VALUE")[:1]

    def body(counter: Value, current: list[SsaValue], again: Any) -> None:
        inputs = [counter, *current]
        s.function.region(s.region(), [*counter_name, *names], inputs, terminator, again)

    return count(s, bounds, first, result_types(s), body)


@reads("scf.for", keywords="to step iter_args")
def _for(s: Statement) -> list[SsaValue]:
    bounds = s.values(cut(s.head, "=")[1])
    if len(bounds) != 3:
        raise VectutorError("scf.for is written `%i = %start to %stop step %step`.")
    return for_loop(s, bounds, "scf.yield")


def loop_nest(s: Statement, bounds: Sequence[Sequence[Value]], terminator: str) -> None:
    """A parallel loop, run in order."""
    names = tokens(s.bracketed("("), "VALUE")
    if s.results or any(len(each) != len(names) for each in bounds) or not 0 < len(names) <= 12:
        raise VectutorError(f"{s.name} is supported with bounds for each counter, and no results.")

    def level(counters: list[Value]) -> None:
        def body(counter: Value, _: list[SsaValue], again: Any) -> None:
            if len(counters) + 1 == len(names):
                s.function.region(s.region(), names, [*counters, counter], terminator, again)
            else:
                level([*counters, counter])
                again(s, [])

        count(s, [each[len(counters)] for each in bounds], [], [], body)

    level([])


@reads("scf.parallel", keywords="to step")
def _parallel(s: Statement) -> None:
    loop_nest(s, [[*map(as_value, s.indices(which, "("))] for which in (1, 2, 3)], "scf.yield")


@reads("scf.condition")
def _condition(s: Statement) -> None:
    s.function.leave(s, s.ssa_values(s.head))


@reads("scf.while", keywords="do attributes")
def _while(s: Statement) -> list[SsaValue]:
    function, (names, first) = s.function, assignments(s, s.head)
    before, after = cut(s.signature, "->")
    carried, passed = read_types(before, s.aliases), read_types(after[:1], s.aliases)
    s.signature = []
    header, inside, done = map(function.new_block, (carried, passed, passed))
    function.builder.jump(header, *to_parts(first, carried))

    def decide(condition: Statement, ssa_values: list[SsaValue]) -> None:
        parts, more = to_parts(ssa_values, passed), _truth(condition, condition.bracketed("("))
        function.builder.branch(more, Edge(inside, parts), Edge(done, parts))

    def again(_: Statement, ssa_values: list[SsaValue]) -> None:
        function.builder.jump(header, *to_parts(ssa_values, carried))

    function.region(s.region(), names, function.enter(header, carried), "scf.condition", decide)
    function.region(s.region(1), [], function.enter(inside, passed), "scf.yield", again)
    return function.enter(done, passed)
