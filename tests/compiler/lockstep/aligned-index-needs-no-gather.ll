; CHECK-NOT: gather
; CHECK: call <32 x float> @llvm.masked.load
; CHECK-NOT: {{gather|scatter}}
define ptx_kernel void @k(ptr %out, ptr %in) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = sext i32 %t to i64
  %from = getelementptr float, ptr %in, i64 %i
  %to = getelementptr float, ptr %out, i64 %i
  %x = load float, ptr %from
  store float %x, ptr %to
  ret void
}
