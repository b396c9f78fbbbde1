"""What `vt.vec` and `vt.buffer` make of each kind of object."""

import array
import functools
import itertools

import numpy as np
import pytest

import vectutor as vt

pytestmark = pytest.mark.parametrize("make", [vt.vec, vt.buffer])
GRID = np.arange(6).reshape(2, 3)
MASKED = np.ma.array([1, -999], mask=[0, 1])


class Table:
    """Like a DataFrame: it is an array of its cells, and iterates over its labels."""

    def __array__(self, dtype=None, copy=None):
        return GRID.astype(object)

    def __iter__(self):
        return iter([7, 8, 9])


class Unreadable(list):
    """A long list that must be refused by its length."""

    def __len__(self):
        return 70_000_000

    def __iter__(self):
        yield list.__getitem__(self, 0)
        raise AssertionError("it was read")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (Table(), GRID),
        ([Table()], [GRID]),
        (memoryview(GRID), GRID),
        (array.array("h", [-1, 2]), [-1, 2]),
        (GRID.astype(">f8"), GRID),
        ([row.astype(">i2") for row in GRID], GRID),
        ([GRID[0], range(3, 6)], GRID),
        (GRID.T, GRID.T),
        ([True, 2.0, np.array(3)], [1, 2, 3]),
    ],
)
def test_numbers_keep_their_values_and_shape(make, values, expected):
    assert make(values, "i16").numpy().tolist() == np.array(expected).tolist()


def test_large_whole_numbers_are_exact_beside_floats(make):
    assert make([2**60 + 1, 1.0], "i64").numpy().tolist() == [2**60 + 1, 1]


@pytest.mark.parametrize("raw", [bytes, bytearray, memoryview])
def test_bytes_make_lanes_of_one_byte_and_no_wider(make, raw):
    for element, dtype in (None, "u1"), ("i8", "i1"):
        expected = np.frombuffer(b"\1\xff", dtype)
        assert make(raw(b"\1\xff"), element).numpy().tolist() == expected.tolist()
    data = raw(np.array([1, 2], "f4").tobytes())
    for values, element in itertools.product((data, [data]), ("f32", "u16")):
        with pytest.raises(vt.VectutorError, match=r"np\.frombuffer"):
            make(values, element)


@pytest.mark.parametrize(
    "values", [MASKED, MASKED.astype(object), [MASKED], list(MASKED), [1, np.ma.masked]]
)
def test_a_masked_lane_is_undefined(make, values):
    made = make(values, "u8")
    assert "[1, ?]" in repr(made)
    assert made.numpy().ravel().tolist() == MASKED.filled(0).tolist()


def test_a_masked_operand_gives_an_undefined_lane(make):
    assert repr(make([5, 5])[1] + MASKED).endswith("[6, ?]")


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ({3, 1, 2}, {}, "no order"),
        ([{0: 10}], {}, r"\.values\(\)"),
        ("123", {}, "not a number"),
        ([1, [2]], {}, "different lengths"),
        ([[1], 2], {}, "different lengths"),
        (itertools.repeat([]), {}, "at least one lane"),
        (functools.reduce(lambda row, _: [row], range(2000), 1), {}, "32 dimensions"),
        ([1], {"element": np.floating}, "A lane type is"),
        (vt.Vec, {}, "not a number"),
        ([1], {"fields": np.array(3)}, "fields wants names"),
        ([1], {"fields": 3}, "fields wants names"),
        ([1], {"fields": {"R", "G"}}, "fields wants names"),
        ([1], {"fields": itertools.count()}, "This many fields"),
    ],
)
def test_what_is_no_row_of_numbers_is_refused(make, values, options, message):
    with pytest.raises(vt.VectutorError, match=message):
        make(values, **options)


@pytest.mark.parametrize("element", ["u8", None])
@pytest.mark.parametrize(
    "values",
    [
        Unreadable([0]),
        Unreadable([(0, 0)]),
        Unreadable([np.uint8(0)]),
        (Unreadable([0.5]),),
        [[[0] * 1000] * 1000] * 70,
        [range(10**30)],
    ],
    ids=["flat", "rows", "numpy", "one row", "cube", "range"],
)
def test_too_many_numbers_are_refused_before_they_are_read(make, values, element):
    with pytest.raises(vt.VectutorError, match="past the limit"):
        make(values, element)


def test_endless_rows_are_cut_off_and_the_limit_itself_fits(make, monkeypatch):
    monkeypatch.setattr(vt.limits, "lanes", 12)
    monkeypatch.setattr(vt.limits, "buffer_bytes", 48)
    assert make(iter([0, 1, 2]) for _ in range(4)).shape == (4, 3)
    assert len(make(iter(range(12)))) == 12
    for values in iter(range(13)), itertools.repeat([0, 1]), itertools.repeat(itertools.count()):
        with pytest.raises(vt.VectutorError, match="past the limit"):
            make(values)
