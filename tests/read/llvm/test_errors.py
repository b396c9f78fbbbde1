"""Bad input gets our own error, with its place and its cause."""

import os
import random
import re
from pathlib import Path

import pytest

import vectutor as vt
from tests.read.llvm.random_programs import random_program
from tests.read.llvm.test_intrinsics import SPELLINGS, gather_then_scatter
from tests.read.llvm.test_steps import LOOP
from vectutor.read.llvm import read_module
from vectutor.read.llvm.intrinsics import C_FUNCTIONS, INTRINSICS
from vectutor.read.source import Source


def function(line):
    return f"define void @f(ptr %p, <8 x i32> %v) {{\n  {line}\n  ret void\n}}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%r = frobnicate <8 x i32> %v", "frobnicate is unknown"),
        ("%r = add <8 x i32> %v, %w", "%w is undefined"),
        ("%r = add <4 x i32> %v, %v", "%v is <8 x i32>, and is used as <4 x i32>"),
        ("%r = fadd <8 x i32> %v, %v", "works on floats"),
        ("%v = add i8 1, 2", "%v is defined twice"),
        ("%r = call i32 @system(ptr %p)", "system is an external function"),
        ("call void %p()", "function pointer"),
        ('call void asm sideeffect "nop", ""()', "inline assembly"),
        ("%r = call i8 @llvm.smin.i8(i8 1)", "takes"),
        ("%r = call i8 @llvm.sadd.sta.i8(i8 1, i8 1)", "Did you mean sadd.sat"),
        ("%r = load <vscale x 4 x i32>, ptr %p", "scalable vectors"),
        ("%r = load x86_fp80, ptr %p", "x86_fp80"),
        ("%r = load %missing, ptr %p", "%missing is undefined"),
        ("%r = load i8, ptr @missing", "@missing is undefined"),
        ("%r = add <8 x i32> %v, <i32 1>", "lanes of <8 x i32>"),
        ("%r = add <8 x i32> %v %v", "Unexpected '%v'"),
        ("br label %nowhere", "%nowhere is undefined"),
        ("%r = sdiv <8 x i32> %v, zeroinitializer", "divides by zero"),
        ("%r = load <100000000 x float>, ptr %p", "limit"),
        ("%r = alloca [100000 x [100000 x float]]", "limit"),
        ("%r = alloca " + "[1 x " * 2000 + "i8" + "]" * 2000, "limit"),
    ],
)
def test_an_error_names_the_line_and_the_cause(line, cause):
    with pytest.raises(vt.VectutorError, match=rf"(?si)^<text>:2:\d+: .*{re.escape(cause)}.*\^$"):
        vt.read_llvm(function(line)).run()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no function"),
        ("; only a comment\ndeclare void @f()\n", "no function"),
        ("%r = add i8 1, 2\n", "in no function"),
        ("define void @f() {\n  %r = add i8 1, 2\n}", "without br, switch or ret"),
        ("define void @f() {\n  ret void\n", "ends too soon"),
        ('target datalayout = "E-m:e"\n' + function(""), "big-endian"),
        ("%t = type { %t }\n" + function("%r = alloca %t"), "limit"),
        ("define void @f() {\n  call void @f()\n  ret void\n}", "limit of 1,000 call depth"),
        ("define void @f() {\n  br label %a\na:\n  br label %a\n}", "limit of 100,000 steps"),
    ],
)
def test_a_whole_file_is_refused(text, cause):
    with pytest.raises(vt.VectutorError, match=cause):
        vt.read_llvm(text).run()


def test_an_access_out_of_bounds_names_the_lane():
    program = vt.read_llvm(function("store <8 x i32> %v, ptr %p, align 4"), p=range(6))
    with pytest.raises(vt.VectutorError, match=r"<text>:2:3: .*lane 6 would go to %p\[6\]"):
        program.run()


def test_a_promise_of_alignment_is_checked():
    program = vt.read_llvm(function("store <8 x i32> %v, ptr %p, align 32"))
    with pytest.raises(vt.VectutorError, match="aligned to 32"):
        program.run(p=vt.buffer(range(16), "i32") + 1)


def runs(text):
    """False if the text is refused. Any error but our own fails the test."""
    try:
        read_module(Source(text)).program().run()
    except vt.VectutorError:
        return False
    return True


def mutated(text, words, chance):
    """One to three tokens are replaced, dropped or doubled. Most replacements still parse."""
    tokens = re.findall(r"\s+|<\d+ x \w+>|[%@]?[-\w.]+|.", text)
    places = [i for i, token in enumerate(tokens) if not token.isspace()]
    for place in chance.sample(places, chance.choice([1, 1, 2, 3])):
        similar = [word for word in words if _sort(word) == _sort(tokens[place])] or words
        choices = [chance.choice(similar)] * 7 + [chance.choice(words), "", tokens[place] * 2]
        tokens[place] = chance.choice(choices)
    return "".join(tokens)


def _sort(token):
    if re.fullmatch(r"i\d+|<\d.*|half|float|double|ptr|void", token):
        return "type"
    return (
        "number"
        if token[-1:].isdigit() and token[0] in "-0123456789"
        else token[:1].isalpha() or token[:1]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("VECTUTOR_FUZZ", 4))))
def test_mutated_input_raises_nothing_but_our_own_error(seed, monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 2_000)
    features = Path(__file__).with_name("features.ll").read_text()
    head, *functions = re.split(r"(?m)^(?=define)", features)
    texts = [LOOP, *(gather_then_scatter(*spelling) for spelling in SPELLINGS.values())]
    texts += [random_program(f"{seed} {i}", pieces=1) for i in range(12)] + functions
    words = re.findall(r"<\d+ x \w+>|[%@]?[-\w.]+|\S", features + "".join(texts))
    words = sorted({*words, "i0", "i65", "i128", "99999999999999999999", "1e999", "1.0e999", "é"})
    chance, ran = random.Random(seed), 0
    for _ in range(100):
        text = chance.choice(texts)
        text = (
            mutated(head, words, chance) + text
            if chance.random() < 0.1
            else head + mutated(text, words, chance)
        )
        ran += runs(text)
    assert 5 < ran < 60  # about a quarter are still valid


TYPES = ["i1", "i32", "i64", "i128", "float", "ptr", "{ <4 x i32>, <4 x i32> }", "{}"]
TYPES += [f"<{lanes}>" for lanes in ("4 x i1", "4 x i32", "8 x i32", "4 x float", "4 x ptr")]
TYPES += ["<3 x i32>", "<16 x i8>", "<1 x i128>", "<128 x i1>"]
TARGETS = ["aarch64.neon.ld2", "aarch64.neon.st2lane", "x86.sse2.psrli.d", "x86.avx2.gather.d.d"]
CALLEES = [f"llvm.{name}" for name in (*INTRINSICS, *TARGETS, "x86.avx512.max.ps")]
CALLEES += C_FUNCTIONS


@pytest.mark.parametrize("seed", range(int(os.environ.get("VECTUTOR_FUZZ", 4))))
def test_a_call_with_any_operands_raises_nothing_but_our_own_error(seed):
    chance, constants = random.Random(seed), ["undef", "zeroinitializer", "3"]
    parameters = ", ".join(f"{type} %p{i}" for i, type in enumerate(TYPES) if "128" not in type)
    ran = 0
    for _ in range(300):
        types = chance.choices(TYPES, k=3)
        operands = [
            f"{type} {chance.choice([f'%p{TYPES.index(type)}'] * 4 + constants)}"
            for type in chance.choices(types, k=chance.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5]))
        ]
        call = f"call {chance.choice([*types, 'void'])} @{chance.choice(CALLEES)}"
        text = f"define void @f({parameters}) {{\n{call}({', '.join(operands)})\nret void\n}}"
        ran += runs(text)
    assert 0 < ran < 60  # about one call in 25 is valid
