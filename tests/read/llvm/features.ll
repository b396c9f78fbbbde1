; One function for each corner of the language. test_features.py has what each must give.
source_filename = "features.ll"
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

%struct.inner = type { i8, [3 x i16] }
%struct.outer = type { i8, double, %struct.inner }
%packed = type <{ i8, i32 }>
%node = type { i32, %node* }

@table = internal constant [6 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15], align 16
@third = global ptr getelementptr inbounds ([6 x i32], ptr @table, i64 0, i64 2)
@counter = dso_local global i32 5, section ".data", align 4
@counter_at = global ptr @counter
@"odd name" = private unnamed_addr constant <4 x i16> <i16 1, i16 -2, i16 3, i16 -4>
@last = global %node { i32 7, %node* null }
@first = global %node { i32 6, %node* @last }

define <4 x i64> @field_offsets() {
  %a = getelementptr %struct.outer, ptr null, i32 1
  %b = getelementptr %struct.outer, ptr null, i32 0, i32 2, i32 1, i32 2
  %c = getelementptr %packed, ptr null, i32 2, i32 1
  %d = getelementptr <3 x float>, ptr null, i8 -1
  %1 = insertelement <4 x ptr> poison, ptr %a, i32 0
  %2 = insertelement <4 x ptr> %1, ptr %b, i32 1
  %3 = insertelement <4 x ptr> %2, ptr %c, i32 2
  %4 = insertelement <4 x ptr> %3, ptr %d, i32 3
  %5 = ptrtoint <4 x ptr> %4 to <4 x i64>
  ret <4 x i64> %5
}

define i32 @pointers_in_globals() {
  %p = load ptr, ptr @third
  %twelve = load i32, ptr %p
  %q = load ptr, ptr @counter_at
  store volatile i32 %twelve, ptr %q, align 4, !nontemporal !0
  %again = load i32, ptr @counter
  %next = load %node*, %node** getelementptr (%node, %node* @first, i32 0, i32 1)
  %seven = load i32, ptr %next
  %sum = add nuw nsw i32 %again, %seven
  ret i32 %sum
}

define i32 @count_up() {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}

define <4 x i16> @quoted_names() {
"the entry":
  %"a value" = load <4 x i16>, ptr @"odd name"
  br label %"a label"
"a label":
  ret <4 x i16> %"a value"
}

define internal fastcc noundef i32 @factorial(i32 noundef signext) unnamed_addr #0 {
  %2 = icmp ult i32 %0, 2
  br i1 %2, label %3, label %4
  ret i32 1
; <label>:4:
  %5 = sub i32 %0, 1
  %6 = tail call fastcc noundef i32 @factorial(i32 noundef %5) nounwind
  %7 = mul i32 %0, %6
  ret i32 %7
}

define i32 @recursion() { %r = call fastcc i32 @factorial(i32 5)
  ret i32 %r }

define void @spoil(ptr byval(%struct.inner) align 2 %own) {
  store i8 9, ptr %own
  ret void
}

define i8 @passed_by_value() {
  %mine = alloca %struct.inner
  call void @llvm.lifetime.start.p0(ptr %mine)
  store %struct.inner { i8 1, [3 x i16] zeroinitializer }, ptr %mine
  call void @spoil(ptr byval(%struct.inner) %mine)
  %kept = load i8, ptr %mine
  call void @llvm.assume(i1 true) [ "align"(ptr %mine, i64 2) ]
  ret i8 %kept
}

define <4 x i16> @small_floats() {
  %a = fadd <2 x half> <half 0xH3C00, half 2.5>, splat (half 0.5)
  %b = fmul <2 x bfloat> <bfloat 0xR4000, bfloat -1.0>, splat (bfloat 3.0)
  %x = bitcast <2 x half> %a to <2 x i16>
  %y = bitcast <2 x bfloat> %b to <2 x i16>
  %r = shufflevector <2 x i16> %x, <2 x i16> %y, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i16> %r
}

define i32 @signalling_nan() {
  %bits = bitcast float 0x7FF4000020000000 to i32
  ret i32 %bits
}

define i8 @mask_in_memory() {
  %p = alloca i8
  store <8 x i1> <i1 1, i1 0, i1 1, i1 true, i1 false, i1 0, i1 0, i1 0>, ptr %p
  %byte = load i8, ptr %p
  ret i8 %byte
}

define i32 @wide_integer() {
  %wide = bitcast <4 x i32> <i32 1, i32 2, i32 3, i32 4> to i128
  %low = trunc i128 %wide to i32
  ret i32 %low
}

define <6 x i32> @transposed() {
  %m = load <6 x i32>, ptr @table
  %t = call <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32> %m, i32 2, i32 3)
  ret <6 x i32> %t
}

define <6 x i32> @dealt_and_swapped() {
  %m = load <6 x i32>, ptr @table
  %halves = call { <3 x i32>, <3 x i32> } @llvm.vector.deinterleave2.v6i32(<6 x i32> %m)
  %even = extractvalue { <3 x i32>, <3 x i32> } %halves, 0
  %odd = extractvalue { <3 x i32>, <3 x i32> } %halves, 1
  %r = call <6 x i32> @llvm.vector.interleave2.v6i32(<3 x i32> %odd, <3 x i32> %even)
  ret <6 x i32> %r
}

define <6 x i32> @three_ways() {
  %r = call <6 x i32> @llvm.vector.interleave3.v6i32(<2 x i32> <i32 1, i32 2>,
      <2 x i32> <i32 3, i32 4>, <2 x i32> <i32 5, i32 6>)
  %s = call <6 x i32> @llvm.vector.reverse.v6i32(<6 x i32> %r)
  ret <6 x i32> %s
}

define <4 x i1> @active_lanes() {
  %r = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i64(i64 8, i64 11)
  ret <4 x i1> %r
}

define <4 x i1> @overflows() {
  %both = call { <4 x i8>, <4 x i1> } @llvm.smul.with.overflow.v4i8(<4 x i8> <i8 -1, i8 16, i8 -16, i8 0>, <4 x i8> <i8 -128, i8 8, i8 8, i8 99>)
  %r = extractvalue { <4 x i8>, <4 x i1> } %both, 1
  ret <4 x i1> %r
}

define <6 x i1> @negative_zero_or_nan() {
  %r = call <6 x i1> @llvm.is.fpclass.v6f32(<6 x float> <float -0.0, float 0.0, float 0x7FF8000000000000, float 0x7FF0000000000000, float -1.0, float 0xB6A0000000000000>, i32 35)
  ret <6 x i1> %r
}

define <6 x i32> @overlapping_move() {
  %p = alloca [6 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 24, i1 false)
  %q = getelementptr i32, ptr %p, i64 1
  %length = add i64 16, 4
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 %length, i1 false)
  %r = load <6 x i32>, ptr %p, align 4
  ret <6 x i32> %r
}

attributes #0 = { nounwind "target-cpu"="x86-64" }
!0 = !{i32 1}

define i32 @hexadecimal() {
  %r = add i32 u0x1F, u0x10
  ret i32 %r
}
