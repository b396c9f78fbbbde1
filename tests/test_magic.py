"""`%%lanes`, and the chooser and input boxes around its stepper."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

import vectutor as vt

CELL = """func.func @pick(%v: vector<4xi32>, %m: memref<?xi32>, %i: index) -> vector<4xi32> {
  %loaded = vector.load %m[%i] : memref<?xi32>, vector<4xi32>
  %sum = arith.addi %loaded, %v : vector<4xi32>
  return %sum : vector<4xi32>
}
func.func @unknown() { gpu.barrier  return }
func.func @greet() {
  %v = vector.step : vector<2xindex>
  vector.print str "<b>hello</b>"
  return
}
"""


@pytest.fixture
def lanes():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "vectutor")

    def run(line="", cell=CELL, **variables):
        shell.user_ns.update(variables)
        return shell.run_cell_magic("lanes", line, cell)

    def typed(text):
        """As a notebook runs it. The outcome is the cell's value, or its error."""
        outcome = shell.run_cell(text, store_history=True)
        return outcome.error_in_exec or outcome.result

    shell.displayhook.compute_format_data = lambda _: ({}, {})  # no picture is wanted
    run.variables, run.typed = shell.user_ns, typed
    yield run
    InteractiveShell.clear_instance()


def result(stepper):
    return stepper.timeline.trace.results[0].numpy().tolist()


def test_inputs_come_from_the_line_or_from_variables(lanes):
    stepper = lanes("mlir --set v=1,1,1,1 --set m=data --set i=2 --as p", data=range(0, 80, 10))
    assert result(stepper) == [21, 31, 41, 51]
    assert "[21, 31, 41, 51]" in repr(stepper)
    assert lanes.variables["p"].run(i=0).results[0].numpy().tolist() == [1, 11, 21, 31]


def test_the_language_is_plain_from_the_text(lanes):
    llvm = "define <2 x i8> @f(<2 x i8> %a) {\n  %b = add <2 x i8> %a, %a\n  ret <2 x i8> %b\n}"
    assert result(lanes("--set a=3,4", llvm)) == [6, 8]


@pytest.mark.parametrize("line", ["fortran", "--as 1x", "--set 'v", "--labels shapes"])
def test_a_wrong_line_is_our_own_error(lanes, line):
    with pytest.raises(vt.VectutorError):
        lanes(line)


def test_an_unsupported_function_spoils_no_other(lanes):
    stepper = lanes("--set v=0")
    (source,) = stepper.panels
    assert source.chooser.options == ("pick", "unknown", "greet")
    source.chooser.value = "unknown"
    assert "&lt;cell&gt;:7:24: The op gpu.barrier" in source.message.value
    source.chooser.value = "greet"
    assert source.message.value == ""
    assert "&lt;b&gt;hello&lt;/b&gt;" in source.output.value
    source.chooser.value = "pick"
    assert source.fields["v"].value == "0, 0, 0, 0"


def test_editing_inputs(lanes):
    stepper = lanes("--set v=0")
    (source,) = stepper.panels
    source.fields["i"].value = "100"  # the buffer grows to suit
    assert result(stepper) == source.program.examples["m"].numpy()[100:104].tolist()
    source.fields["m"].value = "1 2 3"
    assert "lane 0 would come from" in stepper.frame
    source.fields["m"].value = "1 2 3 4 five"
    assert "five" in source.message.value
    source.fields["m"].value = "1 2 3 4 5"
    source.fields["i"].value = ""  # back to the default
    assert (result(stepper), source.message.value) == ([2, 3, 4, 5], "")


def test_a_lowered_program_has_no_chooser_that_would_undo_the_lowering():
    program = vt.read_mlir("""func.func @f(%m: vector<2x2xi8>) -> vector<2x2xi8> {
      %t = vector.transpose %m, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
      return %t : vector<2x2xi8>
    }""")
    assert [panel.chooser.value for panel in vt.steps(program).panels] == ["f"]
    assert vt.steps(vt.lower(program, "transpose-shuffle").program).panels == []


def test_the_line_chooses_the_labels_and_the_side_of_lane_0(lanes):
    stepper = lanes("--labels hex --lane0 right")
    assert (stepper.labels.value, stepper.lane0.value) == ("hex", "right")


PAIR = """define <2 x i8> @f(<2 x i8> %v) {
#0:
  %#1 = shufflevector <2 x i8> %v, <2 x i8> poison, 1, 0
  ret <2 x i8> %#1
}
=>
define <2 x i8> @f(<2 x i8> %v) {
#0:
  ret <2 x i8> %v
}
"""


def test_a_pair_gives_a_verdict(lanes):
    assert lanes("--as both", PAIR).kind == "different"
    runs = [program.run([1, 2]) for program in lanes.variables["both"]]
    assert [run.results[0].numpy().tolist() for run in runs] == [[2, 1], [1, 2]]
    assert lanes("llvm --set v=same", PAIR, same=[7, 7]).kind == "proved"
    assert lanes("--set %v=7,8", PAIR).kind == "different"


def test_any_nan_is_for_a_pair(lanes):
    cell = """define float @src(float %x) {
      %r = fadd float %x, 0x7FF8000000000000
      ret float %r
    }
    define float @tgt(float %x) { ret float 0x7FF8000020000000 }"""
    assert lanes("--any-nan", cell).kind == "proved"
    with pytest.raises(vt.VectutorError, match="is for comparing a pair"):
        lanes("--any-nan")


def test_one_function_of_a_pair_is_stepped_through(lanes):
    stepper = lanes("--function src --set v=3,4", PAIR)
    assert result(stepper) == [4, 3]
    assert stepper.panels[0].chooser.options == ("src", "tgt")
    assert result(lanes("--function tgt --set v=3,4", PAIR)) == [3, 4]


def line_of(word, text):
    return next(number for number, line in enumerate(text.split("\n"), 1) if word in line)


SQUARING = {
    "c -O2": "float f(float x) {\n  return x * x;\n}",
    "mlir": "func.func @f(%x: f32) -> f32 {\n  %y = arith.mulf %x, %x : f32\n  return %y : f32\n}",
    "llvm": "define float @f(float %x) {\n  %y = fmul float %x, %x\n  ret float %y\n}",
}


@pytest.mark.parametrize(
    "spacing", ["{}\n{}", "\n \n{}\n{}\n\n", "{}\n\n\n{}\n", "\n%%time\n{}\n{}"]
)
@pytest.mark.parametrize("language", SQUARING)
def test_steps_and_errors_have_the_line_numbers_of_the_cell(lanes, language, spacing):
    cell = spacing.format(f"%%lanes {language}", SQUARING[language])
    line = line_of("x * x" if "c " in language else "mul", cell)
    trace = lanes.typed(cell).timeline.trace
    assert trace.shown[0].site.line == line
    assert trace.source.split("\n")[line - 1] == cell.split("\n")[line - 1]
    wrong = cell.replace("* x", "* z").replace(", %x", ", %z")
    assert str(lanes.typed(wrong)).startswith(f"<cell>:{line}:")


def test_remarks_assembly_and_the_line_macro_have_them_too(lanes):
    cell = """
%%lanes c -O2 --as p

int f(int *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] *= y[i];
  return __LINE__;
}"""
    assert result(lanes.typed(cell)) == 7
    program = lanes.variables["p"]
    assert {line for line, _ in program.remarks} == {5}
    assert {line for line, text in program.assembly if "vpmulld" in text} == {6}
    assert int(vt.read_c(cell.partition("p\n")[2]).run().results[0]) == 5


def test_a_magic_that_is_called_counts_no_lines_of_an_earlier_cell(lanes):
    lanes.typed("\n\n\n%%lanes\n" + SQUARING["llvm"])
    assert lanes("", SQUARING["mlir"]).timeline.steps[0].site.line == 3


HELPERS = {
    "c": "float twice(float x) { return x + x; }",
    "mlir": "func.func @twice(%x: f32) -> f32 { %y = arith.addf %x, %x : f32  return %y : f32 }",
    "llvm": "define float @twice(float %x) {\n  %y = fadd float %x, %x\n  ret float %y\n}",
}
MLIR_KERNEL = """func.func @kernel(%m: memref<4xf32>) -> f32 {
  %i = arith.constant 3 : index
  %x = memref.load %m[%i] : memref<4xf32>
  %y = call @twice(%x) : (f32) -> f32
  return %y : f32
}"""
LLVM_KERNEL = """define float @kernel(float %x) {
  %q = sdiv i8 1, 1
  %y = call float @twice(float %x)
  ret float %y
}"""
C_KERNEL = "void kernel(float *y) {\n  y[0] = twice(y[0]);\n}"
KERNELS = {"c": C_KERNEL, "mlir": MLIR_KERNEL, "llvm": LLVM_KERNEL}


@pytest.mark.parametrize("kernel_is_first", [True, False])
@pytest.mark.parametrize(
    ("language", "changes", "cause"),
    [
        ("mlir", {"(%x)": "(%z)"}, "%z"),
        ("mlir", {"@twice": "@twise"}, "twise"),
        ("mlir", {"func.func": "func.fun"}, "Did you mean func.func"),
        ("mlir", {"constant 3": "constant 4"}, "load"),
        ("llvm", {"@twice(float %x": "@twice(float %z"}, "%z"),
        ("llvm", {"1, 1": "1, 0"}, "zero"),
        ("c", {"twice(y[0]);": 'twice (y[0]); asm("nop");'}, "Inline assembly"),
        ("c", {"twice(y[0]);": '1; asm("nop");'}, "Inline assembly"),
        ("c", {"y[0]);\n}": 'y[0]); asm("nop");\n} // kernel(y)'}, "Inline assembly"),
        ("c", {"void": "static void", "y[0] =": 'asm("" :: "i"(y), "{zz}"(1));'}, "constraint"),
        ("c", {"void": "static void", "y[0] =": "__m512 v = _mm512_loadu_ps(y);"}, "avx512"),
    ],
)
def test_a_helper_does_not_hide_the_kernels_mistake(
    lanes, capsys, language, changes, cause, kernel_is_first
):
    kernel = KERNELS[language]
    for right, wrong in changes.items():
        kernel = kernel.replace(right, wrong)
    parts = [kernel, HELPERS[language]][:: 1 if kernel_is_first else -1]
    heading = "c -O2 --target=avx2\nfloat twice(float);" if language == "c" else language
    outcome = lanes.typed("\n".join([f"%%lanes {heading}", *parts]))
    error = outcome if isinstance(outcome, Exception) else outcome.timeline.error
    told = str(error or capsys.readouterr().err)
    assert cause in told and "<cell>:" in told and "_KEEP_" not in told


@pytest.mark.parametrize("language", KERNELS)
def test_nothing_is_said_where_there_is_no_mistake(lanes, capsys, language):
    lanes(language, f"{HELPERS[language]}\n{KERNELS[language]}")
    assert capsys.readouterr().err == ""


def test_a_caller_that_runs_long_is_no_mistake(lanes, capsys):
    caller = """define void @kernel() {
      br label %again
    again:
      %y = call float @twice(float 1.0)
      br label %again
    }"""
    lanes("", f"{HELPERS['llvm']}\n{caller}")
    assert capsys.readouterr().err == ""


def test_nothing_is_said_of_others_when_a_function_is_named(lanes, capsys):
    lanes("--function pick")
    assert capsys.readouterr().err == ""
    lanes()
    assert "Chose pick, but there is an error in unknown:\n<cell>:7:24" in capsys.readouterr().err


@pytest.mark.parametrize("call", ["twice (y[0]);", "twice(y[0]);\n/* kernel(y) doubles */"])
def test_spaces_and_comments_do_not_make_a_helper_the_kernel(call):
    text = f"{HELPERS['c']}\n{C_KERNEL.replace('twice(y[0]);', call)}"
    assert vt.read_c(text).name == "kernel"


def test_a_static_kernel_decides_the_target_as_any_other_does():
    kernel = "static __m256i kernel(__m256i v) { return _mm256_popcnt_epi32(v); }"
    program = vt.read_c(f"{HELPERS['c']}\n{kernel}", "kernel", options="-O2")
    assert program.target == "avx512"
    with pytest.raises(vt.VectutorError, match="avx512vpopcntdq"):
        vt.read_c(f"{HELPERS['c']}\n{kernel}", "kernel", options="-O2 --target=avx2")
