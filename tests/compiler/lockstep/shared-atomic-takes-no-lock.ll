; CHECK: define
; CHECK-NOT: atomicrmw
; CHECK: add i32 %{{.*}}, 5
; CHECK-NOT: atomicrmw
@counts = internal addrspace(3) global [64 x i32] undef

define ptx_kernel void @k(ptr %out) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %bin = urem i32 %t, 3
  %at = getelementptr i32, ptr addrspace(3) @counts, i32 %bin
  %old = atomicrmw add ptr addrspace(3) %at, i32 5 monotonic
  store i32 %old, ptr %out
  ret void
}
