"""What n means for a kernel, and so how it is given work at any size."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from vectutor.core.access import SCATTER
from vectutor.core.copies import owners_of
from vectutor.ir.control_flow import captured_buffers, functions, hints_of, loops, nodes
from vectutor.ir.program import Program
from vectutor.read.c.sizes import trip_count
from vectutor.read.input_uses import STEERS, InputUses, Use
from vectutor.read.pointer_ranges import compared_pairs, is_followed
from vectutor.support.errors import VectutorError
from vectutor.support.words import listed

from .blocks import Blocks
from .rivals import shared_examples, unshared
from .sized import Sized

Workload = Sized | Blocks


def workload_of(
    program: Program,
    given: Mapping[str, Any],
    sizes: Sequence[int] | None = None,
    rivals: Sequence[Program] = (),
) -> Workload:
    """The model has run it, with no fault.

    `given` has inputs by name: each as for `read_c`, or a function that gives that for n.
    """
    _require_timeable(program)
    given = {key: each for key, each in given.items() if key in program.examples}
    uses = InputUses(program)
    length, examples = _length(program, uses), shared_examples(program, rivals)
    differing = unshared(program, uses, rivals, [*given, *length])
    length = length if given.keys().isdisjoint(length[-1:]) else []
    workload: Workload
    if length or any(map(callable, given.values())):
        workload = Sized(program, examples, given, length, sizes)
    else:
        workload = Blocks(program, examples, given)
    if not workload.is_repeatable:
        workload.cautions.append(
            f"{program.name} branches on what it stores. It is timed on its own output, on which "
            "it does other work."
        )
    unset = (each for each in captured_buffers(program) if each.example is not None)
    if zeros := [str(each.name) for each in unset if uses.of(each.pointer) & STEERS]:
        workload.cautions.append(
            f"The work of {program.name} depends on {listed(zeros)}, which the source leaves as 0."
        )
    if hints := hints_of(program):
        workload.cautions.append(
            f"{program.name} is timed without each {listed(hints)}, which the model leaves out."
        )
    if differing:
        workload.cautions.append(
            f"The programs have different examples of {listed(differing)}, which their work "
            "depends on."
        )
    return workload


def _require_timeable(program: Program) -> None:
    if program.name == "main":
        raise VectutorError('A main has no size. Time one function: vt.read_c(text, "its_name").')
    refusal = f"{program.name} cannot be timed:"
    for key, slot in zip(program.examples, program.inputs, strict=True):
        if (pointee := slot.element.pointee) and (slot.shape or pointee.pointee):
            raise VectutorError(
                f"{refusal} {key} holds pointers, and there is no telling where they should "
                "point at another size."
            )
    if not program.result_types and all(node.primitive is not SCATTER for node in nodes(program)):
        raise VectutorError(f"{refusal} it returns and stores nothing, so clang would drop it all.")
    if not program.inputs and not program.changing:
        raise VectutorError(
            f"{refusal} it has no inputs, so clang could work out its result beforehand. Pass its "
            "data as arguments."
        )


def _length(program: Program, uses: InputUses) -> list[str]:
    """The parameter that is the size; or the start and the end of one buffer; or none."""
    if not any(any(loops(function).values()) for function in functions(program)):
        return []
    slots = dict(zip(program.examples, program.inputs, strict=True))
    count = slots.get("n")
    if count is None or not count.type.is_whole_number or Use.COUNT not in uses.of(count):
        count = trip_count(program)
    if count is not None:
        return [key for key, slot in slots.items() if slot is count]
    keys, pairs = {slot: key for key, slot in slots.items()}, compared_pairs(program, uses)
    for pair in pairs:
        first, second = (set(owners_of(program.examples[keys[each]])) for each in pair)
        # A reader keeps apart two ends that are both followed, and then its examples do not run.
        if first & second or (len(pairs) == 1 and program.try_run().error):
            return [keys[each] for each in sorted(pair, key=lambda x: not is_followed(uses, x))]
    return []
