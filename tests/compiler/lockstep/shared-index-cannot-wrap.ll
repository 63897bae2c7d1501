; `t + n` is within the array, so it does not wrap among the lanes, and needs no slow path.
; CHECK-NOT: scatter
; CHECK: @llvm.masked.store
; CHECK-NOT: scatter
@table = addrspace(3) global [64 x i32] undef

define ptx_kernel void @k(ptr %out, i32 %n) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %sum = add i32 %t, %n
  %i = zext i32 %sum to i64
  %to = getelementptr inbounds i32, ptr addrspace(3) @table, i64 %i
  store i32 %t, ptr addrspace(3) %to
  %found = load i32, ptr addrspace(3) @table
  store i32 %found, ptr %out
  ret void
}
