"""A working copy of a program, which knows where each value is made and used."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from vectutor.core.access import GATHER
from vectutor.core.op import Op, map_values
from vectutor.core.value import Value
from vectutor.ir.builder import Builder
from vectutor.ir.control_flow import functions
from vectutor.ir.copying import copy_functions
from vectutor.ir.program import Block, Call, Edge, Program, Return
from vectutor.support.limits import limits

_OP_BYTES, _BLOCK_BYTES = 8, 500  # about what each adds to a snapshot
User = Op | Call | Block  # a block uses the operands of its jump or return


def _operands(user: User) -> list[Value]:
    if not isinstance(user, Block):
        return list(user.operands)
    if isinstance(user.end, Return):
        return list(user.end.operands)
    passed = [value for edge in user.end.edges for value in edge.operands]
    return passed if user.end.selector is None else [*passed, user.end.selector]


def _substitute(user: User, new_for: Mapping[Value, Value]) -> None:
    def new(value: Value) -> Value:
        return new_for.get(value, value)

    if isinstance(user, Op):
        user.arguments = map_values(new, user.arguments)
    elif isinstance(user, Call):
        user.operands = map_values(new, user.operands)
    elif isinstance(user.end, Return):
        user.end = Return(map_values(new, user.end.operands))
    else:
        edges = tuple(Edge(edge.block, map_values(new, edge.operands)) for edge in user.end.edges)
        selector = None if user.end.selector is None else new(user.end.selector)
        user.end = user.end._replace(edges=edges, selector=selector)


class Editor:
    """Ops here change in place. `snapshot` gives a Program that never will."""

    def __init__(self, program: Program) -> None:
        self.functions = copy_functions(functions(program), lambda op: [replace(op)])
        self.definitions: dict[Value, Op] = {}
        self.users: defaultdict[Value, list[User]] = defaultdict(list)  # once for each use
        self.homes: dict[Op, Block] = {}  # of the ops that are still there
        self.frozen: dict[Op, Op] = {}  # snapshots share these, so each costs little
        self._numbers, self._weight = itertools.count(1), 0
        blocks = [block for function in self.functions for block in function.blocks]
        self._names = {value.name for block in blocks for value in block.inputs}
        self._names |= {value.name for b in blocks for op in b.ops for value in op.results}
        self._name_the_unnamed(blocks)
        for block in blocks:
            self._adopt(block, block.ops)
            self._record_uses(block)

    @property
    def ops(self) -> list[Op]:
        return [op for function in self.functions for op in function.ops]

    def snapshot(self) -> Program:
        blocks = sum(len(function.blocks) for function in self.functions)
        self._weight += _OP_BYTES * len(self.homes) + _BLOCK_BYTES * blocks
        limits.check("recorded_bytes", self._weight, "The record of this lowering")
        return copy_functions(self.functions, lambda op: [self.frozen[op]])[0]

    def replace(self, op: Op, built: Builder, new_for: Mapping[Value, Value]) -> None:
        """Put what was built where `op` is, and use the new values in place of the old.

        The ops that only the old values needed go too.
        """
        self._name_new_values(built.program, new_for)
        self._insert_before(op, built)
        for old, new in new_for.items():
            self.users[new] += (users := self.users.pop(old, []))
            for user in users:
                _substitute(user, new_for)
                if isinstance(user, Op):
                    self.frozen[user] = replace(user)
        waiting = [self.definitions[old] for old in new_for] or [op]
        while waiting:
            candidate = waiting.pop()
            if candidate in self.homes and self._is_needless(candidate, candidate is op):
                self.homes.pop(candidate).ops.remove(candidate)
                self._forget_uses(candidate)
                waiting += filter(None, map(self.definitions.get, candidate.operands))

    def _is_needless(self, op: Op, was_replaced: bool) -> bool:
        primitives = {node.primitive for node in op.recipe.nodes} - {GATHER}
        unused = not any(self.users[result] for result in op.results)
        return unused and (was_replaced or all(primitive.pure for primitive in primitives))

    def _insert_before(self, op: Op, built: Builder) -> None:
        block, (first, *branches) = self.homes[op], built.program.blocks
        at = block.ops.index(op)
        self._adopt(block, first.ops)
        if not branches:
            block.ops[at:at] = first.ops
            return
        # The block now ends in the first branch, and the rest of it follows the last.
        self._forget_uses(block)
        last, rest = built.block, block.ops[at:]
        last.end, block.end = block.end, first.end
        block.ops[at:] = first.ops
        for branch in branches:
            self._adopt(branch, branch.ops)
        last.ops += rest
        self.homes |= {each: last for each in rest if isinstance(each, Op)}
        for each in (block, *branches):
            self._record_uses(each)
        blocks = next(function.blocks for function in self.functions if block in function.blocks)
        after = blocks.index(block) + 1
        blocks[after:after] = branches

    def _adopt(self, block: Block, ops: Iterable[Op | Call]) -> None:
        for op in ops:
            self._record_uses(op)
            if isinstance(op, Op):
                self.homes[op], self.frozen[op] = block, replace(op)
                self.definitions |= dict.fromkeys(op.results, op)

    def _record_uses(self, user: User) -> None:
        for value in _operands(user):
            self.users[value].append(user)

    def _forget_uses(self, user: User) -> None:
        for value in _operands(user):
            self.users[value].remove(user)

    def _name_the_unnamed(self, blocks: list[Block]) -> None:
        """Name values, so that each is called the same before and after. The original is spared."""
        copies: dict[Value, Value] = {}

        def named(value: Value) -> Value:
            if value.name is None:
                copies[value] = Value(value.type, self._unused_name(None), value.extent)
            return copies.get(value, value)

        for block in blocks:
            block.inputs = list(map(named, block.inputs))
            for op in block.ops:
                op.results = tuple(map(named, op.results))
        for block in blocks:
            users: list[User] = [block, *block.ops]
            for user in users:
                _substitute(user, copies)

    def _name_new_values(self, built: Program, new_for: Mapping[Value, Value]) -> None:
        """A replacement takes over the name of what it replaces, and no other name repeats."""
        inherited = {new: old.name for old, new in new_for.items()}
        for block in built.blocks:
            for value in (*block.inputs, *(result for op in block.ops for result in op.results)):
                value.name = inherited.get(value) or self._unused_name(value.name)

    def _unused_name(self, wanted: str | None) -> str:
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        anonymous = (f"v{number}" for number in self._numbers)
        candidates = itertools.chain([wanted], numbered) if wanted else anonymous
        name = next(name for name in candidates if name not in self._names)
        self._names.add(name)
        return name
