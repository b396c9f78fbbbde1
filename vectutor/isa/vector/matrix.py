"""LLVM's matrix intrinsics. MLIR's flat lowering of `vector.transpose` ends in one of them."""

from vectutor.core.instruction import instruction
from vectutor.core.moves import move
from vectutor.core.parameters import Operand
from vectutor.core.value import Value
from vectutor.isa.lane_math import reshape
from vectutor.isa.parameters import Immediate
from vectutor.support.errors import VectutorError

from .reductions import contract
from .shapes import PAIR

_SIZES = range(1, 1 << 16)


def _by_columns(v: Value, rows: int, columns: int) -> Value:
    """The matrix with a column in each row."""
    if v.shape != (rows * columns,):
        raise VectutorError(
            f"A matrix of {rows} rows and {columns} columns is {rows * columns} lanes in one "
            f"dimension, and this is {v.type}."
        )
    return reshape(v, columns, rows)


@instruction(
    "llvm.intr.matrix.transpose",
    Operand("v"),
    Immediate("rows", _SIZES),
    Immediate("columns", _SIZES),
    kind="transpose",
)
def matrix_transpose(v: Value, rows: int, columns: int) -> Value:
    """Transpose a matrix that lies flat, one column after another.

    result[r * columns + c] = v[c * rows + r]
    """
    return move(lambda ids: ids.T.ravel(), _by_columns(v, rows, columns))


@instruction(
    "llvm.matrix.multiply",
    *PAIR,
    *(Immediate(name, _SIZES) for name in ("rows", "inner", "columns")),
    isa="llvm",
)
def matrix_multiply(a: Value, b: Value, rows: int, inner: int, columns: int) -> Value:
    """Multiply two matrices that lie flat, one column after another.

    result[c * rows + r] = a[r] * b[c * inner] + a[rows + r] * b[c * inner + 1] + ...
    """
    factors = _by_columns(a, rows, inner), _by_columns(b, inner, columns)
    return reshape(contract("kr,ck->cr", *factors), -1)
