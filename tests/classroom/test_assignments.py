import nbformat

import vectutor as vt
from vectutor.classroom.assignments import course_files


def test_each_exercise_has_one_locked_test_cell_worth_one_mark():
    sources = [content for path, content in course_files().items() if path.suffix == ".ipynb"]
    cells = [cell for content in sources for cell in nbformat.reads(content.decode(), 4).cells]
    graded = [cell.metadata.nbgrader for cell in cells if "nbgrader" in cell.metadata]
    found = [(each.grade_id, each.locked, each.points) for each in graded if each.grade]
    assert sorted(found) == sorted((f"test-{name}", True, 1) for name in vt.exercises)
