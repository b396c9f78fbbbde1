"""Pairs in Alive2's notation: finding them, and what each printed instruction computes."""

from pathlib import Path

import numpy as np
import pytest

import vectutor as vt
from vectutor.read.llvm.alive2 import read_pair
from vectutor.read.llvm.alive2_ir import translate
from vectutor.read.source import Source

PRINTED = """define <2 x i8> @twice(<2 x i8> noundef %#0) {
#1:
  %#2 = mul <2 x i8> noundef %#0, { 2, 2 }
  ret <2 x i8> %#2
}
=>
define <2 x i8> @twice(<2 x i8> noundef %#0) nofree willreturn memory(none) {
#1:
  %#2 = shl <2 x i8> noundef %#0, { 1, 2 }
  ret <2 x i8> %#2
}
"""
PLAIN = """define <2 x i8> @src(<2 x i8> %v) {
  %r = mul <2 x i8> %v, <i8 2, i8 2>
  ret <2 x i8> %r
}
define <2 x i8> @tgt(<2 x i8> %v) {
  %r = shl <2 x i8> %v, <i8 1, i8 2>
  ret <2 x i8> %r
}
"""
ARROW = PLAIN.replace("}\ndefine", "}\n=>\ndefine")
RULE = "-" * 40 + "\n"
REPORT = "Transformation doesn't verify!\n\nERROR: Value mismatch\n\nSource:\ni8 %#2 = #x02 (2)\n"


def pair(text):
    return read_pair(Source.of(text))


def function(body, parameters="", gives="i8", before="", after=""):
    text = f"{before}\ndefine {gives} @f({parameters}){after} {{\n{body}\n}}\n"
    return pair(f"{text}=>\n{text}")[0]


def lanes(program, *inputs):
    """None stands for poison."""
    (result,) = program.run(*inputs).results
    pairs = zip(result.numpy().ravel().tolist(), result.data.poison, strict=True)
    return [None if poison else number for number, poison in pairs]


def one(instruction, gives):
    return function(f"#0:\n  %#1 = {instruction}\n  ret {gives} %#1", gives=gives)


@pytest.mark.parametrize(
    "text",
    [
        PRINTED,
        PLAIN,
        ARROW,
        ARROW.replace("@src", "@f").replace("@tgt", "@f"),
        PLAIN.replace("@src", "@src_2").replace("@tgt", "@tgt_2"),
        PRINTED.replace("@twice", "@src", 1).replace("@twice", "@tgt").replace("=>", ""),
        PRINTED.replace("#1:", "%1:").replace("%#", "%"),
        "\ufeff" + PRINTED.replace("\n", "\r\n"),
        PRINTED.replace("\n", ' ; a "note" => here\n\n'),
        "$ alive-tv a.ll\n\n" + RULE + PRINTED + REPORT,
        PLAIN + RULE + PRINTED + REPORT,
        f"This is wrong:\n```llvm\n{RULE}{PRINTED}{REPORT}```\nIs it known?",
        f"Look:\n```llvm\n{PLAIN}```\nIs it known?",
        "```\n" + ARROW.replace("=>", "```\n=>\n```") + "```",
        PRINTED + "```",
        PRINTED.replace("#1:", "Name:", 1).replace("#1:", "ERROR:"),
        "; see /* here\n" + PRINTED,
    ],
)
def test_every_way_of_pasting_gives_the_same_pair(text):
    src, tgt = pair(text)
    assert (src.name, tgt.name) == ("src", "tgt")
    assert (lanes(src, [3, 5]), lanes(tgt, [3, 5])) == ([6, 10], [6, 20])


def test_verdicts():
    assert vt.compare(*pair(PRINTED)).kind == "different"
    assert vt.compare(*pair(PRINTED.replace("{ 1, 2 }", "{ 1, 1 }"))).kind == "proved"
    flagged = PRINTED.replace("{ 1, 2 }", "{ 1, 1 }").replace("shl", "shl nuw")
    assert vt.compare(*pair(flagged)).kind == "different"


@pytest.mark.parametrize(
    "text",
    [
        "",
        PLAIN.replace("@tgt", "@other"),
        PLAIN.replace("@tgt", "@other").replace("}\n", "}\n; =>\n"),
        '@s = constant [2 x i8] c"=>"\ndefine void @src() {\n  ret void\n}',
        f"/*\n{PRINTED}*/\nint f(int x) {{ return x; }}",
        f"int n; /*\n{PRINTED}*/\nint f(int x) {{ return x; }}",
        f'const char *s = R"ir(\n{PLAIN})ir";',
        "func.func @src() { return }\n// =>\nfunc.func @tgt() { return }",
    ],
)
def test_what_is_no_pair(text):
    assert pair(text) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PRINTED + REPORT + RULE + PRINTED, "2 pairs"),
        (PLAIN + PLAIN.replace("@src", "@src1").replace("@tgt", "@tgt1"), "2 pairs"),
        (PRINTED.partition("=>")[0] + "=>", "0 functions after"),
        ("define void @g() { ret void }\n" + PRINTED, "2 functions before"),
        ("Pre: C1 > 0\n" + PRINTED, "Pre:"),
    ],
)
def test_what_is_not_one_pair(text, message):
    with pytest.raises(vt.VectutorError, match=message):
        pair(text)


def test_each_side_sees_what_only_the_other_defines():
    side = "define i8 @f() #0 {\n  %r = load i8, ptr @g\n  ret i8 %r\n}\n"
    text = f"@g = constant i8 7\n{side}=>\n{side}attributes #0 = {{ noreturn }}"
    assert [(lanes(p), "noreturn" in p.dropped) for p in pair(text)] == [([7], True)] * 2
    assert [lanes(p) for p in pair(text + "\n@g = constant i8 9")] == [[7], [9]]


@pytest.mark.parametrize(
    ("instruction", "gives", "expected"),
    [
        ("add <2 x i8> { 255, poison }, { -2, 1 }", "<2 x i8>", [-3, None]),
        (
            "shufflevector <2 x i8> { 1, 2 }, <2 x i8> { 3, 4 }, 3, 4294967295, 0",
            "<3 x i8>",
            [4, None, 1],
        ),
        ("<2 x i8> { 1, 2 }", "<2 x i8>", [1, 2]),
        ("smax <2 x i8> { 255, 4 }, { 1, 3 }", "<2 x i8>", [1, 4]),
        ("umax i8 255, 1", "i8", [-1]),
        ("ctpop i8 7", "i8", [3]),
        ("abs <2 x i8> { 128, 251 }, 1", "<2 x i8>", [None, 5]),
        ("abs i8 128, 0", "i8", [-128]),
        ("cttz <2 x i8> { 0, 8 }, 1", "<2 x i8>", [None, 3]),
        ("fshl i8 1, i8 128, i8 2", "i8", [6]),
        ("reduce_add <3 x i8> { 1, 2, 4 }", "i8", [7]),
        ("sadd_sat i8 100, 100", "i8", [127]),
        ("ucmp i8 i32 1, 4294967295", "i8", [-1]),
        ("trunc nuw i16 256 to i8", "i8", [None]),
        ("fneg float 2.000000, exceptions=ignore", "float", [-2]),
        ("trunc float -2.5e+00", "float", [-2]),
        ("fma float 2e+00, float 3.000000, float 5e-01", "float", [6.5]),
        ("fmuladd ninf float inf, float 1e+00, float 1e+00", "float", [None]),
        ("fmin <2 x double> { 1e+00, -inf }, { 2e+00, 0e+00 }", "<2 x double>", [1, -np.inf]),
        ("fmaximum half 0x3c00, 0x4000", "half", [2]),
        ("fptosi_sat float 1e+03 to i8", "i8", [127]),
        ("is.fpclass <2 x float> { inf, 1e+00 }, i32 512", "<2 x i1>", [True, False]),
        ("extractvalue [2 x <2 x i8>] { { 1, 2 }, { 3, 4 } }, 1", "<2 x i8>", [3, 4]),
        ("!range <4 x i8> { 0, 1, 4, 5 }, i8 1, i8 5", "<4 x i8>", [None, 1, 4, None]),
        (
            "!range <4 x i8> { 255, 1, 4, 9 }, i8 254, i8 1, i8 9, i8 10",
            "<4 x i8>",
            [-1, None, None, 9],
        ),
        ("!range i8 3, i8 1, i8 5, welldefined", "i8", [3]),
        ("x86_sse2_psrai_d <4 x i32> { 8, -8, 1, 0 }, i32 2", "<4 x i32>", [2, -2, 0, 0]),
        (
            "x86_sse2_pmadd_wd <8 x i16> { 1, 2, 3, 4, 5, 6, 7, 8 }, "
            "<8 x i16> { 1, 1, 1, 1, 2, 2, 2, 2 }",
            "<4 x i32>",
            [3, 7, 22, 30],
        ),
        (
            "x86_sse2_packssdw_128 <4 x i32> { 1, 2, 3, 70000 }, <4 x i32> { 5, 6, 7, 8 }",
            "<8 x i16>",
            [1, 2, 3, 32767, 5, 6, 7, 8],
        ),
    ],
)
def test_instructions(instruction, gives, expected):
    assert lanes(one(instruction, gives)) == expected


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        ("float 0x7fa00001", 0x7FA00001),
        ("float 0x00000003", 3),
        ("float 1e-01", 0x3DCCCCCD),
        ("float 7.038531e-26", 0x15AE43FD),
        ("float 0x3FF0000000000000", 0x3F800000),
    ],
)
def test_a_float_keeps_its_bits(constant, bits):
    assert lanes(one(f"bitcast {constant} to i32", "i32")) == [bits]


def test_the_padding_after_an_overflow_bit_is_no_member():
    body = """%s = uadd_overflow i32 %x, 4294967295
      %o = extractvalue {i32, i1, i24} %s, 1
      %t = insertvalue {i32, i1, i24} { 5, poison, [padding] }, i1 %o, 1
      ret {i32, i1, i24} %t"""
    program = function(body, "i32 %x", "{i32, i1, i24}")
    assert [[r.numpy().item() for r in program.run(x).results] for x in (0, 1)] == [[5, 0], [5, 1]]


@pytest.mark.parametrize("pointer", ["ptr", "*"])
def test_memory(pointer):
    body = """init:
      store [4 x i8] { 10, 20, 30, 40 }, ptr @table, align 1
      br label %#0
    #0:
      %a = alloca i64 4 x i32 2, align 4, dead
      start_lifetime ptr %a
      memset ptr %a align 4, i8 9, i64 8
      %from = gep inbounds ptr @table, 4 x i64 0, 1 x i64 1
      %to = gep inbounds nuw ptr %a, 2 x i64 1, 1 x i64 %i
      %#1 = !nonnull ptr %to
      memcpy ptr %#1 align 1, ptr %from align 1, i64 2
      %r = load <8 x i8>, ptr %a, align 4
      end_lifetime ptr %a
      ret <8 x i8> %r""".replace("ptr", pointer)
    program = function(body, "i64 %i", "<8 x i8>", "@table = constant 4 bytes, align 1")
    assert lanes(program, 1) == [9, 9, 9, 20, 30, 9, 9, 9]


def test_branches_and_assumptions():
    body = """#0:
      %small = icmp ult i8 %x, 9
      assume i1 %small
      switch i8 %x, label %#2 [
        i8 1, label %#1
        i8 2, label %never
      ]
    never:
      assume i1 0
    #1:
      br label %#2
    #2:
      %r = phi <2 x i8> [ { 1, 2 }, %#0 ], [ { 3, 4 }, %#1 ]
      ret <2 x i8> %r"""
    program = function(body, "i8 %x", "<2 x i8>")
    assert (lanes(program, 0), lanes(program, 1)) == ([1, 2], [3, 4])
    for x in (2, 9):
        with pytest.raises(vt.VectutorError):
            program.run(x)


def test_attributes_come_to_what_they_do_in_llvm():
    printed = function(
        "%r = load float, ptr nowrite dereferenceable(4) %p, align 4\nret float %r",
        "ptr nowrite dereferenceable(4) %p",
        "float",
        after=" nofpclass(3) nothrow denormal-fp-math=preserve-sign,ieee memory(argmem: read)",
    )
    plain = vt.read_llvm("""define nofpclass(nan) float @f(ptr readonly dereferenceable(4) %p)
        nounwind "denormal-fp-math"="preserve-sign,ieee" memory(argmem: read) {
      %r = load float, ptr %p, align 4
      ret float %r
    }""")
    assert printed.dropped.keys() == plain.dropped.keys() >= {'"denormal-fp-math"'}


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("%r = fadd float 1e+00, 1e+00, rounding=upward", "rounding=upward"),
        ("%r = sqrt float 1e+00, exceptions=strict", "exceptions=strict"),
        ("%r = icmp eq ptr null, null, use_provenance", "use_provenance"),
        ("%r = !align ptr null, i64 8", "!align"),
        ("%r = sshl_sat i8 1, 1", "sshl.sat"),
        ("%r = strlen ptr null", "strlen"),
        ("%r = fneg float nan", "which NaN"),
        ("%r = load {i8, i32}, ptr null, align 1", "structs"),
        ("%r = freeze {i8, i8, i16} { 1, [padding], 2 }", "padding"),
        ("%r = call i8 @g(noundef i8 1) nofree memory(none)", "external function"),
        ("%r = smax i8 1, 2, 3", "too many"),
        ("%r = add <2 x i8> { 1, 2, 3 }, %#7", "<2 x i8>"),
        ("%r = gep ptr null, i64 1", "index of gep"),
        ("%r = !range i8 1, i8 0", "pairs of bounds"),
        ("%r = !range i8 1, i8 0 i8 5", "pairs of bounds"),
        ("%r = ctpop i8 %#7", "#7"),
    ],
)
def test_a_refusal_names_the_thing_and_shows_the_pasted_line(line, named):
    with pytest.raises(vt.VectutorError) as caught:
        function(f"#0:\n  {line}\n  ret i8 0")
    assert named in str(caught.value).partition("\n")[0]
    assert (caught.value.site.line, caught.value.site.text) == (4, f"  {line}")


def test_an_error_in_the_target_has_its_line_and_column():
    with pytest.raises(vt.VectutorError, match="<text>:8:8: The instruction shift"):
        pair(RULE + ARROW.replace("shl", "shift"))


def test_the_listing_is_what_was_pasted():
    assert [program.source for program in pair(PRINTED)] == [PRINTED] * 2


def test_assembly_mode_is_refused():
    with pytest.raises(vt.VectutorError, match="Alive2's asm"):
        function("ret i8 0", after=" asm")


def test_llvm_ir_is_left_as_it_is():
    source = Source.of(Path(__file__).with_name("features.ll"))
    lines = [line.partition(";")[0].strip() for line in source.lines]
    assert translate(lines, source) == lines
