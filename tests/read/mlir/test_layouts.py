"""Accesses follow a view's layout, and stay inside it."""

import itertools

import pytest

import vectutor as vt
from tests.read.mlir.snippets import GRID, failure, main, printed, row
from tests.read.mlir.tools import mlir_opt, mlir_runner

V = "vector<3xi32>"
OPERANDS = f"""
%picks = arith.constant dense<[2, 0, 1]> : {V}
%on = arith.constant dense<true> : vector<3xi1>
%v = arith.constant dense<[-1, -2, -3]> : {V}
%pad = arith.constant 0 : i32
"""
COLUMN = "memref<4xi32, strided<[4], offset: 1>>"
LOOSE = "memref<4xi32, strided<[?], offset: ?>>"
CORNER = "memref<2x2xi32, strided<[4, 1], offset: 5>>"
VIEWS = f"""{OPERANDS}
%column = memref.subview %grid[0, 1] [4, 1] [1, 1] : memref<4x4xi32> to {COLUMN}
%loose = func.call @hide(%column) : ({COLUMN}) -> {LOOSE}
%corner = memref.subview %grid[1, 1] [2, 2] [1, 1] : memref<4x4xi32> to {CORNER}
"""
HIDE = f"""func.func @hide(%m: {COLUMN}) -> {LOOSE} {{
  %r = memref.cast %m : {COLUMN} to {LOOSE}
  return %r : {LOOSE}
}}"""
each_column = pytest.mark.parametrize(("view", "type"), [("%column", COLUMN), ("%loose", LOOSE)])


def gather(view, type):
    types = f"{type}, {V}, vector<3xi1>, {V} into {V}"
    return f"{VIEWS}%r = vector.gather {view}[%c1][%picks], %on, %v : {types} vector.print %r : {V}"


@each_column
def test_a_gather_counts_the_views_own_elements(view, type):
    expected = row(GRID[1 + pick][1] for pick in (2, 0, 1))
    assert printed(gather(view, type), HIDE) == expected
    again = vt.read_mlir(vt.read_mlir(main(gather(view, type), HIDE)).to_mlir())
    assert again.run().output == expected


@pytest.mark.differential
def test_mlirs_own_lowering_of_a_strided_gather_agrees():
    text = main(gather("%column", COLUMN).replace("[%c1][", "[%c0]["), HIDE)
    text = text.replace("[0, 1] [4", "[0, 0] [4").replace(", offset: 1>", ">")
    text = text.replace(f": {V}\n%on", ": vector<3xindex>\n%on").replace(
        f">>, {V}, vector", ">>, vector<3xindex>, vector"
    )
    lowered = mlir_opt(text, "-test-vector-gather-lowering", "-expand-strided-metadata")
    assert vt.read_mlir(text).run().output == mlir_runner(lowered) == row([20, 0, 10])


@each_column
def test_a_scatter_does_too(view, type):
    body = f"""vector.scatter {view}[%c1][%picks], %on, %v : {type}, {V}, vector<3xi1>, {V}
    %all = vector.load %grid[%c0, %c0] : memref<4x4xi32>, vector<16xi32>
    vector.print %all : vector<16xi32>"""
    expected = [list(each) for each in GRID]
    for pick, number in zip((2, 0, 1), (-1, -2, -3), strict=True):
        expected[1 + pick][1] = number
    assert printed(VIEWS + body, HIDE) == row(n for each in expected for n in each)


@each_column
@pytest.mark.parametrize(
    "op",
    [
        f"%r = vector.load VIEW[%c0] : TYPE, {V}",
        f"vector.store %v, VIEW[%c0] : TYPE, {V}",
        f"%r = affine.vector_load VIEW[0] : TYPE, {V}",
        f"%r = vector.maskedload VIEW[%c0], %on, %v : TYPE, vector<3xi1>, {V} into {V}",
        f"%r = vector.expandload VIEW[%c0], %on, %v : TYPE, vector<3xi1>, {V} into {V}",
        f"vector.maskedstore VIEW[%c0], %on, %v : TYPE, vector<3xi1>, {V}",
        f"vector.compressstore VIEW[%c0], %on, %v : TYPE, vector<3xi1>, {V}",
    ],
)
def test_an_access_to_neighbours_refuses_a_view_with_gaps(view, type, op):
    message = failure(VIEWS + op.replace("VIEW", view).replace("TYPE", type), HIDE)
    assert op.removeprefix("%r = ").split()[0] in message
    assert "must lie side by side" in message


def test_an_index_has_a_sign_whatever_its_type():
    types = f"memref<4x4xi32>, vector<3xui8>, vector<3xi1>, {V} into {V}"
    body = f"""%back = arith.constant dense<[255, 0, 1]> : vector<3xui8>
    %r = vector.gather %grid[%c1, %c1][%back], %on, %v : {types}
    vector.print %r : {V}"""
    assert printed(OPERANDS + body) == row(GRID[1][:3])


def test_a_masked_block_that_is_not_whole_rows_is_refused():
    body = """%on = vector.constant_mask [2, 2] : vector<2x2xi1>
    %v = arith.constant dense<0> : vector<2x2xi32>
    vector.maskedstore %grid[%c0, %c0], %on, %v : memref<4x4xi32>, vector<2x2xi1>, vector<2x2xi32>
    """
    assert "only for whole rows" in failure(body)


@pytest.mark.parametrize(
    ("op", "cause"),
    [
        ("%r = memref.load %grid[%c0, %c4] : memref<4x4xi32>", "memref.load has an index outside"),
        ("memref.store %pad, %grid[%c1, %c5] : memref<4x4xi32>", "outside dimension 1"),
        ("%r = affine.load %grid[1, -1] : memref<4x4xi32>", "outside dimension 1"),
        (f"%r = memref.load %corner[%c2, %c0] : {CORNER}", "outside dimension 0"),
        ("%r = affine.load %grid[0, 5 mod -3] : memref<4x4xi32>", "only by a positive number"),
        ("%r = memref.load %grid[%c4, %c0] : memref<4x4xi32>", "reads outside @grid"),
        (
            "%r = vector.transfer_read %grid[%c0, %c2], %pad {in_bounds = [true]}"
            f" : memref<4x4xi32>, {V}",
            "outside dimension 1, despite in_bounds, in lane 2",
        ),
        (
            f"vector.transfer_write %v, %corner[%c0, %c0] {{in_bounds = [true]}} : {V}, {CORNER}",
            "outside dimension 1, despite in_bounds",
        ),
        (
            f"%r = vector.transfer_read %corner[%c2, %c0], %pad : {CORNER}, {V}",
            "outside dimension 0, which it does not walk",
        ),
        (f"%r = memref.cast %loose : {LOOSE} to memref<4xi32>", "stride of dimension 0 is not 1"),
        (
            f"%r = memref.cast %loose : {LOOSE} to memref<4xi32, strided<[4]>>",
            "the offset is not 0",
        ),
        (
            "%n = arith.addi %c1, %c2 : index %m = memref.alloc(%n) : memref<?xi32>\n"
            "%r = memref.cast %m : memref<?xi32> to memref<4xi32>",
            "memref.cast failed: the size of dimension 0 is not 4",
        ),
    ],
)
def test_a_broken_promise_about_a_layout_stops_the_run(op, cause):
    assert cause in failure(VIEWS + op, HIDE)


def test_a_lane_that_is_masked_off_may_be_outside_despite_in_bounds():
    body = f"""%two = vector.constant_mask [2] : vector<3xi1>
    %r = vector.transfer_read %corner[%c1, %c0], %pad, %two {{in_bounds = [true]}} : {CORNER}, {V}
    vector.print %r : {V}"""
    assert printed(VIEWS + body, HIDE) == row([GRID[2][1], GRID[2][2], 0])


def test_a_default_input_suits_the_cast_that_it_meets():
    program = vt.read_mlir("""func.func @f(%m: memref<?xf32>) {
      %r = memref.cast %m : memref<?xf32> to memref<5xf32>
      return
    }""")
    assert len(program.run().inputs["m"]) == 5


def test_and_the_cast_in_a_function_that_it_calls():
    text = """func.func @main(%m: memref<?x?xf32>) {
      call @g(%m) : (memref<?x?xf32>) -> ()
      return
    }
    func.func @g(%m: memref<?x?xf32>) {
      %r = memref.cast %m : memref<?x?xf32> to memref<3x21xf32>
      return
    }"""
    assert vt.read_mlir(text).run().inputs["m"].shape == (3, 21)


@pytest.mark.parametrize(
    "use",
    [
        "%r = memref.load %m[%i, %far] : MATRIX",
        "%r = vector.transfer_read %m[%i, %i], %x {in_bounds = [true, true]} : MATRIX, BLOCK",
        "%r = memref.subview %m[0, 0] [4, 40] [1, 1] : MATRIX to memref<4x40xf32, strided<[?, 1]>>",
    ],
)
def test_default_sizes_grow_to_hold_what_is_used(use):
    use = use.replace("MATRIX", "memref<?x?xf32>").replace("BLOCK", "vector<10x5xf32>")
    program = vt.read_mlir(f"""func.func @f(%m: memref<?x?xf32>, %i: index, %x: f32) {{
      %far = arith.constant 63 : index
      {use}
      return
    }}""")
    assert program.try_run().error is None


def test_an_index_into_a_matrix_is_given_a_default_inside_it():
    program = vt.read_mlir("""func.func @f(%m: memref<2x2xf32>, %i: index, %j: index) -> f32 {
      %r = memref.load %m[%i, %j] : memref<2x2xf32>
      return %r : f32
    }""")
    assert program.try_run().error is None


@pytest.mark.parametrize(
    ("sizes", "view", "layout"),
    [
        ("[1, 1]", "memref<1xi32, strided<[4], offset: 5>>", "sizes = [1] strides = [4]"),
        ("[1, 1]", "memref<1xi32, strided<[1], offset: 5>>", "sizes = [1] strides = [1]"),
        ("[1, %c3]", "memref<?xi32, strided<[1], offset: 5>>", "sizes = [3] strides = [1]"),
        ("[%c1, 1]", "memref<?xi32, strided<[4], offset: 5>>", "sizes = [1] strides = [4]"),
    ],
)
@pytest.mark.parametrize("run", [None, pytest.param(mlir_runner, marks=pytest.mark.differential)])
def test_a_subview_drops_the_dimension_that_its_type_says(sizes, view, layout, run):
    body = f"""%v = memref.subview %grid[1, 1] {sizes} [1, 1] : memref<4x4xi32> to {view}
    %any = memref.cast %v : {view} to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()"""
    text = main(body, "func.func private @printMemrefI32(memref<*xi32>)")
    assert layout in (run(text) if run else vt.read_mlir(text).run().output)


@pytest.mark.parametrize(
    ("offset", "size", "step", "is_inside"),
    [(0, 8, 1, True), (1, 8, 1, False), (1, 4, 2, True), (2, 4, 2, False), (8, 0, 1, True),
     (7, 8, -1, True), (-1, 2, 1, False), (3, -1, 1, False)],
)  # fmt: skip
def test_a_subview_stays_inside_its_source(offset, size, step, is_inside):
    text = """func.func @f(%m: memref<8xf32>, %o: index, %n: index, %s: index) {
      %v = memref.subview %m[%o] [%n] [%s]
        : memref<8xf32> to memref<?xf32, strided<[?], offset: ?>>
      return
    }"""
    error = vt.read_mlir(text, o=offset, n=size, s=step).try_run().error
    assert error is None if is_inside else "goes outside dimension 0" in str(error)


@pytest.mark.parametrize("steps", [(1, 1), (1, 2), (2, 1), (2, 2), (1, -1), (-1, -1)])
def test_a_copy_stops_just_where_its_views_share_an_element(steps):
    def view(name, row, column, step):
        type = f"memref<2x2xi32, strided<[4, {step}], offset: {4 * row + column}>>"
        where = f"[{row}, {column}] [2, 2] [1, {step}] : memref<4x4xi32>"
        cells = [(row + i, column + j * step) for i in range(2) for j in range(2)]
        return f"{name} = memref.subview %grid{where} to {type}\n", type, cells

    for row_, column in itertools.product(range(3), range(2)):
        a, from_type, read = view("%a", 0, 1, steps[0])
        b, to_type, written = view("%b", row_, column + 2 * (steps[1] < 0), steps[1])
        program = vt.read_mlir(main(f"{a}{b}memref.copy %a, %b : {from_type} to {to_type}"))
        clash = any(x in written and x != y for x, y in zip(read, written, strict=True))
        assert ("overlap" in str(program.try_run().error)) == clash


def test_a_copy_between_parameters_stops_if_they_overlap():
    program = vt.read_mlir("""func.func @f(%a: memref<4xi32>, %b: memref<4xi32>) {
      memref.copy %a, %b : memref<4xi32> to memref<4xi32>
      return
    }""")
    memory = vt.buffer(range(8))
    assert "overlap" in str(program.try_run(memory, memory + 3).error)
    program.run(memory, memory + 4)
    assert memory.numpy().tolist() == [0, 1, 2, 3] * 2


def test_a_size_of_1_that_is_an_operand_is_never_dropped():
    view = "memref<?x?x4xi32, strided<[?, ?, 1]>>"
    text = f"""func.func @f(%m: memref<?x?x?x?xi32>, %n: index) -> index {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %v = memref.subview %m[0, 0, 0, 0] [1, %n, %c1, 4] [1, 1, 1, 1]
        : memref<?x?x?x?xi32> to {view}
      %size = memref.dim %v, %c0 : {view}
      return %size : index
    }}"""
    assert int(vt.read_mlir(text, n=3).run().results[0]) == 3


def test_a_default_row_holds_a_large_tile():
    program = vt.read_mlir("""func.func @f(%m: memref<?xf32>) {
      %v = memref.subview %m[0] [512] [1] : memref<?xf32> to memref<512xf32, strided<[1]>>
      return
    }""")
    assert program.try_run().error is None


def test_an_empty_copy_does_nothing():
    type = "memref<3x0xf32>"
    assert printed(f"%m = memref.alloc() : {type} memref.copy %m, %m : {type} to {type}") == ""


def odd_lanes(lane, *accesses):
    memref, lanes = f"memref<8x{lane}>", f"vector<4x{lane}>"
    setting_up = f"""%m = memref.alloc() : {memref}
    %v = arith.constant dense<[1, 0, 1, 1]> : {lanes}
    %on = arith.constant dense<true> : vector<4xi1>
    %pad = arith.constant 0 : {lane}
    """
    return setting_up + "\n".join(accesses).replace("MEMREF", memref).replace("LANES", lanes)


STORE = "vector.store %v, %m[%c0] : MEMREF, LANES"
LOAD = "%r = vector.load %m[%c0] : MEMREF, LANES vector.print %r : LANES"
SCALAR_STORE = "memref.store %pad, %m[%c0] : MEMREF"


@pytest.mark.parametrize("lane", ["i1", "i4", "i24"])
@pytest.mark.parametrize(
    "accesses",
    [
        (STORE, "%r = memref.load %m[%c1] : MEMREF"),
        (SCALAR_STORE, LOAD),
        (STORE, LOAD.replace("%c0", "%c1")),
        ("vector.transfer_write %v, %m[%c0] : LANES, MEMREF",),
        ("vector.maskedstore %m[%c0], %on, %v : MEMREF, vector<4xi1>, LANES",),
    ],
)
def test_lanes_that_llvm_packs_are_refused_where_that_could_show(lane, accesses):
    assert f"This use of {lane} in memory is not supported" in failure(odd_lanes(lane, *accesses))


@pytest.mark.parametrize("lane", ["i1", "i4", "i24"])
def test_such_a_vector_comes_back_as_it_was_stored(lane):
    assert printed(odd_lanes(lane, STORE, LOAD)) == row([1, 0, 1, 1])
