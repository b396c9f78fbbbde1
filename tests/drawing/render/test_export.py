import io
import re

import pytest
from PIL import Image

import vectutor as vt
from tests.disk import nearly_full_disk
from tests.drawing.traces import counted
from vectutor.drawing.render import progress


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
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1e6)
    stepper.save(tmp_path / "a.html")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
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


@pytest.fixture(scope="module")
def savers():
    p = vt.program(lambda m: vt.vector.transpose(m, [1, 0]), vt.vec([[1, 2], [3, 4]]))
    return {
        "stepper": vt.steps(counted(1)).save,
        "lowering": vt.steps(vt.lower(p, "transpose-flat")).save,
        "explorer": vt.explore("vadd_s32").save,
        "figure": vt.draw(counted(1)).savefig,
    }


@pytest.mark.parametrize(
    ("saver", "suffix"),
    [
        *(("stepper", suffix) for suffix in ("html", "gif", "pdf", "svg", "png")),
        ("lowering", "html"),
        ("explorer", "png"),
        ("figure", "pdf"),
    ],
)
def test_a_full_disk_leaves_the_earlier_file(savers, tmp_path, saver, suffix):
    path = tmp_path / f"a.{suffix}"
    path.write_text("earlier")
    with pytest.raises(vt.VectutorError, match=r"Cannot write .*a\."), nearly_full_disk():
        savers[saver](path)
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "earlier"


@pytest.mark.parametrize("saver", ["stepper", "lowering", "explorer", "figure"])
def test_what_is_no_place_for_a_file_is_named(savers, tmp_path, saver):
    (tmp_path / "a.png").mkdir()
    for path, cause in [
        (tmp_path, "is a folder"),
        (tmp_path / "a.png", "is a folder"),
        (tmp_path / "a.doc", "must end in|no format 'doc'"),
        (tmp_path / f"{'a' * 300}.png", "too long"),
        ("a\0.png", "null"),
        (None, "a string or a path for .*, and got None"),
    ]:
        with pytest.raises(vt.VectutorError, match=cause):
            savers[saver](path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_only_savefig_takes_a_stream(savers):
    stream = io.BytesIO()
    with pytest.raises(vt.VectutorError, match="a path for path, and got a BytesIO"):
        savers["stepper"](stream)
    savers["figure"](stream, format="png")
    assert stream.getvalue().startswith(b"\x89PNG")


def test_savefig_finds_the_format_as_matplotlib_does(savers, tmp_path):
    savers["figure"](tmp_path / "bare")
    savers["figure"](tmp_path / "named", format="pdf")
    savers["figure"](fname=str(tmp_path / "upper.PDF"))
    starts = {path.name: path.read_bytes()[1:4] for path in tmp_path.iterdir()}
    assert starts == {"bare.png": b"PNG", "named": b"PDF", "upper.PDF": b"PDF"}


def test_a_stepper_is_not_saved_over_its_source(tmp_path):
    text = "func.func @f(%a: i32) -> i32 { return %a : i32 }"
    (tmp_path / "f.mlir").write_text(text)
    (tmp_path / "f.html").symlink_to("f.mlir")
    with pytest.raises(vt.VectutorError, match=r"replace the input .*f\.mlir"):
        vt.steps(vt.read_mlir(tmp_path / "f.mlir")).save(tmp_path / "f.html")
    assert (tmp_path / "f.mlir").read_text() == text
