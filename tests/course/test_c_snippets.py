"""The C at the end of each lesson compiles, with no warnings."""

import re
import subprocess

import nbformat
import pytest

from vectutor.classroom.handout import SOLUTIONS

COMPILERS = {
    "<arm_neon.h>": ["aarch64-linux-gnu-gcc", "-march=armv8.6-a+bf16"],
    "<immintrin.h>": ["gcc", "-march=sapphirerapids"],
}
SNIPPETS = [
    pytest.param(compiler, code, id=path.stem)
    for path in sorted(SOLUTIONS.glob("*.ipynb"))
    for cell in nbformat.read(path, as_version=4).cells
    for code in re.findall(r"^```c\n(.*?)^```", cell.source, re.M | re.S)
    for header, compiler in COMPILERS.items()
    if header in code
]


def test_there_are_snippets_to_compile():
    assert len(SNIPPETS) >= 8


@pytest.mark.differential
@pytest.mark.parametrize(("compiler", "code"), SNIPPETS)
def test_a_snippet_compiles(compiler, code, tmp_path):
    options = ["-O2", "-Wall", "-Werror", "-c", "-x", "c", "-", "-o", tmp_path / "snippet.o"]
    subprocess.run([*compiler, *options], input=code, text=True, check=True)
