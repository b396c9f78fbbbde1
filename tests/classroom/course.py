"""A lecturer's commands and students' submissions, for the marking test and its benchmark."""

import csv
import re
import subprocess
import sys
import textwrap

import nbformat

from vectutor.classroom.assignments import exercise_in


class Course:
    """An nbgrader course in `folder`, with one lesson released."""

    def __init__(self, folder, lesson):
        self.folder, self.lesson = folder, lesson
        self.command("vectutor", "lessons", ".", "--nbgrader")
        self.command("nbgrader", "generate_assignment", lesson)
        cells = self.notebook("source").cells
        self.solutions = {exercise_in(cell)[0]: cell.source for cell in cells if exercise_in(cell)}

    def command(self, *words):
        subprocess.run([sys.executable, "-m", *words], cwd=self.folder, check=True)

    def path(self, *stage):
        return self.folder.joinpath(*stage, self.lesson, f"{self.lesson}.ipynb")

    def notebook(self, *stage):
        return nbformat.read(self.path(*stage), as_version=4)

    def answer(self, exercise, body):
        """The exercise's cell, with `body` for the answer."""
        region = re.compile(r"^( *)### BEGIN SOLUTION.*### END SOLUTION", re.M | re.S)
        return region.sub(lambda found: textwrap.indent(body, found[1]), self.solutions[exercise])

    def submit(self, student, edits):
        """Hand in the released notebook, with cells rewritten by grade id. None deletes one."""
        notebook = self.notebook("release")
        for cell in notebook.cells:
            cell.source = edits.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
        path = self.path("submitted", student)
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)

    def mark(self, *options):
        """Each student's row of the grade CSV."""
        self.command("nbgrader", "autograde", self.lesson, *options)
        self.command("nbgrader", "export")
        with (self.folder / "grades.csv").open(newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}
