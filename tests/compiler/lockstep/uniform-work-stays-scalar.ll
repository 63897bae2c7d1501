; CHECK: load i32, ptr
; CHECK: mul i32 %{{.*}}, 77
; CHECK-NOT: mul <
define ptx_kernel void @k(ptr %out, ptr %in) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %x = load i32, ptr %in
  %y = mul i32 %x, 77
  %i = zext i32 %t to i64
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  ret void
}
