"""Example inputs for a function that came with none, chosen to show what it does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vectutor.core.copies import Copies
from vectutor.core.memory import Buffer
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.extents import Assumed, check_extent
from vectutor.ir.program import Program
from vectutor.read.example_maker import ExampleMaker, Wanted, parameter_name
from vectutor.read.given_inputs import conform
from vectutor.read.input_uses import InputUses, Use
from vectutor.read.pointer_ranges import ends
from vectutor.read.thresholds import settle_comparisons
from vectutor.read.trials import choose_sizes, try_out
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.limits import limits

ENTRY_POINTS = ("main", "entry")


def choose_inputs(program: Program, given: Mapping[str, Any]) -> None:
    """Fill in `program.examples`, keeping those that it has, and taking those `given` by name.

    A buffer that a reader has put there only says which struct the input holds.
    """
    slots = {parameter_name(value): value for value in program.inputs}
    records = {
        k: x.record for k, x in program.examples.items() if isinstance(x, Buffer) and x.record
    }
    fixed = {key: each for key, each in program.examples.items() if key not in records}
    chosen = {}
    for name, values in given.items():
        if (key := name.removeprefix("%")) not in slots:
            advice = did_you_mean(key, slots) or f" It takes ({', '.join(slots)})."
            raise VectutorError(f"{program.name} has no input {name}.{advice}")
        chosen[key] = conform(slots[key], values)
    program.assumed = {slot: Assumed.ROWS for slot in slots.values() if len(slot.extent or ()) > 1}
    copies = Copies()
    for key, example in chosen.items():
        if isinstance(example, Buffer):  # first, so that it is named after this input
            slot = slots[key]
            check_extent(program.name, slot, program.assumed.get(slot), example.shape)
            copies.of_buffer(example, slot.name)
    for key, example in chosen.items():
        fixed[key] = copies.of(example, slots[key].name)
    program.originals = copies.originals
    program.guessed = frozenset(slots.keys() - chosen.keys())
    captured = [] if program.name in ENTRY_POINTS else captured_buffers(program)
    unset = [each for each in captured if each.is_unset and not each.element.pointee]
    if fixed.keys() >= slots.keys() and not unset:
        program.examples = {key: fixed[key] for key in slots}
        return
    uses = InputUses(program)
    inputs = [each for each in unset if _is_input(each, uses)]
    wanted = Wanted(program, uses, fixed, records, inputs, ends(program, uses))
    choices, trial = choose_sizes(wanted)
    if wanted.globals and trial and trial.trace.error:  # as a string does that has no end
        for owner in wanted.globals:
            owner.example = None
        declared = wanted._replace(globals=[])
        sizes = choose_sizes(declared)
        if not (sizes[1] or try_out(declared, sizes[0], limits.steps)).trace.error:
            wanted, (choices, trial) = declared, sizes
    ExampleMaker(wanted, settle_comparisons(wanted, choices, trial)).fill()


def _is_input(owner: Buffer, uses: InputUses) -> bool:
    """Whether a global is read. One number that is written too is a counter or a sum, from 0."""
    use = uses.of(owner.pointer)
    return Use.READ in use and (owner.type.lanes > 1 or Use.WRITTEN not in use)
