"""A whole C program gets its arguments and input, and ends as it would if gcc had built it."""

import io
import sys

import pytest

from vectutor.cli import main
from vectutor.magic import lanes

ECHO = r"""#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  int n = 0;
  scanf("%d", &n);
  for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
  putchar(0xff);
  fputs("done", stderr);
  exit(n);
}"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    def run(text, *words, given=b""):
        (tmp_path / "a.c").write_text(text)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        return main(["run", str(tmp_path / "a.c"), *words]), *capsysbinary.readouterr()

    return run


def test_run_hands_on_its_arguments_and_its_input(run):
    outcome = run(ECHO, "-Wall", "--", "a b", "-O2", "", "--set", given=b"259\n")
    assert outcome == (3, b"[a b][-O2][][--set]\xff", b"done")


def test_they_may_be_set_instead(run):
    outcome = run(ECHO, "--set", "argv=1 2", "--set", "stdin=5", given=b"9")
    assert outcome == (5, b"[1][2]\xff", b"done")


def test_input_is_left_alone_unless_the_program_reads_it(run):
    assert run('void main() { puts("hello"); }', "--", given=b"9") == (0, b"hello\n", b"")
    assert sys.stdin.read() == "9"


@pytest.mark.parametrize("line", ["--set stdin=text -- 1 x", "c --set argv=words --set stdin=4"])
def test_the_magic_gives_them_too(line):
    variables = {"text": "4\n", "words": [1, "x"]}
    lanes(f"--as p {line}", ECHO, variables)
    trace = variables["p"].run()
    assert (trace.output[:-1], int(trace.results[0])) == ("[1][x]", 4)
