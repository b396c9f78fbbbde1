import re

import vectutor as vt
from tests.drawing.looking import cells, words
from tests.drawing.traces import counted, transposed
from vectutor import x86
from vectutor.drawing.layout.step_page import StepPages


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


def test_frames_are_drawn_on_demand(monkeypatch):
    drawn, page = [], StepPages.page
    monkeypatch.setattr(StepPages, "page", lambda self, n: drawn.append(n) or page(self, n))
    stepper = vt.steps(counted(3000))
    stepper.slider.value = 3000
    assert "[3000, 3000]" in stepper.frame
    assert drawn == [1, 3000]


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


def test_the_control_for_lane_0_redraws_from_the_other_side():
    stepper = vt.steps(transposed())
    from_the_left = stepper.frame
    stepper.lane0.value = "right"
    assert stepper.frame != from_the_left
    t0 = cells(stepper.figure(), "t0")
    assert t0[0].x > t0[3].x
