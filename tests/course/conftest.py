import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import vectutor as vt


@pytest.fixture
def scratch_registry(monkeypatch):
    """Exercises added and answers given in a test are forgotten after it."""
    monkeypatch.setattr(vt.exercises, "_by_name", dict(vt.exercises))
    monkeypatch.setattr(vt.exercises, "_latest", {})


@pytest.fixture
def shown(scratch_registry):
    """`shown(function)` calls it as a notebook would, and gives the MIME data of each output."""
    InteractiveShell.instance()

    def show(function):
        with capture_output() as captured:
            function()
        assert not captured.stderr
        return [output.data for output in captured.outputs]

    yield show
    InteractiveShell.clear_instance()
