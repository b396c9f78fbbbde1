"""Kernels of each origin, for `to_c` to write."""

import random
from pathlib import Path

import vectutor as vt
from tests.lowering import programs
from tests.read.llvm.test_features import EXPECTED, FILE
from vectutor import vector, x86

C_KERNELS = Path(__file__).with_name("kernels.c")
TRANSPOSE_RULES = ["eltwise", "shuffle", "flat", "avx2"]


def dot(a, b, n):
    def trip(i, total):
        total = vector.fma(vector.load(a + i, 8), vector.load(b + i, 8), total)
        return total

    total = vt.loop(n, 8, trip, vt.vec([0] * 8, "f32"))
    return vector.reduction("add", total)


def traced_dot():
    a, b = (vt.buffer(range(start, start + 16), "f32") for start in (0, 5))
    return vt.program(dot, a, b, vt.vec(16, "i32"))


def packed_masks():
    def masks(a, b, on):
        less = x86._mm512_cmp_epi32_mask(a, b, x86._MM_CMPINT_LT)
        return x86._mm512_mask_blend_epi32(less & on & (a != 3), a, b), less

    wide = vt.vec(range(16), "i32")
    return vt.program(masks, wide, wide[::-1], wide > 2)


def awkward_for_gcc():
    """For x86 it makes a float of a lone f16, and it negates the lowest number in a comparison."""
    halves = vt.vec([1, -2, 0.1, 6e4], "f16")
    yield vt.program(lambda v: (v * 1.5 - v[0], -v[:1] + v[1:2]), halves)
    lanes = vt.vec([1, -1] * 4, "i16")
    yield vt.program(lambda v: vector.convert(vector.convert(v > 0, "i16") < -32768, "i16"), lanes)


def from_c(name, options=""):
    return vt.read_c(C_KERNELS, name, options=options)


def c_kernels(options):
    first = from_c("first_above", options)
    return [read() for read in first.functions.values()]


def references():
    """Those that one CPU can run, on inputs that their statements allow."""
    for name, exercise in vt.exercises.items():
        for goal in exercise.goals if name != "pshufb-and-tbl" else ():
            if not goal.try_run().error:
                yield goal


def transposed(rule):
    return vt.lower(programs.transpose((8, 8), (1, 0)), f"transpose-{rule}").program


def lowered():
    yield from map(transposed, TRANSPOSE_RULES)
    yield vt.lower(programs.chain(3), "fold-reductions").program
    yield vt.lower(programs.rotate_fields(3, 16, "u8"), "interleave-neon").program
    for rule in ("uniform-base", "widen", "promote", "split", "scalarize", "avx2"):
        for verb in ("gather", "scatter"):
            program = programs.indexed(verb, 6, index="i16", address="pointers")
            yield vt.lower(program, f"gather-{rule}").program


def llvm_features():
    return [vt.read_llvm(FILE, name) for name in EXPECTED]


def random_jumps(seed, blocks=7):
    """Any block may go to any other, so most have loops with several ways in, and many swaps.

    Each takes one from `fuel`, and returns when that is gone.
    """
    dice, lines = random.Random(seed), []
    ways = {block: dice.sample(range(blocks), dice.choice([1, 2, 2, 3])) for block in range(blocks)}
    passed = {block: [("entry", ["%x", "%y", "7", "40"])] * (block == 0) for block in ways}
    for block, targets in ways.items():
        for target in targets:
            pool = [f"%{name}{block}" for name in ("a", "b", "c", "sum", "old")]
            passed[target].append((f"go{block}", [*dice.sample(pool, 3), f"%left{block}"]))
    reached = [0]
    for block in reached:
        reached += [each for each in ways[block] if each not in reached]
    for k in reached:
        sources = [x for x in passed[k] if x[0] == "entry" or int(x[0][2:]) in reached]
        lines.append(f"b{k}:")
        for at, name in enumerate(("a", "b", "c", "fuel")):
            incoming = ", ".join(f"[{values[at]}, %{source}]" for source, values in sources)
            lines.append(f"%{name}{k} = phi i32 {incoming}")
        otherwise, *others = ways[k]
        cases = " ".join(f"i32 {case}, label %b{each}" for case, each in enumerate(others))
        lines.append(f"""%old{k} = load i32, ptr %p
            %mixed{k} = {dice.choice(["add", "sub", "mul", "xor"])} i32 %a{k}, %b{k}
            %sum{k} = add i32 %mixed{k}, {dice.randint(-99, 99)}
            {dice.choice([f"store i32 %c{k}, ptr %p", ""])}
            %left{k} = sub i32 %fuel{k}, 1
            %done{k} = icmp slt i32 %left{k}, 0
            br i1 %done{k}, label %end, label %go{k}
            go{k}:
            %way{k} = urem i32 %sum{k}, 3
            switch i32 %way{k}, label %b{otherwise} [{cases}]""")
    results = ", ".join(f"[%sum{k}, %b{k}]" for k in reached)
    text = "\n".join(
        [
            "define i32 @jumps(ptr %p, i32 %x, i32 %y) {\nentry:\nbr label %b0",
            *lines,
            f"end:\n%result = phi i32 {results}\nret i32 %result\n}}",
        ]
    )
    return vt.read_llvm(text, x=dice.getrandbits(31), y=dice.getrandbits(31))


def integer_op(name, bits, lanes):
    """An LLVM intrinsic, on lanes that are at and near the ends of their range."""
    row, top = f"<{lanes} x i{bits}>", 2 ** (bits - 1)
    result = f"i{bits}" if "reduce" in name else row
    more = f", {row} %b" if "sat" in name else ", i1 false" if name in ("ctlz", "cttz") else ""
    text = f"""define {result} @f({row} %a, {row} %b) {{
        %r = call {result} @llvm.{name}.v{lanes}i{bits}({row} %a{more})
        ret {result} %r
    }}"""
    a = [top - 1, -top + 1, -3, 101, 7, -top, 0, 88] if lanes == 8 else [-top + 3, top - 5]
    return vt.read_llvm(text, a=a, b=[5, -9, top - 1, -top, 1, 1, -1, 100][:lanes])


def integer_ops():
    lanewise = "sadd.sat", "ssub.sat", "ctpop", "ctlz", "cttz", "bitreverse"
    kinds = "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"
    names = *lanewise, *(f"vector.reduce.{kind}" for kind in kinds)
    shapes = (8, 8), (16, 2), (16, 8), (64, 2), (64, 8)
    programs = [integer_op(name, *shape) for name in names for shape in shapes]
    return programs + [integer_op("bswap", *shape) for shape in shapes[1:]]
