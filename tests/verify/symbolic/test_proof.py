"""The prover by itself, since the inputs that `compare` runs could cover up for it."""

import vectutor as vt
from vectutor import vector
from vectutor.verify.budget import Budget, Work
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.symbolic import proof
from vectutor.verify.symbolic.runs import SymbolicRuns


def tells_apart(p, q, any_nan=False):
    runs = SymbolicRuns.of(Signature(p, q, {}), Rules.of(p, q, any_nan), Work.of(1e6))
    return proof.query(runs).solve(True, Budget(1e6)) is not None


def finds_a_difference(f, g, example, any_nan=False):
    return tells_apart(vt.program(f, example), vt.program(g, example), any_nan)


def test_any_nan_stands_only_for_another_nan_from_arithmetic():
    def negate_nans(a):
        return vector.select(a != a, -a, a)

    def clear_nans(a):
        return vector.select(a != a, 0, a)

    x = vt.vec([1], "f16")
    assert finds_a_difference(lambda a: a + 1, lambda a: negate_nans(a + 1), x)
    assert not finds_a_difference(lambda a: a + 1, lambda a: negate_nans(a + 1), x, any_nan=True)
    assert finds_a_difference(lambda a: a + 1, lambda a: clear_nans(a + 1), x, any_nan=True)
    moved = lambda a: (a, a + 1), lambda a: (negate_nans(a), a + 1)
    assert finds_a_difference(*moved, x, any_nan=True)


def test_an_undefined_lane_does_not_stand_for_the_zero_that_it_reads_as():
    x = vt.vec([1], "u8")
    assert finds_a_difference(lambda a: a & 0, lambda a: (a & 0) << 8, x)
    assert not finds_a_difference(lambda a: (a & 0) << 8, lambda a: a & 0, x)


def either_arm(first, second):
    return vt.read_llvm(f"""
    define i16 @f(i1 noundef %c, i16 noundef %a, i16 noundef %b) {{
      br i1 %c, label %first, label %second
    first:
      %x = {first}
      br label %end
    second:
      %y = {second}
      br label %end
    end:
      %r = phi i16 [%x, %first], [%y, %second]
      ret i16 %r
    }}""")


def test_overflow_in_both_arms_of_a_branch_excuses_q_just_where_it_happens():
    wrapping = either_arm("add i16 %a, %b", "sub i16 %a, %b")
    promising = either_arm("add nsw i16 %a, %b", "sub nsw i16 %a, %b")
    one_promise = either_arm("add nsw i16 %a, %b", "sub i16 %a, %b")
    assert not tells_apart(promising, wrapping)
    assert not tells_apart(promising, one_promise)
    assert tells_apart(one_promise, promising)


def test_an_arm_that_is_partly_undefined_still_binds_its_other_bits():
    half = either_arm("add nsw i16 %a, %b", "and i16 undef, 255")
    assert not tells_apart(half, either_arm("add i16 %a, %b", "and i16 %a, 255"))
    assert tells_apart(half, either_arm("add i16 %a, %b", "and i16 %a, 511"))
