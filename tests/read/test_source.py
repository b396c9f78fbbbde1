import io
import itertools
import math
import random
import zlib

import pytest

import vectutor as vt
from vectutor.read.languages import detect
from vectutor.read.source import Source

CODE = "int f() {\n  return 1;\n}\n"


def read(text, encoding="utf-8"):
    return Source.read(io.BytesIO(text.encode(encoding)), "a.c")


def test_a_file_that_cannot_be_read(tmp_path):
    (tmp_path / "binary.mlir").write_bytes(b"ML\xefR\0")
    for name, cause in [
        ("absent.mlir", "No such file"),
        ("binary.mlir", "not text"),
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
    file = io.BytesIO("é".encode() * 1_000_000)
    with pytest.raises(vt.VectutorError, match=r"limit.*--limit source_characters=N"):
        Source.read(file, "big.ll")
    assert file.tell() < 100_000
    assert len(read("😀" * 100).text) == 100
    with pytest.raises(vt.VectutorError, match="limit of 100 source"):
        read("a" * 101)


@pytest.mark.parametrize("limit", [1e7, 10**30, math.inf])
def test_a_long_file_is_read_to_its_end_under_any_limit(monkeypatch, limit):
    monkeypatch.setattr(vt.limits, "source_characters", limit)
    text = CODE * 10_000 + "// é"
    assert read(text).text == read(text, "latin-1").text == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "latin-1", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
)
def test_every_encoding_reads_like_a_clean_file(encoding, newline):
    for comment in "", "é", "Größe", "©", "±½ µs", "\xa0", "ÀÉÎÕÜ àéîõü", "coding: koi8-r é":
        for text in f"// {comment}\n{CODE}", f"{CODE}// {comment}", f"{CODE * 200}//{comment}\n":
            assert read(text.replace("\n", newline), encoding).text == text


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_any_byte_may_be_in_a_comment(mark):
    for byte, padding in itertools.product(range(0x80, 0x100), (b"", b" ")):
        content = mark + CODE.encode() + b"// " + bytes([byte]) + padding
        assert Source.read(io.BytesIO(content), "a.ll").text.startswith(CODE)


def test_utf_16_has_either_byte_order_and_any_script():
    text = f"// 向量 Привет 😀\n{CODE}"
    assert (
        read(f"\ufeff{text}", "utf-16-be").text == read(f"\ufeff{text}", "utf-16-le").text == text
    )


@pytest.mark.parametrize("form", ["{0}", "a{0}", "// {0}\n", 'char s[] = "{0}";', "{0}" * 40])
def test_utf_8_is_never_taken_for_anything_else(form):
    for code in [*range(1, 0x180, 3), *range(0x180, 0xD800, 997), 0x200B, 0x1F600]:
        text = form.format(chr(code)).replace("\r", "")
        assert read(text).text == Source.of(text).text


@pytest.mark.parametrize(
    "junk",
    [
        bytes(100),
        random.Random(0).randbytes(4000),
        zlib.compress(b"a") + bytes(5),
        b"\x7fELF\2\0\0\0",
    ],
    ids=["zeros", "noise", "zlib", "elf"],
)
def test_what_is_not_text_is_refused(junk):
    with pytest.raises(vt.VectutorError, match=r"Cannot read a\.c: it is not text"):
        Source.read(io.BytesIO(junk), "a.c")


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
