; Each block has 64 words, so the same thread of the block after next reads 512 bytes further on.
; CHECK: getelementptr {{.*}} i64 512
; CHECK: @llvm.prefetch
@blockIdx = external addrspace(1) global [3 x i32]
define ptx_kernel void @k(ptr %out, ptr %in) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %block = load i32, ptr addrspace(1) @blockIdx
  %first = shl i32 %block, 6
  %g = add i32 %first, %t
  %i = zext i32 %g to i64
  %from = getelementptr i32, ptr %in, i64 %i
  %v = load i32, ptr %from
  call i32 @anywarp.barrier(i32 0, i32 0, i32 0, i32 1)
  store i32 %v, ptr %out
  ret void
}
