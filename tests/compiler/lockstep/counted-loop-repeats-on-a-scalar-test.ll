; CHECK: icmp slt i32 {{.*}}, 2147483617
define ptx_kernel void @k(ptr %out, ptr %in, i32 %step, i32 %n) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  br label %loop
loop:
  %i = phi i32 [ %t, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %wide = sext i32 %i to i64
  %from = getelementptr i32, ptr %in, i64 %wide
  %x = load i32, ptr %from
  %sum = add i32 %total, %x
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %sum, ptr %out
  ret void
}
