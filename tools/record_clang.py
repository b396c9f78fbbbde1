"""Record what clang makes of the lessons' C, so that it steps where there is no clang.

python -m tools.record_clang ARCHIVE    a build carries this as vectutor/read/c/recorded.zip
"""

import argparse
import contextlib
import itertools
import json
import re
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from vectutor.classroom.handout import SOLUTIONS
from vectutor.read.c import attempts, clang, compiled_module, recorded
from vectutor.read.c.diagnostics import CompileError
from vectutor.read.c.options import LEVELS, TARGETS
from vectutor.read.c.process import ZigOutcome, run_zig
from vectutor.read.c.program import CompiledProgram

_HAS_C = re.compile(r"%%lanes|read_c\(")


def record(notebooks: Sequence[Sequence[str]], archive: Path) -> int:
    """Run each notebook's cells, and give the number of compiles recorded."""
    outcomes: dict[str, ZigOutcome] = {}

    def run_and_keep(zig: str, arguments: list[str], files: Mapping[str, str]) -> ZigOutcome:
        if "-iquote" in arguments:  # the key would not cover what it includes
            raise ValueError("C that includes a file of its own cannot be recorded.")
        key = recorded.key(arguments, files)
        outcomes[key] = outcomes.get(key) or run_zig(zig, arguments, files)
        return outcomes[key]

    attempts._compile.cache_clear()
    with patch.object(clang, "run_zig", run_and_keep):
        for cells in notebooks:
            for program in _programs_shown(cells):
                _try_the_controls(program)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        for key, outcome in sorted(outcomes.items()):
            file.writestr(key, json.dumps(outcome))
    return len(outcomes)


def _programs_shown(cells: Sequence[str]) -> list[CompiledProgram]:
    shell = InteractiveShell.instance(config=Config(HistoryManager={"hist_file": ":memory:"}))
    shell.run_line_magic("reload_ext", "vectutor")
    watching = patch.object(
        CompiledProgram, "_steps_", autospec=True, side_effect=CompiledProgram._steps_
    )
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), watching as steps:
        for cell in cells:
            with capture_output():
                shell.run_cell(cell, store_history=True).raise_error()
    return [call.args[0] for call in steps.call_args_list]


def _try_the_controls(program: CompiledProgram) -> None:
    for level, target, fast_math in itertools.product(LEVELS, TARGETS, (False, True)):
        options = replace(program.options, level=level, target=target, fast_math=fast_math)
        with contextlib.suppress(CompileError):  # which is recorded too
            compiled_module(program.pasted, options)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("archive", type=Path)
    archive = parser.parse_args().archive
    lessons = [nbformat.read(path, as_version=4) for path in sorted(SOLUTIONS.glob("*.ipynb"))]
    code = [[cell.source for cell in each.cells if cell.cell_type == "code"] for each in lessons]
    count = record([cells for cells in code if any(map(_HAS_C.search, cells))], archive)
    print(f"{archive}: {count} compiles, {archive.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
