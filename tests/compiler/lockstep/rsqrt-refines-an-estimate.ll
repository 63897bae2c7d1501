; CHECK-COUNT-2: call <16 x float> @llvm.x86.avx512.rsqrt14.ps.512
; CHECK-NOT: fdiv
declare float @anywarp.libm.rsqrt.f32(float) memory(none)

define ptx_kernel void @k(ptr %data) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %at = getelementptr float, ptr %data, i32 %t
  %x = load float, ptr %at
  %y = call float @anywarp.libm.rsqrt.f32(float %x)
  store float %y, ptr %at
  ret void
}
