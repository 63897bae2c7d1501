; CHECK-COUNT-16: load <4 x i32>
define ptx_kernel void @k(ptr %out, ptr %in, i32 %n) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  %row = mul nsw i32 %t, %n
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %i = add nsw i32 %row, %k
  %at = getelementptr float, ptr %in, i32 %i
  %x = load float, ptr %at
  %more = fadd float %sum, %x
  %next = add nsw i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr float, ptr %out, i32 %t
  store float %more, ptr %to
  ret void
}
