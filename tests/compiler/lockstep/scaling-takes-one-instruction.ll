; CHECK-NOT: fmul
; CHECK-COUNT-2: call <16 x float> @llvm.x86.avx512.mask.scalef.ps.512
declare float @anywarp.libm.shortcut.scale.float(float, float, float, float) memory(none)

define ptx_kernel void @k(ptr %data) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %at = getelementptr float, ptr %data, i32 %t
  %x = load float, ptr %at
  %plain = fmul float %x, 8.0
  %y = call float @anywarp.libm.shortcut.scale.float(float %plain, float %x, float 3.0, float -152.0)
  store float %y, ptr %at
  ret void
}
