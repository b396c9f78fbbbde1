"""The _n, _lane, _high and scalar intrinsics, each made from the plain family that it extends."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.moves import broadcast, move
from vectutor.core.recipe import Returned
from vectutor.core.value import Value
from vectutor.isa.family import Family, Form, Table
from vectutor.isa.lane_math import concatenate

from .forms import NEON


def by_element(family: Family, forms: Table, scalar_forms: Table | None = None) -> None:
    """Add the forms whose last operand is one number: a scalar, or a lane of a register."""
    start, name = re.findall(r"(.*), \S+ (\w+)\)", family.prototype)[0]
    tables = family.tables[1:]

    def with_scalar(*operands: Value, **settings: Any) -> Returned:
        *others, scalar = operands
        return family.body(*others, broadcast(scalar, others[-1].shape), **settings)

    def with_lane(*arguments: Any, **settings: Any) -> Returned:
        *others, register, lane = arguments
        return with_scalar(*others, register[lane], **settings)

    for infix, parameters, body, rows in [
        ("n", f"{{T}} {name}", with_scalar, forms if scalar_forms is None else scalar_forms),
        ("lane", f"{{D}} {name}, 0..{{last_d}} lane", with_lane, forms),
        ("laneq", f"{{Q}} {name}, 0..{{last_q}} lane", with_lane, forms),
    ]:
        lane, words = ("", "a scalar") if infix == "n" else ("[lane]", "one chosen lane")
        NEON.add(
            replace(
                family,
                name=f"{family.name} by element",
                prototype=f"{start.replace('_{t}(', f'_{infix}_{{t}}(')}, {parameters})",
                tables=[rows, *tables],
                body=body,
                meaning=f"{family.meaning} The last factor is {words}, the same for every lane.",
                formula=re.sub(rf"\b{name}\b(\[.*?i\])?", f"{name}{lane}", family.formula),
            )
        )


def by_group(family: Family, size: int, forms: Table, before: str = "_{t}(") -> None:
    """Add the forms whose last operand is `size` neighbouring lanes of a register, repeated.

    `before` is the part of the name that _lane goes in front of.
    """
    start, ctype, name = re.findall(r"(.*), (\S+) (\w+)\)", family.prototype)[0]

    def body(a: Value, b: Value, register: Value, lane: int, **settings: Any) -> Returned:
        repeated = move(lambda ids: np.resize(ids.reshape(-1, size)[lane], b.shape), register)
        return family.body(a, b, repeated, **settings)

    def with_register(form: Form, infix: str, width: int) -> dict[str, Any]:
        kind, bits = re.findall(r"([a-z]+)(\d+)x", ctype.format_map(form))[0]
        lanes = width // int(bits)
        register = f"{kind}{bits}x{lanes}_t {name}, 0..{lanes // size - 1} lane"
        return {**form, "infix": infix, "register": register}

    words = "one chosen lane" if size == 1 else f"one chosen group of {size} lanes"
    index = (rf"\b{name}\[.*?\]", "lane]") if size == 1 else (rf"\b{name}\[.\*i", f"{size}*lane")
    widths = ("lane", 64), ("laneq", 128)
    NEON.add(
        replace(
            family,
            name=f"{family.name} by element",
            prototype=f"{start.replace(before, '_{infix}' + before)}, {{register}})",
            tables=[
                [with_register(f, *each) for each in widths for f in forms],
                *family.tables[1:],
            ],
            body=body,
            meaning=f"{family.meaning} The last factor is {words}, the same for every result.",
            formula=re.sub(index[0], f"{name}[{index[1]}", family.formula),
        )
    )


def on_scalars(family: Family, elements: str, by_lane: str = "") -> None:
    """Add the forms that take a number for each register, as vqaddb_s8 does for vqadd_s8.

    The lane types in `by_lane` also get forms whose last operand is a lane of a register.
    """
    registers = re.findall(r"\{([A-Z])\} ", family.prototype)
    prototype = re.sub(r"\{([A-Z])\} ", r"{one_\1} ", family.prototype.replace("{q}", ""))
    forms, *others = family.tables

    def of(names: str) -> Table:
        endings = names.replace("i", "s").split()
        return [
            form | {f"one_{blank}": re.sub(r"x\d+", "", form[blank]) for blank in registers}
            for form in forms
            if form["t"] in endings and form["width"] == forms[0]["width"]
        ]

    scalar = replace(
        family,
        name=f"scalar {family.name}",
        prototype=re.sub(r" (v[^_]+)", r" \1{reg}", prototype, count=1),
        tables=[of(elements), *([*map(_without_index, rows)] for rows in others)],
        meaning=f"{family.meaning} This form is for scalars.",
        formula=family.formula.replace("[i]", ""),
    )
    NEON.add(scalar)
    if by_lane:
        by_element(scalar, of(by_lane), scalar_forms=[])


def _without_index(row: Form) -> dict[str, Any]:
    return {key: x.replace("[i]", "") if isinstance(x, str) else x for key, x in row.items()}


def from_high_half(family: Family) -> Family:
    """Add the form of a widening family that reads the high halves of 128-bit registers."""
    narrow = re.findall(r"\{D\} (\w+)[,)]", family.prototype)

    def body(*arguments: Any, **settings: Any) -> Returned:
        names = re.findall(r"(\w+)[,)]", family.prototype)
        halves = [
            argument[len(argument) // 2 :] if name in narrow else argument
            for name, argument in zip(names, arguments, strict=True)
        ]
        return family.body(*halves, **settings)

    return _add_high(
        replace(
            family,
            prototype=family.prototype.replace("{D}", "{Q}"),
            body=body,
            meaning=f"{family.meaning} Narrow operands give only their high halves.",
            formula=re.sub(rf"\b({'|'.join(narrow)})\[i\]", r"\1[{lanes} + i]", family.formula),
        )
    )


def into_high_half(family: Family) -> Family:
    """Add the form of a narrowing family that fills the high half of a 128-bit register."""
    half, _, rest = family.prototype.partition(" ")

    def body(low: Value, *arguments: Any, **settings: Any) -> Returned:
        settings = {key: low.type if key == "result" else v for key, v in settings.items()}
        high = family.body(*arguments, **settings)
        assert isinstance(high, Value)
        return concatenate(low, high)

    return _add_high(
        replace(
            family,
            prototype=f"{half.replace('}', 'Q}')} {rest.replace('(', f'({half} low, ')}",
            body=body,
            meaning=f"{family.meaning} The results go above the lanes of the first register.",
            formula="r[i] = low[i]\n" + family.formula.replace("r[i]", "r[{lanes} + i]"),
        )
    )


def _add_high(family: Family) -> Family:
    prototype = re.sub(r"((_n|_f\{half_bits\})?_\{t\}\()", r"_high\1", family.prototype, count=1)
    name, machine = f"{family.name} high", f"{family.machine}2"
    return NEON.add(replace(family, name=name, prototype=prototype, machine=machine))
