"""i128 and the atomic instructions, against Python's own integers."""

import itertools
import operator

import numpy as np
import pytest

import vectutor as vt

EDGES = [0, 1, 2**64 - 1, 2**64, 2**127, 2**128 - 1, 0x2360ED051FC65DA44385DF649FCCF645]


def signed(number, bits=128):
    return number - (number >> (bits - 1) << bits)


def on_i128(body):
    """A function of %a and %b, whose result is %r."""
    program = vt.read_llvm(f"""define <2 x i64> @f(<2 x i64> %x, <2 x i64> %y) {{
      %a = bitcast <2 x i64> %x to i128
      %b = bitcast <2 x i64> %y to i128
      {body}
      %halves = bitcast i128 %r to <2 x i64>
      ret <2 x i64> %halves
    }}""")

    def run(*numbers):
        given = [np.frombuffer(each.to_bytes(16, "little"), np.int64) for each in numbers]
        (result,) = program.run(*given).results
        if result.data.undefined.any():
            return None
        return int.from_bytes(result.numpy().tobytes(), "little")

    return run


@pytest.mark.parametrize("name", ["add", "sub", "mul", "and", "or", "xor"])
def test_arithmetic(name):
    run = on_i128(f"%r = {name} i128 %a, %b")
    for a, b in itertools.product(EDGES, repeat=2):
        assert run(a, b) == getattr(operator, f"__{name}__")(a, b) % 2**128


@pytest.mark.parametrize(
    ("name", "shift"),
    [("shl", operator.lshift), ("lshr", operator.rshift), ("ashr", lambda a, n: signed(a) >> n)],
)
def test_shifts(name, shift):
    run = on_i128(f"%r = {name} i128 %a, %b")
    for a, count in itertools.product(EDGES[-3:], (0, 1, 63, 64, 65, 127)):
        assert run(a, count) == shift(a, count) % 2**128
    assert run(1, 128) is None
    assert run(1, 2**64) is None


@pytest.mark.parametrize("predicate", ["eq", "ne", "ult", "uge", "slt", "sgt"])
def test_compares(predicate):
    run = on_i128(f"%c = icmp {predicate} i128 %a, %b\n%r = zext i1 %c to i128")
    read = signed if predicate[0] == "s" else int
    for a, b in itertools.product(EDGES, repeat=2):
        assert run(a, b) == getattr(operator, predicate[-2:])(read(a), read(b))


@pytest.mark.parametrize(("name", "low"), [("zext", 2**32 - 2), ("sext", -2)])
def test_extending_and_constants(name, low):
    body = f"%t = trunc i128 %a to i32\n%e = {name} i32 %t to i128\n%r = mul i128 %e, -{2**70}"
    assert on_i128(body)(2**64 - 2, 0) == low * -(2**70) % 2**128


def test_division_is_refused():
    with pytest.raises(vt.VectutorError, match="i128 is not supported"):
        on_i128("%r = udiv i128 %a, %b")


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        *{"xchg": -3, "add": 3, "sub": 9, "and": 4, "or": -1, "xor": -5, "nand": -5}.items(),
        *{"max": 6, "min": -3, "umax": -3, "umin": 6}.items(),
    ],
)
def test_atomicrmw(name, stored):
    trace = vt.read_llvm(f"""define i32 @f(ptr %p) {{
      fence syncscope("singlethread") seq_cst
      %1 = atomicrmw volatile {name} ptr %p, i32 -3 acq_rel, align 4
      ret i32 %1
    }}""").run([6])
    assert (int(trace.results[0]), trace.buffers[0].numpy().tolist()) == (6, [stored])


@pytest.mark.parametrize(("old", "stored"), [(6, 9), (7, 7)])
def test_cmpxchg(old, stored):
    program = vt.read_llvm("""define { i32, i1 } @f(ptr %p) {
      %r = cmpxchg weak ptr %p, i32 6, i32 9 seq_cst monotonic, align 4
      ret { i32, i1 } %r
    }""")
    trace = program.run([old])
    assert [*map(int, trace.results), *trace.buffers[0].numpy()] == [old, old == 6, stored]
    assert "atomic" in program.dropped
