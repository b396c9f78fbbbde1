"""The tables are what llvm-mca gives today, and estimates of compiled loops are near its own."""

import zlib

import pytest

import vectutor as vt
from tests.benchmarks.cost import LOOPS, read, reference
from tools.costs.record import record
from vectutor.speed.cost.cpus import CPUS

pytestmark = pytest.mark.differential


@pytest.mark.parametrize("isa", ["x86", "neon"])
def test_a_sample_records_as_it_did(isa):
    recorded = record(isa, lambda key: zlib.crc32(key.encode()) % 40 == 0)
    again = {(key, cpu): str(x) for (key, _), found in recorded.items() for cpu, x in found.items()}
    assert len(again) > 250
    assert again == {(key, cpu): str(cpu.figure(key)) for key, cpu in again}


@pytest.mark.parametrize("cpu", ["skylake", "znver4", "neoverse-n1"])
@pytest.mark.parametrize("name", ["dot_fast", "dot_shorts", "smooth", "four_sums", "clamp"])
def test_a_compiled_loop_is_within_a_fifth_of_llvm_mca(name, cpu):
    cost = vt.cost(read(name, LOOPS[name], CPUS[cpu]), cpu=cpu)
    assert cost.cycles == pytest.approx(reference(name, CPUS[cpu])[0], rel=0.2)
