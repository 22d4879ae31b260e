; void clip(int *d, const int *a, long n) { for (long i = 0; i < n; i++) d[i] = a[i] > 9 ? 9 : a[i]; }
define void @clip(ptr %d, ptr %a, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %from
  %high = icmp sgt i32 %x, 9
  br i1 %high, label %limit, label %join
limit:
  br label %join
join:
  %y = phi i32 [ 9, %limit ], [ %x, %body ]
  %to = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %y, ptr %to
  %next = add nsw i64 %i, 1
  br label %test
done:
  ret void
}
