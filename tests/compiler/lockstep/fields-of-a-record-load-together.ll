; CHECK-COUNT-4: load <16 x i32>
; CHECK-NOT: gather
define ptx_kernel void @k(ptr %out, ptr %in) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %first = getelementptr [2 x float], ptr %in, i64 %i
  %second = getelementptr i8, ptr %first, i64 4
  %x = load float, ptr %first
  %y = load float, ptr %second
  %sum = fadd float %x, %y
  %to = getelementptr float, ptr %out, i64 %i
  store float %sum, ptr %to
  ret void
}
