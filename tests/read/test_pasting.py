"""What a web page puts on code changes neither what it does nor where its lines are."""

import pytest

import vectutor as vt
from vectutor.read.source import Source

C = """\
#define TWICE(x) \\
  (2 * (x))

static const int table[] = {
4, 5,
6, 7,
0x10 };
int f(void) { return TWICE(table[0]) + table[2] + table[4]; }"""
LLVM = "define i32 @f() {\n  br label %1\n1:\n  ret i32 30\n}"
MLIR = "func.func @f() -> i32 {\n  %c = arith.constant 30 : i32\n  return %c : i32\n}"


def numbered(form, first=1, step=1):
    def dress(text):
        lines = enumerate(text.split("\n"))
        return "\n".join(form.format(first + step * i, line) for i, line in lines)

    return dress


DRESSES = {
    "fence": "```\n{}\n```".format,
    "tildes": "~~~ text\n{}\n~~~\n".format,
    "only the opening": "```c\n{}".format,
    "only the closing": "{}\n```\nThat's all.".format,
    "a page": "It's `f`:\n```c\n{}\n```\nBuild it:\n```sh\ngcc f.c\n```\n```\n30\n```".format,
    "spaces": numbered("{} {}"),
    "cat -n": numbered("{:6}\t{}"),
    "colons": numbered("{}:{}", 98),
    "stops": numbered("{}. {}"),
    "zeros": numbered("{:03} {}"),
    "bars": numbered("{:>3} | {}", 7),
    "touching": numbered("{}{}", 7),
    "an excerpt": numbered("{}  {}", 10, 10),
    "by turns": numbered("{}\n{}"),
    "a column": lambda text: "".join(f"{i + 1}\n" for i in range(text.count("\n") + 1)) + text,
    "both": lambda text: "```\n" + numbered("{}: {}")(text) + "\n```",
    "odd spaces": lambda text: text.replace(" ", "\xa0").replace("(", "(\u200b"),
}


@pytest.mark.parametrize("dress", DRESSES.values(), ids=DRESSES)
def test_each_language_runs_as_it_does_bare(dress):
    for read, text in [(vt.read_c, C), (vt.read_llvm, LLVM), (vt.read_mlir, MLIR)]:
        assert int(read(dress(text)).run().results[0]) == 30
        assert len(Source.of(dress(text)).lines) == dress(text).count("\n") + 1


def test_an_error_is_on_the_line_where_the_user_sees_it():
    with pytest.raises(vt.VectutorError, match=r"^<text>:4:\d+: error"):
        vt.read_c("Try:\n```c\n41 int f(void) {\n42   return 1 +;\n43 }\n```")


@pytest.mark.parametrize(
    "text",
    [
        "/* Use it so:\n```c\nf();\n```\n*/\nint f(void);",
        'const char *s = R"(\n```\n)", *t = "“a\xa0b” &lt;";  // “c”',
        "#if 0\n```c\nint old;\n```\n#endif\nint f(void);",
        '/*\n#include &lt;a.h&gt;\n*/\nconst char *s = "&lt;";',
        "int t[] = {\n1,\n2,\n3,\n4,\n5};",
    ],
)
def test_code_that_only_looks_dressed_is_left_alone(text):
    assert Source.of(text).text == text


def test_typography_and_entities_become_code():
    text = "#include &lt;stdio.h&gt;\nint main() { printf(“it’s %c%d\\n”, ‘a’, −1 &amp; 3); }"
    assert vt.read_c(text).run().output == "it’s a3\n"


def test_a_string_hides_no_code_by_looking_like_a_comment():
    text = 'int f(void) { const char *s = "http://x/*"; return (uint8_t)s[5]; }'
    assert int(vt.read_c(text).run().results[0]) == ord("/")
