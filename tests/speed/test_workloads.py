"""What a benchmark gives a kernel at each size. Nothing here runs natively."""

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector
from vectutor.speed.timing import growth
from vectutor.speed.timing.job import BufferOffset
from vectutor.speed.timing.workload import workload_of

X = vt.buffer(range(64), "f32")


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(growth, "_ENOUGH_STEPS", 500)


def kernel(body, parameters="float *out, const float *x, int n"):
    return vt.read_c(f"void kernel({parameters}) {{ {body} }}")


def lengths(job):
    places = {key: each for key, each in job.arguments.items() if isinstance(each, BufferOffset)}
    return {key: job.regions[place.region].length for key, place in places.items()}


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
    assert (last.region, last.offset - first.offset) == (first.region, 2000)


def test_rivals_get_one_height_and_strides_that_keep_rows_apart():
    parameters = "char *out, int stride, int width, int height"
    body = "for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) out[y*stride + x] = 0;"
    guessed = kernel(body, parameters)
    stated = vt.read_c(guessed.source, height=7)
    workload = workload_of(guessed, {}, rivals=[stated])
    arguments = workload.job(1000).arguments
    assert int(arguments["height"]) == 7 and int(arguments["stride"]) == 1000
    assert workload.remark == "has stride = n, width = n and height = 7."


def test_the_data_start_as_the_example_and_do_not_repeat_soon():
    program = kernel("for (int i = 0; i < n; i++) out[i] = x[i];")
    example = program.examples["x"].numpy()
    job = workload_of(program, {}).job(4000)
    data = job.regions["x"].buffer("x").numpy()
    assert data[: len(example)].tolist() == example.tolist() and set(data) == set(example)
    assert all((data[shift:] != data[:-shift]).any() for shift in range(1, 2000))


@pytest.mark.parametrize(
    ("element", "statement", "stride"),
    [
        ("float", "for (int y = 0; y < 2; y++) ((float *)((char *)out + y*stride))[i] = 0;", 4000),
        ("char", "for (int k = 0; k < 6; k++) out[k / 3 * stride + 3*i + k % 3] = 0;", 3000),
    ],
)
def test_a_stride_is_the_length_of_a_row(element, statement, stride):
    parameters = f"{element} *out, int stride, int n"
    program = kernel(f"for (int i = 0; i < n; i++) {statement}", parameters)
    assert int(workload_of(program, {}).job(1000).arguments["stride"]) == stride


def test_a_stride_between_elements_does_not_make_a_matrix():
    program = kernel("while (n--) out[n * stride] = 0;", "float *out, int stride, int n")
    job = workload_of(program, {}).job(1000)
    assert job.elements == 1000 and int(job.arguments["stride"]) < 100


def test_the_size_is_not_an_n_that_no_loop_counts_by():
    program = kernel("for (int i = 0; i < len; i++) out[i] >>= n;", "int *out, int len, int n")
    assert int(workload_of(program, {}).job(1000).arguments["len"]) == 1000


def test_structs_stay_whole_and_n_counts_them():
    program = vt.read_c("""struct s { float x, y; int k; };
        void f(struct s *first, struct s *last) {
            for (int i = 0; i < 200 && first + i < last; i++) first[i].x = first[i].k;
        }""")
    job = workload_of(program, {}, [100]).job(1000)
    first, last = job.arguments.values()
    words = job.regions[first.region].buffer("s").numpy().view(np.int32)
    assert last.offset - first.offset == 12_000 and abs(words[2:3000:3]).max() < 1000


def test_rivals_get_the_same_data_whatever_their_widths_and_names():
    scalar = kernel("for (int i = 0; i < n; i++) if (x[i] > 9) out[i] = 1;")
    wide = kernel(
        "typedef float v __attribute__((vector_size(64), aligned(4)));"
        "for (int i = 0; i + 16 <= len; i += 16) *(v *)(a + i) = *(v *)(b + i);",
        "float *a, const float *b, int len",
    )
    ours, theirs = (workload_of(p, {}, rivals=[scalar, wide]).job(900) for p in (scalar, wide))
    x, b = ours.regions["x"].buffer("x").numpy(), theirs.regions["b"].buffer("b").numpy()
    assert x[:900].tolist() == b[:900].tolist()


def test_rivals_with_stated_data_that_steer_them_apart_get_a_caution():
    source = kernel("for (int i = 0; i < n; i++) if (x[i] > 9) out[i] = 1;").source
    rivals = [vt.read_c(source, x=[each] * 8) for each in (0, 10)]
    [caution] = workload_of(rivals[0], {}, rivals=rivals).cautions
    assert "different examples of x," in caution


@pytest.mark.parametrize(
    ("loop", "short"),
    [
        ("i + 64 <= n; i += 64", ["n = 10 and 100,"]),
        ("i < n; i += 64", []),
        ("i + 48 <= n; i += 48", ["n = 10 and 128,"]),
    ],
)
def test_a_size_at_which_elements_are_left_out_gets_a_caution(loop, short):
    program = kernel(f"for (int i = 0; {loop}) out[i] = 1;")
    cautions = workload_of(program, {}, [10, 100, 128, 1024]).cautions
    assert len(cautions) == len(short) and all(map(str.__contains__, cautions, short))


@pytest.mark.parametrize(("target", "cautions"), [("out", 1), ("x", 0)])
def test_work_in_place_that_changes_the_branches_gets_a_caution(target, cautions):
    program = kernel(f"for (int i = 0; i < n; i++) if ({target}[i] > 0) out[i] = -1;")
    assert len(workload_of(program, {}).cautions) == cautions


def test_a_kernel_may_insist_on_a_multiple_of_its_step():
    program = kernel("if (n % 32) __builtin_trap(); for (int i = 0; i < n; i += 4) out[i] = 0;")
    assert workload_of(program, {}, [1024]).job(1024).elements == 1024
    with pytest.raises(vt.VectutorError, match="the model stops at n = 100"):
        workload_of(program, {}, [100, 1024])


def test_a_buffer_that_cannot_grow_is_not_overrun():
    body = "for (int i = 0; i < n; i++) out[i] = x[i];"
    given = workload_of(kernel(body), {"x": np.ones(5000)}, [5000])
    of_file = workload_of(vt.read_c(f"float x[5000]; void f(float *out, int n) {{ {body} }}"), {})
    for workload in given, of_file:
        workload.job(5000)
        with pytest.raises(vt.VectutorError, match="past the 5,000 elements of x"):
            workload.job(5001)


def test_a_block_has_the_elements_that_are_used_and_not_the_gaps_between_them():
    tile = "for (int y = 0; y < 4; y++) for (int i = 0; i < 4; i++) out[16*y + i] = x[16*i + y];"
    assert workload_of(kernel(tile, "float *out, float *x"), {}).job(160).calls == 10


def test_a_kernel_of_globals_has_their_elements():
    program = vt.read_c("float a[50]; void f(void) { for (int i = 0; i < 50; i++) a[i] += 1; }")
    job = workload_of(program, {}).job(1000)
    assert (job.calls, job.touched) == (20, 200)


def test_a_global_that_is_left_as_zero_is_zero_for_the_model_too():
    source = "int on, by; void f(int *x) { if (on) x[0] = 1; x[1] %s= by; }"
    [caution] = workload_of(vt.read_c(source % "*"), {}).cautions
    assert "depends on on, which the source leaves as 0" in caution
    with pytest.raises(vt.VectutorError, match="the model stops"):
        workload_of(vt.read_c(source % "/"), {})


def test_a_search_that_ends_early_is_refused_until_it_is_given_data():
    program = vt.read_c(
        "int find(const int *x, int n) { int i = 0; while (i < n && x[i] != 3) i++; return i; }"
    )
    with pytest.raises(vt.VectutorError, match="reaches no further into its buffers as n grows"):
        workload_of(program, {})
    whole, early = (workload_of(program, {"x": each}) for each in (np.ones, np.arange))
    assert lengths(whole.job(500)) == {"x": 500} and not whole.cautions
    assert "reaches no further" in early.cautions[0]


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
        (lambda: kernel("float sum = x[0] + x[1];"), "it returns and stores nothing"),
        (lambda: vt.program(lambda: X[0] * X[1]), "it has no inputs"),
        (lambda: kernel("for (int i = 0; i < n && i < 40; i++) out[i] = 0;"), "no further"),
        (
            lambda: kernel("while (n--) out[n] = 0;", "float *out, unsigned char n"),
            "u8, which cannot",
        ),
        (lambda: kernel("rows[0][0] = 1;", "float **rows"), "rows holds pointers"),
        (
            lambda: vt.program(lambda x: x[4], vt.buffer(range(4))),
            "the model stops on its inputs: .* reads outside",
        ),
        (
            lambda: kernel("float t[100]; for (int i = 0; i < n; i++) t[i] = out[i] = x[i];"),
            "the model stops at n = .*: .* outside t",
        ),
    ],
)
def test_what_cannot_be_sized_or_has_a_fault_is_refused(program, message):
    with pytest.raises(vt.VectutorError, match=f"(?s){message}"):
        workload_of(program(), {}, [1000])


def test_pointers_that_are_only_checked_for_null_are_no_start_and_end():
    body = "if (!a || !b) return; for (int i = 0; i < 64; i++) b[i] = a[i];"
    assert workload_of(kernel(body, "float *a, float *b"), {}).job(640).elements == 640


def test_a_prefetch_that_is_not_timed_gets_a_caution():
    body = "for (int i = 0; i < n; i++) __builtin_prefetch(x + i + 64), x[i] = 1;"
    [caution] = workload_of(kernel(body, "float *x, int n"), {}).cautions
    assert "timed without each prefetch" in caution


def test_a_table_that_data_picks_from_is_not_taken_to_be_overrun():
    source = """char table[256] = {1, 2, 3};
    int f(const unsigned char *x, int n) { int s = 0; for (int i = 0; i < n; i += 64) s += x[i];
        return s + table[%s]; }"""
    wandering = vt.read_c(source % "n == 4096 ? 249 : n == 2048 ? 215 : 247")
    assert workload_of(wandering, {}, [10**5]).job(10**5).elements == 10**5
    with pytest.raises(vt.VectutorError, match="table"):
        workload_of(vt.read_c(source % "n / 64"), {}, [10**5]).job(10**5)


def test_an_overrun_that_starts_slowly_is_refused():
    source = "int g[1000]; void f(int *x, int n) { for (int i = 0; i < n; i++) g[i / 25] += x[i]; }"
    with pytest.raises(vt.VectutorError, match="run past the 1,000 elements of g"):
        workload_of(vt.read_c(source), {}, [105_000]).job(105_000)


def test_an_end_follows_a_start_that_is_given_as_a_function_of_n():
    program = kernel("while (p != end) *p++ = 0;", "int *p, int *end")
    p, end = workload_of(program, {"p": np.ones}).job(1000).arguments.values()
    assert end.offset - p.offset == 4000


def test_a_flag_that_is_a_pointer_is_no_end():
    body = "if (a) for (int i = 0; i < 64; i++) a[i] = flag ? 1 : 2;"
    assert workload_of(kernel(body, "float *a, float *flag"), {}).job(640).elements == 640
