; CHECK: call void @{{.*}}anywarp_math_tan_lanes(i64
; CHECK-NOT: call double
declare double @anywarp.libm.anywarp_math_tan(double) memory(none)

define ptx_kernel void @k(ptr %data) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %at = getelementptr double, ptr %data, i32 %t
  %x = load double, ptr %at
  %y = call double @anywarp.libm.anywarp_math_tan(double %x)
  store double %y, ptr %at
  ret void
}
