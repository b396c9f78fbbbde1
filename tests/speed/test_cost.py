"""Expected cycles are worked out from the makers' manuals: on Skylake a float add, multiply or fma
takes 4 cycles on either of two ports, there are two load ports and one for stores, and shuffles
have port 5. test_cost_differential.py holds whole loops against llvm-mca.
"""

import pytest

import vectutor as vt
from tests.speed.cost_kernels import scalar_dot, vector_dot


@pytest.mark.parametrize(("sums", "cycles"), [(1, 4), (2, 4), (4, 4), (6, 6), (8, 8)])
def test_more_sums_hide_the_latency_until_the_loads_bind(sums, cycles):
    cost = vt.cost(vector_dot(sums), cpu="skylake")
    assert (cost.cycles, cost.latency, cost.elements) == (cycles, 4, 8 * sums)
    assert cost.throughput == pytest.approx(sums, abs=0.25)


def test_only_the_add_of_a_scalar_dot_product_is_on_the_chain():
    cost = vt.cost(scalar_dot(), cpu="skylake")
    assert (cost.cycles, cost.elements) == (4, 1)


def test_the_text_says_which_bound_binds_and_what_is_assumed():
    assert repr(vt.cost(vector_dot(8))) == (
        "dot on skylake: 8 cycles a trip of 64 elements. Throughput binds: the busiest port (16 × "
        "load, on ports 2 and 3) needs 8 cycles, and the chain through s0 (fma) only 4 cycles.\n"
        "Memory is taken to be in L1, and every branch to be predicted."
    )
    assert vt.cost(vector_dot(1)).sentence.startswith("Latency binds: the chain through s0 (fma)")
