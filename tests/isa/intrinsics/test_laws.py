"""Laws that hold for any bits, tried on seeded random ones."""

import re

import numpy as np
import pytest

import vectutor as vt
from tests.differential import model
from tests.differential.cases import make_cases
from tests.isa.intrinsics.families import RECORDS
from vectutor import neon, x86
from vectutor.core import origin
from vectutor.isa.catalogue import INTRINSICS

SEED = 2


def named(pattern):
    found = [each for name, each in INTRINSICS.items() if re.fullmatch(pattern, name)]
    assert found
    return found


def random_bits(random, element, size):
    return np.frombuffer(random.bytes(size), element.dtype)


def bits(value):
    return value.numpy().tobytes()


@pytest.mark.parametrize(
    ("loads", "load", "store"),
    [
        (r"vld\dq?_[a-z]+\d+(_x\d)?", "vld", "vst"),
        (r"_mm\d*_loadu?_(p[sd]|si\d\d\d)", "load", "store"),
    ],
)
def test_a_store_undoes_its_load(loads, load, store):
    random = np.random.default_rng(SEED)
    for each in named(loads):
        source = vt.buffer(random_bits(random, each.element, 64))
        target = vt.buffer(np.zeros_like(source.numpy()))
        loaded = each.function(source)
        INTRINSICS[each.name.replace(load, store)].function(target, loaded)
        size = RECORDS[each.name].prototype.result_size
        assert bits(target) == bits(source)[:size] + bytes(64 - size), each


def test_uzp_undoes_zip_and_trn_undoes_itself():
    random = np.random.default_rng(SEED)
    for each in named(r"vzip1q?_\w+"):
        a, b = (vt.vec(random_bits(random, each.element, each.width // 8)) for _ in range(2))

        def both(op, a, b, name=each.name):
            return [getattr(neon, name.replace("zip1", op + form))(a, b) for form in "12"]

        assert [*map(bits, both("uzp", *both("zip", a, b)))] == [bits(a), bits(b)], each
        assert [*map(bits, both("trn", *both("trn", a, b)))] == [bits(a), bits(b)], each


def test_expand_undoes_compress():
    random = np.random.default_rng(SEED)
    for mask in random.integers(0, 2**16, 50).tolist():
        a = vt.vec(random.integers(1, 1000, 16), "i32")
        packed = x86._mm512_maskz_compress_epi32(mask, a)
        kept = [lane if (mask >> i) & 1 else 0 for i, lane in enumerate(a.numpy())]
        assert x86._mm512_maskz_expand_epi32(mask, packed).numpy().tolist() == kept


def test_the_transpose_macro_transposes():
    matrix = np.random.default_rng(SEED).random((4, 4), np.float32)
    columns = x86._MM_TRANSPOSE4_PS(*map(vt.vec, matrix))
    assert (np.stack([column.numpy() for column in columns]) == matrix.T).all()


@pytest.mark.parametrize("kind", ["shuffle", "cast", "set", "load", "gather"])
def test_a_moved_byte_equals_the_byte_at_its_origin(kind):
    traced = 0
    for each in INTRINSICS.values():
        if each.family.kind == kind:
            prototype = RECORDS[each.name].prototype
            results, _, _arguments = model.call(prototype, make_cases(prototype, SEED)[-1])
            for result in results:
                for byte, tag in zip(
                    bits(result), result.data.origin.ravel().tolist(), strict=True
                ):
                    if tag in (origin.ZERO, origin.UNDEFINED):
                        assert byte == 0, each
                        continue
                    source, offset = origin.locate(tag)
                    assert source.name in ("a", "memory"), f"{each} lost an origin"
                    assert bits(source)[offset] == byte, each
                    traced += 1
    assert traced > 1000
