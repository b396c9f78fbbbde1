"""Examples keep their overlap, offset and alignment, in whatever runs or rewrites the program."""

import argparse
import copy

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector, x86
from vectutor.read import arguments
from vectutor.read.source import Source
from vectutor.widgets.source_panel import SourcePanel

MLIR = """func.func @f(%d: memref<?xi32>, %s: memref<?xi32>, %k: i32) {
  affine.for %i = 0 to 4 {
    %x = memref.load %s[%i] : memref<?xi32>
    %y = arith.addi %x, %k : i32
    memref.store %y, %d[%i] : memref<?xi32>
  }
  return
}"""
LLVM = """define void @f(ptr %d, ptr %s, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %s, i64 %i
  %to = getelementptr i32, ptr %d, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, %k
  store i32 %y, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}"""
C = "void f(int *d, int *s, int k) { for (int i = 0; i < 4; i++) d[i] = s[i] + k; }"
START = [1, 20, 300, 4000, 50000, 600000]


def shift(d, s, k):
    for i in range(4):
        d[i] = s[i] + k


MAKERS = {
    "python": lambda d, s: vt.program(shift, d, s, 1),
    "mlir": lambda d, s: vt.read_mlir(MLIR, d=d, s=s, k=1),
    "llvm": lambda d, s: vt.read_llvm(LLVM, d=d, s=s, k=1),
    "c": lambda d, s: vt.read_c(C, d=d, s=s, k=1),
}


def expected(to, source, k=1, start=START):
    numbers = np.array(start)
    shift(numbers[to:], numbers[source:], k)
    return numbers.tolist()


def made(language, to, source):
    memory = vt.buffer(START)
    return MAKERS[language](*(memory + n if n else memory for n in (to, source))), memory


def left(trace):
    (memory,) = trace.buffers
    return memory.numpy().tolist()


@pytest.mark.parametrize("language", MAKERS)
@pytest.mark.parametrize("offsets", [(0, 0), (1, 0), (0, 2), (2, 1)])
def test_every_run_has_the_overlap_of_the_examples(language, offsets):
    program, memory = made(language, *offsets)
    memory[0] = 7
    assert left(program.run()) == left(program.run()) == expected(*offsets)
    assert left(program.run(k=5)) == expected(*offsets, k=5)
    assert memory.numpy().tolist() == [7, *START[1:]]


@pytest.mark.parametrize("language", ["python", "llvm"])
def test_an_input_left_out_follows_its_buffer_only_if_that_is_passed(language):
    program, memory = made(language, 1, 0)
    other = vt.buffer([0] * 4)
    assert left(program.run(d=other)) == [number + 1 for number in START[:4]]
    assert left(program.run(d=memory + 2)) == memory.numpy().tolist() == expected(2, 0)


def test_a_captured_buffer_is_the_example_or_the_input_that_it_is():
    memory = vt.buffer(START)

    def kernel(d):
        shift(d, memory, 1)

    program = vt.program(kernel, memory + 1)
    assert left(program.run()) == left(copy.deepcopy(program).run()) == expected(1, 0)
    assert left(program.run([0] * 4)) == [number + 1 for number in START[:4]]
    assert memory.numpy().tolist() == START
    assert left(vt.program(kernel, vt.buffer([0] * 4)).run(memory + 2)) == expected(2, 0)


def test_a_pointer_keeps_its_alignment_and_what_lies_before_it():
    memory = vt.buffer(range(16), "f32")
    program = vt.program(lambda p: (x86._mm_load_ps(p), p[-1]), memory + 4)
    assert [each.numpy().tolist() for each in program.run().results] == [[4, 5, 6, 7], 3]
    with pytest.raises(vt.VectutorError, match=r"memory \+ 1 is 4 past one"):
        vt.program(lambda p: x86._mm_load_ps(p), memory + 1).run()


def test_compare_keeps_an_offset():
    start = vt.buffer(range(8), "f32") + 1
    any_place = vt.program(lambda p: x86._mm_loadu_ps(p), start)
    aligned = vt.program(lambda p: x86._mm_load_ps(p), start)
    plain = vt.program(lambda p: vector.load(p, 4), start)
    assert vt.compare(any_place, aligned).kind == "different"
    assert vt.compare(any_place, plain).kind == "proved"
    assert vt.compare(any_place, plain, p=[1, 2, 3, 4]).kind == "proved"


@pytest.mark.parametrize("offsets", [(0, 0), (1, 0), (0, 2), (1, 1)])
def test_compare_keeps_the_overlap_of_its_examples(offsets):
    program, _ = made("python", *offsets)
    for pair in (program, made("llvm", *offsets)[0]), (vt.read_llvm(LLVM), program):
        verdict = vt.compare(*pair)
        assert verdict.kind == "proved"
        assert "overlap" not in repr(verdict) and not verdict.in_place
    in_place = vt.program(lambda d, s, k: shift(d, d, k), *program.examples.values())
    is_same = offsets[0] == offsets[1]
    assert vt.compare(program, in_place).kind == ("proved" if is_same else "different")


def test_lowering_stepping_and_writing_work_on_shared_examples():
    def kernel(d, s):
        vector.scatter(d, [0, 1], True, vector.gather(s, [1, 0], True, 0))
        return s[2]

    memory = vt.buffer(START)
    program = vt.program(kernel, memory + 1, memory)
    lowered = vt.lower(program, "gather-scalarize").program
    again = vt.read_mlir(program.to_mlir(), d=memory + 1, memory=memory)
    assert [int(each.run().results[0]) for each in (program, lowered, again)] == [START[0]] * 3
    assert left(vt.steps(program).timeline.trace) == [1, 20, 1, *START[3:]]
    assert "memory[2]" in repr(vt.draw(program))


def test_an_edit_in_the_stepper_keeps_the_overlap():
    panel = SourcePanel.around_run(made("llvm", 1, 0)[0])
    panel.edit("k", "5")
    assert left(panel.stepper.timeline.trace) == expected(1, 0, k=5)
    panel.edit("s", "9, 8, 7, 6, 5, ?")
    assert left(panel.stepper.timeline.trace) == expected(1, 0, 5, [9, 8, 7, 6, 5, 0])
    assert panel.fields["s"].value == "9, 8, 7, 6, 5, ?"


def test_set_with_one_variable_twice_gives_one_buffer():
    arguments.add_arguments(parser := argparse.ArgumentParser())
    args = parser.parse_args(["--language=llvm", "--set=d=after", "--set=s=m", "--set=k=1"])
    memory = vt.buffer(START)
    program = arguments.read_program(Source.of(LLVM), args, {"m": memory, "after": memory + 1})
    assert left(program.run()) == expected(1, 0)
