"""Every kind of picture can be read, and keeps within its room."""

import itertools

import numpy as np
import pytest

import vectutor as vt
from tests.drawing.legibility import faults
from tests.drawing.traces import transposed
from tests.lowering.programs import chain, indexed, transpose
from tests.marks import slow_except
from tests.search.shapes import names_of_every_shape
from vectutor import neon, vector, x86
from vectutor.drawing.analysis.checked_rewrite import CheckedRewrite
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.before_after import RewritePages, before_and_after
from vectutor.drawing.layout.lowering_stages import lowering_stages
from vectutor.drawing.layout.scene import Cell, Text
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.layout.style import LABELS, SIDES, Room, Style
from vectutor.drawing.layout.verdict_figure import verdict_scene
from vectutor.search.intrinsic_examples import example_of

ROOMS = [Room(), Room(600, 400), Room(1200, 900)]
STYLES = [Style(*each) for each in itertools.product(LABELS, SIDES, ROOMS)]
UNDER_TWO_ROWS = Room(830, 500)  # of controls, as a lowering has
PARTS = 16

C_LOOP = """
void warm(unsigned char *pixels, int n) {
    for (int i = 0; i < n; i += 48) {
        uint8x16x3_t channels = vld3q_u8(pixels + i);
        uint8x16_t red = channels.val[0];
        uint8x16_t blue = channels.val[2];
        channels.val[0] = vqaddq_u8(red, vdupq_n_u8(20));
        channels.val[2] = vshrq_n_u8(blue, 1);
        vst3q_u8(pixels + i, channels);
    }
}
"""


def pages_of(thing, style):
    return StepPages(LaneColours(Timeline.of(thing)), style)


def every_page(pages):
    return [pages.page(number) for number in range(1, len(pages.timeline.steps) + 1)]


def assert_legible(scene, style):
    assert list(faults(scene, style.room.width)) == [], (style, scene.description[:80])


def words(scene):
    return [mark.text for _, _, mark in scene.walk() if isinstance(mark, Text)]


def lanes(scene):
    return [mark.lane for _, _, mark in scene.walk() if isinstance(mark, Cell)]


def transposed_8x8():
    rows = [vt.vec(range(8 * i, 8 * i + 8), "f32", name) for i, name in enumerate("abcdefgh")]
    pairs = x86._mm256_unpacklo_ps, x86._mm256_unpackhi_ps
    t = [unpack(rows[i], rows[i + 1]) for i in range(0, 8, 2) for unpack in pairs]
    u = [x86._mm256_shuffle_ps(t[i], t[i + 2], how) for i in (0, 1, 4, 5) for how in (0x44, 0xEE)]
    return [x86._mm256_permute2f128_ps(u[i], u[i + 4], how) for how in (32, 49) for i in range(4)]


def warmed():
    pixels = vt.buffer(range(100, 148), "u8", fields="RGB")
    r, g, b = neon.vld3q_u8(pixels)
    neon.vst3q_u8(pixels, (r, g, neon.vshrq_n_u8(b, 1)))
    return pixels


def hard_cases():
    random = np.random.default_rng(0)
    wide = vt.vec(range(100, 164), "u8")
    long = vt.vec(random.normal(size=16) * 1e-300, "f64")
    big = vt.vec([-(2**63), 2**63 - 1] * 8, "i64")
    matrix = vt.vec(np.arange(256).reshape(16, 16) / 7, "f32")
    most = vt.vec(np.arange(vt.limits.lanes, dtype=np.int32))
    far = vt.buffer(np.arange(1_000_000, dtype=np.int32))
    a_name_that_goes_on_and_on = vt.vec(range(8), "i32")
    yield x86._mm512_unpacklo_epi8(wide, wide)
    yield x86._mm512_shuffle_epi8(wide, wide)
    yield vector.shuffle(wide, wide, random.permutation(128)[:64].tolist())
    yield neon.vld4q_u8(vt.buffer(range(100, 164), "u8"))
    yield vector.shuffle(long, long, list(range(0, 32, 2)))
    yield big + big
    yield vector.transpose(matrix, [1, 0])
    yield vector.reduction("add", long)
    yield vector.reduction("add", vt.vec(range(900, 908), "i32"), order="sequential")
    yield most + most
    yield x86._mm_set_epi8(*range(16))
    yield x86._mm512_i32gather_epi32(vt.vec(random.integers(0, 10**6, 16), "i32"), far, 4)
    yield x86._mm256_hadd_epi32(a_name_that_goes_on_and_on, a_name_that_goes_on_and_on)
    yield warmed()
    with pytest.raises(vt.VectutorError) as caught:
        neon.vld4q_s32(far + 999_990)
    yield caught.value


def lowerings():
    yield vt.lower(transpose((8, 8), (1, 0)), "transpose-avx2")
    yield vt.lower(transpose((2, 3), (1, 0)), "transpose-eltwise")
    yield vt.lower(transpose((2, 2), (1, 0)), lambda op: op.v)  # wrong, so it has a counterexample
    yield vt.lower(indexed("gather", 3), "gather-widen")
    yield vt.lower(indexed("gather", 3), "gather-scalarize")
    yield vt.lower(chain(4, "i32"), "fold-reductions")


@pytest.mark.parametrize("part", slow_except([0], range(PARTS)))
def test_instructions_of_every_width(part):
    names = names_of_every_shape()[part::PARTS]
    for name, style in zip(names, itertools.cycle([*STYLES, Style()])):
        if outcome := example_of(name).run()[1]:
            assert_legible(pages_of(outcome, style).page(1), style)


@pytest.mark.parametrize("style", slow_except([Style()], STYLES), ids=str)
def test_hard_cases(style):
    for thing in hard_cases():
        pages = pages_of(thing, style)
        for scene in pages.page(0), *every_page(pages), pages.alone(1):
            assert_legible(scene, style)


@pytest.mark.parametrize("style", slow_except([Style()], STYLES[::5] + STYLES[1:3]), ids=str)
def test_lowerings_and_verdicts(style):
    for lowering in (every := list(lowerings())):
        checked = CheckedRewrite.of(lowering, 0)
        assert_legible(before_and_after(checked, style), style)
        assert_legible(verdict_scene(checked.verdict, style), style)
        for side in 0, 1:
            pages = RewritePages(checked, side, style, None)
            for scene in *every_page(pages)[::3], pages.alone(len(pages.timeline.steps)):
                assert_legible(scene, style)
    four = vt.vec([1, 2, 3, 4], "f32", "v")
    sums = [
        vt.program(lambda v, o=o: vector.reduction("add", v, order=o), four)
        for o in ("sequential", "pairs")
    ]
    reordered = vt.compare(*sums)
    assert reordered.trees
    assert_legible(verdict_scene(reordered, style), style)
    assert_legible(lowering_stages(every, style), style)


@pytest.mark.parametrize("room", ROOMS, ids=str)
@pytest.mark.parametrize("labels", ["values", "origins"])
@pytest.mark.parametrize("make", [transposed, transposed_8x8, warmed])
def test_a_steppers_pages_fit_and_keep_their_size(make, labels, room):
    style = Style(labels, room=room)
    scenes = every_page(pages_of(make(), style))
    for scene in scenes:
        assert_legible(scene, style)
    if make is not warmed or room.width >= 830:  # 48 bytes then take four lines of wires
        assert len({scene.height for scene in scenes}) == 1
        assert scenes[0].height <= room.height


@pytest.mark.parametrize("room", ROOMS, ids=str)
def test_a_transposes_eight_live_rows_stand_as_one_matrix(room):
    scene = pages_of(transposed_8x8(), Style("origins", room=room)).page(24)
    live = [(x + m.x, y + m.y, m) for x, y, m in scene.walk() if isinstance(m, Cell)]
    live = sorted((y, x, cell.texts[0].text) for x, y, cell in live if not cell.lane.id)
    assert [text for *_, text in live] == [f"{row}{i}" for i in range(8) for row in "abcdefgh"]


def test_a_source_listing_gives_way_and_keeps_the_running_line():
    trace = vt.read_c(C_LOOP).run(vt.buffer(range(100, 148), "u8"), 48)
    low, tall = (pages_of(trace, Style(room=room)).page(1) for room in (Room(), Room(830, 900)))
    assert low.height <= 540 and len(lanes(low)) >= 96
    for scene, shows_the_first_line in (low, False), (tall, True):
        assert any("= vld3q_u8(pixels + i);" in line for line in words(scene))
        assert any("void warm" in line for line in words(scene)) == shows_the_first_line


def test_live_registers_that_are_left_out_are_counted():
    rows = [vt.vec(range(20, 36), "f32", name=f"row{i}") for i in range(16)]
    sums = [row * row for row in rows]
    scene = pages_of(sums, Style()).page(16)
    shown = sum(not lane.id for lane in lanes(scene)) // 16
    assert 0 < shown < 16 and f"live registers (and {16 - shown} more)" in words(scene)
    assert sum(not lane.id for lane in lanes(pages_of(sums, STYLES[2]).page(16))) == 256


def test_a_lowerings_pages_fit_with_both_listings_and_the_verdict():
    for lowering in lowerings():
        checked = CheckedRewrite.of(lowering, 0)
        for side in 0, 1:
            pages = RewritePages(checked, side, Style(room=UNDER_TWO_ROWS), None)
            for scene in every_page(pages):
                assert scene.height <= UNDER_TWO_ROWS.height, scene.description
                assert {"▶", checked.judgement[0]} <= set(words(scene))
                assert any(lane.wrong for lane in lanes(scene)) == (
                    checked.judgement[0] == "different"
                )


def test_a_taller_room_shows_more_of_a_listing():
    checked = CheckedRewrite.of(next(lowerings()), 0)
    low, tall = (
        words(RewritePages(checked, 1, Style(room=room), None).page(20)).count("+")
        for room in (UNDER_TWO_ROWS, Room(830, 900))
    )
    assert 3 <= low < 10 < tall


@pytest.mark.parametrize("room", [Room(0, 0), Room(320, 200), Room(5000, 50)], ids=str)
def test_a_room_too_small_still_gets_the_step(room):
    style = Style(room=room)
    for thing in hard_cases():
        assert lanes(pages_of(thing, style).page(1))
    for lowering in lowerings():
        assert lanes(RewritePages(CheckedRewrite.of(lowering, 0), 0, style, None).page(1))


def test_wires_from_scalars_are_given_up_before_the_height_is():
    assert pages_of(x86._mm256_setr_epi8(*range(-116, -84)), Style()).page(1).height <= 540


@pytest.mark.parametrize(("element", "start"), [("i64", -(2**63)), ("f64", -1.2345678901234567e-5)])
def test_64_bit_lanes_that_differ_in_the_last_place_read_differently(element, start):
    after = start + 1 if element == "i64" else np.nextafter(start, 0)
    scene = vt.draw(vt.vec([start, after] * 4, element)).scene
    labels = [mark.texts[0].text for _, _, mark in scene.walk() if isinstance(mark, Cell)]
    assert [type(start)(label) for label in labels] == [start, after] * 4


@pytest.mark.parametrize(("fold", "cells"), [(True, 48), (False, 192)])
def test_64_bytes_are_added_within_the_height_and_keep_their_wires(fold, cells):
    a, style = vt.vec(range(-128, -64), "i8"), Style(fold=fold)
    page = pages_of(x86._mm512_add_epi8(a, a), style).page(1)
    assert_legible(page, style)
    assert page.height <= 540 and len(lanes(page)) == cells
    assert words(page).count("+") == cells // 3
