"""Learns from clang's errors what gcc would have let pass, and puts it right in the prelude."""

from __future__ import annotations

import re
from dataclasses import replace

from vectutor.read.c import diagnostics, gcc_builtins, guesses, outline
from vectutor.read.c.options import Options
from vectutor.read.c.prelude import PREFIX, Prelude, may_drop_functions
from vectutor.read.pasting import only_code
from vectutor.read.source import Source

_CLASH = re.compile(r"(?:redefinition of|conflicting types for|declaration of) '(\w+)'")
_ALL_OF_CPP = "bits/stdc++.h"  # slow to compile, so the last resort


def first_prelude(source: Source, options: Options) -> Prelude:
    """A bare function gets the headers that its names suggest, and a whole program has its own."""
    assert options.target
    code = only_code(source.text)
    has_main = "main" in outline.functions(code).values()
    is_whole = re.search(r"#\s*include\s*" + ("" if has_main else r"(?![\s<])"), code)
    headers = [] if is_whole else guesses.headers_for(code, options.target)
    keeps = not has_main and may_drop_functions(source.text)
    return Prelude(guessed=tuple(headers), keeps_functions=keeps)


def repaired(prelude: Prelude, messages: str, source: Source, options: Options) -> Prelude:
    """The same prelude, if there is nothing more to try."""
    assert options.target
    code, names = only_code(source.text), diagnostics.undeclared(messages)
    own = prelude.own_names | _clashing_names(messages, source, code)
    if own != prelude.own_names:
        return replace(prelude, own_names=own)
    if prelude.guessed and re.search(r"(?m)\.h:\d+:\d+: note: (previous|expanded from)", messages):
        return replace(prelude, guessed=())  # those that are needed come back one by one
    errors = diagnostics.errors(messages)
    if options.language == "c++" and not prelude.zeroed:  # zeroing moves the columns
        arrays = (x for x in errors if "variable-sized" in x.text and x.file == source.name)
        prelude = replace(prelude, zeroed=frozenset((x.line, x.column) for x in arrays))
    defined = outline.functions(code)
    foreign = [name for name in names if name not in defined.values()]
    headers = guesses.headers_for(" ".join(f"{name}(" for name in foreign), options.target)
    headers += re.findall(r"note: include the header <([\w/]+\.h)>", messages)
    if options.target == "neon":  # gcc's headers of intrinsics bring these along
        headers += ["arm_fp16.h"] * any(re.match(r"v\w+h_\w*f16", name) for name in foreign)
    else:
        headers += ["x86intrin.h"] * any(
            re.match(r"_(?!mm|_m|_builtin)_?[a-z]", x) for x in foreign
        )
    if options.language == "c++" and re.search(r"\bstd\b", code):
        in_std = re.findall(r"named '(\w+)' in namespace 'std'", messages)
        used = re.findall(r"\bstd::(\w+)", code) if "std" in names else []
        headers += [guesses.cpp_header(name) or _ALL_OF_CPP for name in (*in_std, *used)]
        headers += filter(None, map(guesses.cpp_header, foreign))  # after `using namespace std`
    if added := [each for each in dict.fromkeys(headers) if each not in prelude.needed]:
        return replace(prelude, needed=(*prelude.needed, *added))
    called = re.findall(r"call to undeclared function '(\w+)'", messages)
    declarations = [*prelude.declarations, *map(gcc_builtins.definition, foreign)]
    declarations += (_implicit_declaration(name, code, defined) for name in called)
    return replace(prelude, declarations=tuple(filter(None, dict.fromkeys(declarations))))


def _clashing_names(messages: str, source: Source, code: str) -> set[str]:
    """With just <xmmintrin.h>, gcc lets a program define _mm_hadd_ps. Here all are declared."""
    lines = {error.line for error in diagnostics.errors(messages) if error.file == source.name}
    defined = [*outline.functions(code).items(), *outline.types(code).items()]
    # An error on the line is no sign of a clash, unless clang points at the header too.
    names = [
        name
        for line, name in defined
        if line in lines
        and re.search(rf"(?m)\.h:\d+:\d+: note: .*\n.*\b({PREFIX})?{name}\b", messages)
    ]
    names += [name.removeprefix(PREFIX) for name in _CLASH.findall(messages)]
    return {name for name in names if name[0] == "_" or diagnostics.is_intrinsic(name)}


def _implicit_declaration(name: str, code: str, defined: dict[int, str]) -> str | None:
    """As in C89. In a bare function, such a name is likelier a macro that was left behind."""
    lines = [line for line, each in defined.items() if each == name]
    if any(not outline.around(code, line) for line in lines):
        result = "void" if re.search(rf"\bvoid\s+{name}\s*\(", code) else "int"
        return f"{result} {name}();"
    is_external = "main" in defined.values() and not lines and not name.isupper()
    return f"int {name}();" if is_external and not diagnostics.is_intrinsic(name) else None
