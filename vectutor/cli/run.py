"""Run MLIR, LLVM IR or C in the model.

main prints what mlir-runner, lli or a compiler's build would print. For any other function, inputs
are made, and they are printed with the results.

examples:
  vectutor run matvec.mlir
  vectutor run gathers.ll --function test3 --set mask=1,0,1,1
  vectutor run loop.c -O2 --set n=19
  vectutor run lab.cpp -mavx2 -Wall -- 64 < input.txt
  mlir-opt -canonicalize in.mlir | vectutor run -
"""

import argparse
import io
import sys

from vectutor.core.memory import Buffer
from vectutor.core.text import vec_text
from vectutor.core.trace import Trace
from vectutor.ir.causes import why_undefined
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.program import Program
from vectutor.read import arguments
from vectutor.read.inputs import ENTRY_POINTS
from vectutor.support.errors import VectutorError

from . import files


def configure(parser: argparse.ArgumentParser) -> None:
    files.configure(parser)
    arguments.ignore_output(parser)


def run(args: argparse.Namespace) -> int:
    program = files.read_program(args)
    has_argv = program.name == "main" and program.language != "mlir"
    is_main = has_argv or (program.name in ENTRY_POINTS and not program.inputs)
    if not is_main:
        _print_inputs(program)
    trace = program.try_run()
    _print_output(trace)
    if trace.error:
        raise trace.error
    if is_main and [result.shape for result in trace.results] in ([], [()]):
        return _finish_main(program, trace)
    for result in trace.results:
        print(f"returns {result.type} ={_laid_out(vec_text(result))}")
    for buffer in trace.buffers:
        print(f"leaves {buffer}")
    return 0


def _print_output(trace: Trace) -> None:
    """The very bytes, which need not be text, and the two streams in the order of the run."""
    for step in trace.steps:
        for stream, content in (sys.stdout, step.printed.output), (sys.stderr, step.printed.errors):
            if content and isinstance(stream, io.TextIOWrapper):
                stream.flush()
                stream.buffer.write(content)
                stream.buffer.flush()
            elif content:
                stream.write(content.decode(errors="replace"))
    for note in trace.notes:
        print(f"Note: {note}", file=sys.stderr)


def _laid_out(lanes: str) -> str:
    return ("\n" if "\n" in lanes else " ") + lanes


def _print_inputs(program: Program) -> None:
    print(f"{program.name}({', '.join(str(value.name) for value in program.inputs)})")
    for example in program.examples.values():
        behind = [example.rows] if isinstance(example, Buffer) else example.buffers
        print(example, *(each for each in behind if each is not None), sep="\n")
    for owner in captured_buffers(program):
        if owner.example is not None:
            print(owner.copy())  # which has the example data, as a run's copy does


def _finish_main(program: Program, trace: Trace) -> int:
    """mlir-runner prints what main returns; everything else makes it the exit status."""
    for result in trace.results:
        if not result.data.is_defined:
            raise VectutorError(
                f"{program.name} returns an undefined value.{why_undefined(result)}"
            )
        if program.language == "mlir":
            print(f"{float(result):e}" if result.element.is_float else int(result))
        elif result.element.is_integer:
            return int(result) % 256
    return 0
