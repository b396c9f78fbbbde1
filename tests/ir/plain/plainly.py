"""Runs whole programs, and single calls of instructions, on plain numbers alone."""

from contextlib import contextmanager
from functools import cache

from vectutor.core.copies import Copies
from vectutor.core.op import Op, map_values
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec
from vectutor.ir.allowance import Allowance
from vectutor.ir.flow_facts import FlowFacts
from vectutor.ir.plain.lanes import from_data, to_data
from vectutor.ir.plain.runner import PlainFrame, PlainRunner
from vectutor.ir.program import Block, Call, Program, Return
from vectutor.support.limits import limits


class Runner(PlainRunner):
    """It counts the ops that plain code leaves to their recipes."""

    def __init__(self):
        self.by_recipe, self.facts, copies = 0, cache(FlowFacts), Copies()
        allowance = Allowance(Program("test"), limits, lambda _: None)
        super().__init__(self.facts, copies.of, lambda _: False, allowance)
        self._one_op = {}

    def _by_recipe(self, *arguments):
        self.by_recipe += 1
        return super()._by_recipe(*arguments)

    def call(self, program, operands=()):
        call = Call(program, (), tuple(map(Value, program.result_types)))
        caller = Program("caller")
        pairs = zip(program.inputs, operands, strict=True)
        registers = {id(slot): from_data(v.element, v.data) for slot, v in pairs}
        stack = [
            PlainFrame(self.point(self.facts(caller), caller.blocks[0], 0), {}, None),
            PlainFrame(self.point(self.facts(program), program.blocks[0], 0), registers, call),
        ]
        try:
            self.run(stack, None)
        finally:
            self.effects = self.finish()
            for owner in self.effects.written:
                owner.checkpoint("after")
        given = stack[0].registers
        return tuple(Vec(v.type, to_data(v.element, given[id(v)])) for v in call.results)

    def output(self, program):
        self.call(program)
        return self.effects.printed.output.decode()

    # As a Recorder, it runs each instruction that Python calls.
    reads_python = False

    def record(self, op, types, _):
        if op.recipe not in self._one_op:
            own = Op(op.instruction, map_values(lambda v: Value(v.type), op.arguments))
            own.results = tuple(map(Value, types))
            block = Block([*own.operands], [own], Return(own.results))
            self._one_op[op.recipe] = Program(op.name, [block])
        return self.call(self._one_op[op.recipe], op.operands)

    def may_have_stored_to(self, _):
        return False


@contextmanager
def plainly():
    token = current_recorder.set(runner := Runner())
    try:
        yield runner
    finally:
        current_recorder.reset(token)
