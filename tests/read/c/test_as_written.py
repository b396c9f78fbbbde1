"""Pasted C looks like the same kernel written in Python."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import vectutor as vt
from vectutor.cli import main
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.ir.listing import call_text
from vectutor.read.c import clang

TOUR = Path(__file__).with_name("tour.c")
SWAP = """\
static inline uint8x16_t brighter(uint8x16_t v) { return vqaddq_u8(v, vdupq_n_u8(200)); }

static inline void swap(uint8_t *to, const uint8_t *from, size_t n) {
  for (size_t i = 0; i + 48 <= n; i += 48) {
    uint8x16x3_t px = vld3q_u8(from + i), out;
    out.val[0] = px.val[2];
    out.val[1] = brighter(px.val[1]);
    out.val[2] = px.val[0];
    vst3q_u8(to + i, out);
  }
}
"""


def calls(trace):
    return [(step.site.line, call_text(step, Timeline(trace).name_of)) for step in trace.shown]


def test_a_bare_static_function_is_a_step_for_each_intrinsic():
    pixels = np.arange(48, dtype=np.uint8) * 3
    trace = vt.read_c(SWAP, n=48, **{"from": pixels}).run()
    assert calls(trace) == [
        (5, "px.val[0], px.val[1], px.val[2] = vld3q_u8(from)"),
        (1, "v2 = vdupq_n_u8(200)"),
        (1, "out.val[1] = vqaddq_u8(px.val[1], v2)"),
        (9, "vst3q_u8(to, (px.val[2], out.val[1], px.val[0]))"),
    ]
    wanted = [[b, min(g + 200, 255), r] for r, g, b in pixels.reshape(16, 3).tolist()]
    assert trace.inputs["to"].numpy().reshape(16, 3).tolist() == wanted


def test_default_sizes_run_the_loop_and_a_helper_can_be_chosen():
    assert {step.iteration for step in vt.read_c(SWAP).run().shown} == {(0,), (1,)}
    assert [str(value.type) for value in vt.read_c(SWAP, "brighter").inputs] == ["16 × u8"]


def test_m128i_has_the_lanes_of_its_use_even_through_macros_and_arrays():
    trace = vt.read_c("""
    #define MIX(x, y) _mm_shuffle_epi32(_mm_madd_epi16(x, y), _MM_SHUFFLE(0, 1, 2, 3))
    __m128i f(__m128i a, __m128i b) {
      __m128i rows[2];
      for (int i = 0; i < 2; i++) rows[i] = MIX(a, b);
      return _mm_shuffle_epi32(rows[1], _MM_SHUFFLE(0, 0, 0, 1));
    }""").run(range(8), [1] * 8)
    names = ["_mm_madd_epi16", "_mm_shuffle_epi32"] * 2
    assert [step.name for step in trace.shown[:-1]] == names
    assert calls(trace)[-1] == (6, "v5 = _mm_shuffle_epi32(rows[1], _MM_SHUFFLE(0, 0, 0, 1))")
    assert repr(trace.results[0].numpy()) == repr(np.array([9, 13, 13, 13], np.int32))


def test_arguments_that_come_in_several_registers_keep_their_names():
    program = vt.read_c("float f(uint8x8x2_t px, double _Complex z) { return px.val[1][0]; }")
    assert list(map(repr, program.inputs[:2])) == ["px.val[0]: 8 × u8", "px.val[1]: 8 × u8"]
    assert len(program.examples) == 4


def test_sizes_suit_an_end_pointer_and_an_assert_and_literals_keep_their_spelling():
    source = """void f(uint8_t *p, int height, int width) {
      CHECK;
      for (uint8_t *end = p + (width & ~15); p < end; p += 16) vst1q_u8(p, vdupq_n_u8(0x0f));
    }"""
    for check, trips in [("0", 2), ("assert(width % 32 == 0)", 4)]:
        trace = vt.read_c(source.replace("CHECK", check)).run()
        assert len(trace.shown) == 2 * trips
        assert calls(trace)[0] == (3, "v1 = vdupq_n_u8(0x0f)")


def test_an_array_decides_the_lanes_that_c_leaves_open():
    source = "void f(void *to, const __m128i *from) { _mm_storeu_si128(to, *from); }"
    given = {"to": np.zeros(8, np.uint16), "from": np.arange(8, dtype=np.uint16)}
    assert vt.read_c(source, **given).run().buffers[0].numpy().tolist() == list(range(8))


def test_a_count_that_is_not_constant_and_an_intrinsic_that_is_not_in_the_catalogue():
    source = "__m128i f(__m128i a, int by) { return _mm_srli_epi32(_mm_setr_epi64((__m64)64LL, (__m64)8LL), by); }"  # noqa: E501
    assert vt.read_c(source, by=2).run().results[0].numpy().tolist() == [16, 0, 2, 0]


def test_estimates_are_within_the_error_that_x86_allows():
    numbers = np.array([0.3, 1, 7, 1e20], np.float32)
    for name, exact in [
        ("_mm_rcp_ps", 1 / numbers),
        ("_mm_rsqrt_ps", numbers**-0.5),
        ("_mm_rsqrt_ss", [numbers[0] ** -0.5, *numbers[1:]]),
        ("_mm_rcp14_ps", 1 / numbers),
    ]:
        trace = vt.read_c(f"__m128 f(__m128 v) {{ return {name}(v); }}").run(numbers)
        assert [step.name for step in trace.shown] == [name]
        assert np.allclose(trace.results[0].numpy(), exact, rtol=1.5 * 2**-12, atol=0)


def test_an_uninitialised_lane_is_undefined():
    source = "__m128 f(float x) { float t[4]; t[0] = t[2] = x; return _mm_loadu_ps(t); }"
    assert vt.read_c(source).run().results[0].data.undefined.tolist() == [False, True, False, True]


def test_cpp_templates_classes_and_static_initialisers():
    source = """
    struct F4 {
      __m128 v;
      F4 operator+(const F4 &other) const { return {_mm_add_ps(v, other.v)}; }
      template <int Lane> F4 splat() const { return {_mm_shuffle_ps(v, v, Lane * 0x55)}; }
    };
    static const F4 ten{_mm_set1_ps(10)};
    void kernel(float *p, int /* unused */, int) {
      _mm_storeu_ps(p, (F4{_mm_loadu_ps(p)}.splat<2>() + ten).v);
    }"""
    program = vt.read_c(source, p=[1, 2, 3, 4])
    trace = program.run()
    assert program.language == "c++"
    assert [step.name for step in trace.shown if step.instruction.isa == "x86"] == [
        f"_mm_{name}_ps" for name in ("set1", "loadu", "shuffle", "add", "storeu")
    ]
    assert trace.buffers[0].numpy().tolist() == [13] * 4


def test_options_and_headers(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "far.h").write_text("#define FAR 20")
    kernel = tmp_path / "a kernel.c"
    text = '\ufeff#include "near.h"\r\n#include <far.h>\r\nint f(void) { return NEAR + FAR + N; }'
    kernel.write_bytes(text.encode())
    for near in (100, 300):  # a header that has changed is read again
        (tmp_path / "near.h").write_text(f"#define NEAR {near}")
        program = vt.read_c(kernel, options=["-DN=3", "-I", str(tmp_path / "include")])
        assert int(program.run().results[0]) == near + 23


def test_an_unchanged_source_is_not_compiled_again(monkeypatch):
    wanted = repr(vt.read_c(SWAP))
    monkeypatch.setattr(clang, "run_zig", None)
    assert repr(vt.read_c(SWAP)) == wanted


@pytest.mark.parametrize("options", ["-O0", "-O2", "-O2 --target neon", "-O3 --target avx512"])
def test_run_prints_what_gcc_s_build_prints(options, capsys):
    assert main(["run", str(TOUR), *options.split()]) == 3
    assert capsys.readouterr().out == TOUR.with_suffix(".txt").read_text()


@pytest.mark.differential
def test_gcc_prints_the_recorded_text(tmp_path):
    subprocess.run(["gcc", "-ffp-contract=off", TOUR, "-lm", "-o", tmp_path / "tour"], check=True)
    done = subprocess.run([tmp_path / "tour"], capture_output=True, text=True, check=False)
    assert (done.stdout, done.returncode) == (TOUR.with_suffix(".txt").read_text(), 3)
