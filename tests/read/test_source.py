import io

import pytest

import vectutor as vt
from vectutor.read.languages import detect
from vectutor.read.source import Source


def test_a_file_that_cannot_be_read(tmp_path):
    (tmp_path / "binary.mlir").write_bytes(b"ML\xefR\0")
    for name, cause in [
        ("absent.mlir", "No such file"),
        ("binary.mlir", "not UTF-8"),
        ("", "Cannot"),
    ]:
        with pytest.raises(vt.VectutorError, match=cause):
            Source.of(tmp_path / name)


def test_a_source_is_text_or_a_path():
    with pytest.raises(vt.VectutorError, match="text or a Path, not bytes"):
        Source.of(b"func")
    with pytest.raises(vt.VectutorError, match=r"give Path\('tests/a.mlir'\)"):
        Source.of("tests/a.mlir")


def test_a_huge_file_is_refused_without_being_read(monkeypatch):
    monkeypatch.setattr(vt.limits, "source_characters", 100)
    file = io.BytesIO("é".encode() * 100_000)
    with pytest.raises(vt.VectutorError, match=r"limit.*--limit source_characters=N"):
        Source.read(file, "big.ll")
    assert file.tell() < 1000
    assert len(Source.read(io.BytesIO("é".encode() * 100), "fits.ll").text) == 100


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("// RUN: clang -O2 (or so)\nfunc.func private @f() {", "mlir"),
        ("#map = affine_map<(d0) -> (d0)>\nmodule {\n  func.func @f(", "mlir"),
        ("func @old(%a: i32) {", "mlir"),
        ("; func.func @f(\ndefine <4 x i32> @f(<4 x i32> %a) {\n  call void @g()", "llvm"),
        ('target triple = "aarch64"\n%struct.s = type { i32 }', "llvm"),
        ("// define @f\n__m128 f(__m128 a) { return a; }", "c"),
        ("#include <arm_neon.h>", "c"),
        ("static inline void\nmodule(float *p) {", "c"),
    ],
)
def test_the_language_is_plain_from_the_text(text, language):
    assert detect(Source(text)) == language


def test_a_suffix_comes_before_the_text():
    assert detect(Source("void f() {}", "kernel.CPP")) == "c++"
