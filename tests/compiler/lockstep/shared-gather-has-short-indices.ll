; CHECK-COUNT-2: call <16 x i32> @llvm.x86.avx512.mask.gather.dpi.512
@table = internal addrspace(3) global [64 x i32] undef

define ptx_kernel void @k(ptr %out, i64 %salt) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %wide = zext i32 %t to i64
  %i = xor i64 %wide, %salt
  %at = getelementptr i32, ptr addrspace(3) @table, i64 %i
  store i32 %t, ptr addrspace(3) @table
  %found = load i32, ptr addrspace(3) %at
  store i32 %found, ptr %out
  ret void
}
