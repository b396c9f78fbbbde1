"""A lane that breaks a flag is poison; and no other word of an op is lost."""

import math

import pytest

import vectutor as vt
from tests.read.mlir.snippets import failure, main, printed
from tests.read.mlir.tools import mlir_opt

EDGES = [-128, -127, -64, -3, -1, 0, 1, 2, 6, 7, 64, 127]
PAIRS = [(a, b) for a in EDGES for b in EDGES]
SHIFTS = [(a, b) for a in EDGES for b in range(8)]
DIVISIONS = [(a, b) for a, b in PAIRS if b and (a, b) != (-128, -1)]
NUMBERS = [0.0, 1.5, 3e38, math.inf, -math.inf, math.nan]
FLOAT_PAIRS = [(a, b) for a in NUMBERS for b in NUMBERS]


def signed_misfit(number, bits=8):
    return not -(1 << bits - 1) <= number < 1 << bits - 1


def any_nan(*numbers):
    return any(map(math.isnan, numbers))


# The op, its lane types, its inputs, and which of them break the flag.
CASES = [
    ("arith.addi %a, %b overflow<nsw> : A", "i8 i8", PAIRS, lambda a, b: signed_misfit(a + b)),
    ("arith.addi %a, %b overflow<nuw> : A", "i8 i8", PAIRS, lambda a, b: a % 256 + b % 256 > 255),
    ("arith.addi %a, %b overflow<none> : A", "i8 i8", PAIRS, lambda a, b: False),
    (
        "arith.subi %a, %b {overflowFlags = #arith.overflow<nsw, nuw>} : A",
        "i8 i8",
        PAIRS,
        lambda a, b: signed_misfit(a - b) or a % 256 < b % 256,
    ),
    ("arith.muli %a, %b overflow<nsw> : A", "i8 i8", PAIRS, lambda a, b: signed_misfit(a * b)),
    ("arith.shli %a, %b overflow<nuw> : A", "i8 i8", SHIFTS, lambda a, b: a % 256 << b > 255),
    ("arith.trunci %a overflow<nsw> : A to R", "i8 i4", PAIRS, lambda a, _: signed_misfit(a, 4)),
    ("arith.divsi %a, %b exact : A", "i8 i8", DIVISIONS, lambda a, b: a % b),
    ("arith.divui %a, %b {isExact} : A", "i8 i8", DIVISIONS, lambda a, b: a % 256 % (b % 256)),
    ("arith.shrsi %a, %b exact : A", "i8 i8", SHIFTS, lambda a, b: a % (1 << b)),
    ("llvm.or disjoint %a, %b : A", "i8 i8", PAIRS, lambda a, b: a & b),
    ("llvm.zext nneg %a : A to R", "i8 i16", PAIRS, lambda a, _: a < 0),
    ("llvm.uitofp %a {nonNeg} : A to R", "i8 f32", PAIRS, lambda a, _: a < 0),
    (
        '"llvm.intr.abs"(%a) <{is_int_min_poison = true}> : (A) -> A',
        "i8 i8",
        PAIRS,
        lambda a, _: a == -128,
    ),
    (
        '"llvm.intr.ctlz"(%a) <{is_zero_poison = true}> : (A) -> A',
        "i8 i8",
        PAIRS,
        lambda a, _: not a,
    ),
    (
        '"llvm.intr.cttz"(%a) <{is_zero_poison = false}> : (A) -> A',
        "i8 i8",
        PAIRS,
        lambda *_: False,
    ),
    ("arith.addf %a, %b fastmath<nnan> : A", "f32 f32", FLOAT_PAIRS, lambda a, b: any_nan(a + b)),
    (
        "arith.mulf %a, %b fastmath<fast> : A",
        "f32 f32",
        FLOAT_PAIRS,
        lambda a, b: not abs(a * b) < 3.4e38,
    ),
    ("arith.cmpf olt, %a, %b fastmath<nnan> : A", "f32 i1", FLOAT_PAIRS, any_nan),
    ("math.fma %a, %a, %b fastmath<nsz> : A", "f32 f32", FLOAT_PAIRS, lambda a, b: False),
    (
        "arith.truncf %a {fastmath = #arith.fastmath<ninf>} : A to R",
        "f32 f16",
        FLOAT_PAIRS,
        lambda a, _: abs(a) > 65504,
    ),
]
each_case = pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])


def function(op, lanes, pairs, _):
    given, result = (f"vector<{len(pairs)}x{lane}>" for lane in lanes.split())
    line = op.replace("A", given).replace("R", result)
    heading = f"func.func @f(%a: {given}, %b: {given}) -> {result}"
    return f"{heading} {{ %r = {line}\nreturn %r : {result} }}"


def check(text, case):
    *_, pairs, is_broken = case
    (result,) = vt.read_mlir(text).run(*map(list, zip(*pairs, strict=True))).results
    assert result.data.poison.tolist() == [bool(is_broken(*pair)) for pair in pairs]


@each_case
def test_just_the_lanes_that_break_a_flag_are_poison(case):
    check(function(*case), case)
    program = vt.read_mlir(function(*case))
    check(program.to_mlir(), case)
    assert [op.flags for op in vt.read_mlir(program.to_mlir()).ops] == [program.ops[0].flags]


@each_case
@pytest.mark.differential
def test_mlir_opt_keeps_the_flags_that_we_write(case):
    check(mlir_opt(vt.read_mlir(function(*case)).to_mlir()), case)


def test_undef_and_poison_differ_and_both_print_as_a_word():
    body = """%zero = arith.constant 0 : i32
    %v = arith.constant dense<[1, 2]> : vector<2xi32>
    %undef = llvm.mlir.undef : i32
    %poison = ub.poison : i32
    %past = vector.extract %v[%c2] : i32 from vector<2xi32>
    %holed = vector.shuffle %v, %v [-1, 0] : vector<2xi32>, vector<2xi32>
    %hole = vector.extract %holed[0] : i32 from vector<2xi32>
    %spoilt = vector.insert %zero, %v[%c2] : i32 into vector<2xi32>
    %lost = vector.extract %spoilt[0] : i32 from vector<2xi32>
    %huge = arith.constant 1.0e20 : f32
    %misfit = arith.fptosi %huge : f32 to i32
    %m = memref.alloc() : memref<2xi32>
    %blank = memref.load %m[%c0] : memref<2xi32>
    %all = vector.from_elements %undef, %blank, %poison, %past, %hole, %lost, %misfit
      : vector<7xi32>
    %zeros = vector.broadcast %zero : i32 to vector<7xi32>
    %r = arith.andi %all, %zeros : vector<7xi32>
    vector.print %r : vector<7xi32>
    memref.store %zero, %m[%c1] : memref<2xi32>
    %any = memref.cast %m : memref<2xi32> to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()"""
    program = vt.read_mlir(main(body))
    for each in (program, vt.read_mlir(program.to_mlir())):
        lines = each.run().output.splitlines()
        assert lines[0] == f"( 0, 0, {', '.join(['undefined'] * 5)} )"
        assert lines[-1] == "[undefined,  0]"


@pytest.mark.parametrize("kind", ["minnumf", "maxnumf", "minimumf", "maximumf"])
def test_an_off_lane_breaks_no_flag(kind):
    inside = f"vector.reduction <{kind}>, %v fastmath<nnan,ninf> : vector<2xf32> into f32"
    body = f"""%v = arith.constant dense<[-5.0, 0x7FC00000]> : vector<2xf32>
    %on = vector.constant_mask [1] : vector<2xi1>
    %r = vector.mask %on {{ {inside} }} : vector<2xi1> -> f32
    vector.print %r : f32"""
    assert printed(body) == "-5\n"
    assert printed(body.replace("[1]", "[2]")) == "undefined\n"


def with_op(line, parameter="", after=""):
    heading = f"func.func @f(%x: f32, %p: !llvm.ptr, %m: memref<4xf32> {parameter}) {after}"
    return f"{heading} {{\n%c0 = arith.constant 0 : index\n{line}\nreturn\n}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (with_op("%r = arith.addf %x, %x fastmath<nnan,contract> : f32"), []),
        (with_op("%r = arith.addf %x, %x {mine} : f32"), ["the attribute mine of arith.addf"]),
        (with_op("%r = llvm.load volatile %p : !llvm.ptr -> f32"), ["volatile on llvm.load"]),
        (
            with_op("%r = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, f32"),
            ["inbounds on llvm.getelementptr"],
        ),
        (with_op("", parameter="{llvm.noalias}"), ["the attribute llvm.noalias of @f"]),
        (with_op("", after="attributes {passthrough = []}"), ["the attribute passthrough of @f"]),
        (f"module attributes {{a.b}} {{ {with_op('')} }}", ["the attribute a.b of the module"]),
        (
            with_op("").replace("4xf32", "4xf32, strided<[?]>"),
            ["any offset or gaps that the layout of %m leaves open"],
        ),
        (with_op("%r = memref.load %m[%c0] {nontemporal = true} : memref<4xf32>"), []),
        (with_op("", after="attributes {llvm.emit_c_interface}"), []),
        (with_op("").replace("4xf32", "4xf32, #gpu.address_space<global>"), []),
    ],
)
def test_what_is_left_out_and_could_matter_is_remembered(text, expected):
    assert list(vt.read_mlir(text).dropped) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%r = arith.andi %c1, %c2 overflow<nsw> : index", "`overflow` is unknown"),
        ("%r = arith.addi %c1, %c2 exact : index", "`exact` is unknown"),
        ("%r = arith.addi %c1, %c2 overflow<wrap> : index", "no flag wrap"),
        ("%r = memref.load %grid[%c0, %c0] invariant : memref<4x4xi32>", "`invariant` is unknown"),
        ("%r = memref.alloc() {alignment = 24} : memref<4xi32>", "a power of two"),
        ("%r = memref.alloc() : memref<4xi32, offset: 1, strides: [2]>", "`offset : 1` is not"),
        ("%r = memref.get_global @outside : memref<4xi32>", "@outside is an external global"),
        (
            "%v = arith.constant dense<1.0> : vector<8xf32>\n"
            '%r = llvm.inline_asm "vblendps $0, $1, $2, 0x33", "=x,x,x" %v, %v'
            " : (vector<8xf32>, vector<8xf32>) -> vector<8xf32>",
            "Intel's syntax",
        ),
    ],
)
def test_what_is_not_understood_is_refused_by_name(line, cause):
    assert cause in failure(line, "memref.global @outside : memref<4xi32>")


@pytest.mark.parametrize(
    "layout",
    [
        "dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>",
        "dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>>",
        'llvm.data_layout = "E-m:e-i64:64"',
    ],
)
def test_a_module_for_another_kind_of_machine_is_refused(layout):
    with pytest.raises(vt.VectutorError, match="an index has 64 bits"):
        vt.read_mlir(f"module attributes {{{layout}}} {{ {with_op('')} }}")


def test_an_attribute_may_stand_for_a_keyword():
    body = """%all = arith.constant -1 : index
    %big = arith.constant -9223372036854775808 : index
    scf.for %i = %c0 to %big step %big {
      vector.print %all : index {punctuation = #vector.punctuation<comma>}
    } {unsignedCmp}"""
    assert printed(body) == f"{2**64 - 1}, "
