; Under emulation too: each half of the vector swaps among its own lanes.
; hardware: 16
; warp: 8
; CHECK: shufflevector <16 x i32> {{.*}} <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3, i32 12, i32 13, i32 14, i32 15, i32 8,
define ptx_kernel void @k(ptr %data) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %at = getelementptr i32, ptr %data, i64 %i
  %x = load i32, ptr %at
  %lane = call i32 @anywarp.warp.lane(i32 8)
  %partner = xor i32 %lane, 4
  %y = call i32 @anywarp.warp.permute(i32 8, i32 3, i64 -1, i32 %x, i32 %partner)
  store i32 %y, ptr %at
  ret void
}
