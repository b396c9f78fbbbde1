"""One definition, many names: an intrinsic is a family × a lane type × a width.

A family is a C prototype with blanks, some tables that fill them in, and one body:

    @NEON.family("{V} vqadd{q}_{t}({V} a, {V} b)", "{s}qadd", forms(INTEGERS))
    def add_saturating(a, b): ...

Each way of taking one row from every table is a form, and gives one name. The body's docstring has
blanks too: its first paragraph is the sentence that pictures show, and the rest is the per-lane
formula. The body's keyword-only parameters are filled from the form, and `result` with the
result's type. Declaring only spells the names; an intrinsic is built when it is first used.
"""

from __future__ import annotations

import inspect
import itertools
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

from vectutor.core.instruction import Instruction
from vectutor.core.recipe import Returned
from vectutor.support.errors import UnknownNameError, did_you_mean
from vectutor.support.types import Element

from .c_types import CastNamer, CType
from .public_function import public_function

Form = Mapping[str, Any]
Table = list[dict[str, Any]]
FamilyBody = Callable[..., Returned]


def table(columns: str, *rows: Any) -> Table:
    """`table("op sign", ("add", "+"), ("sub", "-"))`; with one column, a row is just its value."""
    names = columns.split()
    return [dict(zip(names, row if len(names) > 1 else [row], strict=True)) for row in rows]


@dataclass(frozen=True)
class Family:
    name: str
    prototype: str
    machine: str  # the instruction that it usually becomes
    tables: Sequence[Table]
    body: FamilyBody
    settings: Sequence[str]  # the body's keyword-only parameters
    meaning: str
    formula: str
    kind: str
    detail: Callable[[int], str] | None = None  # a sentence on what the immediate asks for


class Prototype(NamedTuple):
    result: CType
    name: str
    parameters: tuple[tuple[CType, str], ...]

    @staticmethod
    def parse(text: str) -> Prototype:
        head, _, listed = text.removesuffix(")").partition("(")
        result, name = head.rsplit(" ", 1)
        declared = [each.rpartition(" ") for each in listed.split(", ") if each]
        parameters = tuple((CType.parse(ctype), name) for ctype, _, name in declared)
        return Prototype(CType.parse(result), name, parameters)

    def __str__(self) -> str:
        listed = ", ".join(f"{ctype.spelling} {name}" for ctype, name in self.parameters)
        return f"{self.result.spelling} {self.name}({listed or 'void'})".replace("* ", "*")


@dataclass(eq=False, repr=False)
class Intrinsic:
    """An entry of the catalogue. All but `instruction` and `function` is cheap to read."""

    name: str
    isa: InstructionSet
    family: Family
    form: Form

    @property
    def element(self) -> Element:
        """The lane type in its name."""
        element: Element = self.form["element"]
        return element

    @property
    def width(self) -> int:
        """The bits of a register."""
        return int(self.form["width"])

    @property
    def meaning(self) -> str:
        return " ".join(self._fill(self.family.meaning).split())

    @property
    def formula(self) -> str:
        return self._fill(self.family.formula)

    @property
    def machine(self) -> str:
        return self._fill(self.family.machine)

    @cached_property
    def prototype(self) -> Prototype:
        return Prototype.parse(self._fill(self.family.prototype))

    @cached_property
    def instruction(self) -> Instruction[Returned]:
        declared, detail = self.prototype.parameters, self.family.detail
        return Instruction(
            self.name,
            tuple(ctype.parameter(name, self.isa.cast) for ctype, name in declared),
            self._body,
            (lambda *given: f"{self.meaning} {detail(given[-1])}") if detail else self.meaning,
            doc=self._help(),
            isa=self.isa.name,
            kind=self.family.kind,
        )

    @cached_property
    def function(self) -> Callable[..., Returned]:
        return public_function(self.instruction, self.meaning)

    def _body(self, *arguments: Any) -> Returned:
        """Give the family's body the lanes as it reads them, and its result the C type."""
        result, _, declared = self.prototype
        pairs = list(zip(declared, arguments, strict=True))
        known = {**self.form, "result": result.type}
        returned = self.family.body(
            *(ctype.read(argument) for (ctype, _), argument in pairs),
            **{name: known[name] for name in self.family.settings},
        )
        return result.give(returned, [value for (ctype, _), value in pairs if ctype.lends_type])

    def _help(self) -> str:
        formula = "\n".join(f"    {line}" for line in self.formula.splitlines())
        lines = [formula, "", f"C: {self.prototype}", f"Machine instruction: {self.machine}"]
        for ctype, name in self.prototype.parameters:
            if ctype.allowed:
                lines.append(f"{name} is {ctype.parameter(name, self.isa.cast).wants}.")
        return "\n".join(lines)

    def _fill(self, template: str) -> str:
        while "{" in template:  # a table's entries may have blanks of their own
            template = template.format_map(self.form)
        return template

    def __repr__(self) -> str:
        return self.name


@dataclass(eq=False)
class InstructionSet:
    name: str
    cast: CastNamer  # names the intrinsic that reinterprets one type as another, for error messages
    intrinsics: dict[str, Intrinsic] = field(default_factory=dict, repr=False)
    macros: dict[str, Any] = field(default_factory=dict, repr=False)

    def family(
        self,
        prototype: str,
        machine: str,
        *tables: Table,
        kind: str = "arithmetic",
        detail: Callable[[int], str] | None = None,
    ) -> Callable[[FamilyBody | Family], Family]:
        """A decorator for a body. Stack it to give one body several prototypes."""

        def declare(target: FamilyBody | Family) -> Family:
            body = target.body if isinstance(target, Family) else target
            meaning, _, formula = inspect.cleandoc(body.__doc__ or "").partition("\n\n")
            code = body.__code__
            settings = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
            name = body.__name__.replace("_", " ").strip()
            return self.add(
                Family(
                    name, prototype, machine, tables, body, settings, meaning, formula, kind, detail
                )
            )

        return declare

    def add(self, family: Family) -> Family:
        pattern = family.prototype.partition("(")[0].split()[-1]
        for rows in itertools.product(*family.tables):
            form = reduce(operator.or_, rows)
            name = pattern.format_map(form).format_map(form)
            assert name not in self.intrinsics, name
            self.intrinsics[name] = Intrinsic(name, self, family, form)
        return family

    @property
    def names(self) -> list[str]:
        return [*self.intrinsics, *self.macros]

    def export(self, name: str) -> object:
        """An attribute of the public module."""
        if name in self.intrinsics:
            return self.intrinsics[name].function
        if name in self.macros:
            return self.macros[name]
        names = self.names
        if name == "__all__":
            return names
        advice = "" if name.startswith("__") else self._retyped(name) or did_you_mean(name, names)
        for other, prefix in {"neon": "v", "x86": "_mm"}.items():
            if other != self.name and name.startswith(prefix):
                advice = f" Names that start with {prefix} are in vectutor.{other}."
        raise UnknownNameError(f"vectutor.{self.name} has no {name}.{advice}")

    def _retyped(self, name: str) -> str:
        """Advice for a real operation with a type that it lacks; the nearest name misleads."""
        signed = re.sub(r"_i(?=\d+(_x\d)?$)", "_s", name).replace("_epu", "_epi")
        if signed in self.intrinsics:
            if self.name == "neon":
                return f" NEON writes s for signed lanes: {signed}."
            either = self.intrinsics[signed].prototype.result.marks
            return f" {signed} serves for both signs." if either else f" {signed} is signed only."
        operation, _, ending = name.rpartition("_")
        parts = [known.rpartition("_") for known in self.intrinsics]
        offered = [known for start, _, known in parts if start == operation]
        if offered and any(known == ending for *_, known in parts):
            return f" {operation} comes only for {', '.join(offered)}."
        return ""
