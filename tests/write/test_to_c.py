"""The text of `Program.to_c`: how it reads, what it refuses, and that it reads back the same."""

import re
import runpy
from pathlib import Path

import pytest

import vectutor as vt
from tests.lowering import programs
from tests.marks import slow_except
from tests.write import c_programs
from tests.write.test_to_mlir import awkward_names, split_channels
from vectutor import neon, vector, x86
from vectutor.write.c import c_file

FLOATS, INTEGERS = vt.vec(range(4), "f32"), vt.vec(range(4), "i32")


def body(program):
    """The lines of the function itself, which comes last."""
    file = c_file(program)
    lines = file.text[file.text.rindex(f" {file.name}(") :].splitlines()
    return [line.strip() for line in lines[1:-1]]


def traced(function, *examples):
    return body(vt.program(function, *examples))


def test_it_has_the_users_names_stages_and_intrinsics():
    assert split_channels().to_c().splitlines()[-10:] == [
        "typedef struct { uint8x8_t brighter; uint8x8_t b; } split_result;",
        "",
        "split_result split(const uint8_t *px, uint8_t gain) {",
        "    // deal",
        "    uint8x8x3_t registers = vld3_u8(px + 3);",
        "    uint8x8_t r = registers.val[0];",
        "    uint8x8_t b = registers.val[2];",
        "    uint8x8_t brighter = r + gain;",
        "    return (split_result){brighter, b};",
        "}",
    ]


def test_the_page_shows_what_its_example_prints(capsys, tmp_path):
    page = (Path(__file__).parents[2] / "docs/writing-c.md").read_text(encoding="utf-8")
    code, text = re.findall(r"(?s)```\w+\n(.*?)```", page)
    (example := tmp_path / "example.py").write_text(code)  # names are read from the source
    runpy.run_path(example)
    assert capsys.readouterr().out == text + "\n"


def test_a_traced_loop_is_a_for():
    assert body(c_programs.traced_dot())[:4] == [
        "f32x8 total = {0};",
        "for (int32_t i = 0; n - i >= 8; i += 8) {",
        "total = fma_f32x8(*(const f32x8_u *)(a + i), *(const f32x8_u *)(b + i), total);",
        "}",
    ]


def test_a_counter_is_stepped_after_the_last_use_of_it():
    def total(p, n):
        return vt.loop(n, 1, lambda i, s: s + p[i], vt.vec(0, "f32"))

    assert traced(total, vt.buffer([1, 2], "f32"), vt.vec(2, "i32"))[1:3] == [
        "for (int32_t i = 0; i < n; i++) {",
        "s += p[i];",
    ]


def test_pasted_c_comes_back_much_as_it_was():
    assert body(c_programs.from_c("first_above")) == [
        "for (int32_t i = 0; i < n; i++) {",
        "if (x[i] > limit) return i;",
        "}",
        "return -1;",
    ]
    assert "out[i] = in[i] * 3 + 1;" in body(c_programs.from_c("scale"))
    lines = body(c_programs.from_c("skip_and_stop"))
    assert "for (int32_t i = 0; i < n && text[i] != 99; i++) {" in lines
    assert not any("goto" in line for line in lines)


def test_a_copy_of_any_length_is_one_call():
    assert body(c_programs.from_c("copy_and_clear")) == [
        "__builtin_memcpy(out, in, n);",
        "__builtin_memset(in, 0, n);",
    ]
    text = c_programs.from_c("move_up").to_c()
    assert re.findall(r"__builtin_\w+", text) == ["__builtin_memmove"]  # with no room on the stack


def test_an_alignment_need_not_be_a_constant():
    program = vt.read_c("""#include <immintrin.h>
        int f(int x) { int *p = _mm_malloc(64, 32); *p = x; x = *p; _mm_free(p); return x + 1; }""")
    assert int(vt.read_c(program.to_c(), "f", x=4).run().results[0]) == 5


def test_another_files_global_is_only_declared():
    program = vt.read_c("""extern const int table[4]; extern float any[]; volatile int count;
        float f(void) { return table[1] + any[count]; }""")
    lines = program.to_c().splitlines()
    assert {"extern const int32_t table[4];", "extern float any[];"} <= set(lines)
    assert lines[1] == "// What was volatile in the source is not so here."
    assert "extern" not in c_file(program).text  # which has to be built alone


@pytest.mark.parametrize("options", ["", "-O2"])
@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("_mm_prefetch(x + 64, _MM_HINT_T0)", "prefetch"),
        ("__builtin_prefetch(x)", "prefetch"),
        ("_mm_sfence()", "fence"),
        ('__asm__ volatile("mfence")', "fence"),
        ("_mm_clflush(x)", "cache flush"),
    ],
)
def test_a_hint_that_is_left_out_is_named_and_changes_no_verdict(statement, kind, options):
    source = "#include <immintrin.h>\nvoid f(char *x) { x[0] = 1; %s; }"
    program = vt.read_c(source % statement, options=options)
    assert f"// Each {kind} of the source is left out." in program.to_c()
    assert vt.compare(program, vt.read_c(source % "")).kind == "proved"


@pytest.mark.parametrize(
    ("name", "helper"),
    [
        ("ctpop", "popcount_u16x8"),
        ("sadd.sat", "add_sat_i16x8"),
        ("vector.reduce.add", "reduce_add_u16x8"),
    ],
)
def test_a_function_may_have_the_name_of_a_helper(name, helper):
    program = c_programs.integer_op(name, 16, 8)
    program.name = helper
    assert c_file(program).name == f"{helper}_" and f" {helper}(" in program.to_c()


def test_an_intrinsic_with_no_result_is_kept():
    def kernel(v):
        x86._mm256_zeroupper()
        return v

    assert traced(kernel, FLOATS)[0] == "_mm256_zeroupper();"


def test_a_loop_with_two_ways_in_takes_a_goto():
    assert any("goto" in c_programs.random_jumps(seed).to_c() for seed in range(3))


def test_the_file_says_how_to_call_its_function():
    file = c_file(c_programs.from_c("scale"))
    assert file[1:] == ("scale", ("int32_t *", "const uint8_t *", "int32_t"), "void")
    assert "void scale(int32_t *restrict out, const uint8_t *in, int32_t n) {" in file.text
    assert re.findall("#include <(.*)>", file.text) == ["stdint.h"]
    assert c_file(split_channels()).result == "split_result"


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (lambda v: x86._mm_shuffle_ps(v, v, 27), "_mm_shuffle_ps(v, v, _MM_SHUFFLE(0, 1, 2, 3))"),
        (lambda v: x86._mm_cmp_ps(v, v, 17), "_mm_cmp_ps(v, v, _CMP_LT_OQ)"),
        (lambda v: x86._mm_round_ps(v, 1), "_mm_round_ps(v, _MM_FROUND_TO_NEG_INF)"),
        (lambda v: x86._mm_blend_ps(v, v, 10), "_mm_blend_ps(v, v, 0x0A)"),
        (lambda v: neon.vextq_f32(v, v, 3), "vextq_f32(v, v, 3)"),
        (lambda v: v[::-1], "__builtin_shufflevector(v, v, 3, 2, 1, 0)"),
        (lambda v: vector.convert(v, "i32"), "__builtin_convertvector(v, i32x4)"),
        (lambda v: -v * 0.1, "-v * 0.1f"),
    ],
)
def test_an_op_is_spelt_as_a_person_would(kernel, expected):
    assert traced(kernel, vt.vec(range(4), "f32", name="v")) == [f"return {expected};"]


def test_signed_lanes_wrap_by_way_of_unsigned_ones():
    assert traced(lambda v: v + 1, vt.vec(range(4), "i32", name="v")) == [
        "return (i32x4)((u32x4)v + 1);"
    ]


def test_a_load_is_not_folded_past_a_store():
    def exchange(p):
        p[0], p[1] = p[1], p[0]

    assert traced(exchange, vt.buffer([1, 2], "i32", name="p")) == [
        "int32_t t1 = p[0];",
        "p[0] = p[1];",
        "p[1] = t1;",
    ]


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("int", "int_"),
        ("f32x4", "f32x4_"),
        ("vaddq_f32", "vaddq_f32_"),
        ("é x", "e_x"),
        ("3d", "v3d"),
    ],
)
def test_a_name_is_made_safe(name, safe):
    program = vt.program(lambda v: v, FLOATS)
    program.inputs[0].name = name
    assert body(program) == [f"return {safe};"]


def test_a_function_does_not_take_the_name_of_the_librarys():
    program = vt.program(lambda v: v, FLOATS)
    program.name = "round"
    assert c_file(program).name == "round_"


def test_a_stage_cannot_swallow_the_next_line():
    def kernel(v):
        with vt.stage("first\nsecond ??/ \\"):
            twice = v + v
        return twice

    assert traced(kernel, FLOATS)[0] == "// first second ?/"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: vt.program(lambda v: x86._mm_add_ps(neon.vnegq_f32(v), v), FLOATS),
            "no CPU has both vnegq_f32 and _mm_add_ps",
        ),
        (lambda: vt.program(lambda v: v * v, vt.vec([1, 2], "bf16")), "arith.mul .* on bf16"),
        (
            lambda: vt.read_mlir("func.func @f(%a: f32) {\nvector.print %a : f32\nreturn\n}"),
            "vector.print cannot be written as C: it prints",
        ),
        (
            lambda: vt.read_mlir("""func.func @f(%m: memref<?xf32>, %i: index) -> index {
                %c0 = arith.constant 0 : index
                %n = memref.dim %m, %c0 : memref<?xf32>
                return %n : index }"""),
            "memref.dim .* does not know its buffer's size",
        ),
    ],
)
def test_what_c_cannot_say_is_refused_by_name(make, message):
    with pytest.raises(vt.VectutorError, match=message):
        make().to_c()


MASK = vt.vec([1, 0, 0], "i1")
ROUND_TRIPS = {
    "several results": split_channels,
    "awkward names": awkward_names,
    "loop": c_programs.traced_dot,
    "transpose": lambda: programs.transpose((8, 8), (1, 0)),
    **{rule: lambda rule=rule: c_programs.transposed(rule) for rule in c_programs.TRANSPOSE_RULES},
    "small rows": lambda: programs.transpose((2, 3), (1, 0), "u8"),
    "small results": lambda: vt.program(lambda v: (v[0] > 0, v[1], v[:2]), FLOATS),
    "masks": lambda: vt.program(lambda m, v: (~m, vector.select(m, v, 0)), MASK, FLOATS[:3]),
    "packed masks": c_programs.packed_masks,
    "wide": lambda: vt.program(lambda v: vector.maximum(v, v[::-1]) * v, vt.vec(range(16), "f32")),
    "neon rows": lambda: vt.program(
        lambda m: (neon.vnegq_f32(m[1]), m), vt.vec([[0] * 4] * 5, "f32")
    ),
    "gather": lambda: programs.indexed("gather", 6),
    "masked store": lambda: vt.program(
        lambda p, v: vector.maskedstore(p, v > 0, v), vt.buffer(range(4), "f32"), FLOATS
    ),
    "pointers": lambda: c_programs.from_c("zeros_left"),
    "copies": lambda: c_programs.from_c("copy_and_clear"),
    "llvm global": lambda: vt.read_llvm(
        "@g = global i32 5\ndefine void @f(i32 %x) {\nstore i32 %x, ptr @g\nret void\n}"
    ),
    "globals": lambda: vt.read_c("int a[4], b[4]; void f(void) { a[1] = b[2]; }"),
}


@pytest.mark.parametrize("name", slow_except(["several results", "avx2", "masks"], ROUND_TRIPS))
def test_what_is_read_back_is_proved_the_same(name):
    program = ROUND_TRIPS[name]()
    assert vt.compare(program, vt.read_c(program.to_c())).kind == "proved"


def test_a_struct_of_vectors_is_compared_lane_by_lane_in_either_order():
    program = programs.transpose((8, 8), (1, 0))
    wrong = vt.read_c(program.to_c().replace("m.row[7][7]", "m.row[7][6]"))
    assert vt.compare(program, wrong).kind == vt.compare(wrong, program).kind == "different"
