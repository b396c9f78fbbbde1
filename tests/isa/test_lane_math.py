import itertools
import operator

import pytest

import vectutor as vt


@pytest.mark.parametrize("verb", ["add", "sub", "mul"])
@pytest.mark.parametrize(("sign", "numbers"), [("u", range(16)), ("s", range(-8, 8))])
def test_overflow_is_flagged_where_pythons_integers_leave_the_range(verb, sign, numbers):
    pairs = list(itertools.product(numbers, repeat=2))
    a, b = (", ".join(f"i4 {n}" for n in column) for column in zip(*pairs, strict=True))
    both = "{<256 x i4>, <256 x i1>}"
    text = f"""define <256 x i1> @f() {{
      %r = call {both} @llvm.{sign}{verb}.with.overflow.v256i4(<256 x i4> <{a}>, <256 x i4> <{b}>)
      %overflowed = extractvalue {both} %r, 1
      ret <256 x i1> %overflowed
    }}"""
    (flags,) = vt.read_llvm(text).run().results
    assert flags.numpy().tolist() == [getattr(operator, verb)(*p) not in numbers for p in pairs]
