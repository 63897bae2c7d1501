; CHECK: @llvm.masked.store
define ptx_kernel void @k(ptr %out, i32 %n) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %kept = phi i32 [ undef, %entry ], [ %chosen, %loop ]
  %mine = icmp eq i32 %i, %t
  %square = mul i32 %i, %i
  %chosen = select i1 %mine, i32 %square, i32 %kept
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %large = icmp ugt i32 %chosen, 9
  br i1 %large, label %write, label %end
write:
  %wide = zext i32 %t to i64
  %to = getelementptr i32, ptr %out, i64 %wide
  store i32 1, ptr %to
  br label %end
end:
  ret void
}
