; CHECK-NOT: gather
; CHECK-NOT: scatter
; CHECK: @llvm.masked.store
define ptx_kernel void @k(ptr %out, i64 %n) {
  %own = alloca [4 x i32]
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %cell = getelementptr i32, ptr %out, i64 %i
  %key = load i32, ptr %cell
  %index = zext i32 %key to i64
  %first = getelementptr i32, ptr %own, i64 %n
  store i32 %t, ptr %first
  %element = getelementptr i32, ptr %own, i64 %index
  %v = load i32, ptr %element
  store i32 %v, ptr %cell
  ret void
}
