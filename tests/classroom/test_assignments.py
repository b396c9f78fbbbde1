import nbformat

import vectutor as vt
from vectutor.classroom.assignments import course_files


def test_each_exercise_is_worth_one_mark_and_each_prediction_none():
    sources = [content for path, content in course_files().items() if path.suffix == ".ipynb"]
    cells = [cell for content in sources for cell in nbformat.reads(content.decode(), 4).cells]
    graded = [cell.metadata.nbgrader for cell in cells if "nbgrader" in cell.metadata]
    points = {each.grade_id: each.points for each in graded if each.grade and each.solution}
    puzzles = {name for name in points if name.startswith(("practice-", "secret-"))}
    assert set(points) - puzzles == set(vt.exercises)
    assert sum(each.points for each in graded) - len(puzzles) == 80
    unmarked = {name for name, each in vt.exercises.items() if each.kind == "predict"}
    assert {points[name] for name in unmarked} == {0}
    assert {points[name] for name in set(points) - unmarked} == {1}
