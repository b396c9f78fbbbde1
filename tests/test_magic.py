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

    run.variables = shell.user_ns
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
    assert "&lt;cell&gt;:6:24: The op gpu.barrier" in source.message.value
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
