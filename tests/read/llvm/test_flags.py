"""Flags give poison in just the lanes that break them, by LangRef's rules on Python's numbers."""

import itertools
import math

import pytest

import vectutor as vt

SIGNED, UNSIGNED = range(-8, 8), range(16)
PAIRS = list(itertools.product(SIGNED, repeat=2))


def u(number):
    return number % 16


def lanes_of(result):
    """None stands for poison."""
    data = result.data
    assert data.poison.tolist() == data.undefined.tolist()
    pairs = zip(result.numpy().ravel().tolist(), data.poison, strict=True)
    return [None if poison else number for number, poison in pairs]


def run(line, element, gives, *inputs):
    type, count = f"<{len(inputs[0])} x {element}>", len(inputs[0])
    result = gives if gives in ("float", "i32") else f"<{count} x {gives.strip('<>')}>"
    parameters = ", ".join(f"{type} %{name}" for name in "ab"[: len(inputs)])
    body = line.replace("T", type).replace("R", result)
    program = vt.read_llvm(f"define {result} @f({parameters}) {{\n%r = {body}\nret {result} %r\n}}")
    return lanes_of(program.run(*inputs).results[0])


BINARY = {
    "add nsw": lambda a, b: a + b not in SIGNED,
    "add nuw": lambda a, b: u(a) + u(b) not in UNSIGNED,
    "add nuw nsw": lambda a, b: u(a) + u(b) not in UNSIGNED or a + b not in SIGNED,
    "sub nsw": lambda a, b: a - b not in SIGNED,
    "sub nuw": lambda a, b: u(a) < u(b),
    "mul nsw": lambda a, b: a * b not in SIGNED,
    "mul nuw": lambda a, b: u(a) * u(b) not in UNSIGNED,
    "shl nsw": lambda a, b: u(b) > 3 or a << b not in SIGNED,
    "shl nuw": lambda a, b: u(b) > 3 or u(a) << b not in UNSIGNED,
    "lshr exact": lambda a, b: u(b) > 3 or u(a) % 2**b != 0,
    "ashr exact": lambda a, b: u(b) > 3 or a % 2**b != 0,
    "sdiv exact": lambda a, b: a % b != 0,
    "udiv exact": lambda a, b: u(a) % u(b) != 0,
    "or disjoint": lambda a, b: a & b != 0,
    "icmp samesign ult": lambda a, b: (a < 0) != (b < 0),
}


@pytest.mark.parametrize("opcode", BINARY)
def test_on_every_pair_of_small_integers(opcode):
    pairs = [(a, b) for a, b in PAIRS if "div" not in opcode or (b and (a, b) != (-8, -1))]
    inputs, gives = list(zip(*pairs, strict=True)), "i1" if "icmp" in opcode else "i4"
    plain = "icmp ult" if "icmp" in opcode else opcode.split()[0]
    flagged, wrapped = (run(f"{op} T %a, %b", "i4", gives, *inputs) for op in (opcode, plain))
    both = zip(pairs, wrapped, strict=True)
    assert flagged == [None if BINARY[opcode](*pair) else lane for pair, lane in both]


@pytest.mark.parametrize(
    ("line", "gives", "wanted"),
    [
        ("trunc nsw T %a to R", "i2", lambda a: a if -2 <= a < 2 else None),
        ("trunc nuw T %a to R", "i1", lambda a: a if u(a) < 2 else None),
        ("trunc nsw T %a to R", "i1", lambda a: -a if a in (-1, 0) else None),
        ("zext nneg T %a to R", "i8", lambda a: a if a >= 0 else None),
        ("uitofp nneg T %a to R", "half", lambda a: a if a >= 0 else None),
        ("call T @llvm.abs(T %a, i1 true)", "i4", lambda a: abs(a) if a > -8 else None),
        ("call T @llvm.abs(T %a, i1 false)", "i4", lambda a: abs(a) if a > -8 else -8),
        ("call T @llvm.ctlz(T %a, i1 true)", "i4", lambda a: 4 - u(a).bit_length() if a else None),
        ("call T @llvm.ctlz(T %a, i1 false)", "i4", lambda a: 4 - u(a).bit_length()),
        ("call T @llvm.cttz(T %a, i1 1)", "i4", lambda a: (a & -a).bit_length() - 1 if a else None),
    ],
)
def test_on_every_small_integer(line, gives, wanted):
    assert run(line, "i4", gives, SIGNED) == list(map(wanted, SIGNED))


def test_a_product_of_64_bits():
    a, b = [2**32, 2**31, -1, -(2**63), -(2**32)], [2**31, 2**31, -(2**63), 1, 2**31]
    assert run("mul nsw T %a, %b", "i64", "i64", a, b) == [None, 2**62, None, -(2**63), -(2**63)]


@pytest.mark.parametrize(
    ("line", "gives", "wanted"),
    [
        ("fmul nnan T %a, %b", "<float>", [6, None, None, math.inf, math.inf]),
        ("fmul ninf T %a, %b", "<float>", [6, "nan", None, None, None]),
        ("fmul fast T %a, %b", "<float>", [6, None, None, None, None]),
        ("fcmp nnan olt T %a, %b", "i1", [True, None, False, False, False]),
        ("call nnan T @llvm.minnum(T %a, T %b)", "<float>", [2, None, 0, 1, 2**100]),
        ("call nnan float @llvm.vector.reduce.fmin(T %a)", "float", [None]),
        ("call nnan float @llvm.vector.reduce.fmin(T %b)", "float", [0]),
        ("select nnan i1 false, T %a, T %b", "<float>", [3, 1, 0, 1, 2**100]),
    ],
)
def test_on_floats(line, gives, wanted):
    a, b = [2, math.nan, math.inf, math.inf, 2**100], [3, 1, 0, 1, 2**100]
    assert [lane if lane == lane else "nan" for lane in run(line, "float", gives, a, b)] == wanted


def test_undef_is_told_from_poison():
    assert run("and T <i8 undef, i8 poison>, %a", "i8", "i8", [0, 0]) == [0, None]
    assert run("or T <i8 undef, i8 poison>, %a", "i8", "i8", [-1, -1]) == [-1, None]


def test_the_step_that_makes_poison_is_shown_and_says_why():
    text = "define i8 @f(i8 %a) {\n%b = add nsw i8 %a, 1\n%c = mul nsw i8 %b, 2\nret i8 %c\n}"
    assert [step.note for step in vt.read_llvm(text).run(127).shown] == [
        "signed overflow is undefined"
    ]


def test_a_poison_dividend_is_no_fault_unless_it_could_overflow():
    assert run("sdiv T <i8 poison, i8 6>, %a", "i8", "i8", [3, -1]) == [None, -6]
    with pytest.raises(vt.VectutorError, match="undefined operand, and so perhaps overflows"):
        run("sdiv T <i8 poison, i8 6>, %a", "i8", "i8", [-1, 3])
