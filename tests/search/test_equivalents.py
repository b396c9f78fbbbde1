import pytest

from vectutor.search.equivalents import equivalents
from vectutor.search.intrinsic_examples import example_of


@pytest.mark.parametrize(
    ("name", "equivalent", "swapped", "by_block"),
    [
        ("vzip1q_f32", "_mm_unpacklo_ps(a, b)", False, False),
        ("vuzp2q_f32", "_mm_shuffle_ps(a, b, 0xDD)", False, False),
        ("vextq_u8", "_mm_alignr_epi8(a, b, 3)", True, False),
        ("_mm256_unpackhi_ps", "vzip2q_f32(a, b)", False, True),
    ],
)
def test_equivalents_are_found_by_their_routes(name, equivalent, swapped, by_block):
    found, blocks = equivalents(example_of(name))
    assert (found[0].example.call(), found[0].swapped, blocks) == (equivalent, swapped, by_block)


def test_pshufb_is_tbl_only_until_an_index_passes_the_table():
    example = example_of("_mm_shuffle_epi8")
    assert equivalents(example)[0][0].example.name == "vqtbl1q_s8"
    assert equivalents(example.changed(idx=[16, *range(15)]))[0] == []


def test_a_wide_shuffle_has_an_equivalent_only_if_its_halves_do_the_same():
    example = example_of("_mm256_shuffle_pd")
    assert equivalents(example.changed(imm8=0b0000))[0]
    assert equivalents(example.changed(imm8=0b1111))[0]
    assert equivalents(example.changed(imm8=0b0011))[0] == []
