"""Which of a program's instructions count, and which of those an exercise allows."""

from collections.abc import Hashable, Sequence
from fnmatch import fnmatchcase

from vectutor.core.op import Op, map_values
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program, Return


def counted(program: Program) -> list[Op]:
    """The ops that a compiler would leave in the loop: no casts, addresses or constants."""
    constants: set[Value] = set()
    ops = []
    for op in program.ops:
        known = [isinstance(v, Vec) or v in constants for v in op.operands]
        if all(known) and not any(v.element.pointee for v in op.operands):
            constants.update(op.results)
        elif not op.quiet and op.instruction.kind not in ("cast", "address"):
            ops.append(op)
    return ops


def is_allowed(op: Op, allowed: Sequence[str]) -> bool:
    """Each pattern is a glob over the name, the isa, or "isa kind"; "not ..." rules some out."""
    instruction = op.instruction
    labels = [instruction.name, instruction.isa, f"{instruction.isa} {instruction.kind}"]
    if instruction.syntax:
        labels.append("operators")

    def matches(patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(label, pattern) for label in labels for pattern in patterns)

    banned = [each.removeprefix("not ") for each in allowed if each.startswith("not ")]
    wanted = [each for each in allowed if not each.startswith("not ")]
    return matches(wanted or ["*"]) and not matches(banned)


def spelling(op: Op) -> str:
    """How a sentence about the op begins, with the student's own line if there is one."""
    symbol = op.instruction.syntax.format("", "", "").strip()
    name = f"The operator `{symbol}`" if symbol else f"`{op.name}`"
    name = "Indexing with `[ ]`" if "[" in symbol else name
    return f"{name}, at `{op.site.text.strip()}`," if op.site else name


def returned(program: Program) -> tuple[Value, ...]:
    ends = [block.end for block in program.blocks if isinstance(block.end, Return)]
    return tuple(value for end in ends for value in end.operands)


def fingerprint(program: Program) -> list[Hashable]:
    """Equal for two traced functions that differ only in their names and layout."""
    numbers = {value: number for number, value in enumerate(program.inputs)}

    def identify(value: Value) -> Hashable:
        if isinstance(value, Vec):
            return value.type, value.data.bits.tobytes()
        return numbers.setdefault(value, len(numbers))

    lines: list[Hashable] = [
        (op.instruction, map_values(identify, op.arguments), map_values(identify, op.results))
        for op in program.ops
    ]
    return [*lines, map_values(identify, returned(program))]
