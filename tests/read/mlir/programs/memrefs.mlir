// Views of one buffer, sizes that are known only at run time, and memrefs of vectors.
!row = vector<3xi32>
#across = affine_map<(i, j) -> (j, i)>

memref.global "private" constant @grid : memref<3x4xi32> =
    dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]> {alignment = 64}
memref.global "private" @one : memref<f32> = dense<2.5>
func.func private @printMemrefI32(memref<*xi32>)

func.func @total(%m: memref<?x?xi32, strided<[?, ?], offset: ?>>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = memref.dim %m, %c0 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  %columns = memref.dim %m, %c1 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  %sum = affine.for %i = 0 to %rows iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to %columns iter_args(%inner = %outer) -> i32 {
      %x = affine.load %m[%i, %j] : memref<?x?xi32, strided<[?, ?], offset: ?>>
      %more = arith.addi %inner, %x : i32
      affine.yield %more : i32
    }
    affine.yield %row : i32
  }
  return %sum : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %grid = memref.get_global @grid : memref<3x4xi32>

  %odd = memref.subview %grid[1, 1] [2, 2] [1, 2]
      : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: 5>>
  %any = memref.cast %odd
      : memref<2x2xi32, strided<[4, 2], offset: 5>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %sum = call @total(%any) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> i32
  vector.print %sum : i32
  %shown = memref.cast %odd : memref<2x2xi32, strided<[4, 2], offset: 5>> to memref<*xi32>
  call @printMemrefI32(%shown) : (memref<*xi32>) -> ()

  %last = memref.subview %grid[%c2, 0] [1, 4] [1, 1]
      : memref<3x4xi32> to memref<4xi32, strided<[1], offset: ?>>
  %tail = vector.transfer_read %last[%c2], %pad : memref<4xi32, strided<[1], offset: ?>>, !row
  vector.print %tail : !row
  %again = memref.reinterpret_cast %last to offset: [1], sizes: [2, 3], strides: [3, 1]
      : memref<4xi32, strided<[1], offset: ?>> to memref<2x3xi32, strided<[3, 1], offset: 1>>
  %turned = vector.transfer_read %again[%c0, %c1], %pad {permutation_map = #across}
      : memref<2x3xi32, strided<[3, 1], offset: 1>>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // A row of a load runs on into the next.
  %over = vector.load %grid[%c0, %c2] : memref<3x4xi32>, !row
  vector.print %over : !row
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %holed = vector.mask %ends { vector.transfer_read %grid[%c1, %c0], %pad : memref<3x4xi32>, !row }
      : vector<3xi1> -> !row
  vector.print %holed : !row

  %copy = memref.alloca() : memref<3x4xi32>
  memref.copy %grid, %copy : memref<3x4xi32> to memref<3x4xi32>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  affine.parallel (%i) = (0) to (6) step (2) {
    %at = affine.apply affine_map<(d)[s] -> ((d * 5 + s) mod 12 floordiv 2 - -d)>(%i)[%c1]
    memref.store %pad, %flat[%at] : memref<12xi32>
  }
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 2, 3]
      : memref<12xi32> into memref<2x2x3xi32>
  %whole = memref.cast %cube : memref<2x2x3xi32> to memref<*xi32>
  call @printMemrefI32(%whole) : (memref<*xi32>) -> ()

  %rows = memref.alloc() : memref<2x!row>
  memref.store %tail, %rows[%c0] : memref<2x!row>
  vector.store %over, %rows[%c1] : memref<2x!row>, !row
  %matrix = vector.type_cast %rows : memref<2x!row> to memref<vector<2x3xi32>>
  %both = memref.load %matrix[] : memref<vector<2x3xi32>>
  vector.print %both : vector<2x3xi32>
  memref.dealloc %rows : memref<2x!row>

  %cell = memref.get_global @one : memref<f32>
  %number = memref.load %cell[] : memref<f32>
  vector.print %number : f32
  return
}
