"""Seeded MLIR programs with no undefined behaviour, which print the bits of all they compute."""

import math
import random
from typing import NamedTuple

BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "f16": 16, "f32": 32, "f64": 64}
INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["f16", "f32", "f64"]
INTEGER_OPS = "addi subi muli andi ori xori maxsi maxui minsi minui"
FLOAT_OPS = "addf subf mulf divf maximumf minimumf"
INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
FLOAT_PREDICATES = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno"
ROWS, COLUMNS = 6, 16


class Value(NamedTuple):
    name: str
    shape: tuple
    element: str

    def __str__(self):
        return self.name

    @property
    def type(self):
        return spell(self.shape, self.element)


def spell(shape, element):
    return f"vector<{''.join(f'{n}x' for n in shape)}{element}>" if shape else element


class Writer:
    """Each `add_*` method appends a few ops, and returns their result."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.outside, self.lines, self.pool = [], [], []
        self.names = 0

    def program(self, length):
        makers = [name for name in dir(self) if name.startswith("add_")]
        for _ in range(length):
            value = getattr(self, self.random.choice(makers))()
            self.show(value)
            if value.shape and value.element != "i1":
                self.pool.append(value)
        body = "\n  ".join([*self.lines, "return"])
        return "\n".join([*self.outside, f"func.func @main() {{\n  {body}\n}}\n"])

    def name(self):
        self.names += 1
        return f"%v{self.names}"

    def emit(self, text, shape, element):
        value = Value(self.name(), tuple(shape), element)
        self.lines.append(f"{value} = {text.replace('RESULT', value.type)}")
        return value

    def choose(self, words):
        return self.random.choice(words.split())

    def literal(self, shape, element):
        if shape:
            return f"[{', '.join(self.literal(shape[1:], element) for _ in range(shape[0]))}]"
        if element == "i1":
            return self.choose("true false")
        if element in FLOATS:
            return self.choose(f"0.0 -0.0 1.0 6.0e4 1.0e-7 {self.random.uniform(-99, 99):.3f}")
        top = 2 ** (BITS[element] - 1)
        return self.choose(f"0 1 -1 {top - 1} {-top} {self.random.randrange(-top, top)} 7 -20")

    def constant(self, literal, shape=(), element="index"):
        literal = f"dense<{literal}>" if shape else literal
        return self.emit(f"arith.constant {literal} : RESULT", shape, element)

    def memory(self, shape, element):
        """A global, which keeps the compiler from folding what is computed from it."""
        kind = f"memref<{''.join(f'{n}x' for n in shape)}{element}>"
        name = self.name()
        contents = self.literal(shape, element)
        self.outside.append(f'memref.global "private" @{name[1:]} : {kind} = dense<{contents}>')
        self.lines.append(f"{name} = memref.get_global @{name[1:]} : {kind}")
        return name, kind

    def fresh(self, shape, element):
        if element == "i1":
            return self.constant(self.literal(shape, element), shape, element)
        lanes, zero = math.prod(shape), self.constant(0)
        name, kind = self.memory((lanes,), element)
        if not shape:
            return self.emit(f"memref.load {name}[{zero}] : {kind}", (), element)
        flat = self.emit(f"vector.load {name}[{zero}] : {kind}, RESULT", (lanes,), element)
        return self.emit(f"vector.shape_cast {flat} : {flat.type} to RESULT", shape, element)

    def pick(self, elements=(*INTEGERS, *FLOATS), ranks=(1, 2, 3)):
        fitting = [v for v in self.pool if v.element in elements and len(v.shape) in ranks]
        if fitting and self.random.random() < 0.6:
            return self.random.choice(fitting)
        shape = [self.random.randint(1, 4) for _ in range(self.random.choice(ranks))]
        return self.fresh(tuple(shape), self.random.choice(elements))

    def like(self, value):
        return self.fresh(value.shape, value.element)

    def binary(self, op, a, b):
        return self.emit(f"{op} {a}, {b} : RESULT", a.shape, a.element)

    def show(self, v):
        if v.element in FLOATS:  # MLIR leaves a NaN's bits open, so all NaNs print alike
            nan = self.emit(f"arith.cmpf uno, {v}, {v} : {v.type}", v.shape, "i1")
            other = self.constant("42.0", v.shape, v.element)
            v = self.emit(f"arith.select {nan}, {other}, {v} : {nan.type}, RESULT", *v[1:])
            if v.type != "f16":  # mlir-runner can print a lone f16 as nonsense; its bits are right
                self.lines.append(f"vector.print {v} : {v.type}")
            v = self.emit(f"arith.bitcast {v} : {v.type} to RESULT", v.shape, f"i{v.element[1:]}")
        self.lines.append(f"vector.print {v} : {v.type}")

    def add_arithmetic(self):
        a = self.pick()
        op = self.choose(FLOAT_OPS if a.element in FLOATS else INTEGER_OPS)
        return self.binary(f"arith.{op}", a, self.like(a))

    def add_shift_or_division(self):
        a = self.pick(INTEGERS)
        b = self.binary("arith.andi", self.like(a), self.constant(7, *a[1:]))
        b = self.binary("arith.ori", b, self.constant(2, *a[1:]))
        op = self.choose("shli shrsi shrui divsi divui remsi remui ceildivsi ceildivui floordivsi")
        return self.binary(f"arith.{op}", a, b)

    def add_math(self):
        a = self.pick((*INTEGERS, "f32", "f64"), ranks=(1,))
        floats = "math.absf math.sqrt math.floor math.ceil math.trunc math.roundeven arith.negf"
        op = self.choose(floats if a.element in FLOATS else "math.ctpop math.ctlz math.cttz")
        return self.emit(f"{op} {a} : RESULT", *a[1:])

    def add_select(self):
        a = self.pick()
        b = self.like(a)
        op, words = (
            ("cmpf", FLOAT_PREDICATES) if a.element in FLOATS else ("cmpi", INTEGER_PREDICATES)
        )
        mask = self.emit(f"arith.{op} {self.choose(words)}, {a}, {b} : {a.type}", a.shape, "i1")
        return self.emit(f"arith.select {mask}, {a}, {b} : {mask.type}, RESULT", *a[1:])

    def add_cast(self):
        a = self.pick()
        others = FLOATS if a.element in FLOATS else [*INTEGERS, "f32", "f64"]
        to = self.random.choice([element for element in others if element != a.element])
        wider = BITS[to] > BITS[a.element]
        if a.element in FLOATS:
            op = "extf" if wider else "truncf"
        else:
            op = self.choose(
                "sitofp uitofp" if to in FLOATS else "extsi extui" if wider else "trunci"
            )
        return self.emit(f"arith.{op} {a} : {a.type} to RESULT", a.shape, to)

    def add_transpose(self):
        a = self.pick(ranks=(2, 3))
        order = self.random.sample(range(len(a.shape)), len(a.shape))
        shape = [a.shape[i] for i in order]
        return self.emit(f"vector.transpose {a}, {order} : {a.type} to RESULT", shape, a.element)

    def add_shuffle(self):
        a = self.pick()
        b = self.fresh((self.random.randint(1, 4), *a.shape[1:]), a.element)
        mask = self.random.choices(range(a.shape[0] + b.shape[0]), k=self.random.randint(1, 5))
        text = f"vector.shuffle {a}, {b} {mask} : {a.type}, {b.type}"
        return self.emit(text, (len(mask), *a.shape[1:]), a.element)

    def add_extract_and_insert(self):
        a = self.pick()
        depth = self.random.randint(1, len(a.shape))
        here, there = ([self.random.randrange(n) for n in a.shape[:depth]] for _ in "ab")
        if depth == len(a.shape):
            here[-1] = self.constant(here[-1])
        text = f"vector.extract {a}[{', '.join(map(str, here))}] : RESULT from {a.type}"
        part = self.emit(text, a.shape[depth:], a.element)
        return self.emit(f"vector.insert {part}, {a}{there} : {part.type} into RESULT", *a[1:])

    def add_slices(self):
        a = self.pick()
        sizes = [self.random.randint(1, n) for n in a.shape]
        here, there = (
            [self.random.randint(0, n - size) for n, size in zip(a.shape, sizes, strict=True)]
            for _ in "ab"
        )
        ones = f"strides = {[1] * len(sizes)}"
        text = f"{a} {{offsets = {here}, sizes = {sizes}, {ones}}} : {a.type} to RESULT"
        part = self.emit(f"vector.extract_strided_slice {text}", sizes, a.element)
        text = f"{part}, {self.like(a)} {{offsets = {there}, {ones}}} : {part.type} into RESULT"
        return self.emit(f"vector.insert_strided_slice {text}", *a[1:])

    def add_broadcast(self):
        a = self.pick(ranks=(1, 2))
        shape = (2, *(3 if n == 1 else n for n in a.shape))
        return self.emit(f"vector.broadcast {a} : {a.type} to RESULT", shape, a.element)

    def add_reduction(self):
        a = self.pick(ranks=(1,))
        floats = "add mul minimumf maximumf"
        kind = self.choose(floats if a.element in FLOATS else "add mul and or xor minsi maxui")
        acc = self.random.choice(["", f", {self.fresh((), a.element)}"])
        return self.emit(f"vector.reduction <{kind}>, {a}{acc} : {a.type} into RESULT", (), a[2])

    def add_fma(self):
        a = self.pick(("f32", "f64"))
        return self.emit(f"vector.fma {a}, {self.like(a)}, {self.like(a)} : RESULT", *a[1:])

    def add_memory(self):
        a = self.pick(ranks=(1,))
        name, kind = self.memory((ROWS, COLUMNS), a.element)
        mask = self.fresh(a.shape, "i1")
        picks = self.constant(self.random.choices(range(-5, 9), k=a.shape[0]), a.shape, "i32")
        place = f"{name}[{self.constant(2)}, {self.constant(self.random.randint(5, 7))}]"
        types = f"{mask.type}, {a.type}"
        plain = f"{place}, {mask}, {a} : {kind}, {types}"
        indexed = f"{place}[{picks}], {mask}, {a} : {kind}, {picks.type}, {types}"
        stores = [f"maskedstore {plain}", f"compressstore {plain}", f"scatter {indexed}"]
        loads = [f"maskedload {plain}", f"expandload {plain}", f"gather {indexed}"]
        self.lines.append(f"vector.{self.random.choice(stores)}")
        return self.emit(f"vector.{self.random.choice(loads)} into RESULT", *a[1:])

    def add_transfer(self):
        a = self.pick(ranks=(2,))
        name, kind = self.memory((ROWS, COLUMNS), a.element)
        row, column = self.constant(self.random.randrange(ROWS)), self.constant(COLUMNS - 3)
        order = self.random.choice(["i, j", "j, i"])
        place, pad = f"{name}[{row}, {column}]", self.fresh((), a.element)
        self.lines.append(f"vector.transfer_write {a}, {place} : {a.type}, {kind}")
        attributes = f"{{permutation_map = affine_map<(i, j) -> ({order})>}}"
        text = f"vector.transfer_read {place}, {pad} {attributes} : {kind}, RESULT"
        return self.emit(text, (3, 4), a.element)

    def add_loop_with_branch(self):
        a = self.pick(INTEGERS)
        b, one = self.like(a), self.constant(1)
        first, last = (self.constant(self.random.randint(-2, 5)) for _ in "ab")
        i, x, late, y, z = (self.name() for _ in range(5))
        ops = [f"arith.{self.choose(INTEGER_OPS)} {x}, {b} : {a.type}" for _ in "ab"]
        arms = [f"{{ {z} = {op}  scf.yield {z} : {a.type} }}" for op in ops]
        text = f"""scf.for {i} = {first} to {last} step {one} iter_args({x} = {a}) -> (RESULT) {{
    {late} = arith.cmpi sgt, {i}, {one} : index
    {y} = scf.if {late} -> (RESULT) {arms[0]} else {arms[1]}
    scf.yield {y} : RESULT
  }}"""
        return self.emit(text, *a[1:])

    def add_call(self):
        a, callee = self.pick(INTEGERS), self.name().replace("%", "@")
        self.outside.append(f"""func.func @{callee[1:]}(%x: {a.type}, %n: i8) -> {a.type} {{
  %zero = arith.constant 0 : i8
  %negative = arith.cmpi slt, %n, %zero : i8
  cf.cond_br %negative, ^square, ^done(%x : {a.type})
^square:
  %y = arith.muli %x, %x : {a.type}
  cf.br ^done(%y : {a.type})
^done(%z: {a.type}):
  return %z : {a.type}
}}""")
        text = f"func.call {callee}({a}, {self.fresh((), 'i8')}) : (RESULT, i8) -> RESULT"
        return self.emit(text, *a[1:])


def random_program(seed, length=25):
    return Writer(seed).program(length)
