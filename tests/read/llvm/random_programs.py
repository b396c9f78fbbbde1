"""Seeded random LLVM IR programs, free of undefined behaviour, that print every value they make."""

import random
import struct

INTEGERS = ["i1", "i3", "i8", "i16", "i24", "i32", "i64"]
FLOATS = {"float": ("f32", "i32"), "double": ("f64", "i64")}
IN_MEMORY = ["i8", "i16", "i32", "i64", "float", "double"]
SPECIAL_FLOATS = [0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 1e8, -1e-40, 3e38, float("inf"), float("nan")]
PREAMBLE = """\
@hex = private constant [6 x i8] c"%llx \\00"
%pair = type { i8, [4 x i32], double }
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
"""


def bits(element):
    return int(FLOATS.get(element, (0, element))[1][1:])


class Writer:
    """Every vector of one program has the same number of lanes, or is a scalar."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lanes = self.random.choice([1, 2, 3, 4, 4, 5, 8, 16])
        self.lines, self.values, self.block, self.count = [], {}, "entry", 0

    def emit(self, text):
        self.count += 1
        self.lines.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def vector(self, element):
        return f"<{self.lanes} x {element}>"

    def suffix(self, element):
        return f"v{self.lanes}{FLOATS.get(element, (element,))[0]}"

    def literal(self, element):
        if element in FLOATS:
            number = self.random.choice([*SPECIAL_FLOATS, *[self.random.uniform(-99, 99)] * 20])
            if element == "float":
                (number,) = struct.unpack("f", struct.pack("f", number))
            return "0x" + struct.pack(">d", number).hex().upper()
        half = 1 << (bits(element) - 1)
        return self.random.choice(
            [0, -1, -half, half - 1, *[self.random.randrange(-half, half)] * 4]
        )

    def constant(self, element, lanes):
        return "<" + ", ".join(f"{element} {lane}" for lane in lanes) + ">"

    def pick(self, element):
        """A vector made earlier, or a constant."""
        if self.values.get(element) and self.random.random() < 0.6:
            return self.random.choice(self.values[element])
        if self.random.random() < 0.1:
            return f"splat ({element} {self.literal(element)})"
        return self.constant(element, [self.literal(element) for _ in range(self.lanes)])

    def typed(self, element):
        return f"{self.vector(element)} {self.pick(element)}"

    def scalar(self, element):
        lane = self.random.randrange(self.lanes)
        return self.emit(f"extractelement {self.typed(element)}, i32 {lane}")

    def below(self, element, bound):
        """A vector whose lanes are below `bound`."""
        return self.emit(f"urem {self.typed(element)}, splat ({element} {bound})")

    def keep(self, element, value):
        """Print a vector and offer it to later instructions. LLVM promises no NaN's payload."""
        kind = self.vector(element)
        if element in FLOATS:
            nan = self.emit(f"fcmp uno {kind} {value}, zeroinitializer")
            seven = f"splat ({element} 7.0)"
            value = self.emit(f"select {self.vector('i1')} {nan}, {kind} {seven}, {kind} {value}")
        self.values.setdefault(element, []).append(value)
        integer = f"i{bits(element)}"
        value = self.emit(f"bitcast {kind} {value} to {self.vector(integer)}")
        for lane in range(self.lanes):
            number = self.emit(f"extractelement {self.vector(integer)} {value}, i64 {lane}")
            if integer != "i64":
                number = self.emit(f"zext {integer} {number} to i64")
            self.emit(f"call i32 (ptr, ...) @printf(ptr @hex, i64 {number})")
        self.emit("call i32 @putchar(i32 10)")

    def keep_scalar(self, element, value):
        lane = self.random.randrange(self.lanes)
        inserted = self.emit(f"insertelement {self.typed(element)}, {element} {value}, i8 {lane}")
        self.keep(element, inserted)

    def intrinsic(self, element, name, *arguments):
        call = f"@llvm.{name}.{self.suffix(element)}({', '.join(arguments)})"
        return self.emit(f"call {self.vector(element)} {call}")

    def memory(self, element):
        """Stack memory for four vectors, filled with known values."""
        base = self.emit(f"alloca [{4 * self.lanes} x {element}], align 64")
        for part in range(4):
            at = self.emit(f"getelementptr {element}, ptr {base}, i32 {part * self.lanes}")
            self.lines.append(f"  store {self.typed(element)}, ptr {at}, align 1")
        return base

    def keep_memory(self, element, base):
        for part in range(4):
            at = self.emit(f"getelementptr {element}, ptr {base}, i64 {part * self.lanes}")
            self.keep(element, self.emit(f"load {self.vector(element)}, ptr {at}, align 1"))


def integer_arithmetic(w):
    element = w.random.choice(INTEGERS)
    opcode = w.random.choice(["add", "sub", "mul", "and", "or", "xor"])
    w.keep(element, w.emit(f"{opcode} {w.typed(element)}, {w.pick(element)}"))


def shift_or_divide(w):
    element = w.random.choice(INTEGERS[2:])
    opcode = w.random.choice(["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"])
    right = w.below(element, bits(element))
    if opcode[1:] in ("div", "rem"):
        step = w.random.choice([1, -70])
        right = w.emit(f"add {w.vector(element)} {right}, splat ({element} {step})")
    w.keep(element, w.emit(f"{opcode} {w.typed(element)}, {right}"))


def integer_intrinsic(w):
    element = w.random.choice(["i8", "i16", "i32", "i64"])
    name, count, *extra = w.random.choice(
        [(name, 2) for name in ("smin", "smax", "umin", "umax")]
        + [(f"{sign}{op}.sat", 2) for sign in "su" for op in ("add", "sub")]
        + [(name, 1, "i1 false") for name in ("abs", "ctlz", "cttz")]
        + [("ctpop", 1), ("bitreverse", 1), ("fshl", 3), ("fshr", 3)]
        + [("bswap", 1)] * (element != "i8")
    )
    w.keep(element, w.intrinsic(element, name, *(w.typed(element) for _ in range(count)), *extra))


def float_arithmetic(w):
    element = w.random.choice(list(FLOATS))
    opcode = w.random.choice(["fadd", "fsub", "fmul", "fdiv", "fneg"])
    second = "" if opcode == "fneg" else f", {w.pick(element)}"
    w.keep(element, w.emit(f"{opcode} {w.typed(element)}{second}"))


def float_intrinsic(w):
    element = w.random.choice(list(FLOATS))
    name, count = w.random.choice(
        [(name, 1) for name in ("fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint")]
        + [("minimum", 2), ("maximum", 2), ("copysign", 2), ("fma", 3)]
    )
    w.keep(element, w.intrinsic(element, name, *(w.typed(element) for _ in range(count))))


def compare_and_select(w):
    element = w.random.choice([*INTEGERS, *FLOATS])
    orders = ["gt", "ge", "lt", "le"]
    if element in FLOATS:
        names = [a + b for a in "ou" for b in ["eq", "ne", *orders]] + ["ord", "uno"]
    else:
        names = [a + b for a in "su" for b in orders] + ["eq", "ne"]
    opcode = f"{'f' if element in FLOATS else 'i'}cmp {w.random.choice(names)}"
    w.keep("i1", w.emit(f"{opcode} {w.typed(element)}, {w.pick(element)}"))
    mask = w.random.choice([w.typed("i1"), f"i1 {w.scalar('i1')}"])
    w.keep(element, w.emit(f"select {mask}, {w.typed(element)}, {w.typed(element)}"))


def cast(w):
    source, target = w.random.sample([*INTEGERS, *FLOATS], 2)
    value, wider = w.typed(source), bits(target) > bits(source)
    if source in FLOATS and target not in FLOATS:
        name = f"fpto{w.random.choice('su')}i.sat.{w.suffix(target)}.{w.suffix(source)}"
        return w.keep(target, w.emit(f"call {w.vector(target)} @llvm.{name}({value})"))
    if source in FLOATS:
        opcode = "fpext" if wider else "fptrunc"
    elif target in FLOATS:
        opcode = w.random.choice(["sitofp", "uitofp"])
    else:
        opcode = w.random.choice(["sext", "zext"]) if wider else "trunc"
    return w.keep(target, w.emit(f"{opcode} {value} to {w.vector(target)}"))


def shuffle(w):
    element = w.random.choice(["i1", *IN_MEMORY])
    mask = w.constant("i32", [w.random.randrange(2 * w.lanes) for _ in range(w.lanes)])
    operands = f"{w.typed(element)}, {w.typed(element)}, {w.vector('i32')} {mask}"
    w.keep(element, w.emit(f"shufflevector {operands}"))


def variable_lane(w):
    element = w.random.choice(IN_MEMORY)
    source, target = (w.emit(f"urem i32 {w.scalar('i32')}, {w.lanes}") for _ in range(2))
    lane = w.emit(f"extractelement {w.typed(element)}, i32 {source}")
    w.keep(element, w.emit(f"insertelement {w.typed(element)}, {element} {lane}, i32 {target}"))


def mask_as_integer(w):
    packed = w.emit(f"bitcast {w.typed('i1')} to i{w.lanes}")
    w.keep_scalar("i32", w.emit(f"zext i{w.lanes} {packed} to i32"))
    doubled = w.emit(f"add i{w.lanes} {packed}, {packed}")
    w.keep("i1", w.emit(f"bitcast i{w.lanes} {doubled} to {w.vector('i1')}"))


def reduction(w):
    element = w.random.choice(IN_MEMORY)
    if element in FLOATS:
        name = w.random.choice(["fadd", "fmul", "fmaximum", "fminimum"])
    else:
        name = w.random.choice(["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"])
    start = f"{element} {w.scalar(element)}, " if name in ("fadd", "fmul") else ""
    call = f"@llvm.vector.reduce.{name}.{w.suffix(element)}({start}{w.typed(element)})"
    w.keep_scalar(element, w.emit(f"call {element} {call}"))


def gather_and_scatter(w):
    element = w.random.choice(IN_MEMORY)
    base = w.memory(element)
    indices = w.below("i32", 4 * w.lanes)
    at = w.emit(f"getelementptr {element}, ptr {base}, {w.vector('i32')} {indices}")
    at, suffix = f"{w.vector('ptr')} align 1 {at}", f"{w.suffix(element)}.v{w.lanes}p0"
    call = f"@llvm.masked.gather.{suffix}({at}, {w.typed('i1')}, {w.typed(element)})"
    w.keep(element, w.emit(f"call {w.vector(element)} {call}"))
    call = f"@llvm.masked.scatter.{suffix}({w.typed(element)}, {at}, {w.typed('i1')})"
    w.lines.append(f"  call void {call}")
    w.keep_memory(element, base)


def masked_access(w):
    element = w.random.choice(IN_MEMORY)
    base = w.memory(element)
    load, store, suffix = w.random.choice(
        [("load", "store", ".p0"), ("expandload", "compressstore", "")]
    )
    at, suffix = f"ptr align 1 {base}", w.suffix(element) + suffix
    call = f"@llvm.masked.{load}.{suffix}({at}, {w.typed('i1')}, {w.typed(element)})"
    w.keep(element, w.emit(f"call {w.vector(element)} {call}"))
    call = f"@llvm.masked.{store}.{suffix}({w.typed(element)}, {at}, {w.typed('i1')})"
    w.lines.append(f"  call void {call}")
    w.keep_memory(element, base)


def copy_and_fill(w):
    source, target = w.memory("i16"), w.memory("i16")
    for call in (
        f"@llvm.memset.p0.i64(ptr {source}, i8 {w.scalar('i8')}",
        f"@llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}",
    ):
        variable = w.emit(f"urem i64 {w.scalar('i64')}, {8 * w.lanes + 1}")
        length = w.random.choice([variable, w.random.randrange(8 * w.lanes + 1)])
        w.lines.append(f"  call void {call}, i64 {length}, i1 false)")
    w.keep_memory("i16", target)


def aggregate(w):
    at = w.emit("alloca [2 x %pair]")
    pair = w.emit(f"insertvalue %pair zeroinitializer, i32 {w.scalar('i32')}, 1, 2")
    pair = w.emit(f"insertvalue %pair {pair}, double {w.scalar('double')}, 2")
    second = w.emit(f"getelementptr [2 x %pair], ptr {at}, i32 0, i32 1")
    w.lines.append(f"  store %pair {pair}, ptr {second}")
    field = w.emit(f"getelementptr i8, ptr {at}, i64 44")
    w.keep_scalar("i32", w.emit(f"load i32, ptr {field}"))
    w.keep_scalar("double", w.emit(f"extractvalue %pair {w.emit(f'load %pair, ptr {second}')}, 2"))


def loop_with_switch(w):
    element, tag = w.random.choice(IN_MEMORY[:4]), f"b{w.count}"
    kind, start, step = w.vector(element), w.pick(element), w.pick(element)
    w.lines += f"""\
  br label %{tag}.head
{tag}.head:
  %{tag}.i = phi i32 [ 0, %{w.block} ], [ %{tag}.next, %{tag}.join ]
  %{tag}.a = phi {kind} [ {start}, %{w.block} ], [ %{tag}.b, %{tag}.join ]
  %{tag}.b = phi {kind} [ {step}, %{w.block} ], [ %{tag}.new, %{tag}.join ]
  switch i32 %{tag}.i, label %{tag}.join [ i32 0, label %{tag}.add  i32 2, label %{tag}.add ]
{tag}.join:
  %{tag}.new = phi {kind} [ %{tag}.sum, %{tag}.add ], [ %{tag}.a, %{tag}.head ]
  %{tag}.next = add i32 %{tag}.i, 1
  %{tag}.more = icmp slt i32 %{tag}.next, {w.random.randrange(1, 6)}
  br i1 %{tag}.more, label %{tag}.head, label %{tag}.done
{tag}.add:
  %{tag}.sum = add {kind} %{tag}.a, %{tag}.b
  br label %{tag}.join
{tag}.done:""".split("\n")
    w.block = f"{tag}.done"
    w.keep(element, f"%{tag}.new")


PIECES = [
    integer_arithmetic,
    shift_or_divide,
    integer_intrinsic,
    float_arithmetic,
    float_intrinsic,
    compare_and_select,
    cast,
    shuffle,
    variable_lane,
    mask_as_integer,
    reduction,
    gather_and_scatter,
    masked_access,
    copy_and_fill,
    aggregate,
    loop_with_switch,
]


def random_program(seed, pieces=12):
    writer = Writer(seed)
    for _ in range(pieces):
        writer.random.choice(PIECES)(writer)
    body = "\n".join(writer.lines)
    return f"{PREAMBLE}define i32 @main() {{\nentry:\n{body}\n  ret i32 0\n}}\n"
