"""nbval's check of the lessons can fail."""

import os
import subprocess
import sys

import pytest

from vectutor.classroom.handout import SOLUTIONS

# Run as the kernel starts: the last lane of AVX2's unpacklo comes from the wrong place.
ONE_WRONG_LANE = """
from vectutor.core.primitive import Primitive

def emit(self, *operands, attribute=None, right=Primitive.emit):
    if self.name == "move" and attribute.tolist() == [0, 8, 1, 9, 4, 12, 5, 13]:
        attribute = attribute - [0, 0, 0, 0, 0, 0, 0, 1]
    return right(self, *operands, attribute=attribute)

Primitive.emit = emit
"""


@pytest.mark.slow
def test_nbval_fails_when_one_lane_of_one_route_is_wrong(tmp_path):
    startup = tmp_path / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "wrong_lane.py").write_text(ONE_WRONG_LANE)
    nbval = ["--nbval", "--nbval-current-env", "--nbval-cell-timeout=180", "-p", "no:cacheprovider"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *nbval, "-x", SOLUTIONS / "10-transpose.ipynb"],
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "Cell outputs differ" in run.stdout
    assert "1 failed, " in run.stdout  # and the cells before it passed
