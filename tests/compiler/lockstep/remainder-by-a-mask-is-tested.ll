; The lanes are neighbours if `n` is a multiple of the vector's length. Else a scatter takes over.
; CHECK-DAG: @llvm.masked.store
; CHECK-DAG: @llvm.x86.avx512.mask.scatter
define ptx_kernel void @k(ptr %out, i32 %n) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %mask = add i32 %n, -1
  %remainder = and i32 %t, %mask
  %i = zext i32 %remainder to i64
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %t, ptr %to
  ret void
}
