"""`vectutor run`, `draw`, `lower` and `compare`."""

import copy
import dataclasses
import io
import os
import re
import subprocess
import sys

import pytest

import vectutor as vt
from vectutor.cli import main

MAIN = """func.func @main() -> i32 {
  %v = arith.constant dense<[1.5, 2.0]> : vector<2xf32>
  vector.print %v : vector<2xf32>
  %seven = arith.constant 7 : i32
  return %seven : i32
}
func.func @turn(%m: vector<2x2xi8>) -> vector<2x2xi8> {
  %t = vector.transpose %m, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
  return %t : vector<2x2xi8>
}
func.func @same(%m: vector<2x2xi8>) -> vector<2x2xi8> { return %m : vector<2x2xi8> }
func.func @past(%m: memref<6xi8>) {
  %c0 = arith.constant 0 : index
  vector.print str "so far\\n"
  %v = vector.load %m[%c0] : memref<6xi8>, vector<8xi8>
  return
}
"""
SUMS = """func.func @sums(%a: vector<2xf32>, %b: vector<2xf32>) -> f32 {
  %x = vector.reduction <add>, %a : vector<2xf32> into f32
  %y = vector.reduction <add>, %b, %x : vector<2xf32> into f32
  return %y : f32
}"""
LLVM = "define i32 @main() {\n  call i32 @putchar(i32 65)\n  ret i32 3\n}\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line beside main.mlir, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.mlir").write_text(MAIN)
    before = copy.copy(vt.limits)

    def run(line, given="", encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode(encoding))))
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    yield run
    for name, value in dataclasses.asdict(before).items():
        setattr(vt.limits, name, value)


def test_main_prints_as_mlir_runner_does(command):
    assert command("run main.mlir") == (0, "( 1.5, 2 )\n7\n", "")


def test_llvms_main_gives_the_exit_status_as_under_lli(command):
    assert command("run -", "\ufeff" + LLVM.replace("\n", "\r\n")) == (3, "A", "")


def test_c_comes_the_same_way_with_its_options(command, tmp_path):
    pytest.importorskip("ziglang")
    (tmp_path / "k.c").write_text('#include <stdio.h>\nint main(void) { printf("%d\\n", N * 2); }')
    assert command("run k.c -O2 -D N=21 -ffast-math --target neon") == (0, "42\n", "")


def test_another_function_shows_its_inputs_and_results(command):
    status, output, _ = command("run main.mlir --function turn --set m=5,6,7,8")
    assert status == 0
    inputs, results = output.split("returns")
    assert "%m: 2 × 2 × i8 =\n[[5, 6],\n [7, 8]]" in inputs
    assert "[[5, 7],\n [6, 8]]" in results


def test_a_failed_run_keeps_its_output_and_names_the_lane(command):
    status, output, errors = command("run main.mlir --function past")
    assert (status, output.splitlines()[-1]) == (2, "so far")
    assert errors.startswith("vectutor: main.mlir:15:8: ")
    assert "lane 6" in errors


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run absent.mlir", "Cannot read absent.mlir"),
        ("run -", "no function"),
        ("run main.mlir --function tunr", "Did you mean turn?"),
        ("run main.mlir -O2", "-O2 is for C"),
        ("run main.mlir --set m", "not NAME=VALUE"),
        ("run main.mlir --limit steps=0", "--limit steps=N"),
        ("run main.mlir --limit step=1", "the limits are"),
        ("lower main.mlir transpose-best", "transpose-avx2"),
        ("draw main.mlir -o main.mlir", "would replace the input"),
        ("draw main.mlir -o a.mlir", ".html"),
        ("run main.mlir --limit steps=-1", "from 0 up"),
        ("draw main.mlir -o absent/a.svg", "absent"),
        ("compare main.mlir main.mlir --function main --function turn", "input"),
    ],
)
def test_a_mistake_goes_to_stderr(command, tmp_path, line, cause):
    status, output, errors = command(line)
    assert (status, output) == (2, "")
    assert cause in errors
    assert (tmp_path / "main.mlir").read_text() == MAIN


@pytest.mark.parametrize(
    ("name", "start"), [("a.html", b"<!"), ("a.png", b"\x89PNG"), ("a.pdf", b"%PDF")]
)
def test_draw_writes_what_the_suffix_says(command, tmp_path, name, start):
    assert command(f"draw main.mlir --function turn -o {name}")[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_draw_shows_a_failure_and_reports_it(command, tmp_path):
    status, _, errors = command("draw main.mlir --function past -o a.html")
    assert status == 2
    assert "lane 6" in errors
    assert "lane 6" in (tmp_path / "a.html").read_text()


def test_what_lower_prints_can_be_compared(command):
    status, lowered, _ = command("lower main.mlir transpose-shuffle --function turn")
    assert status == 0
    assert lowered.startswith("// transpose-shuffle: ")
    assert "[0, 2, 1, 3]" in lowered
    status, verdict, _ = command("compare main.mlir - --function turn", lowered)
    assert (status, verdict.split(":")[0]) == (0, "proved")


def test_lower_says_why_it_left_a_function_alone(command):
    status, lowered, _ = command("lower main.mlir transpose-avx2 --function turn")
    assert status == 0
    assert "f32" in lowered.split("func.func")[0]
    assert "vector.transpose" in lowered


def test_the_exit_status_is_the_verdict(command, tmp_path):
    status, verdict, _ = command("compare main.mlir main.mlir --function turn --function same")
    assert (status, verdict.split(":")[0]) == (1, "different")
    assert command("compare - - --function turn --function same --set m=1,2,2,1", MAIN)[0] == 0
    (tmp_path / "sums.mlir").write_text(SUMS)
    folded = command("lower sums.mlir fold-reductions")[1]
    assert command("compare sums.mlir -", folded)[0] == 3


def test_a_comparison_with_no_proof_does_not_exit_as_a_proved_one(command):
    text = """define i32 @a(i32 %x, i32 %y) {\n%r = add i32 %x, %y\nret i32 %r\n}
    define i32 @b(i32 %x, i32 %y) {
      %either = or i32 %x, %y
      %both = and i32 %x, %y
      %r = add i32 %either, %both
      ret i32 %r
    }"""
    status, verdict, _ = command("compare - - --function a --function b --seconds 0", text)
    assert (status, verdict.split(":")[0]) == (4, "tested")


def test_a_second_target_is_for_the_second_program(command):
    pytest.importorskip("ziglang")
    text = "int f(char c) { return c < 0; }"
    status, verdict, _ = command("compare - --target=avx2 --target=neon", text)
    assert status == 1 and "f on avx2 gives 1, f on neon gives 0" in verdict
    status, verdict, _ = command("compare - - --target=neon", text)
    assert status == 0 and "both are compiled for neon" in verdict
    assert "just one program" in command("compare -", text)[2]


def test_any_nan_and_ulps(command):
    text = """define half @src(half noundef %x) {\n%r = fneg half %x\nret half %r\n}
    define half @tgt(half noundef %x) {\n%r = fmul half %x, -1.0\nret half %r\n}"""
    statuses = [command(f"compare - {option}", text)[0] for option in ("", "--any-nan", "--ulps 1")]
    assert statuses == [1, 0, 4]


def test_a_pair_in_alive2s_notation_gives_a_verdict_and_its_picture(command, tmp_path):
    half = "define i8 @f(i8 %x) {{\n#0:\n  %#1 = {} i8 %x, 1\n  ret i8 %#1\n}}\n"
    text = f"{half.format('lshr')}=>\n{half.format('ashr')}"
    assert command("compare - -o verdict.svg", text)[0] == 1
    assert "<svg" in (tmp_path / "verdict.svg").read_text()
    assert command("compare - --set x=100", text)[0] == 0


def test_run_shows_what_a_function_leaves_in_memory(command):
    text = "define void @f(ptr %p) {\n  store i8 9, ptr %p\n  ret void\n}"
    last = command("run - --set p=1,2", text)[1].splitlines()[-1]
    assert last.startswith("leaves %p") and last.endswith("[9, 2]")


def test_draw_heeds_its_options(command, tmp_path):
    def drawn(options):
        command(f"draw main.mlir --function turn --set m=26,1,2,3 -o a.html {options}")
        return (tmp_path / "a.html").read_text(encoding="utf-8")

    def place(page):
        return float(re.search(r'data-tip="%m\[0\] [^>]*><rect x="(.*?)"', page)[1])

    plain = drawn("")
    assert ">1a<" in drawn("--labels hex") and ">1a<" not in plain
    assert place(drawn("--lane0 right")) > place(plain)


@pytest.mark.parametrize("name", ["run", "draw", "lower", "compare"])
def test_help_has_examples(command, name):
    assert f"  vectutor {name} " in command(f"{name} --help")[1].split("examples:")[1]


def test_a_real_process_shows_no_traceback():
    line = [sys.executable, "-m", "vectutor", "run", "-"]
    done = subprocess.run(line, input=b"func.func @main() { what.ever }", capture_output=True)
    assert done.returncode == 2
    assert (
        done.stderr.decode().splitlines()[0].startswith("vectutor: <stdin>:1:21: The op what.ever")
    )
    assert len(done.stderr.splitlines()) == 3


def test_what_is_printed_is_utf_8_whatever_the_system_prefers(tmp_path):
    def printed(*words, given=b""):
        line = [sys.executable, "-m", "vectutor", *map(str, words)]
        narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(line, input=given, capture_output=True, env=narrow)

    (tmp_path / "a.mlir").write_text(MAIN)
    lowered = printed("lower", tmp_path / "a.mlir", "transpose-shuffle", "--function", "turn")
    assert "r × 2 + c" in lowered.stdout.decode()
    failed = printed("run", "-", "--function", "向量", given=lowered.stdout)
    assert "There is no function 向量 in <stdin>" in failed.stderr.decode()


def test_a_file_name_that_is_no_text_can_still_be_reported(command):
    status, _, error = command("run caf\udce9.mlir")
    assert status == 2 and "Cannot read caf\\udce9.mlir" in error


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_standard_input_is_read_as_a_file_is(command, tmp_path, encoding):
    text = f"// Größe\n{MAIN}".replace("\n", "\r\n")
    (tmp_path / "a.mlir").write_bytes(text.encode(encoding))
    assert command("run -", text, encoding) == command("run a.mlir") == (0, "( 1.5, 2 )\n7\n", "")


def test_closed_standard_input_is_an_error(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert main(["run", "-"]) == 2
    assert "<stdin>: it is closed" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["in.html", "./sub/../in.html", "soft.svg", "hard.html"])
@pytest.mark.parametrize("source", ["in.html", "-"])
def test_draw_never_replaces_its_input(tmp_path, monkeypatch, capsys, source, output):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "in.html"
    path.write_text(MAIN)
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft.svg").symlink_to(path)
    (tmp_path / "hard.html").hardlink_to(path)
    with path.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main(["draw", source, "-o", output]) == 2
    assert "would replace the input" in capsys.readouterr().err
    assert path.read_text() == (tmp_path / output).read_text() == MAIN


def test_help_loads_nothing_slow():
    script = """
import contextlib, sys
from vectutor.cli import main
with contextlib.suppress(SystemExit):
    main(["--help"])
print(*sys.modules, file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = set(done.stderr.split())
    assert "lessons" in done.stdout and "vectutor.classroom.handout" in loaded
    assert not loaded & {"nbformat", "jupyterlab", "matplotlib", "ipywidgets", "IPython", "z3"}
