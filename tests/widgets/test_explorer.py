import pytest

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.search.equivalents import equivalents
from vectutor.search.intrinsic_examples import example_of
from vectutor.search.keywords import entries, search


def lanes(explorer):
    return explorer.stepper.timeline.trace.results[0].numpy().tolist()


def test_an_immediate_has_a_slider():
    explorer = vt.explore(x86._mm_shuffle_ps)
    explorer.controls["imm8"].inputs[0].value = 0x4E
    assert lanes(explorer) == [12, 13, 20, 21]
    assert "__m128 r = _mm_shuffle_ps(a, b, 0x4E);" in explorer.code.value
    assert "r = x86._mm_shuffle_ps(a, b, 0x4E)" in explorer.code.value


def test_each_mask_bit_and_index_has_a_control_and_a_bad_access_is_drawn():
    explorer = vt.explore("vector.gather")
    indices, mask = explorer.controls["indices"].inputs, explorer.controls["mask"].inputs
    assert len(indices) == len(mask) == 8
    indices[0].value = 2
    assert lanes(explorer)[:3] == [32, 30, 12]
    mask[2].value = True
    assert "lane 2 would come from base[99]" in repr(explorer)


def test_the_python_lines_do_what_the_picture_shows():
    one_of_each_meaning = {entry.meaning: name for name, entry in entries().items()}
    for name in [*list(one_of_each_meaning.values())[::3], "vst3q_u8", "vector.from_elements"]:
        example = example_of(name)
        scope = {"vt": vt, "neon": neon, "x86": x86, "vector": vector}
        exec(example.python(), scope)
        for thing in example.run()[1]:
            assert scope[thing.name].numpy().tobytes() == thing.numpy().tobytes(), name


@pytest.mark.parametrize(
    ("query", "wanted", "unwanted"),
    [
        (["interleave"], "vzip1q_u8", "vaddq_u8"),
        (["saturate", "x86", "u8", 256], "_mm256_adds_epu8", "_mm_adds_epu8"),
        (["PSHUFB"], "_mm_shuffle_epi8", "_mm_shuffle_epi32"),
        (["ld3", "neon", "bf16"], "vld3q_bf16", "vld3q_u8"),
        (["gather", "vector"], "vector.gather", "_mm_i32gather_ps"),
    ],
)
def test_search_by_name_words_and_filters(query, wanted, unwanted):
    names = [entry.name for entry in search(*query)]
    assert wanted in names
    assert unwanted not in names


def test_typing_in_the_search_box_opens_the_best_match():
    explorer = vt.explore()
    explorer.finder.words.value = "vqaddq_u8"
    assert explorer.example.name == "vqaddq_u8"
    explorer.finder.words.value = "<nothing>"
    assert explorer.finder.count.value == "0 found"


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(vt.VectutorError, match="Did you mean _mm256_shuffle_ps"):
        vt.explore("_mm256_shufle_ps")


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


def test_a_link_opens_its_equivalent():
    explorer = vt.explore("vrev64q_s32")
    explorer.links.children[1].click()
    assert explorer.example.call() == "_mm_shuffle_epi32(a, 0xB1)"
    assert lanes(explorer) == [11, 10, 13, 12]
