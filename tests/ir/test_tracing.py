"""What a traced function may ask, and what a run then has to keep to."""

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector

SQUARE = np.arange(9, dtype=np.int32).reshape(3, 3)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda b, n: n + 1 if n in {3, 4} else n, "cannot look up n"),
        (lambda b, n: n + {3: 1}.get(b[0], 0), "by its number"),
        (lambda b, n: n + len(set(b)), "by its number"),
        (lambda b, n: sum(x > n for x in b), "To count lanes"),
        (lambda b, n: b[vector.load(b, 4) > n], "vector.maskedload"),
        (lambda b, n: n + int(np.prod(b.shape)), r"len\(b\)"),
        (max, "cannot tell what max takes"),
    ],
)
def test_what_python_would_answer_without_the_lanes_is_refused(function, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.program(function, vt.buffer(range(4)), 3)


def test_traced_vectors_and_pointers_are_keys_by_identity():
    program = vt.program(lambda b, v: v + {b: 1, v: 2}[v], vt.buffer([0]), [5, 6])
    assert program.run().results[0].numpy().tolist() == [7, 8]


@pytest.mark.parametrize(
    "total",
    [
        lambda b: sum(b),
        lambda b: vector.reduction("add", vector.load(b, len(b))),
        lambda b: vector.reduction("add", vector.transfer_read(b, [0], 16)),
    ],
)
def test_a_length_that_was_asked_for_holds_for_every_run(total):
    program = vt.program(total, vt.buffer(range(8)))
    assert int(program.run(range(10, 18)).results[0]) == sum(range(10, 18))
    for each in program, vt.lower(program, "gather-scalarize").program:
        for length in 4, 20:
            with pytest.raises(vt.VectutorError, match=rf"length of b .* \[8\], .* \[{length}\]"):
                each.run(range(length))
    with pytest.raises(vt.VectutorError, match="length of b"):
        vt.compare(program, program, b=range(20))
    with pytest.raises(vt.VectutorError, match="length of b"):
        program.run(vt.buffer(range(20)) + 1)


def test_a_length_that_was_not_asked_for_may_change():
    program = vt.program(lambda b: vector.transfer_read(b, [0], 3, sizes=[2]), vt.buffer(range(8)))
    assert program.run(range(5, 25)).results[0].numpy().tolist() == [5, 6, 0]


def test_rows_may_be_added_but_not_widened():
    text = """func.func @f(%m: memref<3x3xi32>) -> vector<2x2xi32> {
      %c0 = arith.constant 0 : index
      %r = vector.load %m[%c0, %c0] : memref<3x3xi32>, vector<2x2xi32>
      return %r : vector<2x2xi32>
    }"""
    traced = vt.program(lambda m: vector.load(m, [2, 2]), vt.buffer(SQUARE))
    for program in traced, vt.read_mlir(text):
        for given in np.vstack([SQUARE, SQUARE]), SQUARE.ravel():
            assert program.run(given).results[0].numpy().tolist() == SQUARE[:2, :2].tolist()
        with pytest.raises(vt.VectutorError, match=r"rows of %?m"):
            program.run(np.hstack([SQUARE, SQUARE]))
    with pytest.raises(vt.VectutorError, match="rows of %m"):
        vt.read_mlir(text, m=np.hstack([SQUARE, SQUARE]))
    assert vt.read_mlir(text, m=SQUARE.reshape(1, 9)).examples["m"].shape == (3, 3)


@pytest.mark.parametrize("read", [vt.Buffer.numpy, vt.Buffer.copy, lambda b: (b + 1).numpy()])
def test_a_store_through_an_input_hides_the_buffer_that_is_its_example(read):
    memory = vt.buffer([1, 2])

    def kernel(p):
        (p + 1)[0] = 5
        read(memory)

    with pytest.raises(vt.VectutorError, match="lanes of memory are not known"):
        vt.program(kernel, memory)


def test_a_table_can_be_read_while_another_buffer_is_stored_to():
    table = vt.buffer([3, 4])

    def kernel(out):
        for i in range(2):
            out[i] = table[i] * int(table.numpy()[i])

    assert vt.program(kernel, vt.buffer([0, 0])).run().buffers[0].numpy().tolist() == [9, 16]


def test_too_many_ops_are_refused_while_they_are_built(monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 50)
    made = []

    def endless(v):
        while True:
            made.append(v + 1)

    with pytest.raises(vt.VectutorError, match="ops in endless is past the limit of 50 steps"):
        vt.program(endless, 1)
    assert len(made) == 50
    adds = "".join(f"%v{i + 1} = add i32 %v{i}, 1\n" for i in range(60))
    with pytest.raises(vt.VectutorError, match="limit of 50 steps"):
        vt.read_llvm(f"define i32 @f(i32 %v0) {{\n{adds}ret i32 %v60\n}}")


def test_constants_that_are_worked_out_while_tracing_are_bounded(monkeypatch):
    monkeypatch.setattr(vt.limits, "recorded_bytes", 10_000)
    with pytest.raises(vt.VectutorError, match="recorded bytes"):
        vt.program(lambda: [vt.vec(range(100)) + i for i in range(10)])


@pytest.mark.parametrize("bad", [object(), {1: 2}, "x", [None], 1j, print])
def test_an_input_of_the_wrong_kind_is_named(bad):
    text = "define i32 @f(i32 %n) {\nret i32 %n\n}"
    for call in (
        lambda: vt.program(lambda n: n, bad),
        lambda: vt.program(lambda n: n, 1).run(bad),
        lambda: vt.read_llvm(text, n=bad),
    ):
        with pytest.raises(vt.VectutorError, match=r"For %?n: "):
            call()
