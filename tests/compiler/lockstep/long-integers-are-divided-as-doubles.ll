; CHECK: fdiv <32 x double>
; CHECK-NOT: sdiv <32 x i64>
define ptx_kernel void @k(ptr %cells, i64 %divisor) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %wide = zext i32 %t to i64
  %place = getelementptr i64, ptr %cells, i64 %wide
  %dividend = load i64, ptr %place
  %quotient = sdiv i64 %dividend, %divisor
  store i64 %quotient, ptr %place
  ret void
}
