"""Runs a Program, from whatever source, and records its Trace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from vectutor.core.copies import Copies, owners_of
from vectutor.core.memory import Buffer, buffer, rest_of_buffer
from vectutor.core.op import Op, map_values
from vectutor.core.origin import Data
from vectutor.core.trace import ExitError, Step, Trace
from vectutor.core.value import Value, Vec, vec
from vectutor.support import floats, progress
from vectutor.support.errors import UndefinedBehaviourError, VectutorError, did_you_mean
from vectutor.support.limits import Limits, limits
from vectutor.support.site import Site

from .allowance import Allowance
from .causes import why_undefined
from .extents import check_extent
from .fast_forward import FastForward
from .flow_facts import FlowFacts
from .frames import Frame, end_call
from .program import Block, Call, Jump, Program


def try_run(
    program: Program,
    positional: Sequence[Any],
    named: Mapping[str, Any],
    copies: Mapping[Buffer, Buffer] = {},
    limits: Limits = limits,
    checks_extents: bool = False,
    records_all: bool = True,
) -> Trace:
    """Run a program. If that fails, the Trace ends there and has the `.error`.

    `copies` has the buffers to use in place of some that the program captured. Unless it
    `records_all`, the later trips of a long loop are one step.
    """
    memory = Copies(copies)
    inputs = bind_inputs(program, positional, named, memory)
    for slot, given in zip(program.inputs, inputs.values(), strict=False):
        if checks_extents and (assumed := program.assumed.get(slot)):
            shape = given.shape if isinstance(given, Buffer) else rest_of_buffer(given)[1].shape
            check_extent(program.name, slot, assumed, shape)
    trace = Trace([], inputs=inputs, name=program.name, source=program.source)
    try:
        is_for_x86 = program.target not in (None, "neon")
        with progress.if_slow() as report, floats.making_nans_as("x86" if is_for_x86 else "any"):
            loop_steps = None if records_all else limits.loop_steps
            interpreter = _Interpreter(
                trace, memory, Allowance(program, limits, report), loop_steps
            )
            trace.results = interpreter.run(program)
    except VectutorError as error:
        if isinstance(error, ExitError) and program.name == "main":
            trace.results = (error.status,)
            return trace
        if interpreter.site and interpreter.site.pasted:
            error.site = error.site or interpreter.site
        trace.stop(error, interpreter.running)
        return trace
    owners = list({owner: None for each in inputs.values() for owner in owners_of(each)})
    owners += [each.rows for each in owners if each.rows is not None]
    start = trace.steps[0].serial if trace.steps else 0
    trace.buffers = tuple(b for b in owners if b.last_store and b.last_store.serial >= start)
    return trace


def bind_inputs(
    program: Program,
    positional: Sequence[Any],
    named: Mapping[str, Any],
    copies: Copies | None = None,
) -> dict[str, Vec | Buffer]:
    """An input for each parameter, from what was given or else from the example.

    Whatever shared a buffer still does: `copies` learns what stands for each in this run.
    """
    copies = Copies() if copies is None else copies
    given, examples = _by_parameter(program, positional, named), program.examples
    slots = dict(zip(examples, program.inputs, strict=True))
    for key, value in given.items():
        passed = owners_of(value) if isinstance(value, Vec | Buffer) else []
        copies.update({owner: owner for owner in passed if owner not in copies})
        for owner in owners_of(examples[key]):
            if program.originals.get(owner) in passed:
                copies[owner] = program.originals[owner]
    for key in sorted(examples, key=lambda key: isinstance(examples[key], Vec)):
        if key not in given:  # whole buffers come first, since they give their copies a name
            given[key] = copies.of(examples[key], slots[key].name)
    for owner, original in program.originals.items():
        if owner in copies:  # the program may have captured it too
            copies.setdefault(original, copies[owner])
    return {key: _input(program.name, slots[key], examples[key], given[key]) for key in examples}


def _by_parameter(
    program: Program, positional: Sequence[Any], named: Mapping[str, Any]
) -> dict[str, Any]:
    parameters = list(program.examples)
    if len(positional) > len(parameters):
        raise VectutorError(
            f"{program.name} takes ({', '.join(parameters)}), and got {len(positional)} inputs."
        )
    given = dict(zip(parameters, positional, strict=False))
    slots = dict(zip(parameters, program.inputs, strict=True))
    known = {str(slot.name): key for key, slot in slots.items()} | {key: key for key in parameters}
    for name, value in named.items():
        if name not in known:
            raise VectutorError(f"{program.name} has no input {name}.{did_you_mean(name, known)}")
        if known[name] in given:
            raise VectutorError(f"{program.name} got two values for {name}.")
        given[known[name]] = value
    return {key: value for key, value in given.items() if value is not None}


def _input(who: str, slot: Value, example: Vec | Buffer, given: Any) -> Vec | Buffer:
    if not isinstance(given, Vec | Buffer):
        pointee = slot.element.pointee
        make = buffer if pointee else vec
        try:
            given = make(given, pointee or slot.element, slot.name or "", fields=example.fields)
        except VectutorError as error:
            raise type(error)(f"For {slot.name}: {error}") from None
    value = given.pointer if isinstance(given, Buffer) else given
    if value.type != slot.type:
        raise VectutorError(f"{who} wants {slot.type} for {slot.name}, and got {value.type}.")
    if isinstance(given, Buffer):
        given.name = value.name = given.name or slot.name
        return given
    if value.element.pointee:
        return value
    # The inputs are this run's sources, whatever steps made them.
    data = Data.marked(value.data.bits).shadowed(value.data.shadow)
    fresh = Vec.source(value.type, data, slot.name)
    fresh.fields = value.fields
    return fresh


class _Interpreter:
    def __init__(
        self, trace: Trace, copies: Copies, allowance: Allowance, loop_steps: int | None
    ) -> None:
        self.trace, self.copies, self.allowance = trace, copies, allowance
        self.running: Step | None = None
        self.site: Site | None = None
        self.stack: list[Frame] = []
        self.facts = cache(FlowFacts)
        self.pointers: dict[Vec, Vec] = {}
        self.fast_forward = None
        if loop_steps is not None:
            shared = self.stack, trace.steps, self.facts, self.value, allowance
            self.fast_forward = FastForward(*shared, loop_steps)

    def run(self, program: Program) -> tuple[Vec, ...]:
        inputs = self.trace.inputs.values()
        self.push(program, [x.pointer if isinstance(x, Buffer) else x for x in inputs], None)
        while True:
            self.allowance.spend()
            frame = self.stack[-1]
            ops = frame.block.ops
            op = ops[frame.position] if frame.position < len(ops) else frame.block.end
            frame.position += 1
            self.site = getattr(op, "site", None) or self.site
            if isinstance(op, Op):
                self.execute(op, frame)
            elif isinstance(op, Call):
                self.push(op.callee, [*map(self.value, op.operands)], op)
            elif isinstance(op, Jump):
                edge = op.edges[self.choose(op)]
                self.enter(edge.block, [*map(self.value, edge.operands)])
            else:
                results = tuple(map(self.value, op.operands))
                self.stack.pop()
                if frame.call is None:
                    return results
                end_call(frame.call, frame.on_stack)
                self.stack[-1].values.update(zip(frame.call.results, results, strict=True))

    def push(self, program: Program, inputs: Sequence[Vec], call: Call | None) -> None:
        if call:
            self.allowance.check_depth(len(self.stack), call)
        self.stack.append(Frame(self.facts(program), call, self.stack[-1] if call else None))
        self.enter(program.blocks[0], inputs)

    def enter(self, block: Block, inputs: Sequence[Vec]) -> None:
        self.stack[-1].enter(block, inputs)
        if self.fast_forward:
            self.fast_forward.on_entering(self.site)

    def execute(self, op: Op, frame: Frame) -> None:
        step = Step(op.instruction, map_values(self.value, op.arguments), op=op)
        step.site, step.stage, step.quiet, step.flags = op.site, op.stage, op.quiet, op.flags
        step.label, step.note = op.label, op.note
        if op.quiet and not op.site and self.site and self.site.pasted:  # in C++'s library
            step.site = self.site
        step.iteration, step.loops = frame.iteration, frame.headers
        self.running = step
        step.run(step.recipe, [result.name for result in op.results])
        self.running = None
        frame.values.update(zip(op.results, step.results, strict=True))
        frame.on_stack += [made for made in step.allocated if made.storage == "stack"]
        self.trace.steps.append(step)
        self.allowance.record(step)

    def choose(self, jump: Jump) -> int:
        if jump.selector is None:
            return 0
        selector = self.value(jump.selector)
        if not selector.data.is_defined:
            raise UndefinedBehaviourError(
                f"This branch depends on an undefined value.{why_undefined(selector)}"
            )
        bits = int(selector.data.bits[0])
        return jump.cases.index(bits) if bits in jump.cases else -1

    def value(self, value: Value) -> Vec:
        if isinstance(value, Vec):
            return self.relocated(value) if value.type.element.pointee else value
        if value not in self.stack[-1].values:
            raise VectutorError(f"{value.name or 'A value'} is used where it is not defined.")
        return self.stack[-1].values[value]

    def relocated(self, constant: Vec) -> Vec:
        """A constant pointer, moved to this run's own copy of its buffer."""
        if constant not in self.pointers:
            self.pointers[constant] = self.copies.of_pointers(constant)
        return self.pointers[constant]
