from pathlib import Path

import pytest

from vectutor.classroom import handout


def test_a_failed_write_leaves_no_half_notebook(tmp_path):
    with pytest.raises(TypeError):
        handout.hand_out({Path("a.ipynb"): "not bytes"}, tmp_path)
    assert not list(tmp_path.iterdir())
