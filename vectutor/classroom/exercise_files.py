"""A lecturer's own exercises, declared in Python files beside an assignment's notebooks."""

import importlib
import json
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from vectutor.course.exercise import Exercise
from vectutor.course.registry import exercises
from vectutor.course.secret import seal
from vectutor.support.errors import VectutorError

DECLARATION = re.compile(r"\bexercises\s*\.\s*add(_prediction|_rule)?\b")

_SEALED = '''\
"""The exercises of this assignment. Keep this file beside the notebook."""

import json

from vectutor.course.secret import unseal

unseal(__name__, json.loads({data!r}))
'''


class ExerciseFiles:
    """Imports those files in a folder that declare exercises, and leaves no trace of it.

    Formgrader lives long, and has to see each edit. Two assignments may use the same names.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._mentions = {path for path in _files_in(folder) if DECLARATION.search(_text(path))}
        with exercises.set_aside() as self.exercises, _importing_from(folder) as self._imported:
            for path in sorted(path for path in self._mentions if path.suffix == ".py"):
                self._import(path)

    def _import(self, path: Path) -> None:
        name = _module_name(path.relative_to(self.folder))
        try:
            module = importlib.import_module(name)
        except Exception as error:
            cause = error if isinstance(error, VectutorError) else repr(error)
            raise VectutorError(f"{path} cannot be imported: {cause}") from None
        if _file_of(module) != path:
            raise VectutorError(f"Python has another module called {name}, so rename {path}.")

    @property
    def by_module(self) -> dict[str, list[Exercise]]:
        found: dict[str, list[Exercise]] = {}
        for exercise in self.exercises.values():
            found.setdefault(exercise.module, []).append(exercise)
        return found

    def secret_modules(self) -> dict[Path, str]:
        """The files whose exercises are secret, with their names as modules."""
        found = {}
        for name, own in self.by_module.items():
            if len({exercise.secret for exercise in own}) > 1:
                raise VectutorError(
                    f"Only some exercises in {name}.py have secret=False. A file is handed out "
                    "whole or not at all, so put those in another."
                )
            if own[0].secret and name in self._imported:
                found[self._imported[name]] = name
        return found

    def withheld(self, students_code: str) -> set[Path]:
        """Secret files, their backups, and the modules that they alone import."""
        if not (secret := set(self.secret_modules())):
            return set()
        backups = {path for path in self._mentions if path.suffix != ".py"}
        private = set(self._imported.values()) - (self._mentions - secret)
        given = {path for path in _files_in(self.folder) if path.suffix == ".py"} - private
        while shared := {
            path
            for name, path in self._imported.items()
            if path in private - secret
            if _imports("\n".join([students_code, *map(_text, given)]), name)
        }:
            private, given = private - shared, given | shared
        for exercise in (each for each in self.exercises.values() if each.secret):
            if (home := self._imported.get(exercise.solution.__module__)) in given:
                raise VectutorError(
                    f"The reference of {exercise.name} is in {home}, which students get because "
                    "their notebook imports it. Move the reference to the file that declares it."
                )
        return private | backups

    def sealed(self, names: Collection[str]) -> dict[Path, bytes]:
        """What students get for each secret file, with these exercises, by its relative path."""
        files = {}
        for path, module in self.secret_modules().items():
            data = json.dumps([seal(each) for each in self.by_module[module] if each.name in names])
            files[path.relative_to(self.folder)] = _SEALED.format(data=data).encode()
        return files


def _imports(code: str, module: str) -> bool:
    words = "|".join(map(re.escape, module.split(".")))
    return bool(re.search(rf"(?m)^\s*(import|from)\b.*\b({words})\b", code))


def _files_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".ipynb")
    return [path for path in found if not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts)]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _module_name(relative: Path) -> str:
    return ".".join(relative.with_suffix("").parts).removesuffix(".__init__")


def _file_of(module: ModuleType) -> Path:
    return Path(getattr(module, "__file__", None) or "")


@contextmanager
def _importing_from(folder: Path) -> Iterator[dict[str, Path]]:
    """Gives the files in the folder that were imported meanwhile, by their modules' names."""
    imported, before = dict[str, Path](), set(sys.modules)
    # A cached file would be taken for its source, if that is edited within the same second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield imported
    finally:
        new = {name: sys.modules[name] for name in set(sys.modules) - before}
        places = {name: [_file_of(x), *getattr(x, "__path__", ())] for name, x in new.items()}
        for name, module in new.items():
            if any(folder in Path(place).parents for place in places[name]):
                del sys.modules[name]
                if _file_of(module).is_file():
                    imported[name] = _file_of(module)
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = writes_bytecode
