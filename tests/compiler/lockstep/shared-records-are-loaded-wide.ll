; Four lanes share each record of 34 bytes, and each reads a word that is only aligned to two.
; CHECK: load <32 x i16>
; CHECK: shufflevector <32 x i16>
define ptx_kernel void @k(ptr %out, ptr %in) {
  %t = load i32, ptr addrspace(1) @threadIdx
  %i = zext i32 %t to i64
  %record = lshr i64 %i, 2
  %field = and i64 %i, 3
  %start = getelementptr [34 x i8], ptr %in, i64 %record
  %from = getelementptr i32, ptr %start, i64 %field
  %v = load i32, ptr %from, align 2
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %v, ptr %to
  ret void
}
