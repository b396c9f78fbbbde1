"""Marking 30 submissions, beside running the solved lesson once."""

import random
import tempfile
import time
from pathlib import Path

import vectutor as vt
from tests.classroom.course import Course
from tools.lessons import execute

LESSON = "01-lanes"
STUDENTS = 30


def timed(function, argument):
    """Seconds on the clock, since the CPU time of a sandbox is lost with it; and the result."""
    start = time.perf_counter()
    result = function(argument)
    return time.perf_counter() - start, result


def main():
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder), LESSON)
        course.nbgrader("generate_assignment")
        chance = random.Random(0)
        expected = {}
        for student in (f"student-{number}" for number in range(STUDENTS)):
            wrong = {name: course.answer(name, "return 12345") for name in course.solutions}
            right = {name: cell for name, cell in course.solutions.items() if chance.random() < 0.7}
            course.submit(student, course.edited(wrong | right))
            expected[student] = sum(vt.exercises[name].kind != "predict" for name in right)

        once, _ = timed(execute, course.notebook("source"))
        whole, grades = timed(course.mark, "--log-level=WARN")
        again, _ = timed(course.mark, "--log-level=WARN")

    assert {student: float(row["score"]) for student, row in grades.items()} == expected
    print(f"{STUDENTS} submissions of {LESSON}: {whole:.0f} s, and {again:.0f} s with none changed")
    print(f"a student: {whole / STUDENTS:.1f} s, {whole / STUDENTS / once:.2f} × one run of it")


if __name__ == "__main__":
    main()
