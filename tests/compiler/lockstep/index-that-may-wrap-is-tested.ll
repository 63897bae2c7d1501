; The lanes are neighbours unless `t + n` wraps among them. Then a scatter takes over.
; CHECK-DAG: @llvm.masked.store
; CHECK-DAG: mask.scatter
; CHECK: "branch_weights"
define ptx_kernel void @k(ptr %out, i32 %n) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %sum = add i32 %t, %n
  %i = zext i32 %sum to i64
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %t, ptr %to
  ret void
}
