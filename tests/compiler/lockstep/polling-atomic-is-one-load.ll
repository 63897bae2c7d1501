; CHECK-NOT: atomicrmw
; CHECK: load atomic i32
; CHECK-NOT: atomicrmw
define ptx_kernel void @k(ptr %flag, ptr %out) {
entry:
  br label %loop
loop:
  %seen = atomicrmw add ptr %flag, i32 0 monotonic, align 4
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %done
done:
  store i32 %seen, ptr %out
  ret void
}
