import copy
import itertools
import pickle

import ml_dtypes
import numpy as np
import pytest

import vectutor as vt
from vectutor import vector
from vectutor.core import origin

DTYPES = {
    "i1": bool,
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
}


@pytest.mark.parametrize("make", [vt.vec, vt.buffer])
@pytest.mark.parametrize("name", DTYPES)
def test_every_lane_type_goes_to_numpy_and_back(make, name):
    expected = np.array([[1, 0, 1], [0, 0, 1]], DTYPES[name])
    for made in make([[1, 0, 1], [0, 0, 1]], name), make(expected):
        assert made.element.name == name
        assert made.numpy().dtype == expected.dtype
        assert made.numpy().tolist() == expected.tolist()


@pytest.mark.parametrize(
    "values",
    [
        range(3),
        (i for i in range(3)),
        [0.0, 1.0, 2.0],
        {"a": 0, "b": 1, "c": 2}.values(),
        np.arange(6)[::2] // 2,
        np.arange(3, dtype=">i4"),
        [np.int8(0), np.float32(1), 2],
    ],
)
def test_lanes_come_from_any_iterable(values):
    assert vt.vec(values, "i32").numpy().tolist() == [0, 1, 2]


def test_the_extremes_of_64_bits_are_exact():
    assert vt.vec([2**64 - 1, 2**63 + 1], "u64").numpy().tolist() == [2**64 - 1, 2**63 + 1]
    assert vt.vec([-(2**63), 2**63 - 1], "i64").numpy().tolist() == [-(2**63), 2**63 - 1]


@pytest.mark.parametrize("make", [vt.vec, vt.buffer])
def test_values_share_no_memory_with_the_users_arrays(make):
    source = np.arange(4, dtype=np.uint8)
    made = make(source)
    source[0] = 9
    made.numpy()[1] = 9
    assert made.numpy().tolist() == [0, 1, 2, 3]


def test_a_signalling_nan_survives_moves_and_memory():
    bits = np.array([0x7F800001, 0xFFA00005], np.uint32)
    memory = vt.buffer(np.zeros(2, np.float32))
    vector.store(vt.vec(bits.view(np.float32))[::-1], memory)
    assert memory.numpy().view(np.uint32).tolist() == [0xFFA00005, 0x7F800001]


def test_view_is_little_endian_and_packs_masks():
    assert vt.vec([0x04030201], "u32").view("u8").numpy().tolist() == [1, 2, 3, 4]
    assert int(vt.vec([1, 0, 0, 0, 0, 0, 1, 1], "i1").view("u8")) == 0b11000001
    assert vt.buffer([1, 2, 3, 4], "u8").view("u16").numpy().tolist() == [0x0201, 0x0403]


def test_a_float_reversed_by_bytes_keeps_each_bytes_origin():
    a = vt.vec([1.5, 2.5], "f32")
    moved = a.view("u8")[::-1].view("f32")
    found = [origin.locate(tag) for tag in moved.data.origin.ravel().tolist()]
    assert [offset for _, offset in found] == [7, 6, 5, 4, 3, 2, 1, 0]
    assert all(source is a for source, _ in found)


def test_arithmetic_is_a_new_origin_and_spreads_undefined_lanes():
    a = vt.vec([1, 2], "i32")
    total = vector.shuffle(a, a, [1, -1]) + a
    assert origin.locate(int(total.data.origin[0, 0]))[0] is total
    assert repr(total) == "total: 2 × i32 = [3, ?]"


@pytest.mark.parametrize(
    ("values", "element", "message"),
    [
        (
            [1, 256],
            "u8",
            r"256 \(lane 1\) does not fit u8, which holds whole numbers from 0 to 255",
        ),
        ([-1], "u64", "does not fit u64"),
        ([2**63], "i64", "does not fit i64"),
        (np.array([2.0**63]), "i64", "does not fit i64"),
        (np.array([300]), "u8", "does not fit u8"),
        ([1.5], "i32", "1.5 does not fit i32"),
        ([float("nan")], "i32", "nan does not fit i32"),
        ([2], "i1", "does not fit i1"),
        ([1e5], "f16", "up to 65504"),
        ([10**400], "f64", "does not fit f64"),
        ([], "u8", "at least one lane"),
        ([[1], [1, 2]], "u8", "different lengths"),
        (["1"], "u8", "not a number"),
        (np.array([1j]), None, "No lane holds"),
        ([1], "float32", "no lane type 'float32'"),
        (range(10**15), "u8", "limit of 65,536 lanes"),
        (itertools.count(), "u32", "limit of 65,536 lanes"),
    ],
)
def test_bad_lanes_are_refused_with_the_cause(values, element, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.vec(values, element)


def test_text_is_short_and_tells_values_apart():
    values = vt.vec([0.1, 1e8, 1e-7, -0.0, np.inf, np.nan, 16777216, 100], "f32", name="v")
    assert repr(values) == "v: 8 × f32 = [0.1, 1e8, 1e-7, -0, inf, nan, 16777216, 100]"
    large, other = np.zeros(1000, np.uint8), np.zeros(1000, np.uint8)
    other[-1] = 1
    assert repr(vt.buffer(large)) != repr(vt.buffer(other))


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(vt.VectutorError, match="Did you mean buffer"):
        vt.bufer  # noqa: B018
    with pytest.raises(vt.VectutorError, match="Did you mean gather"):
        vector.gahter  # noqa: B018
    assert not hasattr(vector, "gahter")


def test_numpy_scalars_in_a_list_keep_their_bits():
    signalling = np.array([0x7F800001], np.uint32).view(np.float32)
    assert int(vt.vec(list(signalling), np.float32).view("u32")) == 0x7F800001
    assert vt.vec([ml_dtypes.bfloat16(1.5), np.float32(2), 3], "f32").numpy().tolist() == [
        1.5,
        2,
        3,
    ]


def test_a_vector_works_with_numpy_format_and_copy():
    a = vt.vec([1, 2], "f32")
    assert np.sum(a) == 3
    assert f"{a[1]:.2f}" == "2.00"
    assert (copy.deepcopy(a) + pickle.loads(pickle.dumps(a))).numpy().tolist() == [2, 4]


@pytest.mark.parametrize("length", [7, 8])
def test_bytes_are_never_guessed_to_be_wider_lanes(length):
    with pytest.raises(vt.VectutorError, match="in two ways"):
        vt.buffer(bytes(length), "i32")
