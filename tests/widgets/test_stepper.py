import re

import pytest
from PIL import Image

import vectutor as vt
from tests.drawing.looking import words
from vectutor import x86
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.render import export
from vectutor.widgets.stepper import CACHED_FRAMES


def transposed():
    a, b, c, d = (vt.vec(range(4 * i, 4 * i + 4), "f32", name) for i, name in enumerate("abcd"))
    with vt.stage("unpack"):
        t0, t1 = x86._mm_unpacklo_ps(a, b), x86._mm_unpackhi_ps(a, b)
        t2, t3 = x86._mm_unpacklo_ps(c, d), x86._mm_unpackhi_ps(c, d)
    with vt.stage("join"):
        w, x = x86._mm_movelh_ps(t0, t2), x86._mm_movehl_ps(t2, t0)
        y, z = x86._mm_movelh_ps(t1, t3), x86._mm_movehl_ps(t3, t1)
    return w, x, y, z


def counted(steps):
    v = vt.vec([0, 0], name="start")
    for _ in range(steps):
        v = v + 1
    return v


def test_it_opens_on_the_first_step_and_every_control_moves_it():
    stepper = vt.steps(*transposed())
    assert "t0 = _mm_unpacklo_ps(a, b)" in stepper.frame
    stepper.previous.click()
    stepper.next.click()
    assert "Step 2 of 8" in stepper.frame
    stepper.group.label = "join"
    assert "w = _mm_movelh_ps(t0, t2)" in stepper.frame
    stepper.previous.click()
    assert (stepper.slider.value, stepper.group.label) == (4, "unpack")
    stepper.labels.value = "hex"
    assert ">41200000<" in stepper.frame  # 10.0


def test_with_no_kernel_it_is_a_picture_and_its_results():
    data, _ = vt.steps(transposed())._repr_mimebundle_()
    assert set(data) == {"application/vnd.jupyter.widget-view+json", "image/png", "text/plain"}
    assert data["text/plain"].splitlines()[::4] == ["8 steps", "z: 4 × f32 = [3, 7, 11, 15]"]


def test_live_registers_are_those_still_needed():
    def live(step):
        shown = words(vt.draw(transposed(), step=step))
        return shown[shown.index("live registers") + 1 :]

    assert live(2) == ["c", "d", "t0", "t1"]
    assert live(8) == ["w", "x", "y", "z"]


def test_every_step_has_the_same_size():
    px = vt.buffer(range(32), "f32")
    v = x86._mm256_loadu_ps(px)
    x86._mm256_storeu_ps(px + 8, x86._mm256_unpacklo_ps(v, v * v))
    stepper, sizes = vt.steps(px), set()
    for number in range(1, 5):
        stepper.slider.value = number
        sizes.add(re.search(r'viewBox="(.*?)"', stepper.frame)[1])
    assert len(sizes) == 1


def test_the_trace_can_be_swapped():
    stepper = vt.steps(transposed(), step=-1)
    stepper.show(counted(2))
    assert (stepper.slider.value, stepper.slider.max) == (1, 2)
    assert "v = start + 1" in stepper.frame
    stepper.show(vt.vec([5], name="alone"))
    assert "alone" in stepper.frame and stepper.slider.disabled


def test_frames_are_drawn_on_demand_and_only_a_few_are_kept(monkeypatch):
    drawn, page = [], StepPages.page
    monkeypatch.setattr(StepPages, "page", lambda self, n: drawn.append(n) or page(self, n))
    stepper = vt.steps(counted(3000))
    assert drawn == [1, 2, 3]
    stepper.slider.value = 3000
    assert "[3000, 3000]" in stepper.frame
    for number in (*range(10, 10 + CACHED_FRAMES), 1):
        stepper.slider.value = number
    assert drawn.count(1) == 2


def test_pasted_code_shows_its_line_names_and_iterations():
    source = """func.func @f(%v: vector<4xi32>) -> vector<4xi32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %v) -> vector<4xi32> {
        %twice = arith.addi %x, %x : vector<4xi32>
        scf.yield %twice : vector<4xi32>
      }
      return %r : vector<4xi32>
    }"""
    stepper = vt.steps(vt.read_mlir(source))
    assert [name for name, _ in stepper.group.options] == [f"iteration {i}" for i in range(3)]
    assert stepper.slider.max == 3
    shown = words(stepper.figure())
    assert shown[shown.index("▶") + 1] == "6"
    assert "%twice" in shown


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
