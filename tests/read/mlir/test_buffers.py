"""A buffer's alignment, its life and its constness hold in a run, and in what is written."""

import re

import pytest

import vectutor as vt
from tests.read.mlir.snippets import main
from tests.read.mlir.tools import mlir_opt

M, V = "memref<32xi32>", "vector<8xi32>"
ALIGNED = f"%m = memref.alloc() {{alignment = 32}} : {M}"
OPERANDS = f"""%v = arith.constant dense<[0, 8, 16, 24, 0, 0, 0, 0]> : {V}
%on = vector.create_mask %c4 : vector<8xi1>
%x = arith.constant 1 : i32
"""
OUTSIDE = f"""memref.global "private" constant @table : {M} = dense<7>
func.func @leak() -> {M} {{
  cf.br ^later
^later:
  %local = memref.alloca() : {M}
  return %local : {M}
}}
func.func @free(%given: {M}) {{
  memref.dealloc %given : {M}
  return
}}"""
ACCESSES = [
    f"%r = vector.load %m[AT] HOW : {M}, {V}",
    f"vector.store %v, %m[AT] HOW : {M}, {V}",
    f"%r = memref.load %m[AT] HOW : {M}",
    f"memref.store %x, %m[AT] HOW : {M}",
    f"%r = vector.maskedload %m[AT], %on, %v HOW : {M}, vector<8xi1>, {V} into {V}",
    f"vector.maskedstore %m[AT], %on, %v HOW : {M}, vector<8xi1>, {V}",
    f"%r = vector.expandload %m[AT], %on, %v HOW : {M}, vector<8xi1>, {V} into {V}",
    f"vector.compressstore %m[AT], %on, %v HOW : {M}, vector<8xi1>, {V}",
    f"%r = vector.gather %m[AT][%v], %on, %v HOW : {M}, {V}, vector<8xi1>, {V} into {V}",
    f"vector.scatter %m[AT][%v], %on, %v HOW : {M}, {V}, vector<8xi1>, {V}",
]
POINTER = f"""%index = memref.extract_aligned_pointer_as_index %m : {M} -> index
%address = arith.index_cast %index : index to i64
%start = llvm.inttoptr %address : i64 to !llvm.ptr
%p = llvm.getelementptr %start[4] : (!llvm.ptr) -> !llvm.ptr, i32
"""
AS_VECTOR = f"""%whole = vector.type_cast %m : memref<8xi32> to memref<{V}>
%r = memref.load %whole[] : memref<{V}>"""
LOAD = f"%r = memref.load %m[%c0] : {M}"


def at(access, index):
    return access.replace("AT", index).replace("HOW", "{alignment = 32}")


RIGHT = [
    *(f"{ALIGNED} {at(access, '%c0')}" for access in ACCESSES),
    f"{ALIGNED} {POINTER} %r = llvm.load %p {{alignment = 16}} : !llvm.ptr -> {V}",
    f"{ALIGNED} %r = memref.assume_alignment %m, 32 : {M}",
    f"%m = memref.alloca() {{alignment = 32}} : memref<8xi32> {AS_VECTOR}",
    f"{ALIGNED} {LOAD} memref.dealloc %m : {M}",
    f"%m = memref.get_global @table : {M} {LOAD}",
]
WRONG = [
    *((f"{ALIGNED} {at(access, '%c1')}", "aligned to 32 bytes") for access in ACCESSES),
    (f"%m = memref.alloc() : {M} {at(ACCESSES[0], '%c0')}", "only promised 16"),
    (f"%m = memref.alloca() : {M} {at(ACCESSES[0], '%c0')}", "only promised 4"),
    (f"%m = memref.get_global @table : {M} {at(ACCESSES[0], '%c4')}", "only promised 16"),
    (f"{ALIGNED} {POINTER} %r = llvm.load %p : !llvm.ptr -> {V}", "aligned to 32 bytes"),
    (f"{ALIGNED} %r = memref.assume_alignment %m, 64 : {M}", "aligned to 64 bytes"),
    (f"%m = memref.alloc() : memref<8xi32> {AS_VECTOR}", "only promised 16"),
    (f"{ALIGNED} memref.dealloc %m : {M} {LOAD}", "whose life ended"),
    (f"{ALIGNED} func.call @free(%m) : ({M}) -> () {LOAD}", "whose life ended"),
    (f"{ALIGNED} memref.dealloc %m : {M} memref.dealloc %m : {M}", "memref.dealloc frees"),
    (f"%m = func.call @leak() : () -> {M} {LOAD}", "ended when leak returned"),
    (f"%m = memref.alloca() : {M} memref.dealloc %m : {M}", "not on the heap"),
    (f"%m = memref.get_global @table : {M} memref.dealloc %m : {M}", "not on the heap"),
    (f"%m = memref.get_global @table : {M} memref.store %x, %m[%c0] : {M}", "which is constant"),
]


def read(body):
    return vt.read_mlir(main(OPERANDS + body, OUTSIDE))


@pytest.mark.parametrize(("body", "cause"), [*((body, None) for body in RIGHT), *WRONG])
@pytest.mark.parametrize("reprint", [str, pytest.param(mlir_opt, marks=pytest.mark.differential)])
def test_a_run_stops_just_where_a_rule_is_broken(body, cause, reprint):
    program = read(body)
    for each in (program, vt.read_mlir(reprint(program.to_mlir()))):
        error = each.try_run().error
        assert cause in str(error) if cause else error is None


@pytest.mark.parametrize(
    ("made", "kind"),
    [
        (f"memref.alloc() : {M}", "proved"),
        (f"memref.alloca() : {M}", "different"),
        (f"memref.get_global @table : {M}", "different"),
    ],
)
def test_only_the_heap_can_be_freed(made, kind):
    """The call is behind a condition that no sample meets, so it is the prover that has to see."""

    def program(body):
        return vt.read_mlir(
            f"""{OUTSIDE} func.func @main(%n: i32) {{
              %rare = arith.constant 123457 : i32
              %is = arith.cmpi eq, %n, %rare : i32
              scf.if %is {{ {body} }}
              return
            }}"""
        )

    verdict = vt.compare(program(""), program(f"%m = {made} func.call @free(%m) : ({M}) -> ()"))
    assert verdict.kind == kind and ("not on the heap" in verdict.summary) == (kind != "proved")


@pytest.mark.parametrize("access", ACCESSES[4:8])
def test_an_aligned_masked_access_is_written_as_itself(access):
    name = re.search(r"vector\.\w+", access)[0]
    assert re.search(name + r" .*alignment = 32", read(ALIGNED + at(access, "%c0")).to_mlir())


def test_freed_memory_is_not_printed():
    body = f"""{ALIGNED} memref.dealloc %m : {M}
    %any = memref.cast %m : {M} to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()"""
    assert "whose life ended" in str(read(body).try_run().error)
