from pathlib import Path

import pytest

import vectutor as vt
from tests.disk import nearly_full_disk
from vectutor.classroom import handout


def test_a_failed_hand_out_leaves_no_half_notebook_and_the_next_finishes(tmp_path):
    files = {Path("short.ipynb"): b"{}", Path("long.ipynb"): bytes(1000)}
    with pytest.raises(vt.VectutorError, match=r"Cannot write .*long"), nearly_full_disk():
        handout.hand_out(files, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["short.ipynb"]
    assert handout.hand_out(files, tmp_path).startswith("Wrote 1 of 2")
    assert {Path(path.name): path.read_bytes() for path in tmp_path.iterdir()} == files
