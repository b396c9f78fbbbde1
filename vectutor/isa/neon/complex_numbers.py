"""Complex numbers, each a pair of lanes: the real part, then the imaginary."""

from vectutor.core import arithmetic
from vectutor.core.moves import move
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import interleave
from vectutor.support.types import Array

from .derived import by_group
from .forms import FLOATS, NEON, forms, with_several_lanes
from .operations import add

family = NEON.family

PAIRS = with_several_lanes(FLOATS)
# With the signs that the turn gives to the real and imaginary parts, and where each is from.
TURNS = table(
    "rot degrees part turned re_sign im_sign re_from im_from",
    ("", 0, "real", "", "+", "+", "", " + 1"),
    ("_rot90", 90, "imaginary", ", turned by 90°", "-", "+", " + 1", ""),
    ("_rot180", 180, "real", ", turned by 180°", "-", "-", "", " + 1"),
    ("_rot270", 270, "imaginary", ", turned by 270°", "+", "-", " + 1", ""),
)


def _turned(z: Value, degrees: int) -> Value:
    """Each number times a power of the imaginary unit."""

    def arrange(plain: Array, negated: Array) -> Array:
        circle = [plain[0::2], negated[1::2], negated[0::2], plain[1::2]]
        return interleave(circle[degrees // 90], circle[degrees // 90 - 1])

    return move(arrange, z, -z) if degrees else z


@family("{V} vcadd{q}{rot}_{t}({V} a, {V} b)", "fcadd", PAIRS, TURNS[1::2])
def complex_add(a: Value, b: Value, *, degrees: int) -> Value:
    """To each complex number of the first register, add that of the second{turned}.

    r[2*i] = a[2*i] {re_sign} b[2*i + 1],  r[2*i + 1] = a[2*i + 1] {im_sign} b[2*i]
    """
    return add(a, _turned(b, degrees))


@family("{V} vcmla{q}{rot}_{t}({V} a, {V} b, {V} c)", "fcmla", PAIRS, TURNS)
def complex_multiply_add(a: Value, b: Value, c: Value, *, degrees: int) -> Value:
    """Add half a complex product: the second operand's {part} part times the third{turned}.

    r[2*i] = a[2*i] {re_sign} b[2*i{re_from}] * c[2*i{re_from}]
    r[2*i + 1] = a[2*i + 1] {im_sign} b[2*i{re_from}] * c[2*i{im_from}]
    Each is rounded once. vcmla and then vcmla_rot90 add the whole product.
    """
    parts = move(lambda b: b[degrees // 90 % 2 :: 2].repeat(2), b)
    return arithmetic.fma(parts, _turned(c, degrees), a, nan="arm")


by_group(complex_multiply_add, 2, forms("f16 f32"))
