// vector.mask around a contraction, an outer product, a gather, and nothing.
#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#summed_first = {
  indexing_maps = [affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> (k)>, affine_map<(k, i) -> (i)>],
  iterator_types = ["reduction", "parallel"]
}
#whole = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> ()>],
  iterator_types = ["reduction", "reduction"]
}
#by_columns = {
  indexing_maps = [affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> ()>],
  iterator_types = ["reduction", "reduction"]
}
memref.global "private" @table : memref<4xi32> = dense<[10, 11, 12, 13]>

func.func @main() {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %b = arith.constant dense<[[1, 10], [100, 1000], [10000, 100000]]> : vector<3x2xi32>
  %c = arith.constant dense<[[7, 0], [0, -7]]> : vector<2x2xi32>
  %some = arith.constant dense<[[[true, false, true], [false, false, false]], [[true, true, true], [false, true, false]]]> : vector<2x2x3xi1>
  %product = vector.mask %some {
    vector.contract #matmul %a, %b, %c : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  } : vector<2x2x3xi1> -> vector<2x2xi32>
  vector.print %product : vector<2x2xi32>

  %x = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %y = arith.constant dense<[1000, 2000]> : vector<2xi32>
  %by_column = arith.constant dense<[[true, false], [true, true], [false, true]]> : vector<3x2xi1>
  %sums = vector.mask %by_column {
    vector.contract #summed_first %a, %x, %y : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  } : vector<3x2xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>

  %five = arith.constant 5 : i32
  %by_row = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
  %total = vector.mask %by_row {
    vector.contract #whole %a, %b, %five : vector<2x3xi32>, vector<3x2xi32> into i32
  } : vector<2x3xi1> -> i32
  vector.print %total : i32

  // The sum starts from the accumulator, where 1 is lost; a product that is off may be a NaN.
  %f = arith.constant dense<[[1.0, -1.0e8, 0x7F800000], [-1.0e8, 1.0, 0.0]]> : vector<2x3xf32>
  %g = arith.constant dense<[1.0, 1.0, 0.0]> : vector<3xf32>
  %big = arith.constant dense<1.0e8> : vector<2xf32>
  %first_two = vector.constant_mask [2, 2] : vector<3x2xi1>
  %rounded = vector.mask %first_two {
    vector.contract #summed_first %f, %g, %big : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  } : vector<3x2xi1> -> vector<2xf32>
  vector.print %rounded : vector<2xf32>

  // Several sums go in the order of the loops, and not of an operand's dimensions.
  %h = arith.constant dense<[[1.0e8, 1.0], [-1.0e8, 3.0]]> : vector<2x2xf32>
  %ones = arith.constant dense<1.0> : vector<2x2xf32>
  %zero = arith.constant 0.0 : f32
  %three = arith.constant dense<[[true, true], [true, false]]> : vector<2x2xi1>
  %ordered = vector.mask %three {
    vector.contract #by_columns %h, %ones, %zero : vector<2x2xf32>, vector<2x2xf32> into f32
  } : vector<2x2xi1> -> f32
  vector.print %ordered : f32

  %outer = vector.mask %by_row {
    vector.outerproduct %y, %x, %a : vector<2xi32>, vector<3xi32>
  } : vector<2x3xi1> -> vector<2x3xi32>
  vector.print %outer : vector<2x3xi32>

  %c0 = arith.constant 0 : index
  %table = memref.get_global @table : memref<4xi32>
  %at = arith.constant dense<[3, 1000000, 1]> : vector<3xindex>
  %all = arith.constant dense<true> : vector<3xi1>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %gathered = vector.mask %ends {
    vector.gather %table[%c0][%at], %all, %x : memref<4xi32>, vector<3xindex>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  } : vector<3xi1> -> vector<3xi32>
  vector.print %gathered : vector<3xi32>

  %same = vector.mask %ends { vector.yield %x : vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  %mixed = vector.mask %ends, %same { vector.yield %gathered : vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %mixed : vector<3xi32>
  return
}
