"""Marking 30 submissions, beside running the solved lesson once."""

import os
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
    """Seconds on the clock, CPU seconds with those of subprocesses, and the result."""
    clock, cpu = time.perf_counter(), sum(os.times()[:4])
    result = function(argument)
    return time.perf_counter() - clock, sum(os.times()[:4]) - cpu, result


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

        _, run_cpu, _ = timed(execute, course.notebook("source"))
        wall, cpu, grades = timed(course.mark, "--log-level=WARN")

    assert {student: float(row["score"]) for student, row in grades.items()} == expected
    print(f"{STUDENTS} submissions of {LESSON}, {len(course.solutions)} exercises each")
    print(f"a student: {wall / STUDENTS:.1f} s on the clock, {cpu / STUDENTS:.1f} s of CPU")
    print(f"{cpu / STUDENTS / run_cpu:.2f} × the CPU time of one run of the lesson")


if __name__ == "__main__":
    main()
