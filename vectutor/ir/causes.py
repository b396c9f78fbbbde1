"""Says where an undefined value came from, by following it back through the steps of a run."""

from vectutor.core.trace import Step, Trace
from vectutor.core.value import Vec

from .unrecorded import Unrecorded


def why_undefined(value: Vec) -> str:
    """A sentence, with a space in front, about the first step that had anything undefined."""
    while step := value.step:
        earlier = next((each for each in step.operands if not each.data.is_defined), None)
        if isinstance(step, Unrecorded):
            return (
                f" It comes from code that ran{_at(step)} with no record. To follow it, raise "
                "vt.limits.loop_steps."
            )
        if step.accesses:
            name = step.accesses[0].buffer.name or "memory"
            return f" It was read from {name}{_at(step)}, and nothing defined was stored there."
        if earlier is None:
            cause = f": {step.note}" if step.flags and step.note else ""
            return f" It comes from {step.name}{_at(step)}{cause}."
        value = earlier
    if value.name or value.data.poison.any():
        return f" It comes from {value.name or 'poison'}."
    return " It comes from undef, which is what a variable holds until it is set."


def broken_flag(trace: Trace) -> str:
    """A sentence, with a space in front, about the first flag that a run broke, if there is one."""
    steps = (
        step for step in trace.steps if step.note in {flag.fault or None for flag in step.flags}
    )
    return next((f" Its {step.name}{_at(step)} gives poison: {step.note}." for step in steps), "")


def _at(step: Step) -> str:
    return f" at line {step.site.line}" if step.site else ""
