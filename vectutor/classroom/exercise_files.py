"""A lecturer's own exercises, declared in Python files beside an assignment's notebooks."""

import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path

from vectutor.course.exercise import Exercise
from vectutor.course.registry import exercises
from vectutor.support.errors import VectutorError

DECLARATION = re.compile(r"\bexercises\s*\.\s*add(_prediction|_rule)?\b")


class ExerciseFiles:
    """Imports those files in a folder that declare exercises, and leaves no trace of it.

    Formgrader lives long, and has to see each edit. Two assignments may use the same names.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = (path.relative_to(folder) for path in sorted(folder.rglob("*.py")))
        self.modules = {
            _module_name(name): folder / name
            for name in names
            if not any(part.startswith(".") for part in name.parts) and (folder / name).is_file()
        }
        with exercises.set_aside() as self.exercises, _importing_from(folder):
            for name, path in self.modules.items():
                if DECLARATION.search(text_of(path)):
                    _import(name, path)

    @property
    def by_module(self) -> dict[str, list[Exercise]]:
        found: dict[str, list[Exercise]] = {}
        for exercise in self.exercises.values():
            found.setdefault(exercise.module, []).append(exercise)
        return found


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _module_name(relative: Path) -> str:
    return ".".join(relative.with_suffix("").parts).removesuffix(".__init__")


def _import(name: str, path: Path) -> None:
    try:
        module = importlib.import_module(name)
    except Exception as error:
        cause = error if isinstance(error, VectutorError) else f"{type(error).__name__}: {error}"
        raise VectutorError(f"{path} cannot be imported: {cause}") from None
    if getattr(module, "__file__", None) != str(path):
        raise VectutorError(f"Python has another module called {name}, so rename {path}.")


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """As a notebook in the folder would."""
    before = set(sys.modules)
    # A cached file would be taken for its source, if that is edited within the same second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        with chdir(folder) if folder.is_dir() else nullcontext():
            yield
    finally:
        new = {name: sys.modules[name] for name in set(sys.modules) - before}
        places = {
            name: [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
            for name, module in new.items()
        }
        for name in new:
            if any(folder in Path(place).parents for place in places[name]):
                del sys.modules[name]
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = writes_bytecode
