"""Lines of C that fit the page."""

import re

WIDTH, INDENT = 100, "    "
_BREAKS = re.compile(r"(?<=,) | (?=(?:[-+*/%&|^?:]|&&|\|\|) )")


def wrapped(line: str, indent: str = "") -> list[str]:
    """Broken after a comma or before an operator, inside as few brackets as can be."""
    lines, start, margin = [], 0, indent
    while len(margin) + len(line) - start > WIDTH:
        room = max(WIDTH - len(margin), WIDTH // 2)
        places = [each.start() for each in _BREAKS.finditer(line, start + room // 2, start + room)]
        if not places:
            break
        end = min(reversed(places), key=lambda at: (_depth(line[start:at]), line[at - 1] != ","))
        lines.append(margin + line[start:end])
        start, margin = end + 1, indent + INDENT
    return [*lines, margin + line[start:]]


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def comment(text: str) -> str:
    """On one line, which no backslash or trigraph can join to the next."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return "// " + " ".join(re.sub(r"\?\?+", "?", printable).split()).rstrip("\\ ")
