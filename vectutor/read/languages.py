"""Detects the language of some source, and calls its reader."""

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import PurePath

from vectutor.read.foreign import other_language
from vectutor.read.module import Module
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError

LANGUAGES = ("mlir", "llvm", "c", "c++")
# The C compiler's flags whose value may be the next word.
TAKE_A_VALUE = ("-D", "-U", "-I", "-isystem", "-L", "-l", "-o", "-x", "-target", "--target")
_BY_SUFFIX = {".mlir": "mlir", ".ll": "llvm", ".c": "c", ".h": "c"} | dict.fromkeys(
    (".cc", ".cpp", ".cxx", ".hpp"), "c++"
)
# Each matches at the start of a line, so a comment that quotes another language does not count.
_SIGNS = {
    "llvm": r"(define|declare)\b[^\n@]*@|target (triple|datalayout)\b",
    "mlir": r'(\w+\.)?func\b[^\n@(]*@|module\s*(@|\{|attributes\b)|%[\w$.]+ *= *\w+\.|"\w+\.\w+"\(',
    "c": r"#\s*(include|define|pragma)\b|[A-Za-z_][^\n(%@]*\(",
}


def detect(source: Source) -> str:
    """The language, from the file's suffix or else from the text."""
    if language := _BY_SUFFIX.get(PurePath(source.name).suffix.lower()):
        return language
    for language, sign in _SIGNS.items():
        if re.search(rf"^[ \t]*({sign})", source.text, re.MULTILINE):
            return language
    raise VectutorError(
        other_language(source.text)
        or f"There is no function in {source.name} to tell its language by. If it has one, "
        f"name the language: {', '.join(LANGUAGES)}."
    )


def read_module(source: Source, language: str | None = None, options: Sequence[str] = ()) -> Module:
    """`options` are for the C compiler."""
    language = language or detect(source)
    is_c = language in ("c", "c++")
    if options and not is_c:
        raise VectutorError(f"{options[0]} is for C and C++, and {source.name} is {language} text.")
    # Only the one that is needed, since each has a parser to build.
    reader = import_module(f"vectutor.read.{'c' if is_c else language}")
    module: Module = reader.read_module(source, *((options, language) if is_c else ()))
    return module
