// How each type is written and printed, and the ops that the random programs leave out.
#dot = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @main() {
  %bytes = arith.constant dense<[255, -128, 0x7F, 0]> : vector<4xi8>
  vector.print %bytes : vector<4xi8>
  %unsigned = vector.bitcast %bytes : vector<4xi8> to vector<4xui8>
  vector.print %unsigned : vector<4xui8>
  %nibbles = vector.bitcast %bytes : vector<4xi8> to vector<8xi4>
  vector.print %nibbles : vector<8xi4>
  %index = arith.index_cast %bytes : vector<4xi8> to vector<4xindex>
  vector.print %index : vector<4xindex>
  %hex = arith.constant dense<"0x0100FFFF0300"> : vector<3xi16>
  vector.print %hex : vector<3xi16>
  %special = arith.constant dense<[0x7FC0, 0xFFC0, 0xFF80, 1.01, -0.0]> : vector<5xbf16>
  vector.print %special : vector<5xbf16>
  %wide = arith.constant dense<[1.0e-320, 123456789.0, 0.00001, 100000.0]> : vector<4xf64>
  vector.print %wide : vector<4xf64>
  %single = arith.constant dense<1.5> : vector<f16>
  vector.print %single : vector<f16>

  %x = arith.constant dense<[0.5, 1.0, 2.0]> : vector<3xf32>
  %exp = math.exp %x : vector<3xf32>
  %log = math.log2 %x fastmath<fast> : vector<3xf32>
  %power = math.powf %exp, %log : vector<3xf32>
  vector.print %power : vector<3xf32>
  %outer = vector.outerproduct %x, %x : vector<3xf32>, vector<3xf32>
  %product = vector.contract #dot %outer, %x, %x : vector<3x3xf32>, vector<3xf32> into vector<3xf32>
  vector.print %product : vector<3xf32>
  %most = vector.multi_reduction <maximumf>, %outer, %log [0] : vector<3x3xf32> to vector<3xf32>
  vector.print %most : vector<3xf32>
  %running, %last = vector.scan <add>, %outer, %x {inclusive = false, reduction_dim = 1 : i64}
      : vector<3x3xf32>, vector<3xf32>
  vector.print %running : vector<3x3xf32>
  %mixed = vector.interleave %last, %x : vector<3xf32> -> vector<6xf32>
  %even, %odd = vector.deinterleave %mixed : vector<6xf32> -> vector<3xf32>
  %lanes:3 = vector.to_elements %even : vector<3xf32>
  %nothing = ub.poison : vector<2xf32>
  %pair = vector.from_elements %lanes#2, %lanes#0 : vector<2xf32>
  %kept = vector.shuffle %nothing, %pair [3, 2] : vector<2xf32>, vector<2xf32>
  vector.print %kept : vector<2xf32>

  %order = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
  %in_order = vector.reduction <add>, %order : vector<4xf32> into f32
  vector.print %in_order : f32
  %count = vector.step : vector<3xindex>
  %two = vector.extract %count[2] : index from vector<3xindex>
  %mask = vector.create_mask %two, %two : vector<3x3xi1>
  vector.print %mask : vector<3x3xi1>
  %some = vector.constant_mask [2] : vector<4xi1>
  %least = vector.mask %some { vector.reduction <minui>, %bytes : vector<4xi8> into i8 }
      : vector<4xi1> -> i8
  vector.print %least : i8
  %first = vector.mask %some {
    %sum = vector.reduction <mul>, %order : vector<4xf32> into f32
    vector.yield %sum : f32
  } : vector<4xi1> -> f32
  vector.print %first : f32
  return
}
