; Each logical warp reads a row of its own, so the vector is two contiguous halves.
; hardware: 64
; warp: 32
; CHECK: call <32 x float> @llvm.masked.load
; CHECK: call <32 x float> @llvm.masked.load
define ptx_kernel void @k(ptr %out, ptr %in, i32 %pitch) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %lane = call i32 @anywarp.warp.lane(i32 32)
  %row = lshr i32 %t, 5
  %start = mul i32 %row, %pitch
  %sum = add i32 %start, %lane
  %i = sext i32 %sum to i64
  %from = getelementptr float, ptr %in, i64 %i
  %x = load float, ptr %from
  store float %x, ptr %out
  ret void
}
