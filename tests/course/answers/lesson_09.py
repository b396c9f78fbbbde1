from tests.course.edits import slips
from vectutor import neon

SCALAR = {
    "folded-sum": (2, 0),
    "one-reduction": lambda a, b, c, d: sum(a) + sum(b) - sum(c) + sum(d),
    "fold-widening-sums": lambda a, b: sum(a) + sum(b),
}
WRONG = slips(
    folded_sum=[lambda: (2, 2)],
    one_reduction=[("(d, c)", "(c, d)")],
    fold_widening_sums=[lambda a, b: neon.vaddlv_u8(neon.vqadd_u8(a, b))],
    fold_maxima=[
        (
            'vector.reduction("max", vector.maximum(first.v, op.v), first.acc)',
            'vector.maximum(vector.reduction("max", op.v), op.acc)',
        ),
        (' or first.name != "vector.reduction"', ""),
        (' or first.kind != "max"', ""),
        (' or op.kind != "max"', ""),
        (", first.acc)", ")"),
        ("first.v.shape != op.v.shape", "False"),
    ],
    reduce_by_halves=[
        ("op.v.element.is_float", "False"),
        ("len(v) % 2", "False"),
        ("else [op.acc]", "else []"),
        (' or op.kind != "add"', ""),
    ],
)
RIGHT = slips(
    fold_maxima=[("vector.maximum(first.v, op.v)", "vector.select(first.v > op.v, first.v, op.v)")],
    reduce_by_halves=[("v[:half] + v[half : 2 * half]", "v[0 : 2 * half : 2] + v[1::2]")],
)
