"""The checks on operands that the ops of the vector dialect share."""

from vectutor.core.instruction import WantsError
from vectutor.core.value import Value
from vectutor.support.limits import limits
from vectutor.support.types import I1, Shape, Type


def want(condition: object, wanted: str, got: object) -> None:
    if not condition:
        raise WantsError(f"{wanted}, and got {list(got) if type(got) is tuple else got}")


def want_type(value: Value, type: Type) -> None:
    want(value.type == type, f"{type} for {value.name or 'an operand'}", value.type)


def want_mask(mask: Value, shape: Shape) -> None:
    want_type(mask, Type(I1, shape))


def want_floats(v: Value) -> None:
    want(v.element.is_float, "float lanes", v.type)


def want_room(result: Type) -> None:
    """For a result far larger than its operands, whose lanes are listed before it is emitted."""
    limits.check("lanes", result.lanes, str(result))
