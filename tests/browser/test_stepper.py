import runpy

import pytest

import vectutor as vt
from tests.browser.jupyterlab import HANDLE, SHOWN

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

KERNEL = """
import vectutor as vt
from vectutor import x86

a, b = vt.vec(range(4), "f32"), vt.vec(range(4, 8), "f32")
for trip in range(20):
    with vt.stage(f"trip {trip}"):
        a, b = x86._mm_unpacklo_ps(a, b), x86._mm_unpackhi_ps(a, b)
"""


def lit(picture):
    """What the lit lanes hold."""
    return picture.locator(".vt-lane.lit text:first-of-type")


def check_stepping_and_hover(page, stepper, slider):
    picture = stepper.locator(SHOWN)
    expect(picture).to_have_attribute("data-step", "1")
    assert picture.get_attribute("aria-label").startswith("Step 1 of 40: a = _mm_unpacklo_ps(a, b)")
    height = stepper.bounding_box()["height"]

    five = picture.locator(".vt-lane[data-tip^='b[1] = 5']").first
    five.hover()
    expect(lit(picture)).to_have_text(["5"] * 4)  # operand and result, and both again as live
    expect(picture.locator(".vt-wire.lit")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(lit(picture)).to_have_count(0)

    five.click()  # which pins the lane, and gives the slider the keys
    page.mouse.move(0, 0)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(picture).to_have_attribute("data-step", "3")
    assert set(lit(picture).all_text_contents()) == {"5"}
    picture.click(position={"x": 3, "y": 3})
    expect(lit(picture)).to_have_count(0)

    stepper.locator(".vt-previous").click()
    expect(picture).to_have_attribute("data-step", "2")
    stepper.locator("select").first.select_option(label="trip 7")
    expect(picture).to_have_attribute("data-step", "15")
    stepper.locator(slider).press("End")
    expect(picture).to_have_attribute("data-step", "40")
    assert stepper.bounding_box()["height"] == height


def test_the_stepper_in_jupyterlab(lab):
    notebook = lab.open([KERNEL, "stepper = vt.steps(a, b)\nstepper"])
    page, stepper = notebook.page, notebook.steppers()
    picture = stepper.locator(SHOWN)
    check_stepping_and_hover(page, stepper, HANDLE)

    stepper.get_by_label("labels").select_option("hex")
    expect(picture).to_contain_text("40e00000")  # 7.0
    stepper.locator(".widget-play button").first.click()  # at the last step, so it starts again
    expect(picture).to_contain_text("Step 3 of 40")
    stepper.locator(".widget-play button").first.click()

    notebook.evaluate("stepper.show(a + b, step=-1)")
    expect(picture).to_contain_text("Step 41 of 41")
    notebook.evaluate("stepper.show(vt.vec([1, 2]) + 1 + 2 + 3)")
    expect(picture).to_contain_text("of 3")
    assert notebook.evaluate("print(stepper.slider.value)") == "1"
    expect(picture).to_contain_text("Step 1 of 3")
    assert not notebook.script_errors


@pytest.mark.slow
def test_the_dark_theme_and_a_fast_drag(lab):
    notebook = lab.open([KERNEL, "vt.steps(a, b)"], theme="dark")
    page, picture = notebook.page, notebook.steppers().locator(SHOWN)
    expect(picture).to_have_css("background-color", "rgb(17, 17, 17)")
    expect(picture.locator("text.bold").first).to_have_css("fill", "rgb(255, 255, 255)")

    notebook.steppers().locator(HANDLE).hover()
    box = notebook.steppers().locator(HANDLE).bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"], steps=40)
    page.mouse.up()
    expect(picture).to_have_attribute("data-step", "40")


def test_a_saved_page_needs_no_kernel_and_no_network(page, tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    names = runpy.run_path(str(tmp_path / "kernel.py"))
    vt.steps(names["a"], names["b"]).save(tmp_path / "steps.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "steps.html").as_uri())
    check_stepping_and_hover(page, page.locator(".vt-stepper"), "input.vt-slider")
    assert requests == [page.url]

    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_saved_page_opens_on_the_step_on_show(page, tmp_path):
    vt.steps(vt.vec([1, 2]) + 1 + 2 + 3, step=2).save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    expect(page.locator(SHOWN)).to_contain_text("Step 2 of 3")
    expect(page.locator("input.vt-slider")).to_have_value("2")


def test_names_in_a_saved_page_stay_text(page, tmp_path):
    name = '<img src="a">$x'
    with vt.stage(name):
        v = vt.vec([1, 2], name=name) + 1
    vt.steps(v).save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    expect(page.locator(SHOWN)).to_contain_text(f"v = {name} + 1")
    assert page.locator("img").count() == 0
