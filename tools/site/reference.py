"""The instruction reference: a page for each instruction set, and a picture for each family."""

from collections import defaultdict
from pathlib import Path

from tools.intrinsics import TOPICS
from vectutor.isa.catalogue import INTRINSICS
from vectutor.search.intrinsic_examples import example_of
from vectutor.search.keywords import Entry, entries
from vectutor.widgets.explorer import outcome
from vectutor.widgets.stepper import Stepper

from .frames import frame, page_of

TITLES = {"neon": "NEON intrinsics", "x86": "x86 intrinsics", "vector": "Vector ops"}


def reference_page(isa: str, frames: Path) -> str:
    """The page's Markdown. Its pictures are written to the folder `frames`."""
    topics: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries().values():
        if entry.isa == isa:
            topic, family = _place(entry)
            topics[topic][family].append(entry)
    parts = [f"# {TITLES[isa]}", "Hover over a lane, or tap it, to light its path."]
    for topic in [*TOPICS.values(), "Other ops"]:
        if topic in topics:
            parts.append(f"## {topic}")
            for family, members in sorted(topics[topic].items()):
                parts += [_index(members), f"### {family}", *_family(members, frames)]
    return "\n\n".join(parts)


def _place(entry: Entry) -> tuple[str, str]:
    if entry.name in INTRINSICS:
        family = INTRINSICS[entry.name].family
        return TOPICS[family.kind], family.name
    return TOPICS.get(example_of(entry.name).instruction.kind, "Other ops"), entry.name


def _index(members: list[Entry]) -> str:
    """With these entries, a search for any member's name leads first to the next heading."""
    names = "".join(f"   ! {member.name}\n" for member in members)
    return f"```{{eval-rst}}\n.. index::\n{names}```"


def _family(members: list[Entry], frames: Path) -> list[str]:
    # Four 32-bit lanes make the clearest picture, where the family has them.
    name = min(members, key=lambda e: (e.width != 128, "32" not in str(e.element))).name
    example = example_of(name)
    parts = [
        frame(page_of(Stepper(outcome(example))), frames / f"{name}.html", name),
        f"```text\n{example.function.__doc__}\n```",
    ]
    if len(members) > 1:
        parts.append("Names: " + " ".join(f"`{member.name}`" for member in members))
    return parts
