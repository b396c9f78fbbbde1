"""A lecturer's commands and students' submissions, for the marking tests and their benchmark."""

import csv
import re
import subprocess
import sys
import textwrap

import nbformat
from nbgrader.api import Gradebook

from vectutor.classroom.assignments import exercise_in


def run(folder, *words, check=True, **options):
    """What a command printed."""
    command = [sys.executable, "-m", *map(str, words)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert (done.returncode == 0) == check, done.stderr[-3000:]
    return done.stdout + done.stderr


class Course:
    """An nbgrader course in `folder`, and one of its assignments."""

    def __init__(self, folder, assignment):
        self.folder, self.assignment = folder, assignment
        if not (folder / "nbgrader_config.py").exists():
            run(folder, "vectutor", "lessons", ".", "--nbgrader")

    def nbgrader(self, command, *options, **named):
        return run(self.folder, "nbgrader", command, self.assignment, *options, **named)

    def path(self, *stage):
        return self.folder.joinpath(*stage, self.assignment, f"{self.assignment}.ipynb")

    def notebook(self, *stage):
        return nbformat.read(self.path(*stage), as_version=4)

    @property
    def solutions(self):
        cells = self.notebook("source").cells
        return {exercise_in(cell): cell.source for cell in cells if exercise_in(cell)}

    def answer(self, exercise, body):
        """The exercise's cell, with `body` for the answer."""
        region = re.compile(r"^( *)### BEGIN SOLUTION.*### END SOLUTION", re.M | re.S)
        return region.sub(lambda found: textwrap.indent(body, found[1]), self.solutions[exercise])

    def edited(self, edits):
        """The released notebook, with cells rewritten by grade id. None deletes one."""
        notebook = self.notebook("release")
        for cell in notebook.cells:
            cell.source = edits.get(grade_id(cell), cell.source)
        notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
        return notebook

    def submit(self, student, content, name=None):
        """Hand in a notebook, or the bytes of a file."""
        path = self.path("submitted", student)
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, bytes) else nbformat.writes(content).encode()
        path.with_name(name or path.name).write_bytes(content)

    def mark(self, *options, **named):
        """Each student's row of the grade CSV. `log` is then what autograde said."""
        self.log = self.nbgrader("autograde", *options, **named)
        return self.grades()

    def grades(self):
        run(self.folder, "nbgrader", "export")
        with (self.folder / "grades.csv").open(newline="", encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["assignment"] == self.assignment]
        return {row["student_id"]: row for row in rows}

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.folder}/gradebook.db", "vectutor")

    def earned(self, student):
        """The ids of the cells for which the gradebook has a mark."""
        with self.gradebook() as book:
            marked = book.find_submission_notebook(self.assignment, self.assignment, student)
            return {grade.name for grade in marked.grades if grade.score}

    def feedback(self, student):
        self.nbgrader("generate_feedback", "--student", student)
        return self.path("feedback", student).with_suffix(".html")


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")
