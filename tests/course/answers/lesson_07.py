import vectutor as vt
from tests.course.edits import slips
from vectutor import vector


def invert_permutation(place, runner):
    for i in range(4):
        runner[place[i]] = i


def count_votes(votes, counts):
    for vote in votes:
        counts[vote] += 1


def sparse_dot(values, columns, x):
    return sum(v * x[c] for v, c in zip(values, columns, strict=True) if c >= 0)


def clamp_then_select(table, index):
    inside = (index >= 0) & (index < 8)
    return vector.select(inside, vector.gather(table, index & 7, True, 0), -1)


def lose_collisions(votes, counts):
    vector.scatter(counts, votes, True, vector.gather(counts, votes, True, 0) + 1)


SCALAR = {
    "gather-mask-bits": [99, 11, 12, 99],
    "gather-signed-indices": [13, 14, 15, 10],
    "scatter-collision": [1, 0, 1, 0],
    "matrix-diagonal": lambda matrix: matrix[::5],
    "gather-scale": lambda table, index: [table[i] for i in index],
    "safe-lookup": lambda table, index: [table[i] if 0 <= i < 8 else -1 for i in index],
    "sparse-dot-product": sparse_dot,
    "invert-permutation": invert_permutation,
    "count-votes": count_votes,
}
WRONG = slips(
    gather_mask_bits=[lambda: [10, 11, 12, 99], lambda: [10, 11, 12, -1]],
    gather_signed_indices=[lambda: [17, 14, 15, 14]],
    scatter_collision=[lambda: [1, 0, 3, 0]],
    matrix_diagonal=[("5, 10, 15", "4, 8, 12")],
    gather_scale=[("index, 4", "index, 8"), ("index, 4", "index, 2")],
    safe_lookup=[('.view("u32")', ""), ("< 8", "<= 8")],
    sparse_dot_product=[("columns >= 0", "True"), (">= 0, 0", ">= 0, 1"), (">= 0", "> 0")],
    invert_permutation=[("place, True, [0, 1, 2, 3]", "[0, 1, 2, 3], True, place")],
    count_votes=[lose_collisions, count_votes],
)


def by_counting(place, runner):
    """Right only because each place is taken once."""
    finishes = (vector.convert(vt.vec(range(4)) == place[i], "i32") * i for i in range(4))
    vector.store(sum(finishes), runner)


RIGHT = slips(
    invert_permutation=[by_counting],
    safe_lookup=[clamp_then_select],
    sparse_dot_product=[(">= 0", "> -1")],
)
