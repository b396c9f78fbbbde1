"""The roles are those that Intel's manual gives the operands."""

import pytest

import vectutor as vt
from vectutor import x86
from vectutor.drawing.analysis.operand_roles import roles_of

A, B = vt.vec(range(16), "f32"), vt.vec(range(16, 32), "f32")
K, INDEX = vt.vec([0, 1] * 8, "i1"), vt.vec(range(16), "i32")


@pytest.mark.parametrize(
    ("name", "operands", "roles"),
    [
        ("_mm512_mask_add_ps", (A, K, A, B), ("fallback", "control", "data", "data")),
        ("_mm512_mask_blend_ps", (K, A, B), ("control", "data", "data")),
        ("_mm512_permutexvar_ps", (INDEX, A), ("control", "data")),
    ],
)
def test_each_operand_has_its_role(name, operands, roles):
    assert roles_of(getattr(x86, name)(*operands).step.recipe).of_operands == roles
