from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

import vectutor as vt
from tests.drawing.looking import marks, png_of, words
from vectutor.drawing.layout.scene import Cell


def test_a_value_displays_as_a_sharp_picture_with_its_lanes_as_text():
    a = vt.vec([1.5, np.nan], "f32")
    image, data, metadata = png_of(a)
    assert data["text/plain"] == metadata["alt"] == "a: 2 × f32 = [1.5, nan]"
    assert image.width == 2 * metadata["width"]
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_cells_are_painted_where_the_scene_puts_them():
    figure = vt.draw(vt.vec([1, 2, 3], "u8", "v", fields="RGB"))
    image = figure.image().convert("RGB")
    colours = [
        image.getpixel((2 * (x + c.x + 4), 2 * (y + c.y + 5))) for x, y, c in marks(figure, Cell)
    ]
    assert [int(np.argmax(colour)) for colour in colours] == [0, 1, 2]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [r"$\frac$", '<b a="&">', "名前", "a\nb"])
def test_names_are_text(name):
    with vt.stage(name):
        r = vt.vec([1, 2], name=name, fields=[name])[::-1]
    assert name.replace("\n", " ") in words(vt.draw(r))
    png_of(vt.draw(r))
    tags = {element.tag for element in ElementTree.fromstring(vt.steps(r).frame).iter()}
    assert tags <= {"svg", "g", "text", "rect", "path", "polygon"}


def test_matplotlib_settings_are_neither_changed_nor_heeded():
    r = vt.vec([1, 2], name="a") + 1
    before, usual = dict(matplotlib.rcParams), vt.draw(r).image().tobytes()
    assert dict(matplotlib.rcParams) == before
    theirs = {"font.family": "serif", "font.size": 30, "text.usetex": True, "text.color": "red"}
    with matplotlib.rc_context({**theirs, "figure.facecolor": "black", "figure.dpi": 30}):
        assert vt.draw(r).image().tobytes() == usual


def test_a_tight_crop_keeps_the_whole_picture(tmp_path):
    """pyplot's inline backend, once a notebook has loaded it, saves every Figure in this way."""
    figure = vt.draw(vt.vec(range(16), name="a"))
    figure.savefig(tmp_path / "a.png", bbox_inches="tight", pad_inches=0)
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == figure.image().size
