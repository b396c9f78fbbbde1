// The index dialect, and memref.realloc.
func.func @arithmetic(%a: index, %b: index) {
  %add = index.add %a, %b
  %sub = index.sub %a, %b
  %mul = index.mul %a, %b
  %and = index.and %a, %b
  %or = index.or %a, %b
  %xor = index.xor %a, %b
  %divs = index.divs %a, %b
  %divu = index.divu %a, %b
  %ceildivs = index.ceildivs %a, %b
  %ceildivu = index.ceildivu %a, %b
  %floordivs = index.floordivs %a, %b
  %rems = index.rems %a, %b
  %remu = index.remu %a, %b
  %maxs = index.maxs %a, %b
  %maxu = index.maxu %a, %b
  %mins = index.mins %a, %b
  %minu = index.minu %a, %b
  %all = vector.from_elements %add, %sub, %mul, %and, %or, %xor, %divs, %divu, %ceildivs, %ceildivu, %floordivs, %rems, %remu, %maxs, %maxu, %mins, %minu : vector<17xindex>
  %signed = arith.index_cast %all : vector<17xindex> to vector<17xi64>
  vector.print %signed : vector<17xi64>
  %eq = index.cmp eq(%a, %b)
  %ne = index.cmp ne(%a, %b)
  %slt = index.cmp slt(%a, %b)
  %sle = index.cmp sle(%a, %b)
  %sgt = index.cmp sgt(%a, %b)
  %sge = index.cmp sge(%a, %b)
  %ult = index.cmp ult(%a, %b)
  %ule = index.cmp ule(%a, %b)
  %ugt = index.cmp ugt(%a, %b)
  %uge = index.cmp uge(%a, %b)
  %tests = vector.from_elements %eq, %ne, %slt, %sle, %sgt, %sge, %ult, %ule, %ugt, %uge : vector<10xi1>
  vector.print %tests : vector<10xi1>
  return
}

// Keeps the first of 0, 1, 2 and so on, and gives the last that is left.
func.func @resize(%from: index, %to: index) -> i64 {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %old = memref.alloc(%from) : memref<?xi64>
  scf.for %i = %c0 to %from step %c1 {
    %number = index.casts %i : index to i64
    memref.store %number, %old[%i] : memref<?xi64>
  }
  %new = memref.realloc %old(%to) : memref<?xi64> to memref<?xi64>
  %size = memref.dim %new, %c0 : memref<?xi64>
  vector.print %size : index
  %kept = index.minu %from, %to
  %at = index.sub %kept, %c1
  %last = memref.load %new[%at] : memref<?xi64>
  memref.dealloc %new : memref<?xi64>
  return %last : i64
}

func.func @main() {
  %c0 = index.constant 0
  %c2 = index.constant 2
  %c3 = index.constant 3
  %c37 = index.constant 0x25
  %minus = index.constant -37
  %bits = index.sizeof
  %yes = index.bool.constant true
  vector.print %bits : index
  vector.print %yes : i1
  func.call @arithmetic(%c37, %c3) : (index, index) -> ()
  func.call @arithmetic(%minus, %c3) : (index, index) -> ()
  func.call @arithmetic(%c3, %minus) : (index, index) -> ()
  func.call @arithmetic(%c3, %c3) : (index, index) -> ()
  %shl = index.shl %minus, %c3
  %shrs = index.shrs %minus, %c3
  %shru = index.shru %minus, %c3
  %byte = index.casts %minus : index to i8
  %by_sign = index.casts %byte : i8 to index
  %by_zero = index.castu %byte : i8 to index
  %rest = vector.from_elements %shl, %shrs, %shru, %by_sign, %by_zero : vector<5xindex>
  vector.print %rest : vector<5xindex>

  %grown = func.call @resize(%c37, %bits) : (index, index) -> i64
  vector.print %grown : i64
  %shrunk = func.call @resize(%c37, %c3) : (index, index) -> i64
  vector.print %shrunk : i64

  %v = arith.constant dense<[1.5, 2.5, 3.5]> : vector<3xf32>
  %three = memref.alloc() : memref<3xf32>
  vector.store %v, %three[%c0] : memref<3xf32>, vector<3xf32>
  %six = memref.realloc %three {alignment = 64} : memref<3xf32> to memref<6xf32>
  vector.store %v, %six[%c3] : memref<6xf32>, vector<3xf32>
  %c5 = index.constant 5
  %five = memref.realloc %six(%c5) : memref<6xf32> to memref<?xf32>
  %left = vector.load %five[%c0] : memref<?xf32>, vector<5xf32>
  vector.print %left : vector<5xf32>

  %rows = memref.alloc() : memref<3xvector<3xf32>>
  memref.store %v, %rows[%c2] : memref<3xvector<3xf32>>
  %more = memref.realloc %rows(%c37) : memref<3xvector<3xf32>> to memref<?xvector<3xf32>>
  %row = memref.load %more[%c2] : memref<?xvector<3xf32>>
  vector.print %row : vector<3xf32>
  return
}
