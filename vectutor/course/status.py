"""How an answer was judged, and how that is shown."""

from html import escape
from typing import Literal

from vectutor.support.markup import GREEN, GREY, RED

Status = Literal["passed", "failed", "not attempted"]
RANKS = "not attempted", "failed", "passed"  # from worst to best
MARKS = {"passed": "✓", "failed": "✗", "not attempted": "○"}
COLOURS = {"passed": GREEN, "failed": RED, "not attempted": GREY}


def heading(status: str) -> str:
    return f"{MARKS[status]} {status.capitalize()}."


def badge(status: str, text: str) -> str:
    style = f"border:2px solid {COLOURS[status]};border-radius:1em;padding:0.1em 0.6em"
    words = f"{MARKS[status]} {escape(text)}"
    return f'<span title="{status}" style="{style};white-space:nowrap">{words}</span>'
