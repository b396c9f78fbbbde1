"""See where every SIMD lane goes.

    import vectutor as vt
    from vectutor import neon

    px = vt.buffer(range(48), "u8", fields="RGB")
    r, g, b = neon.vld3q_u8(px)
    vt.steps(r, g, b)

The instructions are in `vectutor.neon`, `vectutor.x86` and `vectutor.vector`.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from .core.memory import Buffer, buffer
from .core.op import stage
from .core.value import Vec, vec
from .ir.counted_loop import loop
from .ir.program import Program
from .ir.tracer import program
from .support import errors as _errors
from .support import services as _services
from .support.errors import VectutorError
from .support.limits import limits

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from . import neon, vector, x86
    from .course.registry import exercise, exercises, practice
    from .drawing.figures import draw, overview
    from .lowering import lower
    from .read.c import read_c
    from .read.llvm import read_llvm
    from .read.mlir import read_mlir
    from .search.shuffles.found import find
    from .speed.cost.estimate import cost
    from .speed.timing.benchmark import benchmark
    from .verify import compare
    from .widgets.explorer import explore
    from .widgets.steps import steps

# Each of these brings in a large library, so it is imported on first use.
_HOMES: dict[str, str] = {
    "draw": ".drawing.figures",
    "overview": ".drawing.figures",
    "steps": ".widgets.steps",
    "exercise": ".course.registry",
    "exercises": ".course.registry",
    "practice": ".course.registry",
    "explore": ".widgets.explorer",
    "compare": ".verify",
    "find": ".search.shuffles.found",
    "cost": ".speed.cost.estimate",
    "read_c": ".read.c",
    "read_llvm": ".read.llvm",
    "read_mlir": ".read.mlir",
    "lower": ".lowering",
    "benchmark": ".speed.timing.benchmark",
}

_services.mimebundle.provider = "vectutor.drawing.figures:mimebundle"
_services.try_run.provider = "vectutor.ir.interpreter:try_run"
_services.op_text.provider = "vectutor.ir.listing:call_text"
_services.to_mlir.provider = "vectutor.write.mlir:to_mlir"
_services.c_file.provider = "vectutor.write.c:c_file"
_services.draw_verdict.provider = "vectutor.drawing.reports:draw_verdict"
_services.draw_lowerings.provider = "vectutor.drawing.reports:draw_lowerings"
_services.draw_found.provider = "vectutor.drawing.reports:draw_found"
_services.stepper.provider = "vectutor.widgets.steps:steps"
_services.draw_costs.provider = "vectutor.speed.cost.picture:draw_costs"
_services.estimate.provider = "vectutor.speed.cost.estimate:in_brief"
_services.verdict_stepper.provider = "vectutor.widgets.steps:verdict_stepper"
_services.lowering_stepper.provider = "vectutor.widgets.lowering_stepper:LoweringStepper"
_services.compiler_stepper.provider = "vectutor.widgets.compiler_panel:compiler_stepper"
_services.notebook_progress.provider = "vectutor.widgets.progress_label:progress_label"
_services.show_exercise.provider = "vectutor.course.cards:show_exercise"
_services.show_result.provider = "vectutor.course.cards:show_result"
_services.show_solution.provider = "vectutor.course.cards:show_solution"

__all__ = [
    "Buffer",
    "Program",
    "Vec",
    "VectutorError",
    "benchmark",
    "buffer",
    "compare",
    "cost",
    "draw",
    "exercise",
    "exercises",
    "explore",
    "find",
    "limits",
    "loop",
    "lower",
    "neon",
    "overview",
    "practice",
    "program",
    "read_c",
    "read_llvm",
    "read_mlir",
    "stage",
    "steps",
    "vec",
    "vector",
    "x86",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(importlib.import_module(_HOMES[name], __name__), name)
        if name in __all__:
            return importlib.import_module(f".{name}", __name__)
        raise _errors.UnknownNameError(
            f"vectutor has no {name}.{_errors.did_you_mean(name, __all__)}"
        )


def __dir__() -> list[str]:
    return list(__all__)


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Add `%%lanes` to a notebook. Importing vectutor there does this by itself."""
    from IPython.core.magic import no_var_expand

    from .widgets.cell_runs import cell_runs

    def lanes(line: str, cell: str) -> object:
        """Step through a cell of MLIR, LLVM IR or C.

        %%lanes [mlir | llvm | c | c++] [--function NAME] [--set NAME=NUMBERS] [--as VARIABLE] [-O2]

        --set also takes the name of a variable. --as keeps the Program, to lower or compare.
        A pair in Alive2's notation gives its verdict, and takes --any-nan.
        """
        return importlib.import_module(".magic", __name__).lanes(line, cell, shell.user_ns)

    shell.register_magic_function(no_var_expand(lanes), "cell", "lanes")
    cell_runs.follow(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
