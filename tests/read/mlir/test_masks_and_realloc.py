"""What programs/masks.mlir and programs/indices.mlir cannot show: faults, refusals and proofs."""

import pytest

import vectutor as vt
from tests.read.mlir.snippets import failure, main, printed, row
from tests.read.mlir.tools import mlir_runner

MASKS = """%on = arith.constant dense<[true, false, true, true]> : vector<4xi1>
%own = arith.constant dense<[true, true, false, true]> : vector<4xi1>
%at = arith.constant dense<[3, 2, 1, 0]> : vector<4xindex>
%v = arith.constant dense<-1> : vector<4xi32>
%five = arith.constant 5 : i32
"""
GATHER = """vector.gather %grid[%c1, %c0][%at], %own, %v
  : memref<4x4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>"""


def masked(operands, op):
    mask = f"%r = vector.mask {operands} {{ {op} }} : vector<4xi1> -> vector<4xi32>"
    return f"{MASKS}{mask}\nvector.print %r : vector<4xi32>"


def test_a_gather_heeds_its_own_mask_too():
    assert printed(masked("%on", GATHER)) == row([13, 0, -1, 10])


@pytest.mark.differential
def test_mlir_runner_forgets_that_mask_which_is_why_we_differ():
    assert mlir_runner(main(masked("%on", GATHER))) == row([13, 0, 11, 10])


def test_an_off_lane_of_a_read_takes_the_pass_through_and_a_lane_outside_takes_the_padding():
    read = "vector.transfer_read %grid[%c1, %c1], %five : memref<4x4xi32>, vector<4xi32>"
    assert printed(masked("%on, %v", read)) == row([11, -1, 13, 5])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (masked("%on, %v", GATHER), "pass-through value only for a transfer_read"),
        (masked("%on", "arith.addi %v, %v : vector<4xi32>"), "goes around one of"),
        ("%r = index.add %c1", "takes 2 operands"),
        (MASKS + "%r = index.add %c1, %five", "Expected an index"),
        ("%r = index.cmp less(%c1, %c2)", "less"),
        ("%r = index.constant 18446744073709551616", "does not fit an index"),
        ("%r = index.divu %c1, %c0", "zero"),
        ("%r = memref.realloc %grid : memref<4x4xi32> to memref<32xi32>", "two 1-D memrefs"),
    ],
)
def test_an_error_names_its_cause(body, cause):
    assert cause in failure(body)


def resized(size, after="", alloc="alloc"):
    return f"""%old = memref.{alloc}() : memref<2xi32>
    %v = arith.constant dense<[7, 8]> : vector<2xi32>
    vector.store %v, %old[%c0] : memref<2xi32>, vector<2xi32>
    %new = memref.realloc %old : memref<2xi32> to memref<{size}xi32>
    %r = vector.load %new[%c0] : memref<{size}xi32>, vector<{size}xi32>
    vector.print %r : vector<{size}xi32>
    {after}"""


def test_realloc_keeps_what_fits_and_leaves_the_rest_undefined():
    assert printed(resized(1)) == row([7])
    assert printed(resized(3)) == row([7, 8, "undefined"])


def test_realloc_frees_the_old_memref_which_must_be_on_the_heap():
    assert "whose life ended" in failure(resized(1, "%x = memref.load %old[%c0] : memref<2xi32>"))
    assert "memref.realloc frees %old, which is not on" in failure(resized(3, alloc="alloca"))


def test_realloc_is_proved_to_keep_the_lanes():
    text = """func.func @f(%v: vector<4xi32>) -> vector<4xi32> {
      %c0 = index.constant 0
      %n = index.constant 40
      %old = memref.alloc() : memref<4xi32>
      vector.store %v, %old[%c0] : memref<4xi32>, vector<4xi32>
      %new = memref.realloc %old(%n) : memref<4xi32> to memref<?xi32>
      %r = vector.load %new[%c0] : memref<?xi32>, vector<4xi32>
      return %r : vector<4xi32>
    }"""
    same = text.replace("return %r", "return %v")
    assert vt.compare(vt.read_mlir(same), vt.read_mlir(text)).kind == "proved"


def dot(body):
    parameters = "%a: vector<4xi8>, %b: vector<4xi8>, %acc: i8, %on: vector<4xi1>"
    return vt.read_mlir(f"func.func @f({parameters}) -> i8 {{\n{body}\nreturn %r : i8\n}}")


def test_a_masked_contraction_prints_as_one_and_is_proved_to_be_a_masked_sum_of_products():
    maps = "affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>"
    contract = f"""vector.contract {{indexing_maps = [{maps}], iterator_types = ["reduction"]}}
      %a, %b, %acc : vector<4xi8>, vector<4xi8> into i8"""
    program = dot(f"%r = vector.mask %on {{ {contract} }} : vector<4xi1> -> i8")
    by_steps = dot("""%p = arith.muli %a, %b : vector<4xi8>
      %r = vector.mask %on { vector.reduction <add>, %p, %acc : vector<4xi8> into i8 }
        : vector<4xi1> -> i8""")
    assert "vector.mask %on { vector.contract" in program.to_mlir()
    assert vt.compare(program, by_steps).kind == "proved"
    assert vt.compare(program, dot(f"%r = {contract}")).kind == "different"
