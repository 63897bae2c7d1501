; processor: x86-64-v3
; CHECK: @llvm.x86.avx2.pshuf.b
define ptx_kernel void @k(ptr %out, ptr %in, ptr %table) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %at = getelementptr i32, ptr %in, i64 %i
  %key = load i32, ptr %at
  %low = and i32 %key, 31
  %entry = zext i32 %low to i64
  %from = getelementptr i8, ptr %table, i64 %entry
  %byte = load i8, ptr %from
  %v = zext i8 %byte to i32
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %v, ptr %to
  ret void
}
