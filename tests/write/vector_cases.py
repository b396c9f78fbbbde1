"""Random calls of each op of `vectutor.vector`, on lanes that are biased to edge cases."""

import math
import operator
import random
import string
from typing import NamedTuple

import numpy as np

import vectutor as vt
from vectutor import vector
from vectutor.isa.vector import signless
from vectutor.isa.vector.matrix import matrix_transpose
from vectutor.support import floats
from vectutor.support.types import Element

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
FLOATS = ["bf16", "f16", "f32", "f64"]
NUMBERS = INTEGERS + FLOATS
CASES = {}


class Case(NamedTuple):
    program: object
    computes: bool  # so a NaN may have any bits
    either_zero: bool  # minnum and maxnum may take either of +0 and -0


class Dice(random.Random):
    def bits(self, element):
        if element.bits == 1:
            return self.getrandbits(1)
        if not element.is_float:
            top = 1 << (element.bits - 1)
            edges = [0, 1, 2, 3, top - 1, top, top + 1, 2 * top - 1]
            return self.choice(edges) if self.random() < 0.4 else self.getrandbits(element.bits)
        infinity, sign = floats.infinity(element), self.getrandbits(1) << (element.bits - 1)
        if self.random() < self.edginess:
            edges = [0, 1, infinity - 1, infinity, floats.default_nan(element, "any")]
            edges += [infinity + 1] * (element.name != "bf16")  # LLVM quietens some bf16 in passing
            return sign | self.choice(edges)
        near_one = (infinity >> (element.fraction_bits + 1)) + self.randint(-3, 3)
        return sign | (near_one << element.fraction_bits) | self.getrandbits(element.fraction_bits)

    def array(self, shape, element):
        element = Element.named(element)
        bits = [self.bits(element) for _ in range(math.prod(shape))]
        return np.array(bits, element.container).view(element.dtype).reshape(shape)

    def vec(self, shape, element):
        return vt.vec(self.array(shape, element), name="v")

    def buffer(self, shape, element):
        return vt.buffer(self.array(shape, element), name="memory")

    def shape(self, least=1, most=3):
        rank = self.randint(least, most)
        return tuple(self.randint(1, 9 if rank == 1 else 4) for _ in range(rank))

    def some(self, count=1, elements=NUMBERS, least=1, most=3):
        shape, element = self.shape(least, most), self.choice(elements)
        return [self.vec(shape, element) for _ in range(count)]

    def index(self, low, high):
        return vt.vec(self.randint(low, high), "i64")

    def kind(self, v):
        on_floats = ["minimumf", "maximumf", "minnumf", "maxnumf", "add", "add"]
        on_integers = ["and", "or", "xor", "minsi", "maxsi", "minui", "maxui"]
        kind = self.choice(
            ["add", "mul", "min", "max", *(on_floats if v.element.is_float else on_integers)]
        )
        self.either_zero = kind.endswith("numf")
        return kind


def make_cases(name, seed, count):
    cases = []
    for number in range(count):
        dice = Dice(f"{name} {seed} {number}")
        dice.edginess, dice.either_zero = dice.choice([0, 0.1, 0.5]), "num" in name
        function, *examples = CASES[name](dice)
        program = vt.program(function, *examples)
        kinds = {op.instruction.kind for op in program.ops}
        cases.append(
            Case(program, bool(kinds & {"arithmetic", "reduce", "convert"}), dice.either_zero)
        )
    return cases


def case(maker):
    CASES[f"vector.{maker.__name__}"] = maker


def _lanewise(function, count, elements):
    return lambda d: (lambda *operands: function(*operands), *d.some(count, elements))


for _name, _count, _elements in [
    ("minimum", 2, NUMBERS),
    ("maximum", 2, NUMBERS),
    ("minnum", 2, FLOATS),
    ("maxnum", 2, FLOATS),
    ("sqrt", 1, FLOATS),
    ("fma", 3, ["f32", "f64"]),
    ("interleave", 2, NUMBERS),
    ("to_elements", 1, NUMBERS),
]:
    CASES[f"vector.{_name}"] = _lanewise(getattr(vector, _name), _count, _elements)
for _name in ["add", "sub", "mul", "eq", "ne", "lt", "le", "gt", "ge", "neg", "abs"]:
    CASES[f"operator.{_name}"] = _lanewise(
        getattr(operator, _name), 1 + (_name not in ("neg", "abs")), NUMBERS
    )
for _name in ["and_", "or_", "xor", "invert"]:
    CASES[f"operator.{_name}"] = _lanewise(
        getattr(operator, _name), 1 + (_name != "invert"), INTEGERS
    )
CASES["operator.truediv"] = _lanewise(operator.truediv, 2, FLOATS)
CASES["operator.mod"] = _lanewise(lambda a, b: a % ((b << 2) | 2), 2, INTEGERS)
CASES["operator.floordiv"] = _lanewise(lambda a, b: a // ((b << 2) | 2), 2, INTEGERS)
CASES["operator.shifts"] = _lanewise(lambda a, b: (a << (b & 7), a >> (b & 7)), 2, INTEGERS)


@case
def select(d):
    a, b = d.some(2)
    return vector.select, d.vec(d.choice([a.shape, ()]), "i1"), a, b


@case
def convert(d):
    (v,), element = d.some(), d.choice(NUMBERS)
    if v.element.is_float and element not in FLOATS:  # a number that does not fit is poison
        low = -120 if element.startswith("i") else -0.9
        v = vt.vec(
            np.reshape([d.uniform(low, 120) for _ in range(v.type.lanes)], v.shape), v.element
        )
    return lambda v: vector.convert(v, element), v


@case
def broadcast(d):
    (v,) = d.some(least=0, most=2)
    shape = (d.randint(1, 3), *(d.randint(1, 3) if size == 1 else size for size in v.shape))
    return lambda v: vector.broadcast(v, shape), v


@case
def extract(d):
    (v,) = d.some()
    if len(v.shape) == 1:
        return vector.extract, v, d.index(0, v.shape[0] - 1)
    position = [d.randrange(size) for size in v.shape[: d.randint(1, len(v.shape))]]
    return lambda v: vector.extract(v, position), v


@case
def insert(d):
    (dest,) = d.some()
    position = [d.randrange(size) for size in dest.shape[: d.randint(1, len(dest.shape))]]
    value = d.vec(dest.shape[len(position) :], dest.element)
    if len(dest.shape) == 1:
        return vector.insert, value, dest, vt.vec(position[0], "i64")
    return lambda value, dest: vector.insert(value, dest, position), value, dest


def _window(d, shape):
    sizes = [d.randint(1, size) for size in shape]
    return [d.randint(0, whole - size) for whole, size in zip(shape, sizes, strict=True)], sizes


@case
def extract_strided_slice(d):
    (v,) = d.some()
    offsets, sizes = _window(d, v.shape[: d.randint(1, len(v.shape))])
    return lambda v: vector.extract_strided_slice(v, offsets, sizes), v


@case
def insert_strided_slice(d):
    (dest,) = d.some()
    offsets, sizes = _window(d, dest.shape)
    value = d.vec(tuple(sizes[d.randrange(len(sizes)) :]), dest.element)
    return lambda value, dest: vector.insert_strided_slice(value, dest, offsets), value, dest


@case
def shape_cast(d):
    (v,) = d.some(least=2)
    shape = d.choice([(v.type.lanes,), v.shape[::-1], (1, *v.shape)])
    return lambda v: vector.shape_cast(v, shape), v


@case
def bitcast(d):
    old, new = (Element.named(d.choice([*NUMBERS, "i1"])) for _ in "ab")
    while old.bits == new.bits and old.is_float == new.is_float:
        new = Element.named(d.choice(NUMBERS))
    shape = (*d.shape(0, 1)[:1], d.randint(1, 2) * max(new.bits // old.bits, 1))
    return lambda v: vector.bitcast(v, new), d.vec(shape, old)


@case
def shuffle(d):
    (a,) = d.some()
    b = d.vec((d.randint(1, 5), *a.shape[1:]), a.element)
    mask = d.choices(range(a.shape[0] + b.shape[0]), k=d.randint(1, 8))
    return lambda a, b: vector.shuffle(a, b, mask), a, b


@case
def deinterleave(d):
    *rows, last = d.shape()
    return vector.deinterleave, d.vec((*rows, 2 * last), d.choice(NUMBERS))


@case
def transpose(d):
    (v,) = d.some(least=2, most=4)
    permutation = d.sample(range(len(v.shape)), len(v.shape))
    return lambda v: vector.transpose(v, permutation), v


@case
def from_elements(d):
    shape = d.randint(1, 3), d.randint(1, 3)
    elements = d.some(math.prod(shape), least=0, most=0)
    return lambda *elements: vector.from_elements(elements, shape), *elements


@case
def step(d):
    lanes = d.randint(1, 17)
    return (lambda: vector.step(lanes),)


@case
def create_mask(d):
    shape = d.shape()
    return lambda *sizes: vector.create_mask(sizes, shape), *(d.index(-2, n + 2) for n in shape)


@case
def constant_mask(d):
    shape = d.shape()
    sizes = [d.randint(0, size) for size in shape]
    return (lambda: vector.constant_mask(sizes, shape),)


@case
def load(d):
    (v,), start = d.some(most=2), d.randint(0, 5)
    memory = d.buffer((6, 7), v.element)
    if len(v.shape) == 1:
        return lambda memory, at: vector.load(memory + at, v.shape), memory, d.index(0, 20)
    return lambda memory: vector.load(memory + start, v.shape, strides=[7, 1]), memory


@case
def store(d):
    (v,) = d.some(most=2)
    return lambda v, memory: vector.store(v, memory), v, d.buffer((6, 7), v.element)


def _masked(function):
    def maker(d):
        (v,), start = d.some(most=1), d.randint(0, 5)
        memory, mask = d.buffer((16,), v.element), d.vec(v.shape, "i1")
        return lambda memory, mask, v: function(memory + start, mask, v), memory, mask, v

    return maker


def _indexed(function):
    def maker(d):
        (v,), element = d.some(most=1), Element.named(d.choice(INTEGERS))
        mask = d.vec(v.shape, "i1")
        # Few places, so that lanes collide; an off lane points far outside.
        picks = [
            d.randint(-3 * element.signed, 3) if on else element.highest for on in mask.numpy()
        ]
        inputs = d.buffer((8,), v.element), vt.vec(picks, element), mask, v
        return lambda memory, *rest: function(memory + 4, *rest), *inputs

    return maker


for _name in ["maskedload", "maskedstore", "expandload", "compressstore"]:
    CASES[f"vector.{_name}"] = _masked(getattr(vector, _name))
for _name in ["gather", "scatter"]:
    CASES[f"vector.{_name}"] = _indexed(getattr(vector, _name))


def _transfer(d, may_repeat):
    (v,) = d.some(most=2)
    memory = d.buffer(tuple(d.randint(2, 5) for _ in range(d.randint(len(v.shape), 3))), v.element)
    walks = d.sample(range(len(memory.shape)), len(v.shape))
    if may_repeat and len(walks) == 2 and d.random() < 0.3:
        walks[d.randrange(2)] = None
    order = sorted(
        (axis, size) for axis, size in zip(walks, v.shape, strict=True) if axis is not None
    )
    mask = d.vec(tuple(size for _, size in order), "i1")
    at, is_masked = [d.randrange(size) for size in memory.shape], d.random() < 0.5
    # MLIR 22 lowers an n-D mask wrongly unless the map walks the last dimensions.
    is_masked &= len(order) == 1 or order[0][0] == len(memory.shape) - 2
    return (
        v,
        memory,
        mask,
        at,
        lambda mask: {"permutation": walks, "mask": mask if is_masked else None},
    )


@case
def transfer_read(d):
    v, memory, mask, at, how = _transfer(d, may_repeat=True)

    def read(memory, padding, mask):
        return vector.transfer_read(memory, at, v.shape, padding, **how(mask))

    return read, memory, d.vec((), v.element), mask


@case
def transfer_write(d):
    v, memory, mask, at, how = _transfer(d, may_repeat=False)
    return (
        lambda v, memory, mask: vector.transfer_write(v, memory, at, **how(mask)),
        v,
        memory,
        mask,
    )


@case
def reduction(d):
    (v,) = d.some(most=1)
    kind, acc = d.kind(v), [d.vec((), v.element)] * d.randint(0, 1)
    return lambda v, *acc: vector.reduction(kind, v, *acc), v, *acc


@case
def multi_reduction(d):
    (v,) = d.some()
    kind, along = d.kind(v), d.sample(range(len(v.shape)), d.randint(1, len(v.shape)))
    acc = d.vec(tuple(size for axis, size in enumerate(v.shape) if axis not in along), v.element)
    return lambda v, acc: vector.multi_reduction(kind, v, along, acc), v, acc


@case
def scan(d):
    (v,) = d.some()
    kind, axis, inclusive = d.kind(v), d.randrange(len(v.shape)), d.random() < 0.5
    initial = d.vec(v.shape[:axis] + v.shape[axis + 1 :], v.element)
    return lambda v, initial: vector.scan(kind, v, initial, axis, inclusive), v, initial


@case
def outerproduct(d):
    (a,) = d.some(elements=[*INTEGERS, "f32", "f64"], most=1)
    b, kind = d.vec(d.shape(0, 1), a.element), d.kind(a)
    acc = [d.vec(a.shape + b.shape, a.element)] * (d.random() < 0.8)
    return lambda a, b, *acc: vector.outerproduct(a, b, *acc, kind=kind), a, b, *acc


@case
def contract(d):
    forms = "k,k-> ik,k->i k,kj->j ik,kj->ij ki,jk->ji bik,bkj->bij ikl,kl->i kl,kl-> ik,ik->i"
    indexing, sizes = d.choice(forms.split()), {n: d.randint(1, 4) for n in string.ascii_lowercase}
    narrow, wide = d.choice(
        [("i8", "i32"), ("u8", "u32"), ("f16", "f32"), *zip(NUMBERS, NUMBERS, strict=True)]
    )
    shapes = [tuple(map(sizes.get, part)) for part in indexing.replace("->", ",").split(",")]
    operands = map(d.vec, shapes, (narrow, narrow, wide))
    return lambda a, b, acc: vector.contract(indexing, a, b, acc), *operands


def _matrix_transpose(d):
    rows, columns = d.randint(1, 4), d.randint(1, 4)
    return lambda v: matrix_transpose(v, rows, columns), d.vec((rows * columns,), d.choice(NUMBERS))


def _signless(name, instruction, elements):
    def function(*operands):
        if "div" in name or "rem" in name or "arith.sh" in name:
            tamed = operands[1] & 7 if "arith.sh" in name else operands[1]
            operands = (
                operands[0],
                tamed if name.endswith("f") or "arith.sh" in name else (tamed << 2) | 2,
            )
        return instruction(*operands)

    return lambda d: (function, *d.some(len(instruction.parameters), elements, most=1))


def _compare(instruction, elements):
    def maker(d):
        predicate = d.choice(instruction.parameters[0].options)
        return lambda a, b: instruction(predicate, a, b), *d.some(2, elements)

    return maker


# The transcendental functions are left out: their last bit is the C library's choice.
EXACT_MATH = "absf sqrt fma floor ceil trunc roundeven round rsqrt copysign"
CASES["llvm.intr.matrix.transpose"] = _matrix_transpose
CASES["arith.cmpi"] = _compare(signless.CMPI, [*INTEGERS[::2], "i1"])
CASES["arith.cmpf"] = _compare(signless.CMPF, FLOATS)
for _name, _instruction in signless.ON_INTEGERS.items():
    CASES[_name] = _signless(_name, _instruction, INTEGERS[::2])
for _name, _instruction in signless.ON_FLOATS.items():
    if _name.startswith("arith.") or _name.removeprefix("math.") in EXACT_MATH.split():
        CASES[_name] = _signless(_name, _instruction, ["f32", "f64"])
