"""Which of a program's instructions count, and which of those an exercise allows."""

from collections.abc import Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from vectutor.core import indexing
from vectutor.core.instruction import Instruction
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.op import Op, map_values
from vectutor.core.operators import BY_NAME, ON_POINTERS
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program, Return
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.support.errors import VectutorError, did_you_mean

from .rejection import Rejected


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


def is_allowed(instruction: Instruction[Returned], allowed: Sequence[str]) -> bool:
    """Each pattern is a glob over the name, the isa, or "isa kind"; "not ..." rules some out."""
    return _is_allowed(_labels(instruction), allowed)


def require_allowed(program: Program, allowed: Sequence[str]) -> None:
    for op in counted(program):
        if not is_allowed(op.instruction, allowed):
            raise Rejected(f"{_spelling(op)} is not allowed here. Allowed: {', '.join(allowed)}.")


def allowed_intrinsics(allowed: Sequence[str]) -> list[Intrinsic]:
    return [each for each in INTRINSICS.values() if _is_allowed(_intrinsic_labels(each), allowed)]


def allows_generic_ops(allowed: Sequence[str]) -> bool:
    return any(is_allowed(each, allowed) for each in _generic().values())


def _is_allowed(labels: Sequence[str], allowed: Sequence[str]) -> bool:
    def matches(patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(label, pattern) for label in labels for pattern in patterns)

    banned = [each.removeprefix("not ") for each in allowed if each.startswith("not ")]
    wanted = [each for each in allowed if not each.startswith("not ")]
    return matches(wanted or ["*"]) and not matches(banned)


def require_matches(allowed: Sequence[str], ops: Iterable[Op]) -> None:
    """Refuse a pattern that fits no instruction that Python can call, nor any of these ops."""
    instructions = [*_generic().values(), *(op.instruction for op in ops)]
    labels = {label for instruction in instructions for label in _labels(instruction)}
    labels.update(*map(_intrinsic_labels, INTRINSICS.values()))
    for pattern in allowed:
        glob = pattern.removeprefix("not ")
        if not any(fnmatchcase(label, glob) for label in labels):
            advice = did_you_mean(glob, labels)
            raise VectutorError(f"In allowed, {pattern!r} matches no instruction.{advice}")


def _labels(instruction: Instruction[Returned]) -> list[str]:
    labels = [instruction.name, instruction.isa, f"{instruction.isa} {instruction.kind}"]
    return [*labels, "operators"] if instruction.syntax else labels


def _intrinsic_labels(each: Intrinsic) -> list[str]:
    """Without its instruction, since to build them all takes seconds."""
    return [each.name, each.isa.name, f"{each.isa.name} {each.family.kind}"]


def instruction_named(name: str) -> Instruction[Returned]:
    """One of those that Python code can call."""
    return _generic().get(name) or INTRINSICS[name].instruction


@cache
def _generic() -> dict[str, Instruction[Returned]]:
    from vectutor import vector

    found = [*BY_NAME.values(), *ON_POINTERS.values(), indexing.load, indexing.store]
    found += [getattr(vector, name).instruction for name in vector.__all__]
    return {instruction.name: instruction for instruction in found}


def _spelling(op: Op) -> str:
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
    buffers: dict[Buffer, tuple[int, bytes]] = {}

    def place(address: int) -> Hashable:
        """A function's own buffer is at another address each time that it is traced."""
        if (owner := buffer_at(address)) is None:
            return address
        if owner not in buffers:
            buffers[owner] = len(buffers), owner.now.bytes.tobytes()
        return buffers[owner], address - owner.address

    def identify(value: Value) -> Hashable:
        if isinstance(value, Vec) and value.element.pointee:
            return value.type, *map(place, value.data.bits.tolist())
        if isinstance(value, Vec):
            return value.type, value.data.bits.tobytes()
        return numbers.setdefault(value, len(numbers))

    lines: list[Hashable] = [
        (op.instruction, map_values(identify, op.arguments), map_values(identify, op.results))
        for op in program.ops
    ]
    return [*lines, map_values(identify, returned(program))]
