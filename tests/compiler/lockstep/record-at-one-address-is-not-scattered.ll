; CHECK-NOT: scatter
; CHECK: store
; CHECK-NOT: scatter
define ptx_kernel void @k(ptr %out, i64 %row) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %square = mul i32 %t, %t
  %first = getelementptr [2 x i32], ptr %out, i64 %row
  store i32 %t, ptr %first
  %second = getelementptr i8, ptr %first, i64 4
  store i32 %square, ptr %second
  ret void
}
