; CHECK-NOT: extractelement
; CHECK: ctlz
; CHECK-NOT: extractelement
define ptx_kernel void @k(ptr %out) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %square = mul i32 %t, %t
  store i32 %square, ptr %out
  ret void
}
