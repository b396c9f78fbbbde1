"""A little HTML, for cards and messages. It has no script, and suits light and dark themes."""

import re
from html import escape

BLUE, GREEN, RED, GREY = "#0072b2", "#009e73", "#d55e00", "#999999"


def inline(text: str) -> str:
    """Text as it stands, except that backticks mark code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def paragraphs(text: str) -> str:
    return "".join(f"<p>{inline(part)}</p>" for part in text.split("\n\n") if part)


def code(text: str) -> str:
    return f'<pre style="margin:0.5em 1em">{escape(text, quote=False)}</pre>'


def folded(summary: str, inside: str) -> str:
    title = f'<summary style="cursor:pointer">{inline(summary)}</summary>'
    return f'<details style="margin:0.3em 0">{title}{inside}</details>'


def panel(colour: str, inside: str) -> str:
    style = f"border-left:4px solid {colour};padding:0.2em 0.9em;max-width:56em"
    return f'<div style="{style}">{inside}</div>'
