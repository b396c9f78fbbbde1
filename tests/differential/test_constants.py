"""The constants and macros of x86 have the values that gcc's headers give them."""

import pytest

from tests.differential.compilers import run
from vectutor import x86


@pytest.mark.differential
def test_gcc_agrees(tmp_path):
    names = [name for name in dir(x86) if isinstance(getattr(x86, name), int)]
    assert sum(name.startswith("_CMP_") for name in names) == 32
    claims = [f"{name} == {getattr(x86, name)}" for name in names]
    claims.append(f"_MM_SHUFFLE(2, 0, 3, 1) == {x86._MM_SHUFFLE(2, 0, 3, 1)}")
    source = tmp_path / "constants.c"
    asserts = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    source.write_text(f"#include <immintrin.h>\n{asserts}")
    run(["gcc", "-fsyntax-only", source])
