; So the kernel needs no side exit, and no code for a region as a thread.
; CHECK: shufflevector <32 x i32>
; CHECK-NOT: .rows.32.1.0
define ptx_kernel void @k(ptr %out, i32 %some) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  %lane = call i32 @anywarp.warp.lane(i32 32)
  %next = xor i32 %lane, 1
  %is_some = icmp ult i32 %t, %some
  br i1 %is_some, label %one, label %other
one:
  %got = call i32 @anywarp.warp.permute(i32 32, i32 0, i64 -1, i32 %t, i32 %next)
  br label %done
other:
  %too = call i32 @anywarp.warp.permute(i32 32, i32 0, i64 -1, i32 %some, i32 %next)
  %more = mul i32 %too, 3
  br label %done
done:
  %value = phi i32 [ %got, %one ], [ %more, %other ]
  %wide = zext i32 %t to i64
  %place = getelementptr i32, ptr %out, i64 %wide
  store i32 %value, ptr %place
  ret void
}
