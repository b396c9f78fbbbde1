import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector
from vectutor.course.registry import Exercises

X = vt.buffer(range(1, 21), "i32")


def total(x, n):
    sums = vt.loop(n, 4, lambda i, sums: sums + vector.load(x + i, 4), [0] * 4)
    return vector.reduction("add", sums)


@pytest.mark.parametrize("n", [-5, 0, 3, 4, 11, 20])
def test_it_makes_the_whole_steps_whether_it_is_traced_or_not(n):
    wanted = sum(range(1, max(n, 0) // 4 * 4 + 1))
    assert int(total(X, n)) == wanted
    assert int(vt.program(total, X, 20).run(n=n).results[0]) == wanted
    assert int(vt.program(lambda x: total(x, n), X).run().results[0]) == wanted


def test_a_traced_loop_is_the_loop_of_c():
    in_c = vt.read_c("""
        int total(const int *x, int n) {
            unsigned sum = 0;
            for (int i = 0; i < n / 4 * 4; i++) sum += x[i];
            return sum;
        }""")
    assert vt.compare(in_c, vt.program(total, X, 20), n=range(21)).kind == "proved"


def test_the_count_does_not_wrap_at_the_top_of_its_type():
    trips = vt.program(lambda n: vt.loop(n, 8, lambda i, k: k + 1, 0), vt.vec(255, "u8"))
    assert int(trips.run().results[0]) == 31


def test_loops_nest_and_carry_several_values_or_none():
    def kernel(out, x, n):
        def row(i):
            pair = vt.loop(i, 1, lambda j, a, b: (b + x[j], a), 0, 100)
            out[i] = pair[0] - pair[1]

        assert vt.loop(n, 1, row) is None

    wanted = []
    for i in range(6):
        a, b = 0, 100
        for j in range(i):
            a, b = b + j + 1, a
        wanted.append(a - b)
    [out] = vt.program(kernel, vt.buffer([0] * 6), X, 6).run().buffers
    assert out.numpy().tolist() == wanted


def test_a_trip_may_make_a_table_to_read():
    def kernel(n):
        return vt.loop(n, 1, lambda i, total: total + vt.buffer([5, 60, 700])[i], 0)

    assert int(vt.program(kernel, 3).run().results[0]) == 765


def test_a_carried_buffer_is_a_pointer_whether_it_is_traced_or_not():
    def kernel(x, n):
        vt.loop(n, 1, lambda i, pointer: pointer + len(pointer), x)

    for call in kernel, lambda *inputs: vt.program(kernel, *inputs):
        with pytest.raises(vt.VectutorError, match="has no length"):
            call(X, 1)


def test_values_take_the_names_of_the_trips_parameters():
    assert "block1(i, sums):" in repr(vt.program(total, X, 20))


def leaks(x, n):
    seen = SimpleNamespace()
    vt.loop(n, 1, lambda i: setattr(seen, "last", x[i]))
    return seen.last


def sums_by_nonlocal(x, n):
    so_far = x[0]

    def trip(i):
        nonlocal so_far
        so_far = so_far + x[i]

    vt.loop(n, 1, trip)
    return so_far + 1


def remembers_the_last(x, n):
    state = SimpleNamespace(last=x[0])

    def trip(i):
        x[i], state.last = state.last, x[i]

    vt.loop(n, 1, trip)


def takes_from_an_iterator(x, n):
    numbers = itertools.count()
    return vt.loop(n, 1, lambda i, total: total + next(numbers), 0)


def counts_its_trips(x, n):
    trips = 0

    def trip(i):
        nonlocal trips
        trips += 1

    vt.loop(n, 1, trip)
    return x[0] + trips


def reads_what_a_carried_pointer_changed(x, n):
    first, second = vt.buffer([0]), vt.buffer([0])

    def trip(i, pointer):
        pointer[0] = i
        return second.pointer

    vt.loop(n, 1, trip, first)
    return vt.vec(second.numpy())


def makes_a_buffer(x, n):
    def trip(i):
        scratch = vt.buffer([0])
        scratch[0] = scratch[0] + x[i]

    vt.loop(n, 1, trip)


def reads_what_a_later_trip_changes(x, n):
    count = vt.buffer([0])

    def trip(i):
        count[0] = int(count.numpy()[0]) + 1

    vt.loop(n, 1, trip)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (leaks, "is used after the loop"),
        (sums_by_nonlocal, "second trip of this vt.loop is unlike the first"),
        (remembers_the_last, "unlike the first"),
        (takes_from_an_iterator, "unlike the first"),
        (counts_its_trips, "changes trips"),
        (reads_what_a_carried_pointer_changed, "second are not known"),
        (lambda x, n: vt.loop(n, 1, lambda i, p: p, vt.buffer([[1], [2]])), "has no rows"),
        (makes_a_buffer, "Make it before the loop"),
        (reads_what_a_later_trip_changes, "not known while a function is traced"),
        (lambda x, n: vt.loop(n, 1, lambda i, s: None, 0), "i32. It returned nothing"),
        (lambda x, n: vt.loop(n, 1, lambda i, s: x[i], 0.0), "f32. It returned i32"),
        (lambda x, n: vt.loop(n, 1, lambda i: x[i]), "nothing. It returned i32"),
        (lambda x, n: vt.loop(n, 1, lambda i: i, 0), r"takes \(i\)"),
        (lambda x, n: vt.loop(n, 0, print), "a whole number from 1 up for step"),
        (lambda x, n: vt.loop(n, 2**40, print), "too large for n"),
        (lambda x, n: vt.loop(x, 1, print), "one whole number for n"),
        (lambda x, n: vt.loop(np.ones(2), 1, print), "a whole number for n"),
    ],
)
def test_what_one_trip_cannot_stand_for_is_refused(kernel, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.program(kernel, X, 4)


def test_an_answer_whose_instructions_cannot_be_counted_fails():
    exercises = Exercises()
    exercises.add("twice", X, 4)(lambda x, n: x[0] + n)
    result = exercises["twice"].check(lambda x, n: vt.loop(n, 1, lambda i, s: s + 1, x[0]))
    assert (result.status, "needs a fixed n" in result.reason) == ("failed", True)
