"""A function with parameters runs with no driver, on inputs that show what it does."""

import numpy as np
import pytest

import vectutor as vt
from vectutor.cli import main

GATHER = """func.func @f(%table: memref<?xf32>, %at: vector<8xi32>, %on: vector<8xi1>,
                         %rest: vector<8xf32>, %more: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.gather %table[%c0][%at], %on, %rest
     : memref<?xf32>, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  return %r : vector<8xf32>
}"""
LOOP = """func.func @f(%from: memref<?xi32>, %to: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n step 4 {
    %v = vector.load %from[%i] : memref<?xi32>, vector<4xi32>
    vector.store %v, %to[%i] : memref<?xi32>, vector<4xi32>
  }
  return
}"""


def inputs(program):
    return {name: example.numpy().tolist() for name, example in program.examples.items()}


def test_lanes_are_distinct_masks_mixed_and_indices_scrambled_but_in_range():
    program = vt.read_mlir(GATHER)
    made = inputs(program)
    numbers = made["table"] + made["rest"] + made["more"]
    assert len(set(numbers)) == len(numbers)
    assert set(made["on"]) == {True, False}
    assert made["at"] != sorted(made["at"]) == list(range(8))
    lanes = zip(made["at"], made["on"], made["rest"], strict=True)
    expected = [made["table"][at] if on else rest for at, on, rest in lanes]
    assert program.run().results[0].numpy().tolist() == expected


def test_indices_that_come_from_memory_are_in_range():
    program = vt.read_mlir("""func.func @f(%at: memref<16xindex>, %table: memref<8xf32>) -> f32 {
      %c9 = arith.constant 9 : index
      %i = memref.load %at[%c9] : memref<16xindex>
      %r = memref.load %table[%i] : memref<8xf32>
      return %r : f32
    }""")
    made = inputs(program)
    assert float(program.run().results[0]) == made["table"][made["at"][9]]


def test_a_count_gives_two_trips_and_a_tail_and_buffers_to_suit():
    assert inputs(vt.read_mlir(LOOP))["n"] == 11
    program = vt.read_mlir(LOOP, n=1000)
    trace = program.run()
    assert trace.inputs["to"].numpy()[:1000].tolist() == inputs(program)["from"][:1000]
    assert len(trace.inputs["to"]) == 1000


def test_a_count_past_the_usual_trial_gets_its_memory():
    program = vt.read_mlir(LOOP.replace("step 4", "step 4000"), n=100_000)
    assert len(program.run().inputs["to"]) == 96_008


@pytest.mark.slow
def test_counts_shrink_if_they_make_a_long_run():
    text = LOOP.replace(
        "  affine.for", "affine.for %a = 0 to %n { affine.for %b = 0 to %n { affine.for"
    )
    program = vt.read_mlir(text.replace("return", "}} return").replace("4xi32", "32xi32"))
    assert inputs(program)["n"] == 8


def test_a_kernel_with_no_tail_gets_a_round_count():
    check = """%low = arith.index_cast %n : index to i5
      %zero = arith.constant 0 : i5
      %round = arith.cmpi eq, %low, %zero : i5
      cf.assert %round, "n is a multiple of 32"
      affine.for"""
    assert inputs(vt.read_mlir(LOOP.replace("affine.for", check)))["n"] == 64


def test_what_is_added_to_make_an_end_pointer_is_a_count():
    program = vt.read_llvm("""define void @f(ptr %start, i64 %n) {
    entry:
      %end = getelementptr i32, ptr %start, i64 %n
      br label %loop
    loop:
      %at = phi ptr [ %start, %entry ], [ %next, %loop ]
      store <4 x i32> zeroinitializer, ptr %at
      %next = getelementptr i32, ptr %at, i64 4
      %more = icmp ult ptr %next, %end
      br i1 %more, label %loop, label %done
    done:
      ret void
    }""")
    assert inputs(program)["n"] == 11


def test_a_real_fault_is_not_hidden_behind_a_buffer_of_ours():
    program = vt.read_mlir("""func.func @f(%m: memref<?xi32>) -> i32 {
      %far = arith.constant 500 : index
      %zero = arith.constant 0 : i32
      %x = memref.load %m[%far] : memref<?xi32>
      %r = arith.divsi %x, %zero : i32
      return %r : i32
    }""")
    with pytest.raises(vt.VectutorError, match="divides by zero"):
        program.run()


def test_numbers_shrink_to_fit_a_buffer_that_was_given():
    program = vt.read_mlir(LOOP, to=[0] * 4)
    assert program.run().inputs["to"].numpy().tolist() == inputs(program)["from"][:4]


def test_a_size_that_is_asked_for_is_the_buffers():
    program = vt.read_mlir("""func.func @f(%m: memref<?x3xf32>) -> index {
      %c0 = arith.constant 0 : index
      %rows = memref.dim %m, %c0 : memref<?x3xf32>
      return %rows : index
    }""")
    runs = program.run(), program.run(m=np.zeros((5, 3))), program.run(m=range(6))
    assert [int(run.results[0]) for run in runs] == [8, 5, 2]


def test_a_pointer_that_reaches_backwards_starts_inside_its_buffer_afresh_each_run():
    program = vt.read_mlir("""func.func @f(%m: memref<?xi32>) -> i32 {
      %back = arith.constant -3 : index
      %r = memref.load %m[%back] : memref<?xi32>
      %twice = arith.addi %r, %r : i32
      memref.store %twice, %m[%back] : memref<?xi32>
      return %r : i32
    }""")
    assert [int(program.run().results[0]) for _ in "ab"] == [-2, -2]


def test_a_buffer_of_pointers_has_rows_behind_it():
    program = vt.read_llvm("""define float @f(float** %rows) {
      %at = getelementptr float*, float** %rows, i64 1
      %row = load float*, float** %at
      %x = load float, float* %row
      store float 0.0, float* %row
      ret float %x
    }""")
    first = program.examples["rows"].rows.numpy()[1, 0]
    assert [float(program.run().results[0]) for _ in "ab"] == [first, first] != [0, 0]


def test_parameters_may_have_the_names_of_our_own():
    text = LOOP.replace("%from", "%source").replace("%to", "%self")
    trace = vt.read_mlir(text, **{"%source": [4, 3, 2, 1]}, n=4).run()
    assert trace.inputs["self"].numpy()[:4].tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize(
    "on", [[1] * 8, 1, "true", "1,1,1,1 1 1, 0x1 1", np.ones(8, bool), vt.vec([True] * 8)]
)
def test_an_input_is_given_by_name(on):
    program = vt.read_mlir(GATHER, **{"%on": on}, table=[5, 6], at=[0, 1] * 4)
    assert program.run().results[0].numpy().tolist() == [5, 6] * 4


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"tabel": [1]}, "no input tabel. Did you mean table?"),
        ({"at": [1, 2]}, "%at wants 8 × i32, and got 2 × i32"),
        ({"at": "1, two"}, "For %at: 'two' is not a number"),
        ({"on": 2}, "For %on: 2 does not fit i1"),
        ({"table": vt.buffer([1], "u8")}, "%table wants ptr to f32"),
    ],
)
def test_a_wrong_input_is_named(given, cause):
    with pytest.raises(vt.VectutorError, match=cause):
        vt.read_mlir(GATHER, **given)


def test_numbers_are_cut_into_rows_but_a_matrix_is_not_reshaped():
    text = "func.func @f(%v: vector<2x3xi8>) -> vector<2x3xi8> { return %v : vector<2x3xi8> }"
    rows = np.arange(6).reshape(2, 3)
    for given in range(6), bytes(range(6)), rows:
        assert inputs(vt.read_mlir(text, v=given))["v"] == rows.tolist()
    with pytest.raises(vt.VectutorError, match="wants 2 × 3 × i8, and got 3 × 2 × i8"):
        vt.read_mlir(text, v=rows.T)


def test_a_function_is_chosen_by_a_name():
    with pytest.raises(vt.VectutorError, match="chosen by its name"):
        vt.read_mlir(GATHER, np.arange(8))


def test_the_size_of_a_memref_counts_from_the_pointer_given():
    text = """func.func @f(%m: memref<?xi32>) -> index {
      %c0 = arith.constant 0 : index
      %n = memref.dim %m, %c0 : memref<?xi32>
      return %n : index
    }"""
    assert int(vt.read_mlir(text, m=vt.buffer(range(16)) + 4).run().results[0]) == 12


def test_a_struct_with_no_debug_information_is_known_by_its_indexing():
    program = vt.read_llvm("""define half @f(ptr %p) {
      %bytes = load <4 x i8>, ptr %p
      %at = getelementptr { [4 x i8], half }, ptr %p, i64 1, i32 1
      %scale = load half, ptr %at
      ret half %scale
    }""")
    assert 0.25 <= float(program.run().results[0]) <= 16


@pytest.mark.parametrize(("name", "first"), [("f", 1), ("main", 0), ("entry", 0)])
def test_an_llvm_global_has_data_unless_the_program_is_whole(name, first):
    program = vt.read_llvm(f"""@a = global [4 x i32] zeroinitializer
    define i32 @{name}() {{
      %x = load i32, ptr @a
      ret i32 %x
    }}""")
    assert int(program.run().results[0]) == first


@pytest.mark.parametrize(("contents", "lanes"), [("uninitialized", [1, 2]), ("dense<0>", [0, 0])])
def test_an_mlir_global_has_data_unless_it_is_given_some(contents, lanes):
    program = vt.read_mlir(f"""memref.global @a : memref<2xi32> = {contents}
    func.func @f() -> vector<2xi32> {{
      %c0 = arith.constant 0 : index
      %a = memref.get_global @a : memref<2xi32>
      %v = vector.load %a[%c0] : memref<2xi32>, vector<2xi32>
      return %v : vector<2xi32>
    }}""")
    assert program.run().results[0].numpy().tolist() == lanes


def test_an_mlir_threshold_falls_among_the_data():
    program = vt.read_mlir("""func.func @f(%m: memref<4xf32>, %v: vector<4xf32>,
                                           %t: f32) -> vector<4xi1> {
      %c0 = arith.constant 0 : index
      %x = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
      %all = vector.broadcast %t : f32 to vector<4xf32>
      %r = arith.cmpf ogt, %x, %all : vector<4xf32>
      return %r : vector<4xi1>
    }""")
    assert set(program.run().results[0].numpy().tolist()) == {True, False}


def test_the_run_command_lists_a_globals_example_data(tmp_path, capsys):
    (path := tmp_path / "f.ll").write_text("""@a = global [2 x i32] zeroinitializer
    define i32 @f() {
      %x = load i32, ptr @a
      ret i32 %x
    }""")
    assert main(["run", str(path)]) == 0
    assert "@a: buffer of 2 × i32 = [1, 2]" in capsys.readouterr().out


TOTAL = "int f(const int *p, const int *end) { int s = 0; while (p != end) s += *p++; return s; }"


@pytest.mark.parametrize("options", ["", "-O2"])
def test_an_end_pointer_is_a_count_on_from_its_beginning(options):
    program = vt.read_c(TOTAL, options=options)
    begin, end = program.examples.values()
    count = (int(end.data.bits[0]) - begin.address) // 4
    assert count >= 5
    assert int(program.run().results[0]) == sum(begin.numpy().tolist()[:count])


def test_the_end_of_a_given_buffer_is_its_end():
    program = vt.read_c(TOTAL, p=[1, 20, 300])
    assert int(program.run().results[0]) == 321


def test_an_end_is_no_assumption_of_a_verdict():
    p, q = (f"int f(int *a, int *b) {{ return {x}a[0]; }}" for x in ("a == b ? 0 : ", ""))
    assert "a + " not in str(vt.compare(vt.read_c(p, a=[1, 2]), vt.read_c(q, a=[1, 2])))


@pytest.mark.parametrize(
    "body",
    [
        "if (a) a[0] = b ? 1 : 2;",
        "if (a) *(float *)(((unsigned long)b + 15) & -16ul) = a[0];",
    ],
)
def test_a_pointer_that_never_meets_another_has_its_own_buffer(body):
    assert isinstance(
        vt.read_c(f"void f(float *a, float *b) {{ {body} }}").examples["b"], vt.Buffer
    )


@pytest.mark.parametrize("options", ["", "-O2"])
def test_an_end_belongs_to_the_pointer_that_it_is_compared_with(options):
    text = "void f(int *p, int *out, int *end) { if (out) while (p != end) *out++ = *p++ + 1; }"
    run = vt.read_c(text, options=options).run()
    assert run.inputs["out"].numpy()[:5].tolist() == (run.inputs["p"].numpy()[:5] + 1).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "typedef struct { float x; char c; } P;\n"
        "float f(P *p, P *end) { float s = 0; for (; p != end; p++) s += p->x * p->c; return s; }",
        "#include <immintrin.h>\nvoid f(float *p, float *end) "
        "{ for (; p != end; p += 8) _mm256_storeu_ps(p, _mm256_set1_ps(1)); }",
        "void f(int *a, int *a_end, int *b, int *b_end, int *out) "
        "{ while (a < a_end) *out++ = *a++; while (b < b_end) *out++ = *b++; }",
    ],
)
def test_loops_to_an_end_pointer_run_on_default_inputs(text):
    assert sum(len(step.accesses) for step in vt.read_c(text).run().steps) >= 5
