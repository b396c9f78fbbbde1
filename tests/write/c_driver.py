"""Builds what `to_c` writes with gcc or clang, runs it on the CPU or under QEMU, and checks it."""

import re
import tempfile
from functools import lru_cache
from pathlib import Path

import numpy as np

from tests.differential.compilers import ZIG, run
from tests.write.driver import bits_of, model_outcome
from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.control_flow import nodes
from vectutor.support import floats
from vectutor.verify.rules import picks_a_nan
from vectutor.write.c import c_file

_ARM = "-march=armv8.6-a+bf16+fp16+fp16fml+crypto+sha3"
_ZIG_FOR_ARM = "-target", "aarch64-linux-gnu", "-mcpu=neoverse_v1+v8_5a+sha3"
_SANITIZED = "-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"
BUILDS = {
    ("x86", "gcc"): ["gcc", "-march=haswell"],
    ("x86", "clang"): [*ZIG, "-target", "x86_64-linux-gnu", "-mcpu=haswell"],
    ("x86", "ubsan"): ["gcc", "-march=haswell", *_SANITIZED],
    ("neon", "gcc"): ["aarch64-linux-gnu-gcc", _ARM],
    ("neon", "clang"): [*ZIG, *_ZIG_FOR_ARM],
}
_LINKERS = {"x86": ["gcc"], "neon": ["aarch64-linux-gnu-gcc", "-static"]}
_RUNNERS = {"x86": [], "neon": ["qemu-aarch64", "-cpu", "max"]}
_DECLARED = re.compile(
    r"(?m)^typedef .*?(\w+)(?: __attribute__.*)?;$|^(?!__)\w[^=\n]*?(\w+)(?:\[\d+\]|\((?!\d))"
)


written = lru_cache(maxsize=512)(c_file)


def isa_of(program):
    """None if any CPU will do."""
    text = written(program).text
    return "x86" if "immintrin.h" in text else "neon" if "arm_neon.h" in text else None


def _in_memory(type):
    """Where each lane lies in its C object, in lanes, and how many lanes that has."""
    row = type.shape[-1] if type.shape and type.shape[-1] > 1 else type.lanes
    room = 1 << (row - 1).bit_length()
    lanes = np.arange(type.lanes)
    return lanes // row * room + lanes % row, type.lanes // row * room


def _bytes_of(example, spelling):
    bits = bits_of(example)
    if isinstance(example, Buffer):
        return bits.tobytes()
    if spelling.startswith("__mmask"):
        return np.packbits(bits, bitorder="little").tobytes()
    places, count = _in_memory(example.type)
    lanes = np.zeros(count, bits.dtype)
    lanes[places] = bits
    return lanes.tobytes()


def _source(number, program):
    """The file, with names of its own, and a function that calls it on the examples."""
    file = written(program)
    lines, arguments, shown = [], [], []
    for at, (example, type) in enumerate(
        zip(program.examples.values(), file.parameters, strict=True)
    ):
        data = _bytes_of(example, type)
        text = "".join(f"\\x{byte:02x}" for byte in data)
        lines.append(f'static _Alignas(64) char in{at}[] = "{text}"; escape(in{at});')
        if isinstance(example, Buffer):
            arguments.append(f"(void *)in{at}")
            shown.append(f"show(in{at}, {len(data)});")
        else:
            lines.append(
                f"{type} given{at}; __builtin_memcpy(&given{at}, in{at}, sizeof given{at});"
            )
            arguments.append(f"given{at}")
    call = f"{file.name}({', '.join(arguments)});"
    results = ["out"] * len(program.result_types)
    if len(results) > 1:
        members = re.search(rf"{{([^}}]*)}} {file.result};", file.text)[1]
        results = [f"out.{name}" for name in re.findall(r"(\w+);", members)]
    lines.append(f"{file.result} out = {call}" if results else call)
    lines += [f"show(&{each}, sizeof {each});" for each in results] + shown
    text = "\n".join([file.text, f"static void drive_{number}(void) {{", *lines, "}\n"])
    own = {file.name, *(a or b for a, b in _DECLARED.findall(file.text))}
    return re.sub(rf"(?<![<\\])\b({'|'.join(own)})\b", rf"\1_of{number}", text)


def _first_lines(text):
    return " ".join(re.findall(r"(?m)^// Build .*", text))


def build(text, isa, compiler, folder):
    """An object file, with the flags that the text asks for. Any warning is an error."""
    flags = sorted({*re.findall(r" (-m(?!arch)\w+|-ffp-contract=off)", _first_lines(text))})
    source, built = Path(folder, "kernels.c"), Path(folder, "kernels.o")
    source.write_text(text)
    run([*BUILDS[isa, compiler], "-O2", "-Wall", "-Werror", *flags, "-c", source, "-o", built])
    return built


def driven(programs):
    """One file, whose `main` calls each program on its examples."""
    calls = " ".join(f"drive_{number}();" for number in range(len(programs)))
    text = "void show(const void *, long), escape(void *);\n"
    text += "".join(map(_source, range(len(programs)), programs))
    return text + f"int main(void) {{ {calls} return 0; }}\n"


def native_outcomes(programs, isa, compiler):
    """For each program, the bytes of each result and then of each buffer."""
    with tempfile.TemporaryDirectory() as folder:
        outside, binary = Path(folder, "outside.c"), Path(folder, "run")
        outside.write_text(
            "#include <stdio.h>\nvoid escape(void *p) {}\n"
            'void show(const unsigned char *p, long n) { while (n--) printf("%02x", *p++); '
            'puts(""); }\n'
        )
        built = build(driven(programs), isa, compiler, folder)
        run([*_LINKERS[isa], outside, built, "-lm", "-o", binary])
        lines = iter(run(["timeout", "20", *_RUNNERS[isa], binary]).decode().splitlines())
    return [[bytes.fromhex(next(lines)) for _ in _outputs(program)] for program in programs]


def _outputs(program):
    buffers = [each for each in program.examples.values() if isinstance(each, Buffer)]
    return [*program.result_types, *buffers]


def assert_gives_the_models_bits(program, outcome):
    """Any bits will do for an undefined lane, and any NaN where generic arithmetic made one."""
    nan_is_open = any(map(picks_a_nan, nodes(program)))
    text = written(program).text
    for thing, data in zip(model_outcome(program), outcome, strict=True):
        element, expected = thing.element, bits_of(thing)
        bits = np.frombuffer(data, element.container)
        if isinstance(thing, Vec) and element.bits == 1 and len(bits) < len(expected):
            bits = np.unpackbits(bits, bitorder="little")
        elif isinstance(thing, Vec):
            bits = bits[_in_memory(thing.type)[0]]
        same = bits == expected
        if isinstance(thing, Vec):
            same |= thing.data.undefined
        if element.is_float and nan_is_open:
            same |= floats.is_nan(element, bits) & floats.is_nan(element, expected)
        assert same.all(), f"{program.examples}\n{thing}\n{expected}\n{bits}\n{text}"


def assert_runs_as_the_model(programs, isa, compiler):
    programs = [each for each in programs if isa_of(each) in (isa, None)]
    assert programs
    for program, outcome in zip(programs, native_outcomes(programs, isa, compiler), strict=True):
        assert_gives_the_models_bits(program, outcome)
