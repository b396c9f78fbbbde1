"""The marker's own verdict on each exercise, from what the student's kernel handed over."""

import hashlib
import re
from collections.abc import Sequence

from nbformat import NotebookNode, v4
from nbgrader import utils
from nbgrader.api import Grade
from nbgrader.preprocessors import SaveAutoGrades

from vectutor.classroom.answers import answered_in
from vectutor.classroom.converters import Resources
from vectutor.classroom.execution import Answer
from vectutor.classroom.grade_cells import has_tests_of_its_own, marked_exercises
from vectutor.classroom.record import Mark, Record
from vectutor.core.copies import Copies
from vectutor.course.exercise import Exercise
from vectutor.course.puzzles.names import for_student, is_per_student
from vectutor.course.question import Question
from vectutor.course.registry import exercises
from vectutor.course.result import Result
from vectutor.course.status import COLOURS, MARKS, RANKS
from vectutor.drawing.layout.verdict_figure import counterexample_scene
from vectutor.drawing.render.figure import Picture
from vectutor.ir.program import Program
from vectutor.support.markup import inline, panel
from vectutor.support.words import listed

_LONGEST_CODE = 4000


class SaveMarks(SaveAutoGrades):
    """Scores the cells that carry an exercise's mark, and leaves the others to nbgrader.

    From `resources` it takes the `answers`, the `submission` and the assignment's `own`
    exercises, and it fills in their `record`.
    """

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        self._cells: list[NotebookNode] = nb.cells
        nb, resources = super().preprocess(nb, resources)
        return nb, resources

    def _add_score(self, cell: NotebookNode, resources: Resources) -> None:
        record: Record = resources["record"]
        ids = cell.metadata.nbgrader.grade_id, self.notebook_id, self.assignment_id
        grade = self.gradebook.find_grade(*ids, self.student_id)
        # The gradebook's copy says which exercise it is, since the student may edit theirs.
        source = self.gradebook.find_source_cell(*ids).source
        names = marked_exercises(source, utils.is_solution(cell))
        known = {name: x for name in names if (x := self._exercise(name, resources))}
        if record.problem:
            grade.auto_score, grade.needs_manual_grade = None, True
        elif not resources["submission"].path and not known:
            grade.auto_score, grade.needs_manual_grade = 0, False
        elif known and len(known) == len(names):
            marks = [self._mark(name, each, cell, resources) for name, each in known.items()]
            _score(grade, cell, marks, not utils.is_solution(cell) and has_tests_of_its_own(source))
            record.marks += marks
            cell.outputs += map(_card, marks)
        else:
            super()._add_score(cell, resources)
            if names:
                record.notes.append(
                    f"The score of {ids[0]} is the word of the student's kernel, since no .py file "
                    f"beside the notebook declares {listed(names)}."
                )
        self.gradebook.db.commit()

    def _add_comment(self, cell: NotebookNode, resources: Resources) -> None:
        """nbgrader says "No response" of an unchanged cell, but the answer may be in another."""
        if not answered_in(cell.source):
            super()._add_comment(cell, resources)

    def _exercise(self, written: str, resources: Resources) -> Exercise | None:
        """A student's own puzzle goes by who handed the work in, whatever the notebook says."""
        own: Exercise | None = resources["own"].get(written)
        return own or exercises.get(for_student(written, self.student_id))

    def _mark(
        self, written: str, exercise: Exercise, cell: NotebookNode, resources: Resources
    ) -> Mark:
        answers = [each for each in resources["answers"] if each.name == exercise.name]
        anothers = None
        if is_per_student(written) and not answers:
            here = [x for x in resources["answers"] if x.is_given and self._cells[x.cell] is cell]
            anothers = _to_another_puzzle(exercise, here)
        last_resort = anothers or _in_place_of_none(written, exercise, self._cells)
        candidates = [*self._that_count(answers, cell), last_resort]
        judged = [(each, _judged(exercise, each)) for each in candidates]
        answer, result = max(judged, key=lambda pair: RANKS.index(pair[1].status))
        par = None if exercise.kind == "predict" else exercise.par
        grade_id = cell.metadata.nbgrader.grade_id
        mark = Mark(grade_id, exercise.name, result.status, result.reason, result.count, par)
        mark.set_as, mark.query = written, anothers.reason if anothers else ""
        mark.code = self._cells[answer.cell].source[:_LONGEST_CODE] if answer.is_given else ""
        saved = resources["submission"].saved.get(exercise.name)
        saw_a_pass = "passed" in (saved, answer.status)
        beyond_samples = exercise.secret and exercise.name in resources["own"] and result.verdict
        if saw_a_pass and not result.passed and not beyond_samples:
            mark.query = f"The notebook showed a pass, and the marker found none. {result.reason}"
        if result.status == "failed":
            mark.behaviour, mark.picture = _behaviour(result), _picture(result)
        return mark

    def _that_count(self, answers: Sequence[Answer], grade_cell: NotebookNode) -> list[Answer]:
        """The last that is not blank; and for a test cell, the one that it shows a verdict on."""
        given = [each for each in answers if each.is_given]
        last = ([each for each in given if each.status != "not attempted"] or given)[-1:]
        if utils.is_solution(grade_cell):
            return last
        return last + [each for each in answers if self._cells[each.cell] is grade_cell][-1:]


def _score(grade: Grade, cell: NotebookNode, marks: list[Mark], needs_kernel: bool) -> None:
    kernels_score, points = utils.determine_grade(cell)
    if any(mark.status != "passed" for mark in marks):
        grade.auto_score = 0
    else:
        grade.auto_score = kernels_score if needs_kernel else points
        marks[-1].reason += " It fails the other tests in its cell." * (grade.auto_score < points)
    if grade.manual_score not in (None, grade.auto_score):
        marks[-1].query = f"Your {grade.manual_score:g} stands, not our {grade.auto_score:g}."
    grade.needs_manual_grade = any(mark.query for mark in marks)


def _judged(exercise: Exercise, answer: Answer) -> Result:
    if answer.transcript is not None:
        return exercise.result_of(exercise.replayed(answer.transcript), barred=None)
    if answer.status == "not attempted":
        return Result(exercise, "not attempted", answer.reason)
    lead_in = "" if answer.status == "failed" else "Its kernel handed over only these words: "
    return Result(exercise, "failed", lead_in + answer.reason)


def _in_place_of_none(written: str, exercise: Exercise, cells: Sequence[NotebookNode]) -> Answer:
    """Why the kernel may have handed no attempt over."""
    for number, cell in reversed(list(enumerate(cells))):
        errors = [each for each in cell.get("outputs", []) if each.output_type == "error"]
        if errors and {written, exercise.name} & {*answered_in(cell.source)}:
            cause = re.sub(r"\(\d+\.py, ", "(", f"{errors[0].ename}: {errors[0].evalue}"[:300])
            reason = f"Its cell stopped before the check. {cause}"
            return Answer(number, exercise.name, True, "failed", reason, None)
    reason = f'No cell has an answer under `@vt.exercise("{exercise.name}")`.'
    return Answer(0, exercise.name, False, "not attempted", reason, None)


def _to_another_puzzle(own: Exercise, given: Sequence[Answer]) -> Answer | None:
    """For the cell of a student's own puzzle, if its seed was not that student's id."""
    for each in reversed(given):
        if each.status != "not attempted":
            reason = f"The notebook answers `{each.name}`, and this student's is `{own.name}`."
            return Answer(each.cell, own.name, True, "failed", reason, None)
    return None


def _behaviour(result: Result) -> str:
    """What the answer gives on the samples; or if that shows nothing, what was said of it."""
    exercise, said = result.exercise, re.sub(r",? at `.*?`,?", "", result.reason)
    if result.traced and result.verdict and exercise.kind != "rule":
        theirs = _outcomes(result.traced.programs[0], exercise)
        said = said if theirs == _outcomes(exercise.goals[0], exercise) else theirs
    return hashlib.sha256(said.encode(errors="replace")).hexdigest()[:16]


def _outcomes(program: Program, exercise: Question) -> str:
    outcomes: list[object] = []
    for sample in exercise.samples:
        inputs = [*map(Copies().of, sample)]
        trace = program.try_run(*inputs)
        things = () if trace.error else (*trace.results, *inputs)
        outcomes.append([each.numpy().tolist() for each in things])
    return repr(outcomes)


def _picture(result: Result) -> dict[str, object] | None:
    if not (result.verdict and result.verdict.counterexample):
        return None
    data, metadata = Picture(counterexample_scene(result.verdict))._repr_mimebundle_()
    return {"png": data["image/png"], **metadata["image/png"]}


def _card(mark: Mark) -> NotebookNode:
    """For Formgrader, where the cell's own outputs may tell another story."""
    heading = f"The marker: {MARKS[mark.status]} {mark.status}."
    html = panel(COLOURS[mark.status], f"<p><b>{heading}</b> {inline(mark.reason)}</p>")
    data = {"text/plain": f"{heading} {mark.reason}", "text/html": html}
    card: NotebookNode = v4.new_output("display_data", data)
    return card
