import numpy as np
import pytest

import vectutor as vt
from vectutor import vector
from vectutor.core import origin
from vectutor.drawing.analysis.step_values import replay


def test_a_pointer_counts_elements():
    x = vt.buffer([10, 11, 12, 13], "i32")
    assert (x + 3 - 1).numpy().tolist() == (2 + x).numpy().tolist() == [12, 13]
    assert int((x + 2)[-1]) == 11
    x[0] = x[3]
    assert x.numpy().tolist() == [13, 11, 12, 13]


def test_an_overrun_names_the_lane_and_the_element():
    px = vt.buffer(range(12), "u16")
    with pytest.raises(vt.VectutorError) as caught:
        vector.load(px + 8, 8)
    assert str(caught.value) == (
        "vector.load reads 16 bytes, but px + 8 has only 8 left: "
        "lane 4 would come from px[12], and px has 12 elements."
    )


@pytest.mark.parametrize("index", [-1, 4, 2**34, -(2**34), 2**60])
def test_no_index_reaches_the_end_of_a_buffer_or_another_one(index):
    _, x, _ = [vt.buffer(range(4), "i32") for _ in range(3)]
    with pytest.raises(vt.VectutorError, match="lane 1"):
        vector.gather(x, [0, index], True, 0)
    with pytest.raises(vt.VectutorError, match="lane 1"):
        vector.gather(x + vt.vec([0, index], "i64"), 0, True, 0)


def test_a_failed_store_changes_nothing():
    x = vt.buffer([1, 2, 3], "u8")
    with pytest.raises(vt.VectutorError, match=r"lane 2 would go to x\[3\]"):
        vector.scatter(x, [0, 1, 3], True, 9)
    assert x.numpy().tolist() == [1, 2, 3]


def test_a_vector_of_pointers_may_span_buffers():
    pointers = vector.from_elements([vt.buffer([1, 2], "u8") + 1, vt.buffer([3, 4], "u8") + 0])
    assert vector.gather(pointers, 0, True, 0).numpy().tolist() == [2, 3]


def test_origins_pass_through_memory():
    a, x = vt.vec([7, 8], "u8"), vt.buffer([0, 0, 0], "u8")
    vector.store(a, x + 1)
    found = [origin.locate(tag) for tag in vector.load(x, 3).data.origin.ravel().tolist()]
    assert [(source.name, offset) for source, offset in found] == [("x", 0), ("a", 0), ("a", 1)]


def test_a_step_replays_with_the_memory_that_it_saw():
    x = vt.buffer([1, 2], "u8")
    loads = []
    for number in 5, 6, 7:
        loads.append(vector.load(x, 2))
        x[0] = number
    for turn, expected in (2, 6), (0, 1), (1, 5):
        step = loads[turn].step
        assert replay(step)[step.recipe.results[0]].bits.tolist() == [expected, 2]


def test_a_buffer_past_the_limit_is_refused():
    with pytest.raises(vt.VectutorError, match=r"limit .* vt\.limits\.buffer_bytes"):
        vt.buffer(np.broadcast_to(np.float32(0), 10**10))


def test_a_lane_that_starts_inside_a_buffer_may_not_end_outside_it():
    x = vt.buffer(range(6), "u8")
    assert int((x + 2).view("u32")[0]) == int.from_bytes(bytes([2, 3, 4, 5]), "little")
    with pytest.raises(vt.VectutorError, match=r"would come from x\[6\]"):
        (x + 3).view("u32")[0]


def test_an_undefined_mask_or_size_is_a_fault():
    undefined = vt.vec(1, "i32") << 40
    with pytest.raises(vt.VectutorError, match="undefined address or mask"):
        vector.gather(vt.buffer([1, 2]), [0, 1], vector.broadcast(undefined, 2) == 0, 0)
    program = vt.read_llvm("define void @f() {\n%p = alloca i8, i32 undef\nret void\n}")
    with pytest.raises(vt.VectutorError, match="undefined size"):
        program.run()


def test_a_copy_of_a_buffer_has_its_fields_and_shares_no_bytes():
    px = vt.buffer([1, 2, 3], "u8", fields="RGB")
    duplicate = px.copy()
    px[0] = 9
    assert (duplicate.fields, duplicate.numpy().tolist()) == (("R", "G", "B"), [1, 2, 3])
