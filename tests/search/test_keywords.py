import pytest

from vectutor.search.keywords import search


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
