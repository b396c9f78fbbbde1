import re

import pytest
from PIL import Image

import vectutor as vt
from tests.drawing.traces import counted
from vectutor.drawing.render import export


def test_a_gif_and_a_pdf_have_every_step(tmp_path):
    stepper = vt.steps(counted(3))
    stepper.save(tmp_path / "a.gif")
    stepper.save(str(tmp_path / "a.PDF"))
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 3
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.PDF").read_bytes())) == 3


def test_one_step_saves_as_svg_and_png(tmp_path):
    stepper = vt.steps(counted(3), step=2)
    stepper.save(tmp_path / "a.svg")
    stepper.figure().savefig(tmp_path / "a.png")
    assert "Step 2 of 3" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    with Image.open(tmp_path / "a.png") as png:
        assert png.width == 2 * stepper.figure().scene.width


def test_only_a_long_export_reports_progress(tmp_path, monkeypatch, capsys):
    stepper = vt.steps(counted(3))
    monkeypatch.setattr(export, "_QUIET_SECONDS", 1e6)
    stepper.save(tmp_path / "a.html")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(export, "_QUIET_SECONDS", 0)
    stepper.save(tmp_path / "a.html")
    assert capsys.readouterr().err.endswith("a.html: step 3 of 3\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.txt", "must end in .html"),
        ("missing/a.gif", "no folder"),
        ("a.gif", "limit of 2 exported"),
    ],
)
def test_a_refused_export_writes_nothing(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(vt.limits, "exported_steps", 2)
    with pytest.raises(vt.VectutorError, match=message):
        vt.steps(counted(3)).save(tmp_path / name)
    assert not list(tmp_path.iterdir())
