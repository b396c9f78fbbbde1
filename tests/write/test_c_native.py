"""What `to_c` writes builds with no warning, and gives the model's bits on the CPU and in QEMU."""

import pytest

from tests.write.c_driver import BUILDS, assert_runs_as_the_model
from tests.write.test_recipes import unusual_programs


@pytest.mark.differential
@pytest.mark.parametrize(("isa", "compiler"), BUILDS)
def test_unusual_arguments(isa, compiler):
    assert_runs_as_the_model(unusual_programs(), isa, compiler)
