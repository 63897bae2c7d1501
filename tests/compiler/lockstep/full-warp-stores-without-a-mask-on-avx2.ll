; processor: x86-64-v3
; CHECK-DAG: store <16 x i32>
; CHECK-DAG: @llvm.masked.store
define ptx_kernel void @k(ptr %out) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %t, ptr %to
  ret void
}
