"""A rewrite, its conditions and its proof."""

import vectutor as vt
from vectutor import neon, vector
from vectutor.core.value import Value
from vectutor.course.registry import exercises
from vectutor.ir.program import Program
from vectutor.lowering.match import Match, Outcome


@exercises.add_prediction(
    "folded-sum",
    hints=[
        "Go one addition at a time. Near 1e8, an f32 holds only every eighth whole number.",
        "In the chain, the big numbers cancel before a 1 meets them. In `a + b`, they do not.",
    ],
    reason="The chain is ((1e8 − 1e8) + 1) + 1, which is 2. The fold starts with 1e8 + 1 and "
    "−1e8 + 1, which round back to 1e8 and −1e8, so it gives 0.",
)
def folded_sum() -> tuple[Value, Value]:
    """The same four floats are summed by a chain, and by the folded chain. What does each give?"""
    a, b = vt.vec([1e8, -1e8], "f32"), vt.vec([1, 1], "f32")
    chained = vector.reduction("add", b, vector.reduction("add", a))
    folded = vector.reduction("add", a + b)
    return chained, folded


def _four_reductions(a: Value, b: Value, c: Value, d: Value) -> Value:
    return neon.vaddvq_s32(a) + neon.vaddvq_s32(b) - neon.vaddvq_s32(c) + neon.vaddvq_s32(d)


@exercises.add(
    "one-reduction",
    *(vt.vec(range(4 * i, 4 * i + 4), "i32", name) for i, name in enumerate("abcd")),
    kind="par",
    stub=_four_reductions,
    allowed=["neon", "operators"],
    hints=["`vaddq_s32` and `vsubq_s32` work lane by lane. Cross the lanes once, at the end."],
    reason="Wrapping sums and differences can be taken in any order, so each lane keeps a total of "
    "its own, and only those four totals are reduced.",
)
def one_reduction(a: Value, b: Value, c: Value, d: Value) -> Value:
    """This adds up the lanes of `a`, `b` and `d`, less those of `c`. Fold it by hand."""
    totals = neon.vaddq_s32(neon.vaddq_s32(a, b), neon.vsubq_s32(d, c))
    return neon.vaddvq_s32(totals)


def _narrow_fold(a: Value, b: Value) -> Value:
    return neon.vaddlv_u8(neon.vadd_u8(a, b))


@exercises.add(
    "fold-widening-sums",
    vt.vec(range(10, 90, 10), "u8", "a"),
    vt.vec(range(1, 9), "u8", "b"),
    kind="bug",
    stub=_narrow_fold,
    allowed=["neon", "operators"],
    hints=[
        "The two reductions added in 16 bits. In how many does `vadd_u8` add?",
        "`vaddl_u8` adds and widens, and `vaddvq_u16` sums eight 16-bit lanes.",
    ],
    reason="The fold moves some of the additions out of the reduction, so they must be as wide as "
    "they were inside it. 200 + 100 is 300 in 16 bits, and 44 in 8.",
)
def fold_widening_sums(a: Value, b: Value) -> Value:
    """`vaddlv_u8(v)` sums eight bytes into a u16. Someone has folded `vaddlv_u8(a) + vaddlv_u8(b)`
    into this, and bright pictures now come out dark. Mend it. For par, keep to one reduction."""
    return neon.vaddvq_u16(neon.vaddl_u8(a, b))


def _chain(name: str, *links: tuple[str, int], start: int | None = None) -> Program:
    """Reductions of the given kinds and lengths, each the accumulator of the next."""

    def kernel(*v: Value) -> Value | int | None:
        total: Value | int | None = start
        for (kind, _), lanes in zip(links, v, strict=True):
            total = vector.reduction(kind, lanes, total)
        return total

    kernel.__name__ = name
    examples = [vt.vec([3 + i, 9, 1, 4 - i][:n], "i32", "abc"[i]) for i, (_, n) in enumerate(links)]
    return vt.program(kernel, *examples)


def _from_a_sum() -> Program:
    def from_a_sum(a: Value, x: Value, y: Value) -> Value:
        return vector.reduction("max", a, x + y)

    return vt.program(from_a_sum, vt.vec([3, 9, 1, 4], "i32"), vt.vec(5, "i32"), vt.vec(6, "i32"))


@exercises.add_rule(
    "fold-maxima",
    _chain("two", ("max", 4), ("max", 4)),
    _chain("three", ("max", 2), ("max", 2), ("max", 2)),
    _chain("at_least_7", ("max", 4), ("max", 4), start=7),
    _chain("sum_then_max", ("add", 4), ("max", 4)),
    _chain("max_then_min", ("max", 4), ("min", 4)),
    _chain("unequal", ("max", 4), ("max", 2)),
    _chain("single", ("max", 4)),
    _from_a_sum(),
    allowed=["vector"],
    hints=[
        "Start from `my_fold`. `vector.maximum(a, b)` takes the place of `a + b`.",
        "Check both names, both kinds and both shapes, and keep the first reduction's accumulator.",
    ],
    reason="Like addition, the maximum can be regrouped and reordered freely, so the same fold "
    "works, under the same conditions.",
)
def fold_maxima(op: Match) -> Outcome:
    """Write a rule that folds two chained `"max"` reductions of the same length into one, and
    leaves everything else alone."""
    if op.name != "vector.reduction" or op.kind != "max":
        return None
    first = op.definition(op.acc)
    if first is None or first.name != "vector.reduction" or first.kind != "max":
        return "it does not follow another maximum"
    if first.v.shape != op.v.shape:
        return "the lengths differ"
    return vector.reduction("max", vector.maximum(first.v, op.v), first.acc)


def _sum(name: str, lanes: int, element: str, kind: str = "add", acc: int | None = None) -> Program:
    def kernel(v: Value) -> Value:
        return vector.reduction(kind, v, acc)

    kernel.__name__ = name
    return vt.program(kernel, vt.vec(range(1, lanes + 1), element))


@exercises.add_rule(
    "reduce-by-halves",
    _sum("eight", 8, "i32"),
    _sum("from_100", 4, "i16", acc=100),
    _sum("seven", 7, "i32"),
    _sum("floats", 4, "f32"),
    _sum("largest", 4, "i32", kind="max"),
    allowed=["not vector.reduction", "not vector.multi_reduction", "not vector.scan"],
    hints=[
        "While `len(v) > 1`, add `v[:half]` to `v[half : 2 * half]`. `op.v.element.is_float` "
        "tells you about the type.",
        "With an odd length, one lane is left over: add `v[-1]` to a scalar total. The "
        "accumulator belongs in that total too.",
    ],
    reason="Each round halves the lanes, so n lanes take about log₂ n additions. Only integers "
    "allow it: for floats it is another order of addition, and the rule has to decline.",
)
def reduce_by_halves(op: Match) -> Outcome:
    """x86 has no instruction that sums a register, so the last reduction must be lowered too. Write
    a rule that replaces an `"add"` reduction of any length by additions of halves, wherever that
    gives exactly the same bits."""
    if op.name != "vector.reduction" or op.kind != "add":
        return None
    if op.v.element.is_float:
        return "floats may not be reassociated"
    v, leftovers = op.v, [] if op.acc is None else [op.acc]
    while len(v) > 1:
        half = len(v) // 2
        if len(v) % 2:
            leftovers.append(v[-1])
        v = v[:half] + v[half : 2 * half]
    return sum(leftovers, v[0])
