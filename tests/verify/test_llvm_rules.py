"""LLVM's own rules. Each expected verdict follows from the Language Reference."""

import pytest

import vectutor as vt
from tests.verify.pasting import kind, llvm

BYTES, BITS, QUAD = "<2 x i8>", "<2 x i1>", "<4 x i8>"
FLOATS = "half noundef %a, half noundef %b, half noundef %c"
FUSED = "%r = call half @llvm.fma.f16(half %a, half %b, half %c)"
EITHER = FUSED.replace("fma", "fmuladd")
APART = "%m = fmul half %a, %b; %r = fadd half %m, %c"
GUARDED = """br i1 %c, label %load, label %end; load:; %v = load i32, ptr %p, align {};
    br label %end; end:; %r = phi i32 [%v, %load], [0, %0]"""
HOISTED = "%v = load i32, ptr %p, align {}; %w = freeze i32 %v; %r = select i1 %c, i32 %w, i32 0"


def shuffled(filler):
    mask = "<4 x i32> <i32 1, i32 0, i32 3, i32 2>"
    return f"%r = shufflevector {BYTES} %v, {BYTES} {filler}, {mask}"


def minnum(flags=""):
    return f"%r = call {flags} half @llvm.minnum.f16(half %a, half %b)"


# q may stand in for p, and not the reverse.
ONE_WAY = {
    "a flag": (BYTES, f"{BYTES} %v", f"%r = add nuw {BYTES} %v, splat (i8 -3)",
               f"%r = sub {BYTES} %v, splat (i8 3)"),
    "select stops poison": (BITS, f"{BITS} %g, {BITS} %t", f"%r = or {BITS} %g, %t",
                            f"%r = select {BITS} %g, {BITS} splat (i1 true), {BITS} %t"),
    "poison in memory": ("i1", "ptr %p, i1 %g",
                         "%b = load i8, ptr %p; %t = trunc i8 %b to i1; %r = and i1 %g, %t",
                         "%b = load i8, ptr %p; %t = trunc i8 %b to i1;"
                         "%r = select i1 %g, i1 %t, i1 false"),
    "undef is not poison": (QUAD, f"{BYTES} %v", shuffled("poison"), shuffled("undef")),
    "a bitcast spreads poison": (BYTES, f"{BYTES} %v",
                                 f"%w = bitcast {BYTES} %v to i16; %r = bitcast i16 %w to {BYTES}",
                                 f"%r = add {BYTES} %v, zeroinitializer"),
    "freeze": ("i8", "i8 %x", "%r = add i8 %x, 0", "%r = freeze i8 %x"),
    "range": ("i8", "i8 %x", "%r = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)",
              "%r = call i8 @llvm.ctpop.i8(i8 %x)"),
    "!range": ("i8", "ptr %p", "%r = load i8, ptr %p, !range !{i8 -2, i8 3}",
               "%r = load i8, ptr %p"),
    "!noundef": ("i8", "ptr %p", "%r = load i8, ptr %p, !noundef !{}", "%r = load i8, ptr %p"),
    "a scalar's alignment": ("i32", "ptr %p", "%r = load i32, ptr %p",
                             "%r = load i32, ptr %p, align 2"),
    "inbounds": ("ptr", "ptr dereferenceable(4) %p, i8 noundef %i",
                 "%r = getelementptr inbounds [1 x i8], ptr @g, i8 %i",
                 "%r = getelementptr [1 x i8], ptr @g, i8 %i"),
    "fmuladd may fuse": ("half", FLOATS, EITHER, FUSED),
    "or not": ("half", FLOATS, EITHER, APART),
    "nsz": ("<2 x half>", "<2 x half> noundef %a", "%r = fadd nsz <2 x half> %a, zeroinitializer",
            "%r = fadd <2 x half> %a, zeroinitializer"),
    "a NaN's sign": ("half", "half noundef %a", "%r = fmul half %a, -1.0", "%r = fneg half %a"),
}  # fmt: skip


@pytest.mark.parametrize("name", ONE_WAY)
def test_refinement_goes_one_way(name):
    result, parameters, *bodies = ONE_WAY[name]
    p, q = (
        llvm(result, parameters, body, "@g = global [4 x i8] zeroinitializer") for body in bodies
    )
    assert (kind(p, q), kind(q, p)) == ("proved", "different")
    assert kind(p, p) == kind(q, q) == "proved"


def test_noundef_rules_poison_out():
    def pair(attribute):
        bodies = "%r = select i1 %g, i1 %t, i1 false", "%r = and i1 %g, %t"
        return [llvm("i1", f"i1 %g, i1 {attribute} %t", body) for body in bodies]

    assert kind(*pair("noundef")) == "proved"
    found = vt.compare(*pair("")).counterexample
    assert found.inputs["t"].data.poison.all() and not found.inputs["g"]
    assert kind(pair("")[0], pair("noundef")[0]) == "different"


def test_an_argument_that_may_be_undef_may_not_be_used_twice():
    def pair(attribute):
        return [
            llvm("i8", f"i8 {attribute} %x", x) for x in ("%r = shl i8 %x, 1", "%r = add i8 %x, %x")
        ]

    assert kind(*pair("noundef")) == kind(*pair("")[::-1]) == "proved"
    verdict = vt.compare(*pair(""))
    assert verdict.kind == "tested" and "%x is used twice" in verdict.summary


def test_a_freeze_may_not_go_though_poison_would_have_stopped_p():
    """A branch on this comparison is undefined for poison, and not for undef."""
    branch = "%c = icmp uge i8 %x, 0; br i1 %c, label %on, label %off; off:; ret i8 0; on:"
    p, q = (llvm("i8", "i8 %x", f"{branch}; %r = {x}") for x in ("freeze i8 %x", "add i8 %x, 0"))
    assert "only the first freezes" in vt.compare(p, q).summary
    twice = (
        llvm("i8", "i8 %x", f"%f = freeze i8 %x; %r = {x}")
        for x in ("shl i8 %f, 1", "add i8 %f, %f")
    )
    assert kind(*twice) == "proved"


def test_a_store_that_p_may_skip_may_be_to_constant_memory():
    def pair(attribute):
        body = """%v = load i8, ptr %p; %c = icmp eq i8 %v, 1; br i1 %c, label %end, label %set;
            set:; store i8 1, ptr %p; br label %end; end:"""
        return (llvm("void", f"ptr {attribute} %p", each) for each in (body, "store i8 1, ptr %p"))

    assert (kind(*pair("")), kind(*pair("writable"))) == ("different", "proved")


def test_a_store_of_a_struct_leaves_its_padding_undefined():
    whole = llvm("void", "ptr %p", "store { i8, i16 } zeroinitializer, ptr %p, align 1")
    zeros = llvm("void", "ptr %p", "store i32 0, ptr %p, align 1")
    assert (kind(whole, zeros), kind(zeros, whole)) == ("proved", "different")


def test_a_pointer_may_wrap_round_to_null():
    body = "%q = getelementptr i8, ptr %p, i64 %i; %r = icmp eq ptr %q, null"
    p, q = (llvm("i1", "ptr nonnull %p, i64 %i", each) for each in (body, "%r = and i1 0, 0"))
    assert kind(p, q) == "tested"


def test_undefined_bits_that_went_through_arithmetic_are_not_free():
    """Whatever undef is, its sign extension is 0 or -1, and never 1."""

    def beside_x(second):
        body = f"{second}; %v = insertelement {BYTES} poison, i8 %x, i32 0"
        return llvm(BYTES, "i8 %x", f"{body}; %r = insertelement {BYTES} %v, i8 %s, i32 1")

    p = beside_x("%s = sext i1 undef to i8")
    assert kind(p, beside_x("%s = add i8 0, 1")) == "tested"
    assert kind(p, beside_x("%s = add i8 0, 0")) == kind(p, p) == "proved"
    assert kind(beside_x("%s = add i8 undef, %x"), beside_x("%s = add i8 %x, 1")) == "proved"


def test_undefined_bits_that_were_only_loaded_stay_free():
    def gather(filler):
        body = f"""%at = getelementptr i8, ptr %p, <2 x i64> <i64 1, i64 0>;
            %r = call {BYTES} @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %at, i32 1, {BITS} %on,
            {BYTES} {filler})"""
        return llvm(BYTES, f"ptr %p, {BITS} %on", body)

    p = gather("undef")
    assert kind(p, vt.lower(p, "gather-scalarize").program) == "proved"
    assert kind(p, gather("<i8 1, i8 2>")) == "proved"
    assert kind(p, gather("poison")) == kind(gather("<i8 1, i8 2>"), p) == "different"


def test_nsz_in_p_lets_each_lane_drop_its_zero():
    type = "<2 x half>"
    same = llvm(type, f"{type} noundef %a", f"%r = bitcast {type} %a to {type}")
    added = (
        llvm(type, f"{type} noundef %a", f"%r = fadd {x} {type} %a, zeroinitializer")
        for x in ("nsz", "")
    )
    assert [kind(each, same) for each in added] == ["proved", "different"]


def test_minnum_may_give_either_zero_and_minimum_may_not():
    loose = llvm("half", FLOATS, minnum("nnan"))
    strict = llvm("half", FLOATS, minnum("nnan").replace("minnum", "minimum"))
    assert kind(loose, strict) == kind(loose, loose) == "proved"
    assert "0 and -0" in vt.compare(strict, loose).counterexample.message


def test_a_liberty_of_p_excuses_a_small_difference_and_not_a_large_one():
    p = llvm("half", FLOATS, "%r = fdiv arcp half %a, %b")
    near = llvm("half", FLOATS, "%i = fdiv half 1.0, %b; %r = fmul half %a, %i")
    verdict = vt.compare(p, near, where=lambda a, b: (abs(a) < 99) & (abs(b) > 0.1))
    assert verdict.kind == "tested" and "arcp" in verdict.summary
    assert kind(p, llvm("half", FLOATS, "%r = fmul half %a, %b")) == "different"
    assert kind(llvm("half", FLOATS, "%r = fdiv half %a, %b"), p) == "tested"


@pytest.mark.parametrize(
    ("attributes", "align", "expected"),
    [
        ("dereferenceable(4)", 1, "proved"),
        ("dereferenceable(3)", 1, "different"),
        ("dereferenceable(4)", 4, "different"),
        ("dereferenceable(4) align 4", 4, "proved"),
    ],
)
def test_dereferenceable_and_align_allow_a_load_to_be_hoisted(attributes, align, expected):
    parameters = f"ptr {attributes} %p, i1 noundef %c"
    p, q = (llvm("i32", parameters, body.format(align)) for body in (GUARDED, HOISTED))
    assert kind(p, q) == expected


@pytest.mark.parametrize(("bytes", "expected"), [(16, "proved"), (12, "different")])
def test_dereferenceable_allows_a_wider_load(bytes, expected):
    wide = "%v = load <4 x i32>, ptr %p; %r = extractelement <4 x i32> %v, i32 0"
    parameter = f"ptr align 16 dereferenceable({bytes}) %p"
    assert (
        kind(llvm("i32", parameter, "%r = load i32, ptr %p"), llvm("i32", parameter, wide))
        == expected
    )


STORE, LOAD = "store i8 1, ptr %p", "%v = load i8, ptr %p; store i8 1, ptr %p"


@pytest.mark.parametrize(
    ("parameter", "body", "attributes", "reason"),
    [
        ("ptr readonly %p", STORE, "", "may store to %p"),
        ("ptr %p", LOAD, "memory(argmem: write)", "may load from %p"),
        ("ptr initializes((0, 1)) %p", LOAD, "", "may not initialise %p"),
        ("ptr %p", "store volatile i8 1, ptr %p", "", "has volatile at line 3"),
        ("ptr %p", STORE, "brand_new_attribute", "has brand_new_attribute"),
        ("ptr %p", STORE, '"denormal-fp-math"="preserve-sign"', "may flush denormals"),
        ("ptr %p", f"%a = ptrtoint ptr %p to i64; {STORE}", "", "reads an address"),
    ],
)
def test_what_is_not_modelled_is_tested_and_named(parameter, body, attributes, reason):
    verdict = vt.compare(
        llvm("void", "ptr %p", STORE), llvm("void", parameter, body, "", attributes)
    )
    assert verdict.kind == "tested" and reason in verdict.summary


def test_attributes_that_hold_do_not_stop_a_proof():
    parameter = "ptr noundef writeonly captures(none) initializes((0, 1)) %p"
    optimised = llvm("void", parameter, STORE, "", "nofree nosync memory(argmem: write)")
    assert kind(llvm("void", "ptr %p", STORE), optimised) == "proved"


def test_a_promise_of_p_that_is_not_modelled_makes_a_difference_unsure():
    p, q = (llvm("i8", "i8 returned %x", f"%r = add i8 %x, {n}") for n in (1, 2))
    verdict = vt.compare(p, q)
    assert verdict.kind == "tested" and "returned" in verdict.counterexample.doubt


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("constant i8 7", "proved"),
        ("internal global i8 7", "proved"),
        ("global i8 7", "different"),
        ("weak constant i8 7", "different"),
        ("external constant i8", "different"),
    ],
)
def test_a_global_is_an_input_unless_nothing_can_change_it(variable, expected):
    p = llvm("i8", "", "%r = load i8, ptr @g", f"@g = {variable}")
    assert kind(p, llvm("i8", "", "%r = add i8 7, 0")) == expected


def in_a_lane(line):
    return f"%u = {line}; %r = insertelement {BYTES} zeroinitializer, i8 %u, i32 0"


TWICE = f"""%v = insertelement {BYTES} poison, i8 %x, i32 0;
    %w = insertelement {BYTES} %v, i8 %x, i32 1"""
MASKED = f"%r = call {BYTES} @llvm.masked.load(ptr {{}} %p, {BITS} <i1 1, i1 0>, {BYTES} poison)"
ODD = "%d = or i8 %x, 1"
NOT_PROVED = {
    "abs fixes a NaN's sign": ("half", FLOATS,
                               "%m = fmul half %a, %a; %r = call half @llvm.fabs.f16(half %m)",
                               "%r = fmul half %a, %a"),
    "another op on undef": (BYTES, "", in_a_lane("urem i8 undef, 2"),
                            in_a_lane("udiv i8 undef, 2")),
    "undef meets itself": (BYTES, "", in_a_lane("call i8 @llvm.abs.i8(i8 undef, i1 0)"),
                           in_a_lane("add i8 -5, 0")),
    "two uses in one vector": ("i8", "i8 %x", "%r = shl i8 %x, 1",
                               f"{TWICE}; %r = call i8 @llvm.vector.reduce.add({BYTES} %w)"),
    "undef in memory": ("i8", "ptr %p", "%x = load i8, ptr %p; %r = shl i8 %x, 1",
                        "%x = load i8, ptr %p; %r = add i8 %x, %x"),
    "a new branch": ("i8", "i8 noundef %a, i8 %x", f"{ODD}; %r = udiv i8 %a, %d",
                     f"""{ODD}; %c = icmp eq i8 %d, 1; br i1 %c, label %one, label %more;
                     one:; ret i8 %a; more:; %r = udiv i8 %a, %d"""),
    "a far pointer": ("i1", "ptr %p, i64 noundef %i",
                      "%g = getelementptr i8, ptr %p, i64 %i; %r = icmp eq ptr %g, %p",
                      "%j = trunc i64 %i to i60; %r = icmp eq i60 %j, 0"),
    "an attribute at a call": (BYTES, "ptr %p", MASKED.format(""),
                               MASKED.format("dereferenceable(2)")),
    "out of bounds on the way": ("i8", "ptr %p", "%r = load i8, ptr %p",
                                 """%q = getelementptr inbounds [9 x i8], ptr %p, i64 1, i64 -9;
                                 %r = load i8, ptr %q"""),
}  # fmt: skip
NOT_DIFFERENT = {
    "two flips of a sign": ("half", FLOATS,
                            """%x = fadd nsz half %a, 0.0; %y = fadd nsz half %b, 0.0;
                            %r = fmul half %x, %y""", "%r = fmul half %a, %b"),
    "an overflow regrouped away": ("half", FLOATS,
                                   "%x = fmul contract half %a, 2.0;"
                                   "%r = fsub contract half %x, %a",
                                   "%n = fneg half %a;"
                                   "%r = call half @llvm.fma.f16(half %a, half 2.0, half %n)"),
    "a freeze that picks poison": ("i8", "i8 noundef %x",
                                   """%f = freeze i8 poison; %h = icmp eq i8 %f, 7;
                                   %r = select i1 %h, i8 poison, i8 %x""", "%r = shl i8 %x, 9"),
}  # fmt: skip


@pytest.mark.parametrize("name", [*NOT_PROVED, *NOT_DIFFERENT])
def test_what_cannot_be_settled_is_not_settled_wrongly(name):
    result, parameters, *bodies = (NOT_PROVED | NOT_DIFFERENT)[name]
    found = kind(*(llvm(result, parameters, body) for body in bodies), seconds=1)
    assert found != ("proved" if name in NOT_PROVED else "different")


def test_what_opt_adds_to_a_plain_function_does_not_stop_a_proof():
    copy = (
        """call void @llvm.memcpy.p0.p0.i64(ptr noundef align 4 %p, ptr align 4 %q, i64 {}, i1 0)"""
    )
    parameters = "ptr noalias %p, ptr noalias %q, i64 noundef %n"
    for body in copy.format(8), copy.format("%n").replace("noundef", ""):
        p, q = (llvm("void", parameters, body, "", each) for each in ("", "norecurse willreturn"))
        assert kind(p, q, n=8) == "proved"
