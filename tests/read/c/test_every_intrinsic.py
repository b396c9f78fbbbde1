"""Every intrinsic, called from the differential harness's C, against what the CPU or QEMU gave."""

import os

import numpy as np
import pytest

from tests.differential import c_source, recorded
from tests.differential.cases import make_cases
from tests.differential.prototypes import layout
from vectutor.read.c import read_module
from vectutor.read.source import Source
from vectutor.support.types import Element

CASES_A_NAME = 4
NAMES_A_COMPILE = 250
# clang converts these to 32 bits and drops the top half, where the instruction saturates.
CLANG_DEPARTS = {"vcvth_n_s16_f16", "vcvth_n_u16_f16"}


def chosen_cases(record):
    cases = list(zip(make_cases(record.prototype, recorded.SEED), record.checksums, strict=True))
    return cases[1 :: len(cases) // CASES_A_NAME]


def run(module, prototype, case):
    """The trace, and the outcome as the harness lays it out."""

    def chars(data):
        return np.frombuffer(data or b"\0", np.uint8 if prototype.isa == "neon" else np.int8)

    given = {"in": chars(b"".join(case.arguments)), "out": chars(bytes(prototype.defined_size))}
    given |= {"pointer": chars(case.memory), "immediate": case.immediate or 0}
    program = module.program(f"call_{prototype.name}", **given)
    memory = program.examples["pointer"].copy()
    trace = program.run(pointer=memory + case.offset)
    result = trace.inputs["out"].numpy().tobytes()[: prototype.defined_size]
    return trace, result + memory.numpy().tobytes()[: len(case.memory)]


def without_nan_payloads(prototype, outcome):
    """Once an add is plain IR, LLVM no longer says which NaN it gives."""
    name = prototype.result_size and layout(prototype.result).element
    if not name or not Element.named(name).is_float:
        return outcome
    lanes = np.frombuffer(outcome[: prototype.defined_size], Element.named(name).dtype)
    with np.errstate(invalid="ignore"):
        lanes = np.where(lanes != lanes, np.array(np.nan, lanes.dtype), lanes)
    return lanes.tobytes() + outcome[prototype.defined_size :]


def wrong_names(isa, records):
    cases = {record: chosen_cases(record) for record in records}
    wrappers = [
        c_source.wrapper(record.prototype, {case.immediate for case, _ in chosen}, pin_nans=False)
        for record, chosen in cases.items()
    ]
    source, target = (
        Source("".join(wrappers)),
        "--target=" + ("neon" if isa == "neon" else "avx512"),
    )
    as_written, optimised = (read_module(source, [target, level]) for level in ("-O0", "-O2"))
    for record, chosen in cases.items():
        prototype = record.prototype
        for case, checksum in chosen:
            trace, outcome = run(as_written, prototype, case)
            steps = [step.name for step in trace.shown if step.instruction.isa == isa]
            if recorded.checksum(outcome) != checksum or steps != [prototype.name]:
                yield f"{prototype.name} as written"
                break
            outcomes = outcome, run(optimised, prototype, case)[1]
            differ = len({without_nan_payloads(prototype, each) for each in outcomes}) > 1
            if differ and prototype.name not in CLANG_DEPARTS:
                yield f"{prototype.name} at -O2"
                break


@pytest.mark.slow
@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_a_sample_of_the_names(isa):
    assert list(wrong_names(isa, list(recorded.read(isa).values())[::41])) == []


@pytest.mark.differential
@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_a_fifth_of_the_names(isa):
    """Five seeds in a row take them all."""
    first = int(os.environ.get("VECTUTOR_SEED") or 1) % 5
    records = list(recorded.read(isa).values())[first::5]
    batches = [records[i : i + NAMES_A_COMPILE] for i in range(0, len(records), NAMES_A_COMPILE)]
    assert [name for batch in batches for name in wrong_names(isa, batch)] == []
