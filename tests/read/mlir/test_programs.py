"""The programs in programs/ print their .out files, which mlir-runner wrote."""

import re
from pathlib import Path

import pytest

import vectutor as vt
from tests.read.mlir.tools import mlir_opt, mlir_runner

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.mlir"))
each_program = pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)


def expected(path):
    return path.with_suffix(".out").read_text()


def runner_output(text):
    return re.sub(r"base@ = \w+", "base@ = 0x0", mlir_runner(text))


@each_program
def test_it_prints_what_mlir_runner_printed(path):
    assert vt.read_mlir(path).run().output == expected(path)


@each_program
def test_it_round_trips(path):
    assert vt.read_mlir(vt.read_mlir(path).to_mlir()).run().output == expected(path)


@each_program
def test_a_bom_crlf_tabs_and_comments_change_nothing(path, tmp_path):
    comment = ' // CHECK: ^bb1(%a : i32): "{[<\n\n// RUN: mlir-opt %s\n'
    text = "\ufeff" + path.read_text().replace("  ", "\t").replace("\n", comment)
    untidy = tmp_path / "untidy.mlir"
    untidy.write_bytes(text.replace("\n", "\r\n").encode())
    for source in (untidy, untidy.read_bytes().decode()):
        assert vt.read_mlir(source).run().output == expected(path)


@each_program
@pytest.mark.differential
def test_the_record_is_still_what_mlir_runner_prints(path):
    assert runner_output(path.read_text()) == expected(path)
    assert runner_output(vt.read_mlir(path).to_mlir()) == expected(path)


@each_program
@pytest.mark.differential
@pytest.mark.parametrize("passes", ["-mlir-print-debuginfo", "-lower-affine -convert-scf-to-cf"])
def test_mlir_opts_reprint_prints_the_same(path, passes):
    assert vt.read_mlir(mlir_opt(path.read_text(), *passes.split())).run().output == expected(path)
