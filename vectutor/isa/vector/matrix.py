"""LLVM's matrix transpose, which MLIR's flat lowering of `vector.transpose` ends in."""

from vectutor.core.instruction import instruction
from vectutor.core.moves import move
from vectutor.core.parameters import Operand
from vectutor.core.value import Value
from vectutor.isa.parameters import Immediate
from vectutor.support.errors import VectutorError


@instruction(
    "llvm.intr.matrix.transpose",
    Operand("v"),
    Immediate("rows", range(1, 1 << 16)),
    Immediate("columns", range(1, 1 << 16)),
    kind="transpose",
)
def matrix_transpose(v: Value, rows: int, columns: int) -> Value:
    """Transpose a matrix that lies flat, one column after another.

    result[r * columns + c] = v[c * rows + r]
    """
    if v.shape != (rows * columns,):
        raise VectutorError(
            f"A matrix of {rows} rows and {columns} columns is {rows * columns} lanes in one "
            f"dimension, and this is {v.type}."
        )
    return move(lambda ids: ids.reshape(columns, rows).T.ravel(), v)
