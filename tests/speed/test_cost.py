"""Expected cycles are worked out from the makers' manuals: on Skylake a float add, multiply or fma
takes 4 cycles on either of two ports, there are two load ports and one for stores, and shuffles
have port 5. test_cost_differential.py holds whole loops against llvm-mca.
"""

from collections import defaultdict

import numpy as np
import pytest

import vectutor as vt
from tests.speed.cost_kernels import scalar_dot, traced, vector_dot
from vectutor import neon, vector, x86
from vectutor.drawing.layout.scene import Text
from vectutor.isa.catalogue import INTRINSICS
from vectutor.speed.cost.cpus import CPUS

EIGHT = vt.vec(range(8), "f32")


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


def c_cost(body, arguments="float *restrict y, const float *restrict x, int n", options=None):
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stdlib", "string"))
    source = f"{headers}float f({arguments}) {{ {body} }}"
    return vt.cost(vt.read_c(source, "f", options=options), cpu="skylake")


def texts(*costs):
    return {mark.text for *_, mark in vt.draw(*costs).scene.walk() if isinstance(mark, Text)}


@pytest.mark.parametrize(
    ("trip", "latency"),
    [
        ("s = s * x[i] + 1;", 8),
        ("s += x[i] * (y[0] / 3);", 4),
        ("float old = s; s = t + x[i]; t = old * 3;", 4),  # two ops, over two trips
        ("s += t; t += s;", 8),
        ("if (x[i] > s) s = x[i];", 4),  # maxss
        ("for (int k = 0; k < 3; k++) s += x[i + k];", 12),
        ("y[0] += x[i];", 4),
        ("y[i + 1] = y[i] * x[i];", 4),
        ("y[i + 2] = y[i] * x[i];", (1 + 5 + 4) / 2),  # a store, a load and a multiply
    ],
)
def test_the_chain_is_what_one_trip_hands_to_a_later_one(trip, latency):
    body = f"float s = 0, t = 1; for (int i = 0; i < n; i++) {{ {trip} }} return s + t;"
    assert c_cost(body).latency == latency


def test_a_sum_in_memory_is_loaded_again_after_a_store_that_may_reach_it():
    body = "for (int i = 0; i < n; i++) { *sum += x[i]; y[i] = 0; } return 0;"
    assert c_cost(body, "float *sum, float *y, const float *x, int n").latency == 1 + 5 + 4
    assert c_cost(body, "float *restrict sum, float *y, const float *x, int n").latency == 4


def test_what_is_the_same_in_every_trip_and_addresses_cost_nothing():
    plain = c_cost("for (int i = 0; i < n; i++) y[i] = x[i] * 3; return 0;")
    wordy = (
        "for (int i = 0; i < n; i++) y[n + 2 * i - i] = x[(long)i + 5] * sqrtf(n / 7); return 0;"
    )
    assert c_cost(wordy).throughput == plain.throughput < 1.5


def test_sums_in_an_array_and_a_helper_are_four_chains():
    source = """#include <immintrin.h>
    __attribute__((noinline)) __m256 more(const float *p, __m256 s) {
        return _mm256_fmadd_ps(_mm256_loadu_ps(p), _mm256_set1_ps(2), s);
    }
    float total(const float *a, int n) {
        __m256 s[4];
        for (int k = 0; k < 4; k++) s[k] = _mm256_setzero_ps();
        for (int i = 0; i + 32 <= n; i += 32)
            for (int k = 0; k < 4; k++) s[k] = more(a + i + 8 * k, s[k]);
        return s[0][0] + s[1][0] + s[2][0] + s[3][0];
    }"""
    cost = vt.cost(vt.read_c(source, "total"))
    assert (cost.latency, cost.elements) == (4, 32)
    assert cost.throughput == 2  # four loads, or four fmas


def test_at_o2_the_vector_body_is_meant_though_the_examples_miss_it():
    source = (
        "void f(float *y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }"
    )
    cost = vt.cost(vt.read_c(source, options="-O2 -mavx2", n=3))
    assert cost.elements >= 8 and cost.cycles == cost.elements / 8  # one store a cycle


def test_trips_that_ran_with_no_record_count_towards_the_hottest_loop():
    source = """float a[4000];
    int main(void) {
        float s = 1;
        for (int i = 0; i < %d; i++) a[i] = i;
        for (int r = 0; r < %d; r++)
            for (int i = 0; i < 40; i++) s = s * a[i];
        return s > 0;
    }"""
    assert "line 6" in repr(vt.cost(vt.read_c(source % (4000, 400))))
    assert "line 4" in repr(vt.cost(vt.read_c(source % (4000, 18))))


def test_a_store_under_a_branch_is_counted_and_the_text_says_so():
    cost = c_cost("for (int i = 0; i < n; i++) if (x[i] > 0) y[i] = sqrtf(x[i]); return 0;")
    assert cost.throughput == 3 and "longer way" in cost.sentence  # sqrtss starts every 3 cycles


def test_an_op_with_no_figure_is_named():
    cost = c_cost("for (int i = 0; i < n; i++) y[i] = expf(x[i]); return 0;")
    assert len(cost.missing) == 1 and "exp" in cost.missing[0]
    assert "at least" in repr(cost) and f"no figure for {cost.missing[0]}. Of the rest" in repr(
        cost
    )
    assert "a cycle at most" in texts(cost)


@pytest.mark.parametrize(
    ("trip", "options", "name"),
    [
        ("y[i] = rand();", "", "rand"),
        ("y[i] = strcmp((char *)(x + i), (char *)y);", "", "strcmp"),
        ("memcpy(y + i * n, x, 4 * n);", "", "memcpy"),
        ("y[i] = 0;", "-O2 -mavx2", "llvm.memset"),
        ("y[i] = (long)((__int128)(long)x[i] * n >> 64);", "", "128-bit arithmetic"),
    ],
)
def test_our_own_model_of_a_library_is_not_what_is_estimated(trip, options, name):
    cost = c_cost(f"for (int i = 0; i < n; i++) {trip} return 0;", options=options)
    assert cost.missing == (name,) and cost.cycles < 4


def test_a_recursive_call_is_named():
    source = "int f(int n) { int s = 1; for (int i = 0; i < n; i++) s += f(i); return s; }"
    assert vt.cost(vt.read_c(source, n=3)).missing == ("the recursion of f",)


def test_a_loop_with_two_conditions_has_a_figure():
    cost = c_cost("float s = 1; while (s < x[0] && --n > 0) s *= 3; return s;")
    assert (cost.missing, cost.latency) == ((), 4)


def test_a_store_that_is_overwritten_unread_is_dropped():
    body = "for (int i = 0; i < n; i++) for (int k = 0; k < 8; k++) y[i] = x[k + i] * k; return 0;"
    assert c_cost(body).throughput < 2
    assert c_cost(body, "float *y, const float *x, int n").throughput == 8  # x may be y


def test_a_deep_nest_of_short_loops_is_not_unrolled_whole():
    nest = "".join(f"for (int {k} = 0; {k} < 16; {k}++) " for k in "ijklm")
    source = f"float f(float *x) {{ float s = 0; {nest} s += x[i + j + k + l + m]; return s; }}"
    assert vt.cost(vt.read_c(source, x=[0] * 80)).cycles == 4 * 16 * 16


@pytest.mark.parametrize("options", ["", "-O2 -mavx2 -fno-unroll-loops"])
def test_elements_are_of_the_arrays_own_type(options):
    source = """#include <immintrin.h>
    #include <stdlib.h>
    void flip(char *x, int n) {
        for (int i = 0; i + 32 <= n; i += 32)
            _mm256_storeu_si256((__m256i *)(x + i), ~_mm256_loadu_si256((__m256i *)(x + i)));
    }
    int hash(int n) {
        int *x = calloc(n, 4), h = 1;
        for (int i = 0; i < n; i++) x[i] = h = h * h + x[i] + 1;
        return x[n / 2];
    }"""
    costs = vt.cost(*(vt.read_c(source, name, options=options) for name in ("flip", "hash")))
    assert [each.elements for each in costs] == [32, 1]


def test_a_gather_through_pointers_is_one_instruction_if_its_indices_are_narrow():
    """vgatherdps takes 22 cycles, and eight 64-bit indices would need two."""
    program = vt.read_llvm("""define <8 x float> @f(ptr %table, <8 x i32> %at) {
      %wide = sext <8 x i32> %at to <8 x i64>
      %each = getelementptr float, ptr %table, <8 x i64> %wide
      %v = call <8 x float> @llvm.masked.gather(
          <8 x ptr> %each, i32 4, <8 x i1> splat (i1 true), <8 x float> poison)
      ret <8 x float> %v
    }""")
    assert vt.cost(program).latency == 22


@pytest.mark.parametrize("cpu", CPUS)
def test_a_mask_made_from_the_bits_of_a_number_has_a_figure(cpu):
    program = vt.read_llvm("""define <8 x float> @f(i8 %bits, <8 x float> %a, <8 x float> %b) {
      %on = bitcast i8 %bits to <8 x i1>
      %v = select <8 x i1> %on, <8 x float> %a, <8 x float> %b
      ret <8 x float> %v
    }""")
    assert vt.cost(program, cpu=cpu).missing == ()


def test_an_and_with_a_vector_of_different_constants():
    program = vt.program(lambda v: v & vt.vec([1, 2, 4, 8], "i32"), vt.vec(range(4), "i32"))
    assert vt.cost(program).latency == 1


@pytest.mark.parametrize(("half", "latency"), [(0, 0), (1, 3)])
def test_the_low_half_of_a_register_is_free(half, latency):
    program = vt.program(lambda v: x86._mm256_extractf128_ps(v, half), EIGHT)
    assert vt.cost(program).latency == latency


def test_the_issue_width_is_a_bound():
    cost = vt.cost(scalar_dot(), cpu="neoverse-n1")
    assert "Throughput binds: the issue width" in cost.sentence and cost.cycles > cost.latency


def test_an_accumulator_is_forwarded_only_from_fma_to_fma():
    """Arm's guide to the V2 gives fmla 4 cycles, or 2 to the next one's sum; fadd takes 2."""

    def mixed(a, n):
        def trip(i, s):
            v = vector.load(a + i, 4)
            return vector.fma(v, v, s) + v

        return vt.loop(n, 4, trip, vt.vec([0] * 4, "f32"))

    assert vt.cost(vector_dot(1, lanes=4), cpu="neoverse-v2").latency == 2
    assert vt.cost(traced(mixed), cpu="neoverse-v2").latency == 4 + 2


def test_a_vector_wider_than_a_register_is_several():
    wide, four = vt.cost(vector_dot(1, lanes=32)), vt.cost(vector_dot(4))
    assert (wide.latency, wide.throughput) == (four.latency, four.throughput)


@pytest.mark.parametrize(
    ("mask", "latency", "throughput"),
    [
        ([0, 1, 2, 3, 4, 5, 6, 7], 0, 0),
        ([0, 9, 2, 11, 4, 13, 6, 15], 1, 1 / 3),  # vblendps
        ([0, 8, 1, 9, 4, 12, 5, 13], 1, 1),  # vunpcklps
        ([7, 6, 5, 4, 3, 2, 1, 0], 3, 1),  # vpermps
    ],
)
def test_a_generic_shuffle_costs_what_its_instruction_does(mask, latency, throughput):
    cost = vt.cost(vt.program(lambda a, b: vector.shuffle(a, b, mask), EIGHT, EIGHT))
    assert (cost.latency, cost.throughput) == (latency, pytest.approx(throughput))


def test_the_lowerings_of_a_transpose():
    square = vt.program(lambda m: vector.transpose(m, [1, 0]), vt.vec(np.ones((8, 8)), "f32"))
    assert vt.cost(vt.lower(square, "transpose-avx2")).cycles == 20  # its blends go elsewhere
    assert 16 <= vt.cost(square).cycles <= 24
    assert vt.cost(vt.lower(square, "transpose-eltwise")).cycles > 2 * 56
    small = vt.program(lambda m: vector.transpose(m, [1, 0]), vt.vec(np.ones((4, 4)), "f32"))
    assert vt.cost(small, cpu="neoverse-n1").throughput == 8 / 2


def test_a_sum_in_order_is_a_chain_and_a_sum_by_halves_is_not():
    def cost(order):
        return vt.cost(vt.program(lambda v: vector.reduction("add", v, order=order), EIGHT))

    assert cost("sequential").latency >= 8 * 4 and 3 * 4 <= cost("halves").latency < 6 * 4


def test_the_instruction_set_chooses_the_cpu():
    four, sixteen = vt.vec(range(4), "f32"), vt.vec(range(16), "f32")
    on_arm = vt.program(lambda v: neon.vaddq_f32(v, v), four)
    wide = vt.program(lambda v: x86._mm512_add_ps(v, v), sixteen)
    plain = vt.program(lambda v: v + v, four)
    assert [vt.cost(p).cpu for p in (on_arm, wide, plain)] == [
        "neoverse-n1",
        "sapphirerapids",
        "skylake",
    ]
    assert [each.cpu for each in vt.cost(plain, on_arm)] == ["neoverse-n1"] * 2
    with pytest.raises(
        vt.VectutorError, match=r"skylake lacks _mm512_add_ps.*sapphirerapids and znver4"
    ):
        vt.cost(wide, cpu="skylake")
    with pytest.raises(vt.VectutorError, match="vaddq_f32, which is for Arm, and znver4 is an x86"):
        vt.cost(on_arm, cpu="znver4")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cpu": "skylaek"}, "Did you mean skylake"),
        ({"cpu": "apple-m1"}, "A7 of 2013"),
        ({"cpu": 3}, "not for 3"),
        ({"names": ["a", "b"]}, "2 names for 1 program"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.cost(scalar_dot(), **options)


def test_it_wants_programs():
    for given in (), (lambda v: v,), (EIGHT,):
        with pytest.raises(vt.VectutorError, match="Program"):
            vt.cost(*given)


def test_every_intrinsic_has_a_figure_on_some_cpu_unless_it_is_read_as_inserts():
    lacking = [x for x in INTRINSICS.values() if not any(c.figure(x.name) for c in CPUS.values())]
    assert [x.name for x in lacking if len(x.prototype.parameters) <= 8] == []


def test_several_programs_share_an_axis_on_which_sums_start_two_at_a_time():
    costs = vt.cost(vector_dot(1), vector_dot(4), names=["1 sum", "4 sums"])
    assert costs.cycles == [4, 4]
    marks = [(x, mark) for x, _, mark in vt.draw(costs).scene.walk() if isinstance(mark, Text)]
    places = defaultdict(list)
    for x, mark in marks:
        places[mark.text].append(x + mark.x)
    assert {"1 sum", "4 sums", "2 elements", "8 elements"} <= places.keys()
    trip = places["s1 += …"][1] - places["s1 += …"][0]
    assert places["s0 += …"] == pytest.approx(places["s1 += …"] * 2)
    assert places["s2 += …"][0] - places["s1 += …"][0] == pytest.approx(trip / 4)
    assert costs._repr_mimebundle_()[0]["text/plain"] == repr(costs)


def test_a_label_that_is_too_long_for_its_bar_stands_after_it():
    shown = texts(vt.cost(vector_dot(1)), vt.cost(vector_dot(12), vector_dot(4)))
    assert "2 × load" in shown and not any(
        text.endswith("…") and "+=" not in text for text in shown
    )


def test_lowerings_are_named_by_their_rules():
    square = vt.program(lambda m: vector.transpose(m, [1, 0]), vt.vec(np.ones((2, 2)), "f32"))
    rules = ["transpose-eltwise", "transpose-shuffle"]
    assert [each.name for each in vt.cost(*(vt.lower(square, x) for x in rules))] == rules


def test_the_steppers_show_the_estimate_beside_the_count():
    square = vt.program(lambda m: vector.transpose(m, [1, 0]), vt.vec(np.ones((8, 8)), "f32"))
    assert "); 20 cycles on skylake" in repr(vt.steps(vt.lower(square, "transpose-avx2")))
    source = "float f(float *x, int n) { float s = 0; while (n--) s += *x++; return s; }"
    stepper = vt.steps(vt.read_c(source, options="-O2 -mavx2 -fno-unroll-loops"))
    assert "instructions of IR, and 4 cycles a trip of 1 element on skylake" in repr(stepper)


def test_a_cast_that_widens_costs_nothing():
    """llvm-mca gives the one vinserti128 that is left 1 cycle on port 5."""
    a = vt.vec(range(4), "i32")

    def join(a, b):
        return x86._mm256_inserti128_si256(x86._mm256_castsi128_si256(a), b, 1)

    assert vt.cost(vt.program(join, a, a), cpu="skylake").throughput == 1


@pytest.mark.parametrize(
    ("body", "options", "work"),
    [
        (
            "y[4 * i] = y[4 * i + 1] = y[4 * i + 2] = x[i], y[4 * i + 3] = 9",
            "-O2",
            "interleaved store",
        ),
        (
            "s ^= x[4 * i] + x[4 * i + 1] + x[4 * i + 2] + x[4 * i + 3] + y[i] + y[2 * i]",
            "",
            "of a load",
        ),
    ],
)
def test_an_op_is_named_for_the_work_that_it_gives_the_port(body, options, work):
    source = f"""int f(unsigned char *restrict x, unsigned char *restrict y, long n) {{
        int s = 0; for (long i = 0; i < n; i++) {body}; return s; }}"""
    assert work in vt.cost(vt.read_c(source, options=options), cpu="skylake").sentence


def test_a_fence_that_is_left_out_is_named():
    source = "void f(int *x, int n) { for (int i = 0; i < n; i++) x[i] = 1, __sync_synchronize(); }"
    assert "Each fence is left out." in vt.cost(vt.read_c(source)).sentence
