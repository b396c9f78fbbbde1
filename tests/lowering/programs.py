"""Small programs for the rules to work on."""

import numpy as np

import vectutor as vt
from vectutor import vector
from vectutor.support.types import Element


def lanes(shape, element, start=0):
    """Lanes that differ from their neighbours, and fit every type."""
    numbers = np.arange(start, start + np.prod(shape, dtype=int)).reshape(shape)
    return numbers % (127 if Element.named(element).bits == 8 else 256)


def transpose(shape, permutation, element="f32"):
    def transposed(m):
        return vector.transpose(m, permutation)

    return vt.program(transposed, vt.vec(lanes(shape, element), element))


def chain(count, element="f32", acc=False, zero=False, length=8):
    """The sum of `count` vectors, each reduction being the accumulator of the next."""

    def chained(*inputs):
        vectors, total = (inputs[:-1], inputs[-1]) if acc else (inputs, None)
        for v in [vectors[0] + 0 if zero else vectors[0], *vectors[1:]]:
            total = vector.reduction("add", v, total)
        return total

    vectors = [vt.vec(lanes(length, element, 3 * i), element) for i in range(count)]
    return vt.program(chained, *vectors, *[vt.vec(5, element)] * acc)


def indexed(verb, shape, element="f32", index="i32", address="base", mask=None, seed=0):
    """A gather or scatter over 12 elements. Lanes collide, and those that are off point outside.

    `address` is "base", or "pointers" for base + indices worked out first. `mask` is a constant.
    """
    random = np.random.RandomState(seed)
    on = random.rand(*np.atleast_1d(shape)) < 0.7 if mask is None else np.reshape(mask, shape)
    indices = np.where(on, random.randint(0, 12, on.shape), 100)

    def kernel(x, indices, on, value):
        on = on if mask is None else vt.vec(np.reshape(mask, shape), "i1")
        where = (x, indices) if address == "base" else (x + indices, 0)
        return getattr(vector, verb)(*where, on, value)

    memory, value = vt.buffer(range(10, 22), element), vt.vec(lanes(shape, element, 50), element)
    return vt.program(kernel, memory, vt.vec(indices, index), vt.vec(on, "i1"), value)


def rotate_fields(stride, count, element):
    """Loads `count` records of `stride` fields, and stores them with the first field last."""

    def rotate(source, target):
        wide = vector.load(source, stride * count)
        first, *others = (wide[k::stride] for k in range(stride))
        joined = others[0]
        for field in [*others[1:], first]:
            joined = vector.shuffle(joined, field, range(len(joined) + count))
        order = np.arange(stride * count).reshape(stride, count).T.ravel()
        vector.store(vector.shuffle(joined, joined, order), target)

    size = stride * count
    return vt.program(
        rotate, vt.buffer(lanes(size, element), element), vt.buffer([0] * size, element)
    )


def names(program):
    return [op.instruction.name for op in program.ops]
