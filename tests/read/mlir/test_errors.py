"""Bad MLIR gets our own error, which shows the place and names the cause."""

import pytest

import vectutor as vt
from tests.read.mlir import fuzzing
from tests.read.mlir.tools import SEED

HEADING = "func.func @main(%v: vector<8xf32>, %m: memref<8xf32>, %i: index) {\n"
LOOP = "func.func @main() {\n  cf.br ^again\n^again:\n  BODY\n  cf.br ^again\n}"


def message(source, function=None, **inputs):
    with pytest.raises(vt.VectutorError) as caught:
        vt.read_mlir(source, function, **inputs).run()
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "under", "cause"),
    [
        ("%r = vector.shufle %v, %v [0]", "vector.shufle", "Did you mean vector.shuffle?"),
        ("%r = arith.addf %v, %w : vector<8xf32>", "%w", "%w is not defined"),
        ("%v = arith.negf %v : vector<8xf32>", "arith", "%v is defined twice"),
        ("%r = arith.addi %v, %v : vector<8xf32>", "arith", "wants integers"),
        ("%r = arith.addf %v : vector<8xf32>", "arith", "takes 2 operands, not 1"),
        ("%r = arith.addf %v, %v : vector<4xf32>", "arith", "says 4 × f32, but %v is 8 × f32"),
        ("%r, %s = arith.negf %v : vector<8xf32>", "arith", "has 1 result, not 2"),
        ("%r = vector.extract %v[8] : f32 from vector<8xf32>", "vector", "inside 8 × f32"),
        ("%r = vector.shape_cast %v : vector<8xf32> to vector<8xi32>", "vector", "says 8 × i32"),
        ("%r = vector.load %v[%i] : memref<8xf32>, vector<4xf32>", "vector", "wants a memref"),
        ("%r = memref.load %m[%i, %i] : memref<8xf32>", "memref", "has rank 1, not 2"),
        ("%r = arith.constant dense<[1, 2]> : vector<3xi8>", "arith", "the shape [3]"),
        ("%r = arith.constant 256 : i8", "arith", "256 does not fit i8"),
        ("%r = arith.constant 1 : i128", "arith", "i128 is not supported"),
        ("%r = vector.broadcast %i : index to vector<[4]xindex>", "vector", "Scalable vectors"),
        ("%r = vector.vscale", "vector", "Scalable vectors"),
        ("%r = arith.constant dense<0> : tensor<4xi8>", "arith", "Tensors are not supported"),
        ("call @system(%i) : (index) -> ()", "call", "@system is an external function"),
        ("call @sistem(%i) : (index) -> ()", "call", "Did you mean system?"),
        ('%r = llvm.inline_asm "rdtsc", "=a" : () -> i32', "llvm", "Inline assembly"),
        ('%r = "arith.negf"(%v) : (vector<8xf32>) -> vector<8xf32>', '"arith', "generic form"),
        ("cf.br ^nowhere", "^nowhere", "no block ^nowhere"),
        ("return %i : index", "return", "Expected values of (), and got (i64)"),
        ("%r = arith.negf %v : vector<8xf32>)", ")", "Unexpected ')'"),
        ("%r = arith.negf %v ; : vector<8xf32>", ";", "Unexpected character ';'"),
        ("%r = vector.load %m[%i] : memref<8xf32>, vector<8xf32>", "vector.load", "lane 6"),
        ("%r = arith.constant dense<0.0> : vector<100000x100000xf32>", "arith", "vt.limits.lanes"),
        ("%r = memref.alloc() : memref<100000x100000xf32>", "memref", "vt.limits.buffer_bytes"),
    ],
)
def test_the_error_points_at_the_cause(line, under, cause, tmp_path):
    path = tmp_path / "kernel.mlir"
    path.write_text(f"{HEADING}  {line}\n  return\n}}\nfunc.func private @system(index)\n")
    first, shown, caret = message(path, i=2).split("\n")
    assert first.startswith(f"{path}:2:")
    assert cause in first
    assert shown.strip() == line
    assert shown[caret.index("^") :].startswith(under)


@pytest.mark.parametrize("text", ["", "\n// only a comment\n", "func.func private @f(i32)"])
def test_a_text_with_no_function(text):
    assert "no function" in message(text)


def test_a_whole_module_in_generic_form():
    text = """ "builtin.module"() ({
      "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
        "func.return"() : () -> ()
      }) : () -> ()
    }) : () -> ()"""
    assert '<text>:1:2: "builtin.module" is in MLIR\'s generic form' in message(text)


def test_a_wrong_name_gets_the_nearest():
    assert "Did you mean main?" in message(HEADING + "return }", "mian")


def test_a_value_is_not_seen_outside_its_region():
    body = "scf.execute_region { %r = arith.negf %v : vector<8xf32> }\n"
    assert "%r is not defined" in message(
        HEADING + body + "vector.print %r : vector<8xf32> return }"
    )


def test_a_function_must_return():
    assert "does not end in a jump or func.return" in message(HEADING + "}")


def test_an_alias_of_itself():
    assert "limit" in message("!t = vector<2x!t>\nfunc.func @f(%v: !t) { return }")


def test_nesting_is_limited():
    def nested(depth):
        return HEADING + "scf.execute_region {\n" * depth + "}" * depth + "return }"

    assert vt.read_mlir(nested(vt.limits.nested_brackets - 2)).run().results == ()
    assert "vt.limits.nested_brackets" in message(nested(100_000 // 22))


def test_many_large_constants_are_refused(monkeypatch):
    monkeypatch.setattr(vt.limits, "buffer_bytes", 1 << 20)
    lines = (f"%c{i} = arith.constant dense<1> : vector<65536xi64>\n" for i in range(3))
    assert "<text>:4:7: The size of all the constants" in message(HEADING + "".join(lines) + "}")


def test_endless_recursion():
    text = "func.func @main() {\n  call @main() : () -> ()\n  return\n}"
    assert "<text>:2:3: The recursion in main is past the limit" in message(text)


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("", "steps"),
        ('vector.print str "' + "x" * 9999 + '"', "recorded_bytes"),
        (
            "%v = vector.step : vector<2000xindex>\n"
            "%r = vector.reduction <add>, %v : vector<2000xindex> into index",
            "steps",
        ),
    ],
    ids=["empty", "printing", "heavy"],
)
def test_an_endless_loop(monkeypatch, body, limit):
    monkeypatch.setattr(vt.limits, "steps", 5000)
    with pytest.raises(vt.VectutorError, match=f"limit.*vt.limits.{limit}") as caught:
        vt.read_mlir(LOOP.replace("BODY", body)).run()
    assert len(caught.value.trace.steps) < 1000


def test_a_long_chain_of_calls_needs_no_recursion_of_ours():
    link = "func.func @f{}() {{ call @f{}() : () -> ()  return }}\n"
    text = "".join(link.format(i, i + 1) for i in range(900))
    assert (
        vt.read_mlir(text + 'func.func @f900() { vector.print str "end" return }').run().output
        == "end"
    )


def fuzz(seeds, monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 2000)
    return [fuzzing.exercise(fuzzing.mutant(seed)) for seed in seeds]


def test_mutants_raise_only_our_own_error(monkeypatch):
    ran = fuzz(range(200), monkeypatch)
    assert 20 < sum(map(bool, ran)) < 180  # some get all the way, and some do not


@pytest.mark.differential
def test_fresh_mutants_raise_only_our_own_error(monkeypatch):
    ran = fuzz((f"{SEED} {number}" for number in range(2000)), monkeypatch)
    assert 200 < sum(map(bool, ran)) < 1800
