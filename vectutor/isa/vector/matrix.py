"""LLVM's matrix transpose, which MLIR's flat lowering of `vector.transpose` ends in."""

from vectutor.core.errors import VectutorError
from vectutor.core.instruction import Instruction
from vectutor.core.moves import move
from vectutor.core.parameters import Immediate, Operand
from vectutor.core.value import Value


def _transpose(v: Value, rows: int, columns: int) -> Value:
    if v.shape != (rows * columns,):
        raise VectutorError(
            f"A matrix of {rows} rows and {columns} columns is {rows * columns} lanes in one "
            f"dimension, and this is {v.type}."
        )
    return move(lambda ids: ids.reshape(columns, rows).T.ravel(), v)


matrix_transpose = Instruction(
    "llvm.intr.matrix.transpose",
    (Operand("v"), Immediate("rows", range(1, 1 << 16)), Immediate("columns", range(1, 1 << 16))),
    _transpose,
    "Transpose a matrix that lies flat, one column after another.",
    doc="result[r * columns + c] = v[c * rows + r]",
    kind="transpose",
)
