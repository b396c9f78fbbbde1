"""Source text, and errors that point into it."""

from __future__ import annotations

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from vectutor.read.pasting import plain_code
from vectutor.support.errors import VectutorError
from vectutor.support.files import protect_input
from vectutor.support.limits import limits
from vectutor.support.site import Site

_FILE_NAME = re.compile(r"[\w./\\:~-]{1,250}\.(mlir|ll|c|cc|cpp|h)")
_BLOCK = 1 << 16
_PREFERRED = ["utf_8", "cp1252", "latin_1"]  # the last has a character for any byte
_DEPTH_CHANGE = dict.fromkeys(["(", "[", "{", "<", "<{"], 1) | dict.fromkeys(
    [")", "]", "}", ">", "}>"], -1
)


@dataclass(frozen=True)
class Source:
    """The text of one file or cell, with plain newlines and no byte order mark."""

    text: str
    name: str = "<text>"

    @classmethod
    def of(cls, source: str | Path | Source, name: str = "<text>") -> Source:
        """Take text, less what a web page has put on it, or read a Path."""
        if isinstance(source, Source):
            return source
        if isinstance(source, Path):
            try:
                with source.open("rb") as file:
                    return cls.read(file, str(source))
            except OSError as error:
                raise VectutorError(f"Cannot read {source}: {error.strerror}.") from None
        if not isinstance(source, str):
            raise VectutorError(f"The source must be text or a Path, not {type(source).__name__}.")
        if _FILE_NAME.fullmatch(source):
            raise VectutorError(f"A string is source text. To read a file, give Path({source!r}).")
        limits.check("source_characters", len(source), name)
        return cls(plain_code(re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))), name)

    @classmethod
    def read(cls, file: BinaryIO, name: str) -> Source:
        """No more is read than it takes to see that a file is past the limit."""
        protect_input(file, name)
        content = bytearray()
        while block := file.read(_BLOCK):
            content += block
            # No character takes more than four bytes, and one may be a byte order mark.
            limits.check("source_characters", len(content) // 4 - 1, name)
            if len(block) < _BLOCK:  # a terminal would wait for a second end of file
                break
        return cls.of(_decoded(bytes(content), name), name)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def site(self, line: int, column: int = 0) -> Site:
        """Lines and columns count from 1."""
        text = self.lines[min(max(line, 1), len(self.lines)) - 1]
        return Site(self.name, line, text, column, pasted=True)

    def error(self, message: str, line: int, column: int = 0) -> VectutorError:
        """An error that shows the file, the line and a caret."""
        error = VectutorError(message)
        error.site = self.site(line, column)
        return error

    @contextmanager
    def blame(self, line: int, column: int = 0) -> Iterator[None]:
        """Give this place to any error inside that has none yet."""
        try:
            yield
        except VectutorError as error:
            error.site = error.site or self.site(line, column)
            raise

    def parse(
        self, parser: Lark, text: str | None = None, start: str | None = None, first_line: int = 1
    ) -> Any:
        """Run an LALR parser over the source, or over a part of it that begins at `first_line`.

        Tokens get the line numbers of the whole source. Nesting is limited here, so that what
        reads the tree may recurse.
        """
        session: Any = parser.parse_interactive(self.text if text is None else text, start)
        token, depth, deepest = Token("START", "", line=first_line, column=1), 0, 0
        try:
            for token in session.lexer_thread.lex(session.parser_state):
                token.line = (token.line or 1) + first_line - 1
                depth += _DEPTH_CHANGE.get(token.value, 0)
                if depth > deepest:
                    deepest = depth
                    with self.blame(token.line, token.column or 1):
                        limits.check("nested_brackets", depth, "The nesting here")
                session.feed_token(token)
            return session.feed_eof(token)
        except UnexpectedInput as error:
            raise self._syntax_error(error, token, first_line) from None

    def _syntax_error(self, error: UnexpectedInput, last: Token, first_line: int) -> VectutorError:
        if not isinstance(error, UnexpectedToken):
            line = error.line + first_line - 1
            found = self.lines[line - 1][error.column - 1 : error.column]
            return self.error(f"Unexpected character {found!r}.", line, error.column)
        if error.token.type == "$END":
            message = "The text ends too soon: is a bracket left open?"
            return self.error(message, last.line or first_line, last.column or 1)
        # A token that the lexer refused never reached the loop that renumbers lines.
        line = error.line if error.token is last else error.line + first_line - 1
        return self.error(f"Unexpected {error.token.value[:40]!r}.", line, error.column)


def _decoded(content: bytes, name: str) -> str:
    """The first reading that is text, which is to say that it has no zero in it.

    The library scores readings as prose, and so takes some short UTF-8 files for Chinese. Its
    scores are left to decide only the byte order of UTF-16.
    """
    from charset_normalizer import from_bytes  # slow to import, and a cell needs no decoding

    readings = from_bytes(
        content.removeprefix(codecs.BOM_UTF8),  # which says nothing true of a pasted comment
        cp_isolation=[*_PREFERRED, "utf_16", "utf_16_le", "utf_16_be"],
        threshold=math.inf,
        preemptive_behaviour=False,  # a comment may name any encoding
    )
    for each in sorted(readings, key=lambda it: [*_PREFERRED, it.encoding].index(it.encoding)):
        if "\0" not in (text := str(each)):
            return text
    raise VectutorError(f"Cannot read {name}: it is not text in UTF-8, UTF-16 or Latin-1.")
