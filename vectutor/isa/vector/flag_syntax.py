"""Which of MLIR's ops take which flags, for the reader and the writer."""

from vectutor.isa.flags import FAST

from .signless import ON_FLOATS

# Each is a keyword, with the attribute that also stands for it, and its ops.
BARE_FLAGS = {
    "exact": ("isExact", {"arith.divsi", "arith.divui", "arith.shrsi", "arith.shrui"}),
    "disjoint": ("isDisjoint", {"llvm.or"}),
    "nneg": ("nonNeg", {"llvm.zext", "llvm.uitofp", "arith.extui", "arith.uitofp"}),
}
# Each is written as `overflow<nsw, nuw>`. Here are its attribute, its flags, and its ops.
LISTS = {
    "overflow": (
        "overflowFlags",
        ("nsw", "nuw"),
        {"arith.addi", "arith.subi", "arith.muli", "arith.shli", "arith.trunci"},
    ),
    "fastmath": (
        "fastmath",
        FAST,
        {*ON_FLOATS, "arith.maxf", "arith.minf", "vector.reduction"}
        | {"arith.cmpf", "arith.extf", "arith.truncf"},
    ),
}
# Only the LLVM dialect has some flags. Here is its op for each of ours, and the flag.
IN_LLVM = {
    "arith.ori": ("llvm.or", "disjoint"),
    "arith.extui": ("llvm.zext", "nneg"),
    "arith.uitofp": ("llvm.uitofp", "nneg"),
}
# These have no form but the generic one, and their flag is a property.
INTRINSICS = {
    "math.absi": ('"llvm.intr.abs"', "is_int_min_poison"),
    "math.ctlz": ('"llvm.intr.ctlz"', "is_zero_poison"),
    "math.cttz": ('"llvm.intr.cttz"', "is_zero_poison"),
}
