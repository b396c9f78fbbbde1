import base64
import io
import itertools
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import vectutor as vt
from tests.drawing.looking import cells, labels, lanes_that_look, marks, words
from vectutor import neon, vector, x86
from vectutor.drawing.figures import draw_values
from vectutor.drawing.layout.scene import Cell, ems
from vectutor.drawing.layout.value_figure import Section


def png_of(thing):
    data, metadata = thing._repr_mimebundle_()
    return Image.open(io.BytesIO(base64.b64decode(data["image/png"]))), data, metadata["image/png"]


def test_a_step_shows_the_users_names_and_one_sentence():
    left, right = vt.vec([1, 2]), vt.vec([3, 4])
    total = left + right
    figure = vt.draw(total)
    assert isinstance(figure, Figure)
    assert [text.get_text() for text in figure.texts[:2]] == [
        "total = left + right",
        "Add, lane by lane.",
    ]


def test_draw_names_values_after_its_arguments():
    (low,) = [x + 1 for x in [vt.vec([1, 2], name="a")]]
    assert labels(vt.draw(low), "low") == ["2", "3"]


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


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("values", ["255", "1"]),
        ("origins", ["a1", "a0"]),
        ("hex", ["ff", "01"]),
        ("bits", ["11111111", "00000001"]),
    ],
)
def test_labels(kind, wanted):
    a = vt.vec([1, 255], "u8")
    r = a[::-1]
    assert labels(vt.draw(r, labels=kind), "r") == wanted


def test_undefined_lanes_are_drawn_as_undefined():
    r = x86._mm256_castps128_ps256(vt.vec(range(4), "f32"))
    assert lanes_that_look("undefined", vt.draw(r), "r") == [4, 5, 6, 7]
    assert labels(vt.draw(r), "r")[4:] == ["?"] * 4


def test_a_huge_buffer_shows_only_the_parts_touched():
    big = vt.buffer(np.arange(1_000_000, dtype=np.int32))
    figure = vt.draw(x86._mm_i32gather_epi32(big, vt.vec([5, 999_999, 40_000, 40_002]), 4))
    assert lanes_that_look("plain", figure, "big") == [5, 40_000, 40_002, 999_999]
    assert len(cells(figure, "big")) <= 24
    assert "and 999,744 more" in words(vt.draw(big))


def hard_cases():
    wide = vt.vec(range(100, 164), "u8")
    long = vt.vec(np.random.default_rng(0).normal(size=16) * 1e-300, "f64")
    big = vt.vec([-(2**63), 2**63 - 1] * 8, "i64")
    matrix = vt.vec(np.arange(256).reshape(16, 16) / 7, "f32")
    most = vt.vec(np.arange(vt.limits.lanes, dtype=np.int32))
    yield x86._mm512_unpacklo_epi8(wide, wide)
    yield x86._mm512_shuffle_epi8(wide, wide)
    yield neon.vld4q_u8(vt.buffer(range(100, 164), "u8"))
    yield vector.shuffle(long, long, list(range(0, 32, 2)))
    yield big + big
    yield vector.transpose(matrix, [1, 0])
    yield vector.reduction("add", long)
    yield most + most
    yield x86._mm_set_epi8(*range(16))


@pytest.mark.parametrize("kind", ["values", "origins", "hex"])
def test_hard_cases_stay_legible(kind):
    for thing in hard_cases():
        figure = vt.draw(thing, labels=kind)
        placed = [(x + c.x, y + c.y, c) for x, y, c in marks(figure, Cell)]
        assert figure.scene.width < 1200
        for x, y, cell in placed:
            assert 0 <= x <= figure.scene.width - cell.width
            assert 0 <= y <= figure.scene.height - cell.height
            for text in cell.texts:
                room = cell.height if text.turned else cell.width
                assert text.size >= 7.5 and ems(text.text) * text.size <= room
                assert text.text.strip("…")
        for (x, y, cell), (next_x, next_y, _) in itertools.pairwise(
            sorted(placed, key=lambda p: p[1::-1])
        ):
            assert y != next_y or x + cell.width <= next_x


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


def test_a_sheet_brings_the_first_wrong_lane_into_view():
    out = vt.buffer(range(1000), "i32")
    figure = draw_values([Section("yours", [out], wrong={out: [700]})], title="Different")
    assert [i for i, cell in cells(figure, "out").items() if cell.lane.wrong] == [700]
    assert words(figure)[:2] == ["Different", "yours"]


@pytest.mark.parametrize(
    ("things", "options", "message"),
    [
        ((), {}, "got nothing"),
        ((None,), {}, "A store returns None"),
        ((print,), {}, "vt.program"),
        ((np.arange(3),), {}, "got ndarray"),
        ((vt.vec([1]) + 1,), {"step": 2}, "no step 2. The steps here are 1 to 1"),
        ((vt.vec([1]),), {"labels": "origin"}, "Did you mean origins"),
        ((vt.vec([1]),), {"label": "hex"}, "Did you mean labels"),
    ],
)
@pytest.mark.parametrize("show", [vt.draw, vt.steps])
def test_bad_input_is_explained(show, things, options, message):
    with pytest.raises(vt.VectutorError, match=message):
        show(*things, **options)


def test_a_float_mask_reads_as_ones_and_a_signed_operand_stays_signed():
    a = vt.vec([1, 2, 3, 4], "f32")
    assert ">ones<" in vt.steps(vt.x86._mm_cmpeq_ps(a, a)).frame
    assert ">-7<" in vt.steps(vt.neon.vclz_s8(vt.vec([-7] * 8, "i8"))).frame
