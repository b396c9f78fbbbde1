"""Runs programs in mlir-runner, through `to_mlir` and a `main` that prints every bit they give."""

import dataclasses
import math

import numpy as np

import vectutor as vt
from tests.read.mlir.tools import mlir_opt, mlir_runner
from vectutor.core.memory import Buffer


def bits_of(thing):
    if isinstance(thing, Buffer):
        return thing.now.bytes.view(thing.element.container)
    return thing.data.bits


def model_outcome(program):
    """The results, then each buffer that was passed in."""
    trace = program.run()
    return [*trace.results, *(each for each in trace.inputs.values() if isinstance(each, Buffer))]


def read_back(program):
    """The program as `read_mlir` makes it of its own text, with the same inputs."""
    again = vt.read_mlir(program.to_mlir())
    assert again.result_types == program.result_types
    again.examples = dict(zip(again.examples, program.examples.values(), strict=True))
    return again


def runner_outcomes(programs, inline=False):
    """For each program, the lanes of what `model_outcome` gives, as unsigned integers.

    Unless it is inlined, a function returns its third float on the x87 stack, which quietens NaNs.
    """
    drivers = [_Driver(f"case{number}", program) for number, program in enumerate(programs)]
    calls = "".join(f"  func.call @drive_{driver.name}() : () -> ()\n" for driver in drivers)
    main = f"func.func @main() {{\n{calls}  return\n}}\n"
    text = "".join(driver.text for driver in drivers) + main
    lines = iter(mlir_runner(mlir_opt(text, "-inline") if inline else text).splitlines())

    def lanes(element):
        numbers = [int(word) % (1 << element.bits) for word in next(lines).strip("( )").split(",")]
        return np.array(numbers, element.container)

    return [[lanes(element) for element in driver.printed] for driver in drivers]


def _lane(element):
    return element.name if element.is_float else f"i{element.bits}"


def _vector(shape, lane):
    return f"vector<{''.join(f'{size}x' for size in shape)}{lane}>" if shape else lane


class _Driver:
    """Inputs come from globals, so the compiler cannot fold the op away."""

    def __init__(self, name, program):
        self.name, self.outside, self.lines, self.printed = name, [], [], []
        self.zero = self.emit("arith.constant 0 : index")
        examples = list(program.examples.values())
        names, types = zip(*map(self.input, examples), strict=True) if examples else ((), ())
        results = [_vector(type.shape, _lane(type.element)) for type in program.result_types]
        targets = [f"%r{i}" for i in range(len(results))]
        signature = f"({', '.join(types)}) -> ({', '.join(results)})"
        call = f"func.call @{name}({', '.join(names)}) : {signature}"
        self.lines.append(f"{', '.join(targets)} = {call}" if results else call)
        for target, type in zip(targets, program.result_types, strict=True):
            self.show(target, type.shape, type.element)
        for example, memref, type in zip(examples, names, types, strict=True):
            if isinstance(example, Buffer):
                self.show(self.load(memref, type, example), (len(example),), example.element)
        body = "\n  ".join([*self.lines, "return"])
        function = dataclasses.replace(program, name=name).to_mlir()
        self.text = "\n".join(
            [*self.outside, function, f"func.func @drive_{name}() {{\n  {body}\n}}\n"]
        )

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def input(self, example):
        lane, symbol = _lane(example.element), f"@{self.name}_input{len(self.outside)}"
        stored = "i8" if lane == "i1" else lane
        shape = example.shape if isinstance(example, Buffer) else (example.type.lanes,)
        type = _vector(shape, stored).replace("vector", "memref")
        contents = f'dense<"0x{bits_of(example).tobytes().hex()}">'
        self.outside.append(
            f'memref.global "private" {symbol} : {type} = {contents} {{alignment = 64}}'
        )
        memref = self.emit(f"memref.get_global {symbol} : {type}")
        if isinstance(example, Buffer):
            return memref, type
        flat = _vector(shape, lane)
        value = self.emit(f"vector.load {memref}[{self.zero}] : {type}, {_vector(shape, stored)}")
        if lane == "i1":
            value = self.emit(f"arith.trunci {value} : {_vector(shape, stored)} to {flat}")
        if not example.shape:
            return self.emit(f"vector.extract {value}[0] : {lane} from {flat}"), lane
        shaped = _vector(example.shape, lane)
        return self.emit(f"vector.shape_cast {value} : {flat} to {shaped}"), shaped

    def load(self, memref, type, buffer):
        whole = _vector((len(buffer),), _lane(buffer.element))
        flat = whole.replace("vector", "memref")
        layout = f"offset: [0], sizes: [{len(buffer)}], strides: [1]"
        view = self.emit(f"memref.reinterpret_cast {memref} to {layout} : {type} to {flat}")
        return self.emit(f"vector.load {view}[{self.zero}] : {flat}, {whole}")

    def show(self, value, shape, element):
        lanes, lane = (math.prod(shape),), _lane(element)
        flat, integers = _vector(lanes, lane), _vector(lanes, f"i{element.bits}")
        op = "shape_cast" if shape else "broadcast"
        value = self.emit(f"vector.{op} {value} : {_vector(shape, lane)} to {flat}")
        value = self.emit(f"vector.bitcast {value} : {flat} to {integers}")
        self.lines.append(f"vector.print {value} : {integers}")
        self.printed.append(element)
