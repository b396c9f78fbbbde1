"""Which of an assignment's files students do not get, and what they get in their place."""

import ast
import importlib.util
import inspect
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import BaseConverter
from nbgrader.preprocessors import IncludeHeaderFooter

from vectutor.classroom import answers
from vectutor.classroom.converters import put
from vectutor.classroom.exercise_files import DECLARATION, ExerciseFiles, text_of
from vectutor.course.exercise import Exercise
from vectutor.course.instructions import counted
from vectutor.course.secret import seal
from vectutor.support.errors import VectutorError

_PYTHON = re.compile(r"\.pyc?(?![a-z])")  # in the name of a module, or of its backup or cache
_SOLVING = re.compile(f"BEGIN SOLUTION|{DECLARATION.pattern}")
_SUFFIXES = "(py|ipynb|html|pdf|zip|csv|txt)"  # a file's name is no use of its module
_SEALED = '''\
"""The exercises of this assignment. Keep this file beside the notebook."""

import json

from vectutor.course.secret import unseal

unseal(__name__, json.loads({data!r}))
'''


class Secrets:
    """Where an assignment has a secret exercise, students get only the Python that they need."""

    def __init__(self, files: ExerciseFiles, converter: BaseConverter) -> None:
        self.files, ends = files, IncludeHeaderFooter(parent=converter)
        paths = sorted(files.folder.glob("*.ipynb"))
        paths += [
            Path(converter.coursedir.root, name) for name in (ends.header, ends.footer) if name
        ]
        self.cells = [(x, cell) for x in paths for cell in answers.for_students(_read(x).cells)]

    @cached_property
    def shown(self) -> list[str]:
        """The text of each cell that students see any of."""
        cells = (x for _, x in self.cells if answers.has_answer(x) or not utils.is_solution(x))
        return [answers.without_answers(cell.source) for cell in cells]

    @cached_property
    def modules(self) -> dict[str, Path]:
        """Those whose exercises are secret."""
        found = {}
        for name, own in self.files.by_module.items():
            if len({exercise.secret for exercise in own}) > 1:
                raise VectutorError(
                    f"Only some exercises in {name}.py have secret=False. A file is handed out "
                    "whole or not at all, so put those in another."
                )
            if own[0].secret and name in self.files.modules:
                found[name] = self.files.modules[name]
        return found

    @cached_property
    def withheld(self) -> list[Path]:
        """By their paths in the assignment's folder."""
        if not self.modules:
            return []
        found = sorted({x for x in self.files.folder.rglob("*") if x.is_file()} - self._needed)
        return [
            path.relative_to(self.files.folder)
            for path in found
            if path.suffix != ".ipynb"
            if _PYTHON.search(path.name) or _SOLVING.search(text_of(path))
        ]

    @cached_property
    def _needed(self) -> set[Path]:
        """The modules that a notebook imports or names, and those that they import."""
        modules = {x: path for x, path in self.files.modules.items() if x not in self.modules}
        text = "\n".join(self.shown)
        waiting = [name for cell in self.shown for name in _imported_by(cell, "")]
        waiting += [
            x for x, path in modules.items() if re.search(rf"\b{re.escape(path.name)}", text)
        ]
        waiting += self.files.by_module
        needed = set()
        while waiting:
            name = waiting.pop()
            if (path := modules.pop(name, None)) is not None:
                needed.add(path)
                package = name if path.stem == "__init__" else name.rpartition(".")[0]
                waiting += _imported_by(text_of(path), package)
            waiting += filter(None, [name.rpartition(".")[0]])
        return needed

    def is_set(self, exercise: Exercise) -> bool:
        return any(re.search(f"[\"']{exercise.name}[\"']", text) for text in self.shown)

    def require_kept(self) -> None:
        """Refuse what would give a reference away, or leave students without what they need."""
        text = "\n".join(self.shown)
        for module in self.modules:
            name = re.escape(module)
            if used := re.search(rf"\b{name}\.(?!{_SUFFIXES}\b)\w+|\bfrom {name} import .*", text):
                raise VectutorError(
                    f"A notebook has `{used[0]}`, but students get only the exercises of "
                    f"{module}.py. Move what they need to another file."
                )
            for exercise in self.files.by_module[module]:
                for path in self._needed:
                    if exercise.name in answers.answered_in(text_of(path)):
                        raise VectutorError(
                            f"{path} answers {exercise.name}, and students would get it because "
                            "their notebook imports or names it."
                        )
                if (homes := _homes(exercise)) and homes <= self._needed:
                    raise VectutorError(
                        f"The reference of {exercise.name} is in {min(homes)}, which students get "
                        "because their notebook needs it. Move it to the file that declares it."
                    )
        _ = self._sealed

    @cached_property
    def _sealed(self) -> dict[Path, bytes]:
        files = {}
        for name, path in self.modules.items():
            data = json.dumps([seal(x) for x in self.files.by_module[name] if self.is_set(x)])
            files[path.relative_to(self.files.folder)] = _SEALED.format(data=data).encode()
        return files

    @contextmanager
    def kept_from(self, folder: Path, students_have: Sequence[Path] = ()) -> Iterator[None]:
        """nbgrader copies the source files to `folder` meanwhile, and we take some back.

        In its place goes the first file of that name that `students_have` in some folders, since
        an earlier version of vectutor may have released it; or else the sealed one.
        """
        try:
            yield
        finally:
            for name in self.withheld:
                (folder / name).unlink(missing_ok=True)
        for name in self.withheld:
            theirs = (each / name for each in students_have if not (each / name).is_symlink())
            if own := next(filter(Path.is_file, theirs), None):
                put(folder / name, own.read_bytes())
            elif self.files.folder / name in self.modules.values():
                put(folder / name, self._sealed[name])


def _homes(exercise: Exercise) -> set[Path]:
    """The files in which the reference calls its instructions."""
    if exercise.kind == "rule":
        return {Path(inspect.getsourcefile(exercise.solution) or "")}
    ops = [] if exercise.kind == "predict" else counted(exercise.goals[0])
    return {Path(op.site.file) for op in ops if op.site}


def _imported_by(code: str, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, ImportError):  # prose, or code that could not run
        for node in ast.walk(ast.parse(TransformerManager().transform_cell(code))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                start = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{start}.{alias.name}" for alias in node.names)


def _read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise VectutorError(f"{path} is not a notebook: {error}") from None
    return notebook
