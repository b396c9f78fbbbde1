"""`vt.exercises`, which maps names to exercises, and the decorator `vt.exercise`."""

import importlib
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.files import FilePath
from vectutor.support.marking import is_marking
from vectutor.support.type_checks import Natural, accept, type_checked

from . import catalogue
from .exercise import Exercise
from .handover import is_validating
from .prediction import Prediction
from .progress import Progress, saved_results
from .puzzles import names as puzzle_names
from .puzzles.puzzle import puzzle
from .rule import RuleExercise
from .tracing import Function

F = TypeVar("F", bound=Function)


class UnknownExerciseError(VectutorError, KeyError):
    """A KeyError too, so that `in` and `get` work on the mapping."""

    def __str__(self) -> str:
        return str(self.args[0])


class Exercises(Mapping[str, Exercise]):
    """Every exercise by name: the course's, and any that a teacher adds."""

    def __init__(self) -> None:
        self._by_name: dict[str, Exercise] = {}
        self._latest: dict[str, str] = {}  # how each answer in this kernel was last judged

    @type_checked
    def add(
        self,
        name: str,
        *examples: Any,
        allowed: str | Sequence[str] = (),
        hints: str | Sequence[str] = (),
        reason: str = "",
        par: Natural | None = None,
        reorder: bool = False,
        kind: str = "write",
        stub: Function | None = None,
        where: Function | None = None,
        secret: bool = True,
    ) -> Callable[[F], F]:
        """Make an exercise of a reference function, whose docstring is the statement.

        There is an example for each of its arguments. `allowed` has patterns for instructions,
        such as "neon", "x86 shuffle", "vzip*" or "not vld3*". `reason` says why the reference
        works, and lets students see it. `reorder` lets them sum floats in any order. A `kind` of
        "bug" or "par" needs the `stub` that students start from. `where` is what the statement
        promises about the inputs, as in `vt.compare`. Unless `secret` is false, an assignment
        withholds the reference from students.
        """
        if kind not in (("bug", "par", "write") if stub else ("write",)):
            raise VectutorError('kind is "write", or with a stub, "bug" or "par".')
        details = {"reorder": reorder, "stub": stub, "stated_par": par, "reason": reason}
        details |= {"where": where, "secret": secret}
        return self._adder(Exercise, name, examples, kind, allowed, hints, **details)

    @type_checked
    def add_prediction(
        self, name: str, *, hints: str | Sequence[str] = (), reason: str = "", secret: bool = True
    ) -> Callable[[F], F]:
        """Ask what a function of no arguments returns. Its body is shown as the question."""
        return self._adder(Prediction, name, (), "predict", (), hints, reason=reason, secret=secret)

    @type_checked
    def add_rule(
        self,
        name: str,
        *programs: Program,
        allowed: str | Sequence[str] = (),
        hints: str | Sequence[str] = (),
        reason: str = "",
        reorder: bool = False,
        secret: bool = True,
    ) -> Callable[[F], F]:
        """Ask for a rule that rewrites the same programs as this one, and breaks none of them."""
        details = {"reorder": reorder, "reason": reason, "secret": secret}
        return self._adder(RuleExercise, name, programs, "rule", allowed, hints, **details)

    def _adder(
        self,
        make: type[Exercise],
        name: str,
        examples: tuple[Any, ...],
        kind: str,
        allowed: Sequence[str],
        hints: Sequence[str],
        **details: Any,
    ) -> Callable[[F], F]:
        if not re.fullmatch(r"[\w-]+", name):
            raise VectutorError("An exercise's name comes first: letters, digits and hyphens.")
        for key, texts in {"allowed": allowed, "hints": hints}.items():
            details[key] = (texts,) if isinstance(texts, str) else tuple(texts)

        def add(solution: F) -> F:
            accept(solution, Function, f"The exercise {name}", "its solution")
            module = str(sys._getframe(1).f_globals.get("__name__"))
            exercise = make(name, solution, examples, module=module, kind=kind, **details)
            # Tests hold ours to this. And what was once released has to be marked, as it is.
            if not (_is_ours(exercise) or is_marking()):
                try:
                    exercise.validate()
                except VectutorError as error:
                    raise VectutorError(f"The exercise {name} cannot be set. {error}") from None
            self.register(exercise)
            return solution

        return add

    def register(self, exercise: Exercise) -> None:
        # A teacher's names must not hide the course's, which are not loaded until needed.
        name, known = exercise.name, self._by_name if _is_ours(exercise) else self._everything()
        if name in known and known[name].module != exercise.module:
            raise VectutorError(
                f"{known[name].lesson} already has an exercise {name!r}. Rename one of the two, or "
                "if one file is a copy, move that away."
            )
        self._by_name[name] = exercise

    @contextmanager
    def set_aside(self) -> Iterator[dict[str, Exercise]]:
        """The exercises that are added meanwhile end up in this dictionary, and not here."""
        before, added = self._everything(), dict[str, Exercise]()
        try:
            yield added
        finally:
            added |= {x: y for x, y in self._by_name.items() if y is not before.get(x)}
            self._by_name = before

    @type_checked
    def progress(self, lesson: str | None = None, folder: FilePath = ".") -> Progress:
        """What you have passed, in one lesson or in the whole course.

        It counts the answers run in this notebook, and those saved in the notebooks in `folder`.
        """
        lessons = {puzzle_names.LESSON, *(each.lesson for each in self.values())}
        if lesson is not None and lesson not in lessons:
            raise VectutorError(
                f"No lesson {lesson!r} has exercises.{did_you_mean(lesson, lessons)}"
            )
        statuses = saved_results(Path(folder)) | self._latest
        # There is no end of puzzles, so these are those of this kernel, and saved attempts.
        saved = (name for name, status in statuses.items() if status != "not attempted")
        tried = {*self._latest, *(() if is_validating() else saved)}
        homes = {name: puzzle_names.LESSON for name in sorted(tried) if puzzle_names.is_one(name)}
        homes = {name: each.lesson for name, each in self.items()} | homes
        chosen = {name: home for name, home in homes.items() if lesson in (None, home)}
        if is_validating():  # to nbgrader, anything on stderr fails the cell
            for name in (each for each in chosen if self[each].kind != "predict"):
                if (status := self._latest.get(name, "not attempted")) != "passed":
                    print(f"{name}: {status}", file=sys.stderr)
        return Progress(chosen, statuses)

    def _everything(self) -> dict[str, Exercise]:
        for module in pkgutil.iter_modules(catalogue.__path__):
            importlib.import_module(f"{catalogue.__name__}.{module.name}")
        return dict(sorted(self._by_name.items(), key=lambda item: item[1].lesson))

    def __getitem__(self, name: str) -> Exercise:
        is_name = isinstance(name, str)
        known = self._by_name if is_name and name in self._by_name else self._everything()
        if is_name and name in known:
            return known[name]
        try:
            if is_name and (parts := puzzle_names.parsed(name)):
                return puzzle(parts)
            advice = did_you_mean(str(name), known) or " If it is your own, import its file first."
        except VectutorError as error:
            advice = f" {error}"
        raise UnknownExerciseError(f"There is no exercise {name!r}.{advice}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._everything())

    def __len__(self) -> int:
        return len(self._everything())

    def __repr__(self) -> str:
        return "\n".join(f"{each.lesson}  {each!r}" for each in self.values())


def _is_ours(exercise: Exercise) -> bool:
    return exercise.module.startswith(catalogue.__name__)


exercises = Exercises()


@type_checked
def practice(
    target: str = "neon", length: int = 2, seed: int | str = 1, *, secret: bool = False
) -> Exercise:
    """A new shuffle puzzle, whose shortest answer has `length` instructions, from 1 to 4.

    `target` is "neon", "sse4", "avx2" or "avx512". The same `seed`, a number or text such as a
    student's id, gives the same puzzle everywhere. Answer it under `@vt.exercise(puzzle.name)`.
    A `secret` puzzle is for marks: it has no hints, and no solution to reveal.
    """
    return puzzle(puzzle_names.name_of(target, length, seed, secret))


def exercise(name: str) -> Callable[[F], F]:
    """Check the function below as an answer to the exercise `name`, and show the result.

    A wrong answer raises nothing, and the function stays as it is.
    """
    if not isinstance(name, str):
        raise VectutorError('Say which exercise it is, as in @vt.exercise("reverse-4").')
    chosen = exercises[name]

    def check(answer: F) -> F:
        from .cards import show_result

        result = chosen.result_of(answer, barred=chosen.solution)
        result.hand_over(is_given=True)
        exercises._latest[chosen.name] = result.status
        show_result(result, getattr(answer, "__name__", "answer"))
        return answer

    return check
