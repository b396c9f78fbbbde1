"""printf's conversions, against the C library of this machine."""

import ctypes
import itertools
import platform

import pytest

import vectutor as vt
from vectutor.isa.llvm.formatting import PrintfArgument, printf_text

FLAGS = ["", "-", "+", " ", "#", "0", "-0", "+0", "#0"]
SIZES = ["", "7", ".0", ".3", "9.4"]
INTEGERS = [0, 1, -1, 255, -(2**31), 2**40 + 7]
FLOATS = [0.0, -0.0, 0.5, 2.5, -1e-5, 123456789.125, 1e300, float("inf"), -float("nan")]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the model follows glibc")
@pytest.mark.parametrize(
    "conversion", ["d", "i", "u", "x", "X", "o", "hd", "hhu", "ld", "llx", "zu", *"feEgG"]
)
def test_against_glibc(conversion):
    is_float = conversion in "feEgG"
    for flags, size, number in itertools.product(FLAGS, SIZES, FLOATS if is_float else INTEGERS):
        template, wanted = f"[%{flags}{size}{conversion}]", ctypes.create_string_buffer(512)
        argument = ctypes.c_double(number) if is_float else ctypes.c_int64(number)
        ctypes.CDLL(None).snprintf(wanted, 512, template.encode(), argument)
        assert printf_text(template, [PrintfArgument(number)], None) == wanted.value.decode()


def printed(template, arguments=""):
    return (
        vt.read_llvm(f"""
        @format = constant [{len(template.encode()) + 1} x i8] c"{template}\\00"
        @word = constant [5 x i8] c"lane\\00"
        define i32 @main() {{
          call i32 (ptr, ...) @printf(ptr @format {arguments})
          call i32 @puts(ptr getelementptr (i8, ptr @word, i64 1))
          call i32 @putchar(i32 33)
          ret i32 0
        }}""")
        .run()
        .output
    )


def test_strings_characters_and_stars():
    arguments = ", ptr @word, i32 2, ptr @word, i32 -3, i32 65"
    assert printed("%6s|%.*s|%*c|100%% é ", arguments) == "  lane|la|A  |100% é ane\n!"


@pytest.mark.parametrize(
    ("template", "arguments", "cause"),
    [
        ("%d", "", "nothing is left"),
        ("%f", ", i32 1", "wants a double"),
        ("%n", ", ptr @word", "not supported"),
        ("%s", ", i64 12", "in no buffer"),
        ("%999999999d", ", i32 1", "limit"),
    ],
)
def test_a_wrong_format_is_an_error(template, arguments, cause):
    with pytest.raises(vt.VectutorError, match=cause):
        printed(template, arguments)
