"""Takes off what a web page puts on code. Each line stays where it is, so errors point at it."""

from __future__ import annotations

import html
import re
from collections.abc import Callable

COMMENT_OR_STRING = (
    r'\b(?:u8|[uUL])?R"(?P<fence>[^\s()"\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)|'
    r"""//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\(?s:.)|[^"\\\n])*"|"""
    r"""(?:\b(?:u8|[uUL])|(?<!\d))'(?:\\.|[^'\\\n])*'"""  # not the ' of 1'000
)
_FENCE = re.compile(r"[ \t]*(?:`{3,}|~{3,})[ \t]*\{?\.?(?P<tag>[\w+#-]*)[^`~]*")
_FAMILIES = [{"c", "h", "cpp", "c++", "cc", "cxx", "hpp"}, {"llvm", "ll"}, {"mlir"}, {""}]
_FIRST_NUMBER = re.compile(r"\s*(?P<number>\d{1,6})(?P<mark>[ \t]*[|│]|[:.)])?")
_ESCAPED_INCLUDE = re.compile(r"(?m)^[^A-Za-z\n]*#[ \t]*include[ \t]*&(lt|quot);")
_ODD_CHARACTERS = str.maketrans(
    dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF], "")
    | {ord("−"): "-"}
)


def plain_code(text: str) -> str:
    if _ESCAPED_INCLUDE.search(text) and _ESCAPED_INCLUDE.search(only_code(text)):
        text = re.sub(r"&(lt|gt|amp|quot|nbsp|#\d{2,5});", lambda it: html.unescape(it[0]), text)
    if not text.isascii():
        text = in_code(r"[“”″][^\n“”″]*[“”″]|[‘’′]\\?.[‘’′]", _with_straight_quotes, text)
        text = in_code(r"[^\0-\x7f]", lambda odd: odd[0].translate(_ODD_CHARACTERS), text)
    return "\n".join(_without_numbers(_without_fences(text)))


def in_code(pattern: str, replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """re.sub, outside C's comments and strings."""
    either = f"(?m){COMMENT_OR_STRING}|(?P<code>{pattern})"
    return re.sub(either, lambda match: replacement(match) if match["code"] else match[0], text)


def only_code(text: str) -> str:
    """Each comment and string becomes a space, and keeps its line ends."""
    return re.sub(COMMENT_OR_STRING, lambda found: " " + "\n" * found[0].count("\n"), text)


def _with_straight_quotes(quoted: re.Match[str]) -> str:
    quote = "'" if quoted[0][0] in "‘’′" else '"'
    return quote + quoted[0][1:-1] + quote


def _without_fences(text: str) -> list[str]:
    """Of a Markdown page, only the code is kept: not its prose, its commands or its output."""
    lines = text.split("\n")
    if "```" not in text and "~~~" not in text:
        return lines
    code = only_code(text).split("\n")  # a comment may have Markdown of its own
    fences = [
        (i, it["tag"].lower()) for i, line in enumerate(code) if (it := _FENCE.fullmatch(line))
    ]
    if not fences:
        return lines
    first, tag = fences[0]
    directives = re.findall(r"(?m)^[ \t]*#[ \t]*(if(?=n?def\b|\b)|endif)", "\n".join(code[:first]))
    if directives.count("if") > directives.count("endif"):  # anything may follow #if 0
        return lines
    if len(fences) % 2 and not tag and "".join(lines[:first]).strip():  # copied from inside a block
        fences.insert(0, (-1, ""))
    ends = [*(i for i, _ in fences[1::2]), len(lines)]
    blocks = [(tag, range(i + 1, end)) for (i, tag), end in zip(fences[::2], ends, strict=False)]
    tags = [tag for tag, _ in blocks]
    wanted = next((each for each in _FAMILIES if not each.isdisjoint(tags)), {tags[0]})
    kept = {i for tag, block in blocks if tag in wanted for i in block}
    return [line if i in kept else "" for i, line in enumerate(lines)]


def _without_numbers(lines: list[str]) -> list[str]:
    """No code begins with a number, so one there is a line's. The rest must count on from it.

    They may stand before the code, touch it, take turns with it, or come in a column above it.
    """
    filled = [line for line in lines if line.strip()]
    first = _FIRST_NUMBER.match(filled[0]) if filled else None
    if not first:
        return lines
    mark = r"[ \t]*" + re.escape(first["mark"].strip()) if first["mark"] else ""
    spaced = re.compile(rf"\s*\d+{mark}([ \t]|$)")
    if (
        len(filled) > 1 and all(map(spaced.match, filled)) and _is_rising(filled)
    ):  # an excerpt skips
        return [spaced.sub("", line, count=1) for line in lines]
    number, plain = int(first["number"]), list[str]()
    # Where numbers have lines of their own, code such as a table may begin with the next one.
    is_apart = sum(line.strip(" \t.:").isdigit() for line in filled) >= len(filled) / 2
    after = r"\s*$" if is_apart and not filled[0][first.end() :].strip() else r"[ \t]?"
    for line in lines:
        if numbered := re.match(rf"\s*0*{number}{mark}{after}", line):
            number, line = number + 1, line[numbered.end() :]
            if is_apart and not line and plain and plain[-1].endswith("\\"):
                line = "\\"  # the macro goes on past this line
        plain.append(line)
    return plain


def _is_rising(lines: list[str]) -> bool:
    numbers = [int(it["number"]) for line in lines if (it := _FIRST_NUMBER.match(line))]
    return numbers == sorted(set(numbers))
