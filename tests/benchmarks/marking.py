"""Marking 30 submissions, beside running the solved lesson once."""

import random
import tempfile
import time
from pathlib import Path

from tests.classroom.course import Course
from tools.lessons import execute

LESSON = "01-lanes"
STUDENTS = 30


def main():
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder), LESSON)
        chance = random.Random(0)
        expected = {}
        for student in (f"student-{number}" for number in range(STUDENTS)):
            wrong = {name: course.answer(name, "return 12345") for name in course.solutions}
            right = {name: cell for name, cell in course.solutions.items() if chance.random() < 0.7}
            course.submit(student, wrong | right)
            expected[student] = len(right)

        start = time.perf_counter()
        execute(course.notebook("source"))
        one_run = time.perf_counter() - start

        start = time.perf_counter()
        grades = course.mark("--log-level=WARN")
        each = (time.perf_counter() - start) / STUDENTS

    assert {student: float(row["score"]) for student, row in grades.items()} == expected
    print(f"{STUDENTS} submissions of {LESSON}, {len(course.solutions)} exercises each")
    print(f"{each:.1f} s a student: {each / one_run:.2f} × one run of the lesson ({one_run:.1f} s)")


if __name__ == "__main__":
    main()
