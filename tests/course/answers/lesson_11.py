import numpy as np

from tests.course.edits import slips
from vectutor import x86


def by_unpacks(a, b, c, d):
    return x86._MM_TRANSPOSE4_PS(a, b, c, d)


SCALAR = {
    "transpose-mask": [0, 4, 1, 5, 2, 6, 3, 7],
    "transpose-4x8": lambda *rows: tuple(np.transpose(rows).reshape(4, 8)),
    "transpose-by-blends": lambda *rows: tuple(zip(*rows, strict=True)),
}
WRONG = slips(
    transpose_mask=[lambda: [0, 2, 4, 6, 1, 3, 5, 7]],
    transpose_4x8=[("(s2, s3, 0x20), (s0, s1, 0x31)", "(s0, s1, 0x31), (s2, s3, 0x20)")],
    any_transpose=[
        (".transpose(op.permutation)", ".T"),
        ("flat, flat, mask", "flat, flat, mask.argsort()"),
    ],
    merge_transposes=[
        (
            "first.permutation[k] for k in op.permutation",
            "op.permutation[k] for k in first.permutation",
        ),
        (' or first.name != "vector.transpose"', ""),
    ],
    transpose_by_blends=[by_unpacks, ("0b1100", "0b0011")],
)
