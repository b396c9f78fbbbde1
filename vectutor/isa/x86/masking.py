"""AVX-512's masked forms, each made from the family that has no mask.

    @maskable()
    @family("{V} {mm}_sqrt_{t}({V} a)", ...)

also declares `{mm}_mask_sqrt_{t}(src, k, a)` and `{mm}_maskz_sqrt_{t}(k, a)`.
"""

import itertools
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

from vectutor.core.moves import bitcast, select
from vectutor.core.value import Value
from vectutor.isa.family import Family, FamilyBody, Table
from vectutor.isa.lane_math import zeros
from vectutor.support.types import Type

from .forms import X86, mask_type
from .operations import low, padded


class Masking(NamedTuple):
    """One of the ways in which Intel's names take a mask."""

    prefix: str
    place: int  # of the mask among the parameters
    fallback: int | None  # the place of the register that fills the lanes that are off
    sentence: str
    adds_register: bool = False


ZEROING = Masking("maskz", 0, None, "Lanes whose mask bit is off are 0.")
MERGING = Masking(
    "mask", 1, 0, "The register before the mask only fills the lanes whose mask bit is off.", True
)
KEEPING_FIRST = Masking("mask", 1, 0, "Lanes whose mask bit is off come from the first register.")
KEEPING_THIRD = Masking("mask3", 3, 2, "Lanes whose mask bit is off come from the third register.")
NARROWING = Masking("mask", 0, None, "A bit that is off in the given mask stays off.")


def maskable(
    *maskings: Masking, lanes: str = "lanes", over: Table | None = None
) -> Callable[[Family], Family]:
    """Declare a family's masked forms too; by default those that merge and that zero.

    `lanes` is the blank that says how many lanes the mask governs. `over` takes the place of the
    family's first table, where the masked names come in other types or widths.
    """

    def declare(plain: Family) -> Family:
        tables = [over or plain.tables[0], *plain.tables[1:]]
        forms: Table = [reduce(operator.or_, rows, {}) for rows in itertools.product(*tables)]
        for form in forms:
            form.update(governed=form[lanes], K=mask_type(form[lanes]), v="v", vq="v")
        for masking in maskings or (MERGING, ZEROING):
            X86.add(_masked(plain, masking, forms))
        return plain

    return declare


def _masked(plain: Family, masking: Masking, forms: Table) -> Family:
    head, _, listed = plain.prototype.removesuffix(")").partition("(")
    parameters = [f"{head.split()[0]} src"] * masking.adds_register + listed.split(", ")
    parameters.insert(masking.place, "{K} k")
    head = re.sub(r"(\{mm\}|_mm\d*)_", rf"\1_{masking.prefix}_", head)
    kept = "0" if masking.fallback is None else f"{parameters[masking.fallback].split()[-1]}[i]"
    return replace(
        plain,
        prototype=f"{head}({', '.join(parameters)})",
        tables=[forms],
        body=partial(_apply, plain, masking),
        settings=[*plain.settings, "result", "governed"],
        meaning=f"{plain.meaning} {masking.sentence}",
        formula=f"{plain.formula}\nThen r[i] = {kept} where k[i] is off, for i < {{governed}}.",
    )


def _apply(plain: Family, masking: Masking, *arguments: Any, **settings: Any) -> Value:
    type, lanes = settings["result"], settings["governed"]
    fallback = zeros(type) if masking.fallback is None else arguments[masking.fallback]
    operands = [*arguments[masking.adds_register : masking.place], *arguments[masking.place + 1 :]]
    computed: Any = plain.body(*operands, **{name: settings[name] for name in plain.settings})
    choices = (low(bitcast(each, *type), lanes) for each in (computed, fallback))
    return padded(select(low(arguments[masking.place], lanes), *choices), type.lanes)


def obeying_mask(
    result: str, rest: str, machine: str, *tables: Table, kind: str
) -> Callable[[FamilyBody], None]:
    """Declare both forms of a body that has to see `src` and `k` itself, as a load does.

    Its docstring may use the blanks `kept` and `otherwise`.
    """
    name, _, parameters = rest.partition("(")
    merging = f"{result} {{mm}}_mask_{name}({result} src, {{K}} k, {parameters}"
    zeroing = f"{result} {{mm}}_maskz_{name}({{K}} k, {parameters}"

    def declare(body: FamilyBody) -> None:
        words = {"kept": "come from the first register", "otherwise": "src[i]"}
        plain = X86.family(merging, machine, *tables, [words], kind=kind)(body)

        def with_zeros(*arguments: Any, result: Type, **settings: Any) -> Any:
            return body(zeros(result), *arguments, **settings)

        zeroed = replace(plain, prototype=zeroing, body=with_zeros)
        words = {"kept": "are 0", "otherwise": "0"}
        X86.add(replace(zeroed, tables=[*tables, [words]], settings=[*plain.settings, "result"]))

    return declare
