"""What a benchmark gives a kernel at each size. Nothing here runs natively."""

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector
from vectutor.speed.timing.job import BufferOffset
from vectutor.speed.timing.workload import workload_of


def kernel(body, parameters="float *out, const float *x, int n"):
    return vt.read_c(f"void kernel({parameters}) {{ {body} }}")


def lengths(job):
    places = {key: each for key, each in job.arguments.items() if isinstance(each, BufferOffset)}
    return {key: job.regions[place.owner].length for key, place in places.items()}


@pytest.mark.parametrize(
    ("body", "reach"),
    [
        ("for (int i = 0; i < n; i++) out[i] = x[3 * i + 2];", lambda n: (n, 3 * n)),
        ("for (int i = 0; i + 48 <= n; i += 48) out[i] = x[3 * i];", lambda n: (n, 3 * n)),
        ("for (int i = 15; i < n; i++) out[i - 15] = x[i + 100];", lambda n: (n, n + 100)),
        ("for (int i = 0; i < n; i += 8) out[i / 256] = x[i];", lambda n: (n // 256, n)),
        (
            "for (int i = 0; i < n; i += 4) for (int j = 0; j < n; j += 4) out[j*n + i] = x[i];",
            lambda n: (n * n, n),
        ),
    ],
)
def test_a_buffer_holds_what_the_kernel_reaches_and_is_not_many_times_more(body, reach):
    n = 3000
    got = lengths(workload_of(kernel(body), {}).job(n)).values()
    for length, needed in zip(got, reach(n), strict=True):
        assert needed <= length <= 3 * max(needed, n)


def test_a_matrix_has_the_square_of_its_side():
    body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j += 8) out[i*n + j] = 0;"
    assert workload_of(kernel(body), {}).job(100).elements == 10_000


def test_two_pointers_are_a_start_and_an_end():
    source = "void clear(short *first, short *last) { while (first < last) *first++ = 0; }"
    program = vt.read_c(source, first=(x := vt.buffer(range(9), "i16")), last=x + 9)
    first, last = workload_of(program, {}).job(1000).arguments.values()
    assert (last.owner is first.owner, last.offset - first.offset) == (True, 2000)


def test_rivals_get_one_height_and_strides_that_keep_rows_apart():
    parameters = "char *out, int stride, int width, int height"
    body = "for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) out[y*stride + x] = 0;"
    guessed = kernel(body, parameters)
    stated = vt.read_c(guessed.source, height=7)
    workload = workload_of(guessed, {}, [stated])
    arguments = workload.job(1000).arguments
    assert int(arguments["height"]) == 7 and int(arguments["stride"]) >= 1000
    assert workload.remark == "kernel has height = 7."


def test_the_data_start_as_the_example_and_do_not_repeat_soon():
    program = kernel("for (int i = 0; i < n; i++) out[i] = x[i];")
    example = program.examples["x"].numpy()
    job = workload_of(program, {}).job(4000)
    data = job.regions[job.arguments["x"].owner].buffer().numpy()
    assert data[: len(example)].tolist() == example.tolist() and set(data) == set(example)
    assert all((data[shift:] != data[:-shift]).any() for shift in range(1, 2000))


def test_a_search_that_ends_early_is_refused_until_it_is_given_data():
    program = vt.read_c(
        "int find(const int *x, int n) { int i = 0; while (i < n && x[i] != 3) i++; return i; }"
    )
    with pytest.raises(vt.VectutorError, match="reaches no further into its buffers as n grows"):
        workload_of(program, {})
    assert lengths(workload_of(program, {"x": lambda n: np.ones(n)}).job(500)) == {"x": 500}


def test_a_kernel_with_no_size_is_called_on_blocks():
    def halves(out, x):
        vector.store(vector.load(x, 8)[:4], out)

    program = vt.program(halves, vt.buffer([0] * 99, "f32"), vt.buffer(range(99), "f32"))
    job = workload_of(program, {}).job(1001)
    assert (job.calls, job.elements, lengths(job)) == (125, 1000, {"out": 4, "x": 8})


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda: vt.read_c("int main(void) { return 0; }"), "Time one function"),
        (lambda: kernel("rows[0][0] = 1;", "float **rows"), "rows holds pointers"),
        (
            lambda: vt.program(lambda x: x[4], vt.buffer(range(4))),
            "the model stops on its examples: .* reads outside",
        ),
        (
            lambda: kernel("float t[100]; for (int i = 0; i < n; i++) t[i] = out[i] = x[i];"),
            "the model stops at n = 1000: .* outside t",
        ),
    ],
)
def test_what_cannot_be_sized_or_has_a_fault_is_refused(program, message):
    with pytest.raises(vt.VectutorError, match=f"(?s){message}"):
        workload_of(program(), {}).checked_job(1000)
