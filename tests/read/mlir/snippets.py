"""A few lines of MLIR as a whole program."""

import pytest

import vectutor as vt

INDICES = "".join(f"%c{i} = arith.constant {i} : index\n" for i in range(9))
# Element [r, c] is 10 r + c.
GRID = [[10 * row + column for column in range(4)] for row in range(4)]
GLOBALS = f'memref.global "private" @grid : memref<4x4xi32> = dense<{GRID}> {{alignment = 64}}\n'


def main(body, outside=""):
    """The body may use %c0 to %c8, and %grid."""
    grid = "%grid = memref.get_global @grid : memref<4x4xi32>"
    return f"{GLOBALS}{outside}\nfunc.func @main() {{\n{INDICES}{grid}\n{body}\nreturn\n}}\n"


def printed(body, outside=""):
    return vt.read_mlir(main(body, outside)).run().output


def failure(body, outside=""):
    """The first line of the error, be it from reading or from running."""
    with pytest.raises(vt.VectutorError) as caught:
        printed(body, outside)
    return str(caught.value).splitlines()[0]


def row(numbers):
    return f"( {', '.join(map(str, numbers))} )\n"
