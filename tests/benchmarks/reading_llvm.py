"""Reading LLVM IR takes time in proportion to the size of the file."""

import time

import vectutor as vt

BLOCK = """\
b{i}:
  %v{i} = phi <8 x i32> [ %r{before}, %b{before} ]
  %p{i} = getelementptr inbounds i32, ptr @memory, i64 {offset}
  %x{i} = load <8 x i32>, ptr %p{i}, align 4, !tbaa !0
  %s{i} = shufflevector <8 x i32> %x{i}, <8 x i32> %v{i}, <8 x i32> <{mask}>
  %c{i} = icmp slt <8 x i32> %s{i}, splat (i32 {i})
  %m{i} = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %s{i}, <8 x i32> %x{i})
  %r{i} = select <8 x i1> %c{i}, <8 x i32> %m{i}, <8 x i32> %v{i}
  store <8 x i32> %r{i}, ptr %p{i}, align 4
  br label %b{after}
"""


def text(lines):
    count = lines // BLOCK.count("\n")
    mask = ", ".join(f"i32 {lane}" for lane in (0, 8, 1, 9, 2, 10, 3, 11))
    blocks = (
        BLOCK.format(i=i, before=i - 1, after=i + 1, offset=i % 8, mask=mask)
        for i in range(1, count + 1)
    )
    return (
        "@memory = global [16 x i32] zeroinitializer\n"
        "define void @f(<8 x i32> %r0) {\nb0:\n  br label %b1\n"
        f"{''.join(blocks)}b{count + 1}:\n  ret void\n}}\n"
    )


def seconds(lines):
    source, start = text(lines), time.process_time()
    vt.read_llvm(source, r0=range(8))
    return time.process_time() - start


if __name__ == "__main__":
    small, large = (min(seconds(lines) for _ in range(3)) for lines in (1_000, 10_000))
    print(f"read_llvm: 1,000 lines in {small:.2f} s, 10,000 in {large:.2f} s: {large / small:.1f}×")
