import pytest

import vectutor as vt
from vectutor import vector
from vectutor.core.trace import history
from vectutor.ir.builder import Builder
from vectutor.ir.program import Edge
from vectutor.support.types import Type


def double_into(source, target):
    doubled = vector.load(source, len(source)) * 2
    vector.store(doubled, target)
    return doubled


def test_tracing_runs_nothing_and_runs_leave_the_examples_alone():
    source, target = vt.buffer([1, 2], "u8"), vt.buffer([0, 0], "u8")
    program = vt.program(double_into, source, target)
    source[0] = 50
    assert program.run().inputs["target"].numpy().tolist() == [2, 4]
    assert program.run(source=[5, 6]).results[0].numpy().tolist() == [10, 12]
    assert target.numpy().tolist() == [0, 0]
    program.run(source, target)
    assert target.numpy().tolist() == [100, 4]


def test_a_bad_example_fails_the_run_and_not_the_tracing():
    def kernel(x, index):
        vector.gather(x, index * 2, True, 0)  # unused, but still a step

    program = vt.program(kernel, vt.buffer([1], "u8"), vt.vec([0, 5]))
    with pytest.raises(vt.VectutorError, match="lane 1") as caught:
        program.run()
    assert len(caught.value.trace.steps) == 1
    assert caught.value.trace.failed.name == "vector.gather"
    assert len(program.run(index=[0, 0]).steps) == 2


def test_each_run_has_its_own_copy_of_a_captured_buffer():
    counter = vt.buffer([0, 10], "i32")
    second = counter + 1

    def bump(a):
        second[0] = counter[1] + a
        return counter[1]

    program = vt.program(bump, 5)
    assert [int(program.run().results[0]) for _ in range(2)] == [15, 15]
    assert counter.numpy().tolist() == [0, 10]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda v: v.numpy(), "not known while a function is traced"),
        (lambda v: v if v[0] else -v, "not known while a function is traced"),
        (lambda v: 3, "must return a vector"),
        (lambda v, w: v, "an example for each argument"),
    ],
)
def test_what_cannot_be_traced_says_why(function, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.program(function, vt.vec([1, 2]))


@pytest.mark.parametrize(
    ("inputs", "named", "message"),
    [
        ([vt.vec([1, 2, 3])], {}, "wants 2 × i32 for lanes, and got 3 × i32"),
        ([[1, 2], [1, 2]], {}, "got 2 inputs"),
        ([], {"lane": [1, 2]}, "Did you mean lanes"),
        ([[1, 2]], {"lanes": [1, 2]}, "two values"),
    ],
)
def test_wrong_inputs_are_refused(inputs, named, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.program(lambda lanes: lanes, [1, 2]).run(*inputs, **named)


def sum_below():
    with Builder("sum_below") as builder:
        n, zero, i32 = builder.input("n", vt.vec(4)), vt.vec(0), Type.of("i32")
        loop, done = builder.new_block(i32, i32), builder.new_block()
        builder.jump(loop, zero, zero)
        builder.block = loop
        i, total = loop.inputs
        total, following = total + i, i + 1
        builder.branch(following != n, Edge(loop, (following, total)), Edge(done))
        builder.block = done
        return builder.finish(-total)


def test_a_loop_runs_and_its_steps_know_their_iteration():
    trace = sum_below().run(3)
    assert int(trace.results[0]) == -3
    assert [step.iteration for step in trace.steps] == [(0,)] * 3 + [(1,)] * 3 + [(2,)] * 3 + [()]


def test_endless_loops_and_recursion_are_refused(monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 3000)
    with pytest.raises(vt.VectutorError, match="limit of 3,000 steps"):
        sum_below().run(-1)
    with Builder("again") as builder:
        builder.call(builder.program, [], [])
    with pytest.raises(vt.VectutorError, match="limit of 1,000 call depth"):
        builder.program.run()


@pytest.mark.parametrize(("limit", "amount"), [("steps", 50), ("recorded_bytes", 2000)])
def test_an_endless_loop_in_a_cell_is_refused(monkeypatch, limit, amount):
    monkeypatch.setattr(vt.limits, limit, amount)
    a, x = vt.vec([1, 2]), vt.buffer([0])
    with pytest.raises(vt.VectutorError, match=f"vt.limits.{limit}") as caught:
        for _ in range(100):
            a = a + 1
    assert caught.value.trace.steps[-1] is a.step
    assert caught.value.trace.failed is None  # the step that met the limit never ran
    with pytest.raises(vt.VectutorError, match=f"vt.limits.{limit}"):
        for _ in range(100):
            x[0] = 1


def test_history_follows_values_and_memory_and_nothing_else():
    a, x = vt.vec([1, 2]), vt.buffer([0, 0])
    vector.store(a + a, x)
    _ = a - a
    assert [step.name for step in history(vector.load(x, 2)).steps] == [
        "arith.add",
        "vector.store",
        "vector.load",
    ]


def test_a_long_history_needs_no_recursion():
    a = vt.vec([0])
    for _ in range(3000):
        a = a + 1
    assert len(history(a).steps) == int(a) == 3000


def test_a_traced_function_may_read_what_comes_from_constants_alone():
    def kernel(v):
        keep = vt.vec([0, 1, 2]) != 1
        return [v[i] for i in range(3) if keep[i]]

    assert [int(lane) for lane in vt.program(kernel, [7, 8, 9]).run().results] == [7, 9]


def test_a_traced_function_cannot_read_a_buffer_that_it_stored_to():
    def kernel(v):
        scratch = vt.buffer([0, 0])
        assert scratch.numpy().tolist() == [0, 0]
        vector.store(v, scratch)
        return vt.vec(scratch.numpy())

    with pytest.raises(vt.VectutorError, match="lanes of scratch are not known"):
        vt.program(kernel, [1, 2])


def test_a_branch_on_an_undefined_value_is_a_fault():
    with pytest.raises(vt.VectutorError, match="branch depends on an undefined value"):
        sum_below().run(vt.vec(1) << 40)


def test_the_outcome_has_only_the_buffers_that_this_run_stored_to():
    source, target = vt.buffer([1, 2], "u8"), vt.buffer([0, 0], "u8")
    program = vt.program(double_into, source, target)
    source[0] = 50
    assert program.run(source, target).buffers == (target,)


def test_a_callees_steps_know_the_iteration_of_the_loop_that_called_it():
    text = """func.func @main(%x: i32) {
      affine.for %i = 0 to 2 { func.call @square(%x) : (i32) -> () }
      return
    }
    func.func @square(%x: i32) {
      %y = arith.muli %x, %x : i32
      return
    }"""
    steps = vt.read_mlir(text).run().steps
    assert [step.iteration for step in steps if "mul" in step.name] == [(0,), (1,)]


def test_a_listing_sends_each_case_of_a_branch_to_its_own_block():
    lines = [line.strip() for line in repr(sum_below()).splitlines()]
    assert lines[5:9] == [
        "v5 = v4 != n",
        "if v5 == 1: goto block1(v4, v3)",
        "goto block2()",
        "block2():",
    ]
