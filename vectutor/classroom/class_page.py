"""One page for the lecturer: who passed each exercise, and how the others went wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from markupsafe import Markup

from vectutor.classroom.record import Mark, Record
from vectutor.course.status import COLOURS
from vectutor.support.files import whole_file
from vectutor.support.markup import inline
from vectutor.support.words import plural

TEMPLATES = Path(__file__).with_name("templates")
_DRAWN = 4  # the commonest wrong answers that each exercise shows


@dataclass
class _Tally:
    """The marks of the whole class for one exercise, by student."""

    name: str
    marks: dict[str, Mark] = field(default_factory=dict)

    def count(self, status: str) -> int:
        return sum(mark.status == status for mark in self.marks.values())

    @property
    def at_par(self) -> int | None:
        pairs = [(mark.count, mark.par) for mark in self.marks.values() if mark.par is not None]
        return sum(count is not None and count <= par for count, par in pairs) if pairs else None

    @property
    def mistakes(self) -> list[tuple[Mark, list[str]]]:
        """For each way of going wrong, its shortest answer and its students; commonest first."""
        groups: dict[str, list[str]] = {}
        for student, mark in self.marks.items():
            if mark.status == "failed":
                groups.setdefault(mark.behaviour, []).append(student)
        return [
            (min((self.marks[each] for each in students), key=lambda x: len(x.code)), students)
            for students in sorted(groups.values(), key=len, reverse=True)
        ]


def write_class_page(path: Path, assignment: str, records: Sequence[tuple[str, Record]]) -> None:
    """`records` has each student's id with each of their notebooks."""
    tallies: dict[str, _Tally] = {}
    for student, record in records:
        for mark in record.marks:
            name = mark.set_as or mark.exercise
            tallies.setdefault(name, _Tally(name)).marks[student] = mark
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    templates.filters |= {"inline": lambda text: Markup(inline(text)), "plural": plural}
    page = templates.get_template("class.html.j2").render(
        assignment=assignment,
        students=len({student for student, record in records if not record.problem}),
        tallies=list(tallies.values()),
        remarks=[(student, remark) for student, record in records for remark in record.remarks],
        colours=COLOURS,
        drawn=_DRAWN,
    )
    path.parent.mkdir(exist_ok=True)
    with whole_file(path) as file:
        file.write(page.encode(errors="replace"))
