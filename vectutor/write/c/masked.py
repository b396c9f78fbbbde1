"""Loads and stores under a mask. clang has them as one instruction, and gcc takes a loop."""

from .casts import bare
from .expressions import Expr
from .operators import Operators
from .types import VOID, TypeName, bools, scalar


def masked_load(body: Operators, mask: Expr, pointer: Expr, fallback: Expr) -> Expr:
    type = fallback.type
    lane = body.declarations.unaligned(scalar(type.element))
    return _masked(
        body,
        "load",
        type,
        (mask, pointer, fallback),
        f"return __builtin_masked_load(on, (const {lane} *)p, (lanes)v);",
        f"if (mask[i]) v[i] = ((const {lane} *)p)[i];",
    )


def masked_store(body: Operators, mask: Expr, pointer: Expr, value: Expr) -> None:
    lane = body.declarations.unaligned(scalar(value.type.element))
    _masked(
        body,
        "store",
        VOID,
        (mask, body.viewed(pointer, scalar(pointer.type.element)), value),
        f"__builtin_masked_store(on, (lanes)v, ({lane} *)p);",
        f"if (mask[i]) (({lane} *)p)[i] = v[i];",
    )


def _masked(
    body: Operators,
    verb: str,
    result: TypeName,
    operands: tuple[Expr, Expr, Expr],
    in_clang: str,
    in_gcc: str,
) -> Expr:
    mask, pointer, value = operands
    type, is_load = value.type, result != VOID
    mask = body.mask(mask, type.lanes, type.element.size)
    lanes = f"__attribute__((ext_vector_type({type.lanes})))"
    name = body.declarations.helper(
        f"masked_{verb}_{type.element}x{type.lanes}",
        result,
        {"mask": mask.type, "p": TypeName("const " * is_load + "void *"), "v": type},
        "#if __has_builtin(__builtin_masked_load)",
        f"typedef {scalar(type.element).spelling} lanes {lanes};",
        bools(type.lanes),
        "bools on = __builtin_convertvector(mask, bools);",
        in_clang,
        "#else",
        f"for (int i = 0; i < {type.lanes}; i++) {in_gcc}",
        *["return v;"] * is_load,
        "#endif",
    )
    given = bare(mask), pointer, value
    return body.call(result, name, given, reads=is_load, is_effect=not is_load)
