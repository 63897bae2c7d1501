; Only the first shuffle can miss lanes that are bound for another. Its vector may be parked, and
; the shuffle that those lanes then make as threads is a call.
; CHECK: shufflevector <32 x i32>
; CHECK-LABEL: define {{.*}} i32 @{{.*}}.rows.32.1.0
; CHECK: call i32 %{{.*}}, i64 4294967295
define ptx_kernel void @k(ptr %out, i32 %some, i32 %others) {
entry:
  %t = load i32, ptr addrspace(1) @threadIdx
  %lane = call i32 @anywarp.warp.lane(i32 32)
  %next = xor i32 %lane, 1
  %is_some = icmp ult i32 %t, %some
  br i1 %is_some, label %first, label %between
first:
  %got = call i32 @anywarp.warp.permute(i32 32, i32 0, i64 -1, i32 %t, i32 %next)
  br label %between
between:
  %value = phi i32 [ %got, %first ], [ 0, %entry ]
  %is_other = icmp ult i32 %t, %others
  br i1 %is_other, label %second, label %done
second:
  %again = call i32 @anywarp.warp.permute(i32 32, i32 0, i64 -1, i32 %value, i32 %next)
  %wide = zext i32 %t to i64
  %place = getelementptr i32, ptr %out, i64 %wide
  store i32 %again, ptr %place
  br label %done
done:
  ret void
}
