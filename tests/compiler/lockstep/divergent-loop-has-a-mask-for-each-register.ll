; CHECK: phi <16 x i1>
; CHECK-NEXT: phi <16 x i1>
; CHECK: or <16 x i1>
define ptx_kernel void @k(ptr %data, i32 %limit) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  %at = getelementptr float, ptr %data, i32 %t
  %start = load float, ptr %at
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %square, %loop ]
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = fmul float %x, %x
  %next = add i32 %n, 1
  %small = fcmp olt float %square, 4.0
  %early = icmp slt i32 %next, %limit
  %again = select i1 %early, i1 %small, i1 false
  br i1 %again, label %loop, label %done
done:
  store float %square, ptr %at
  ret void
}
