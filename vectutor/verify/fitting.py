"""Checks that two programs take and give the same bits, and cuts q's registers as p's are cut."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vectutor.core.instruction import instruction
from vectutor.core.moves import bitcast, move
from vectutor.core.op import Op
from vectutor.core.parameters import Parameter
from vectutor.core.value import Value
from vectutor.ir.program import Program, Return
from vectutor.support.errors import VectutorError
from vectutor.support.types import U8, Type

from .passing import pass_as

Groups = list[tuple[range, range]]  # positions in p's list and in q's that hold the same bits


@instruction("regroup", Parameter("values"), Parameter("types"), kind="cast", quiet=True)
def _regroup(values: tuple[Value, ...], types: tuple[Type, ...]) -> list[Value]:
    """Read the same bits as other registers; nothing moves."""
    parts = [bitcast(value, U8, (value.type.bits // 8,)) for value in values]
    whole, ends = move(lambda *ids: np.concatenate(ids), *parts), np.cumsum([t.bits for t in types])
    return [
        bitcast(whole[(end - type.bits) // 8 : end // 8], *type)
        for type, end in zip(types, ends.tolist(), strict=True)
    ]


def fit(p: Program, q: Program, names: tuple[str, str]) -> list[str]:
    """Change two copies to have like inputs and results, and say what that takes for granted."""
    inputs = [[value.type for value in program.inputs] for program in (p, q)]
    is_fit = _groups(*inputs) is not None and _groups(p.result_types, q.result_types) is not None
    assumed = [] if is_fit else pass_as(*((p, q) if q.declaration else (q, p)))
    _cut_alike(p, q, names)
    return assumed


def _cut_alike(p: Program, q: Program, names: tuple[str, str]) -> None:
    """Change q to have an input and a result for each of p's."""
    is_pasted = any(program.language != "python" for program in (p, q))
    inputs = [[value.type for value in program.inputs] for program in (p, q)]
    groups = _groups(*inputs) if is_pasted or inputs[0] == inputs[1] else None
    if groups is None:
        raise _mismatch("takes", "inputs", names, inputs)
    _fit_inputs(p, q, groups)
    results = [list(program.result_types) for program in (p, q)]
    if _never_returns(p) or _never_returns(q):
        return
    if (groups := _groups(*results)) is None:
        raise _mismatch("returns", "results", names, results)
    for block in q.blocks:
        if isinstance(block.end, Return) and block.end.operands:
            given: list[Value] = []
            for ours, theirs in groups:
                values = tuple(block.end.operands[i] for i in theirs)
                if len(ours) + len(theirs) > 2:
                    block.ops.append(op := _op(values, [Value(results[0][i]) for i in ours]))
                    values = op.results
                given += values
            block.end = Return(tuple(given))


def _fit_inputs(p: Program, q: Program, groups: Groups) -> None:
    inputs, examples, contracts = [], {}, {}
    keys = [list(program.examples) for program in (p, q)]
    for ours, theirs in groups:
        if len(ours) + len(theirs) == 2:
            inputs.append(q.inputs[theirs[0]])
            examples[keys[1][theirs[0]]] = q.examples[keys[1][theirs[0]]]
            contracts[ours[0]] = q.contract(theirs[0])
            continue
        new = [Value(p.inputs[i].type, p.inputs[i].name) for i in ours]
        q.blocks[0].ops.insert(0, _op(new, [q.inputs[i] for i in theirs]))
        inputs += new
        borrowed = {f"{keys[0][i]} of {p.name}": p.examples[keys[0][i]] for i in ours}
        examples |= borrowed
        q.guessed |= borrowed.keys()
    q.inputs[:], q.examples, q.contracts = inputs, examples, contracts


def _op(values: Sequence[Value], results: Sequence[Value]) -> Op:
    arguments = tuple(values), tuple(result.type for result in results)
    return Op(_regroup, arguments, tuple(results), quiet=True)


def _never_returns(program: Program) -> bool:
    ends = (block for block in program.blocks if isinstance(block.end, Return))
    return not program.result_types and all(
        block.ops and getattr(block.ops[-1], "label", "") == "unreachable" for block in ends
    )


def _groups(ours: Sequence[Type], theirs: Sequence[Type]) -> Groups | None:
    groups, i, j = [], 0, 0
    while i < len(ours) and j < len(theirs):
        a, b = range(i, i + 1), range(j, j + 1)
        while gap := sum(ours[k].bits for k in a) - sum(theirs[k].bits for k in b):
            a, b = (a, range(j, b.stop + 1)) if gap > 0 else (range(i, a.stop + 1), b)
            if a.stop > len(ours) or b.stop > len(theirs):
                return None
        if not _are_alike([*ours[i : a.stop], *theirs[j : b.stop]]):
            return None
        groups.append((a, b))
        i, j = a.stop, b.stop
    return groups if (i, j) == (len(ours), len(theirs)) else None


def _are_alike(types: Sequence[Type]) -> bool:
    """C and LLVM give integers no sign, pointers no type, `__m128i` no lanes, and masks any."""
    if len(types) == 2 and types[0].shape == types[1].shape:
        a, b = (type.element for type in types)
        is_a_mask_at_most = bool(types[0].shape) or a.is_float == b.is_float
        return bool(a.pointee) == bool(b.pointee) and is_a_mask_at_most
    is_plain = all(t.element.fills_bytes and not t.element.pointee for t in types)
    return is_plain and max(len(type.shape) for type in types) == 1


def _mismatch(verb: str, what: str, names: Sequence[str], types: list[list[Type]]) -> VectutorError:
    p, q = (
        f"{name} {verb} " + (f"({', '.join(map(str, own))})" if own else "nothing")
        for name, own in zip(names, types, strict=True)
    )
    return VectutorError(f"The programs' {what} do not match: {p}, and {q}.")
