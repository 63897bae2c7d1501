; nontemporal: yes
; CHECK-NOT: store <32 x float> {{.*}} !nontemporal
; CHECK: store <32 x i32> {{.*}} align 64, !nontemporal
; CHECK-NOT: store <32 x float> {{.*}} !nontemporal
define ptx_kernel void @k(ptr %out, ptr %updated) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %place = getelementptr float, ptr %updated, i32 %t
  %old = load float, ptr %place
  %new = fadd float %old, 1.0
  store float %new, ptr %place
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %t, ptr %to
  ret void
}
