"""Says which #if hides a function, and what would show it."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import replace

from vectutor.read import foreign
from vectutor.read.c import clang, outline
from vectutor.read.c.diagnostics import CompileError
from vectutor.read.c.options import Options
from vectutor.read.pasting import only_code
from vectutor.read.source import Source

_MARK = "vectutor_kept_line_"
_TERM = re.compile(
    r"(?P<not>!\s*\(?\s*)?(defined\s*\(?\s*)?\b(?!defined\b)(?P<macro>[A-Za-z_]\w*)\s*\)?"
    r"(\s*(?P<relation>[<>=!]=?)\s*(?P<value>\w+))?"
)
_OF_A_TARGET = {
    r"__(ARM_(NEON|FEATURE)\w*|aarch64__|arm__)": "--target=neon",
    r"__AVX512\w+": "--target=avx512",
    r"__(AVX2?|S+E[\d_]*|FMA|BMI2?|F16C|x86_64|amd64)__": "--target=avx2",
}


def why_hidden(source: Source, options: Options, names: Container[str] | None) -> str | None:
    """Of the functions with these names, or of all. `options` have their target."""
    code = only_code(source.text)
    functions = outline.functions(code).items()
    wanted = [(line, each) for line, each in functions if names is None or each in names]
    if not any(outline.around(code, line) for line, _ in wanted):
        return None
    kept = _kept_branches(source, options)
    reasons: dict[str, str] = {}
    for line, function in wanted:
        branch = next((x for x in outline.around(code, line) if x.lines.start not in kept), None)
        if branch:
            directive = source.lines[branch.lines.start - 1].strip()
            remedy = _remedy(branch, code, options)
            reasons[remedy] = (
                f"{function} is hidden by `{directive}`, on line {branch.lines.start}."
            )
    return "\n".join(f"{reason} {remedy}" for remedy, reason in reasons.items()) or None


def _kept_branches(source: Source, options: Options) -> set[int]:
    """The preprocessor is asked, with a mark at the start of each branch."""
    lines = list(source.lines)
    branches = outline.branches(only_code(source.text))
    for branch in branches:
        last = branch.lines.start - 1
        while lines[last].endswith("\\"):
            last += 1
        lines[last] += f"\n{_MARK}{branch.lines.start}"
    try:
        text = clang.preprocessed(replace(source, text="\n".join(lines)), options)
    except CompileError:
        return {branch.lines.start for branch in branches}
    return set(map(int, re.findall(rf"{_MARK}(\d+)", text)))


def _remedy(branch: outline.IfBranch, code: str, options: Options) -> str:
    if advice := foreign.other_extension(branch.condition):
        return advice
    is_negated = branch.directive.endswith("ndef")
    if branch.directive == "else":  # it takes the opposite of the branch before
        before = next(x for x in outline.branches(code) if x.lines.stop == branch.lines.start)
        is_negated = not before.directive.endswith("ndef")
    terms = list(_TERM.finditer(branch.condition))
    # Of `a || b` one is enough, as it is of the opposite of `a && b`.
    terms = terms[:1] if ("&&" if is_negated else "||") in branch.condition else terms
    changes = [_change(term, is_negated != bool(term["not"]), code, options) for term in terms]
    return f"To show it, {' and '.join(dict.fromkeys(changes)) or 'change that line'}."


def _change(term: re.Match[str], is_negated: bool, code: str, options: Options) -> str:
    macro, relation, value = term["macro"], term["relation"], term["value"]
    if re.search(rf"#\s*define\s+{macro}\b", code) and (is_negated or relation or macro == term[0]):
        return f"change the #define of {macro}"
    for pattern, target in _OF_A_TARGET.items():
        if (
            re.fullmatch(pattern, macro)
            and not is_negated
            and not target.endswith(str(options.target))
        ):
            return f"use {target}"
    if is_negated and not relation:
        return f"use -U{macro}"
    if not relation:
        return f"use -D{macro}"
    if is_negated or not (value.isdigit() or "=" in relation.lstrip("!")[:1]):
        return f"give another value with -D{macro}=VALUE"
    step = {">": 1, "<": -1, "!=": 1}.get(relation, 0)
    return f"use -D{macro}={int(value) + step if step else value}"
