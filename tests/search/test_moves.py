"""The record of moves is what the intrinsics do today, and a new one needs no record."""

import gzip
import json
import random

import numpy as np
import pytest

import vectutor as vt
from tests.differential.compilers import run
from tests.search.shuffles import Shuffle
from tools.moves import searched
from vectutor.core.moves import lookup, move
from vectutor.isa.neon import NEON
from vectutor.isa.neon.forms import forms
from vectutor.search.shuffles.probing import derive
from vectutor.search.shuffles.programs import solve
from vectutor.search.shuffles.routes import Router
from vectutor.search.shuffles.targets import RECORD, TARGETS, moves_of

RECORDED = json.loads(gzip.decompress(RECORD.read_bytes()))
ADVICE = "Run `python -m tools.moves`."


def test_the_record_has_every_name():
    assert [*RECORDED["names"]] == [*searched()], ADVICE


@pytest.mark.slow
def test_a_name_of_each_family_gives_what_is_recorded():
    for intrinsic in {id(each.family): each for each in searched().values()}.values():
        recorded = [RECORDED["moves"][number] for number in RECORDED["names"][intrinsic.name]]
        assert json.loads(json.dumps(derive(intrinsic))) == recorded, f"{intrinsic}: {ADVICE}"


@pytest.mark.parametrize("target", ["neon", "avx512"])
def test_each_intrinsic_goes_where_its_move_says(target):
    """With settings that probing need not have tried."""
    chance = random.Random(0)
    for each, intrinsics in moves_of(TARGETS[target]).items():
        for intrinsic in intrinsics if not (each.order or each.zeros) else ():
            rows = {shift: chance.randrange(len(each.routes)) for shift in sorted({*each.shifts})}
            immediates = sum(np.array(each.immediates[r], int) << s for s, r in rows.items())
            picks = chance.choices(range(len(each.routes[0])), k=each.result.size // each.cell)
            constants = {
                place: np.array([each.lanes[pick][i] or 0 for pick in picks])
                for i, place in enumerate(each.controls)
            }
            route = Router(intrinsic, each.controls).route(tuple(immediates.tolist()), constants)
            places = enumerate(each.shifts)
            expected = [each.routes[rows[s], picks[i // each.cell], i] for i, s in places]
            assert route.tolist() == expected[: len(route)], f"{intrinsic}: {ADVICE}"


@pytest.mark.parametrize(
    ("target", "has", "lacks"),
    [
        ("neon", "vqtbl2q_u8 vbslq_u8 vsriq_n_u32 vmovn_u16 vorrq_u8", "veor3q_u8 vshrq_n_s32"),
        (
            "sse4",
            "_mm_blendv_ps _mm_andnot_si128 _mm_packus_epi16",
            "_mm_permute_ps _mm_sllv_epi32",
        ),
        ("avx2", "_mm_blend_epi32 _mm256_cvtepu8_epi16", "_mm256_insert_epi8 _mm_rol_epi32"),
        ("avx512", "_mm512_maskz_expand_ps _mm_rol_epi32", "_mm512_permutexvar_epi8"),
    ],
)
def test_what_each_target_moves_bytes_with(target, has, lacks):
    names = {each.name for own in moves_of(TARGETS[target]).values() for each in own}
    assert names >= {*has.split()} and names.isdisjoint(lacks.split())


@pytest.fixture
def neon_family(monkeypatch):
    monkeypatch.setattr(NEON, "intrinsics", dict(NEON.intrinsics))
    return NEON.family


def test_a_new_instruction_is_found_with_no_new_code(neon_family):
    goal = Shuffle("u16", 8, 1, (5, 4, 7, 6, 1, 0, 3, 2)).program()
    assert vt.find(goal, target="neon").count == 2

    @neon_family("{V} vflip{q}_{t}({V} a, 0..7 n)", "flip", forms("u16", 128), kind="shuffle")
    def flip(a, n):
        return move(lambda ids: ids ^ n, a)

    found = vt.find(goal, target="neon")
    assert "vflipq_u16(a, 5)" in repr(found.program) and found.count == 1


def test_so_is_one_that_takes_a_constant(neon_family):
    @neon_family("{V} vpick{q}_{t}({V} a, {U} idx)", "pick", forms("f32", 128), kind="shuffle")
    def pick(a, idx):
        return lookup(a, idx & 3)

    goal = Shuffle("f32", 4, 1, (3, 3, 0, 2)).program()
    found = solve(goal, "neon", constants_free=True)
    assert [op.name for op in found.program.ops] == ["vpickq_f32"]


@pytest.mark.differential
@pytest.mark.parametrize(("target", "level"), [("sse4", 2), ("avx2", 3), ("avx512", 4)])
def test_gcc_has_each_name_at_the_targets_level(target, level, tmp_path):
    lines = ["#include <immintrin.h>"]
    for each, intrinsics in moves_of(TARGETS[target]).items():
        for result, name, parameters in (intrinsic.prototype for intrinsic in intrinsics):
            declared = ", ".join(f"{c.spelling} {n}" for c, n in parameters if not c.allowed)
            given = ", ".join(str(each.immediates[0][0]) if c.allowed else n for c, n in parameters)
            lines.append(
                f"{result.spelling} f{len(lines)}({declared}) {{ return {name}({given}); }}"
            )
    (source := tmp_path / "names.c").write_text("\n".join(lines))
    run(["gcc", "-O1", "-Werror", f"-march=x86-64-v{level}", "-S", source, "-o", tmp_path / "s"])
    assert "ret" in (tmp_path / "s").read_text()
