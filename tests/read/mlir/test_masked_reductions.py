"""A lane that is off has no part in a reduction."""

import pytest

from tests.read.mlir.snippets import main, printed
from tests.read.mlir.tools import mlir_runner

ON_INTEGERS = "add mul minsi maxsi minui maxui and or xor"
# What mlir-runner prints when every lane is off.
ALL_OFF = [
    ("i1", ON_INTEGERS, "0 1 0 1 1 0 1 0 0"),
    ("i5", ON_INTEGERS, "0 1 15 -16 -1 0 -1 0 0"),
    ("i8", ON_INTEGERS, "0 1 127 -128 -1 0 -1 0 0"),
    ("i64", ON_INTEGERS, f"0 1 {2**63 - 1} {-(2**63)} -1 0 -1 0 0"),
    *((lane, "add mul minnumf maxnumf", "0 1 nan -nan") for lane in ("f16", "bf16", "f32", "f64")),
]


def reductions(lane, kinds, number, count):
    text = f"""%v = arith.constant dense<{number}> : vector<4x{lane}>
    %on = vector.constant_mask [{count}] : vector<4xi1>
    """
    for kind in kinds.split():
        inside = f"vector.reduction <{kind}>, %v : vector<4x{lane}> into {lane}"
        text += f"""%{kind} = vector.mask %on {{ {inside} }} : vector<4xi1> -> {lane}
        vector.print %{kind} : {lane}
        """
    return text


def all_off(lane, kinds):
    return reductions(lane, kinds, "1" if lane[0] == "i" else "1.0", 0)


@pytest.mark.parametrize(("lane", "kinds", "expected"), ALL_OFF)
def test_with_every_lane_off_it_gives_the_identity(lane, kinds, expected):
    assert printed(all_off(lane, kinds)).split() == expected.split()


@pytest.mark.differential
@pytest.mark.parametrize(("lane", "kinds", "expected"), ALL_OFF)
def test_so_does_mlir_runner(lane, kinds, expected):
    assert mlir_runner(main(all_off(lane, kinds))).split() == expected.split()


def test_the_identities_of_minimumf_and_maximumf_are_infinite():
    assert printed(all_off("f32", "minimumf maximumf")).split() == ["inf", "-inf"]
    assert printed(reductions("f32", "minimumf maximumf", "-5.0", 1)).split() == ["-5", "-5"]


@pytest.mark.differential
def test_mlir_runner_lets_an_off_lane_win_which_is_why_we_differ():
    assert mlir_runner(main(reductions("f32", "maximumf", "-5.0", 1))) == "-1.4013e-45\n"
