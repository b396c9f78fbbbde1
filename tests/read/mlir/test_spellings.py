"""What real files look like: old spellings, many functions, scripts, and dumps."""

import pytest

import vectutor as vt
from tests.read.mlir.tools import mlir_opt
from vectutor.read.mlir import read_module
from vectutor.read.source import Source

TRANSPOSE = """
func.func @turn(%m: vector<8x8xf32>) -> vector<8x8xf32> {
  %t = vector.transpose %m, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %t : vector<8x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true
    } : !transform.any_op
    transform.yield
  }
}
"""


def returned(body, type, **inputs):
    text = f"func.func @f(%v: vector<6xi32>, %i: i32) -> {type} {{\n{body}\nreturn %r : {type} }}"
    (result,) = vt.read_mlir(text, v=range(10, 16), i=2, **inputs).run().results
    return result.numpy().tolist()


@pytest.mark.parametrize(
    ("body", "type", "expected"),
    [
        ("%r = vector.splat %i : vector<3xi32>", "vector<3xi32>", [2, 2, 2]),
        ("%r = splat %i : vector<2xi32>", "vector<2xi32>", [2, 2]),
        ("%r = vector.extract %v[4] : vector<6xi32>", "i32", 14),
        ("%r = vector.extractelement %v[%i : i32] : vector<6xi32>", "i32", 12),
        (
            "%r = vector.insertelement %i, %v[%i : i32] : vector<6xi32>",
            "vector<6xi32>",
            [10, 11, 2, 13, 14, 15],
        ),
        (
            "%r = vector.flat_transpose %v {rows = 2 : i32, columns = 3 : i32}"
            " : vector<6xi32> -> vector<6xi32>",
            "vector<6xi32>",
            [10, 12, 14, 11, 13, 15],
        ),
        ('%r = vector.reduction "add", %v : vector<6xi32> into i32', "i32", 75),
        ("%c = constant 5 : i32\n%r = muli %c, %i : i32", "i32", 10),
        ('%r = arith.addi %i, %i : i32 loc(callsite("a.c":1:2 at fused["b":3:4]))', "i32", 4),
        ("%r = arith.addi %i, %i {note.of = {deep = [1, 2]}, plain} : i32", "i32", 4),
    ],
)
def test_old_and_decorated_spellings(body, type, expected):
    assert returned(body, type) == expected


def test_a_reassociated_sum_goes_by_halves():
    text = """func.func @f(%v: vector<4xf32>) -> f32 {
      %r = vector.reduction <add>, %v FLAGS : vector<4xf32> into f32
      return %r : f32
    }"""
    sums = [
        float(vt.read_mlir(text.replace("FLAGS", flags), v=[1e8, 1, -1e8, 1]).run().results[0])
        for flags in ("", "fastmath<reassoc>")
    ]
    assert sums == [1, 2]
    assert "one legal order" in vt.read_mlir(text.replace("FLAGS", "fastmath<fast>")).ops[0].note


def test_a_computed_position_out_of_range_is_poison_and_no_error():
    text = """func.func @f(%v: vector<2xi8>) -> i8 {
      %far = arith.constant 9 : index
      %r = vector.extract %v[%far] : i8 from vector<2xi8>
      return %r : i8
    }"""
    assert repr(vt.read_mlir(text).run().results[0]) == "%r: i8 = ?"


def test_splits_keep_their_names_apart_and_fail_alone():
    constant = """#n = dense<{}> : vector<1xi8>
    func.func @f() {{
      %c = arith.constant #n : vector<1xi8>
      vector.print %c : vector<1xi8>
      return }}
    """
    broken = "func.func @g( {\n"
    scalable = "func.func @h(%v: vector<[4]xf32>) { return }\n"
    text = "// -----\n".join([scalable, constant.format(1), broken, constant.format(2)])
    module = read_module(Source.of(text))
    assert list(module.functions) == ["h", "f", "g", "f#2"]
    assert [module.program(name).run().output for name in (None, "f#2")] == ["( 1 )\n", "( 2 )\n"]
    with pytest.raises(vt.VectutorError, match=r"<text>:9:\d+: The text ends too soon"):
        module.program("g")


def test_a_transform_script_is_skipped():
    assert list(read_module(Source.of(TRANSPOSE)).functions) == ["turn"]


def test_steps_have_the_sources_names_and_lines_without_the_bookkeeping():
    program = vt.read_mlir("""func.func @double(%m: memref<8xf32>) {
      affine.for %i = 0 to 8 step 4 {
        %v = vector.load %m[%i] : memref<8xf32>, vector<4xf32>
        %w = arith.addf %v, %v : vector<4xf32>
        vector.store %w, %m[%i] : memref<8xf32>, vector<4xf32>
      }
      return
    }""")
    shown = [
        (step.name, [result.name for result in step.results], step.site.line, step.iteration)
        for step in program.run().shown
    ]
    one_trip = [("vector.load", ["%v"], 3), ("arith.addf", ["%w"], 4), ("vector.store", [], 5)]
    assert shown == [(*step, (trip,)) for trip in (0, 1) for step in one_trip]


def test_a_pasted_function_can_be_lowered_and_compared():
    program = vt.read_mlir(TRANSPOSE)
    lowered = vt.lower(program, "transpose-avx2").program
    assert "vector.transpose" not in lowered.to_mlir()
    assert vt.compare(program, vt.read_mlir(lowered.to_mlir())).kind == "proved"


@pytest.mark.differential
def test_mlirs_own_avx2_transpose_reads_and_is_proved():
    theirs = mlir_opt(TRANSPOSE, "-transform-interpreter")
    assert "vblendps" in theirs
    assert vt.compare(vt.read_mlir(TRANSPOSE), vt.read_mlir(theirs)).kind == "proved"


@pytest.mark.parametrize("expression", ["d0 - 4 - 3", "d0 floordiv 4 * 3", "d0 - 5 * 2 + d0 mod 4"])
def test_affine_operators_group_as_pythons_do(expression):
    text = f"""func.func @f(%i: index) -> index {{
      %r = affine.apply affine_map<(d0) -> ({expression})>(%i)
      return %r : index
    }}"""
    in_python = expression.replace("floordiv", "//").replace("mod", "%")
    assert int(vt.read_mlir(text, i=30).run().results[0]) == eval(in_python, {"d0": 30})
