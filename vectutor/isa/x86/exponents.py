"""A float's exponent, taken out or added to: what exp and log are built from."""

from vectutor.core.arithmetic import convert, fround
from vectutor.core.moves import bitcast, select
from vectutor.core.notation import written
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import is_nan, larger, signed, smaller
from vectutor.support import floats
from vectutor.support.types import Element

from .forms import FLOATS, X86, forms
from .masking import maskable
from .operations import multiply

INFINITY = float("inf")


def _bias(element: Element) -> int:
    return floats.infinity(element) >> (element.fraction_bits + 1)


def _within(n: Value, limit: int) -> Value:
    return smaller(larger(n, constant(-limit, n.element)), constant(limit, n.element))


@maskable()
@X86.family("{V} {mm}_scalef_{t}({V} a, {V} b)", "vscalef{x}", forms(FLOATS))
def scale(a: Value, b: Value) -> Value:
    """Scale each lane of the first register by a power of two, whose exponent is the second's.

    r[i] = a[i] * 2**floor(b[i])
    """
    element, most = a.element, _bias(a.element) - 1
    exponent = convert(_within(fround(b, "down"), 3 * most), signed(a).element)
    # No one float is so large a power. With the largest factor last, only the last product rounds.
    factors = []
    for _ in range(3):
        part = _within(exponent, most)
        factors.append(bitcast((part + _bias(element)) << element.fraction_bits, element))
        exponent -= part
    scaled = multiply(multiply(multiply(a, factors[2]), factors[1]), factors[0])

    limit = select(b < 0, constant(0, element), b)  # 2**b, for an infinity or a NaN
    is_quiet = is_nan(a) & ((unsigned(a) & floats.quiet_bit(element)) != 0)
    unusual = select(is_quiet & ~is_nan(b), limit, multiply(a, limit))
    return written("scalef", select(abs(b) < INFINITY, scaled, unusual), a, b)


@maskable()
@X86.family("{V} {mm}_getexp_{t}({V} a)", "vgetexp{x}", forms(FLOATS))
def get_exponent(a: Value) -> Value:
    """Take the exponent of each lane, as a float; that of 0 is minus infinity.

    r[i] = floor(log2(abs(a[i])))
    """
    element, shift, size = a.element, a.element.fraction_bits, abs(a)
    is_small = size < 1  # a subnormal has to be made normal first
    field = signed(select(is_small, size * 2.0**shift, size)) >> shift
    exponent = convert(select(is_small, field - shift, field) - _bias(element), element)
    finite = select(size == 0, constant(-INFINITY, element), exponent)
    return written("getexp", select(size < INFINITY, finite, multiply(a, a)), a)
