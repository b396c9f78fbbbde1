"""On a projector of 1280 × 720, and in the dark theme."""

import io

import pytest
from PIL import Image

from tests.browser.jupyterlab import SHOWN
from tests.read.c.test_optimised import SUM

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.slow]

START = """
import vectutor as vt
from vectutor import neon, vector
from vectutor.course import show

p = vt.program(lambda m: vector.transpose(m, [1, 0]), vt.vec([range(8)] * 8, "f32"))
v = vt.vec([1, 2, 3, 4])
"""
STEPPERS = [
    'vt.steps(neon.vld3q_u8(vt.buffer(range(48), "u8", fields="RGB")))',
    'vt.steps(vt.lower(p, "transpose-avx2"))',
    f"%%lanes c -O2 -ffast-math\n{SUM}",
]
# Whether the smallest label has so many pixels, and all from the top to the picture's end fits.
IS_LEGIBLE = f"""([stepper, pixels]) => {{
    const picture = stepper.querySelector("{SHOWN}");
    const texts = [...picture.querySelectorAll("text")];
    const sizes = texts.map((text) => text.getAttribute("font-size"));
    const [outer, inner] = [stepper, picture].map((each) => each.getBoundingClientRect());
    const screen = stepper.closest(".jp-WindowedPanel-outer").clientHeight;
    const smallest = Math.min(...sizes) * inner.width / picture.viewBox.baseVal.width;
    const fits = inner.right <= outer.right && inner.bottom - outer.top <= screen;
    return smallest > pixels - 0.05 && fits;
}}"""


def test_controls_and_picture_fit_the_screen_and_grow_in_presentation_mode(lab):
    notebook = lab.open([START, *STEPPERS, "v"], size=(1280, 720))
    page, still = notebook.page, notebook.cell(4).locator("img")

    def check(pixels):
        for index in range(1, 4):
            expect(notebook.cell(index).locator(SHOWN)).to_be_attached()
            stepper = notebook.cell(index).locator(".vt-stepper").element_handle()
            page.wait_for_function(IS_LEGIBLE, arg=[stepper, pixels])

    page.evaluate("jupyterapp.shell.expandLeft()")
    check(10)
    width = still.bounding_box()["width"]
    page.evaluate("jupyterapp.shell.collapseLeft()")
    notebook.command("application:toggle-presentation-mode")
    check(10 * 17 / 14)
    assert still.bounding_box()["width"] == pytest.approx(width * 17 / 14, abs=1)


def test_in_the_dark_theme_a_still_is_dark_and_an_image_keeps_its_pixels(lab):
    def colour(index, x, y):
        shot = notebook.cell(index).locator("img").screenshot()
        image = Image.open(io.BytesIO(shot)).convert("L")
        return image.getpixel((int(x * image.width), int(y * image.height)))

    cells = ["v", "show.control(lambda n: v + n, n=[1])", "show.images(white=[[255]])"]
    notebook = lab.open([START, *cells], theme="dark")
    assert [colour(index, 0.01, 0.02) for index in (1, 2, 3)] == pytest.approx([17] * 3, abs=2)
    assert colour(3, 0.5, 0.5) == 255
