/** From <stdlib.h>, as LLVM IR. `qsort` merges, so equal elements keep their order, as they do with glibc. */
export const sorting = `
declare ptr @malloc(i64)
declare void @free(ptr)

define void @lanebook.merge_sort(ptr %base, i64 %count, i64 %size, ptr %compare, ptr %spare) {
entry:
  %isSorted = icmp ult i64 %count, 2
  br i1 %isSorted, label %done, label %split
split:
  %leftCount = lshr i64 %count, 1
  %rightCount = sub i64 %count, %leftCount
  %leftBytes = mul i64 %leftCount, %size
  %bytes = mul i64 %count, %size
  %middle = getelementptr i8, ptr %base, i64 %leftBytes
  %rightEnd = getelementptr i8, ptr %base, i64 %bytes
  %leftEnd = getelementptr i8, ptr %spare, i64 %leftBytes
  call void @lanebook.merge_sort(ptr %base, i64 %leftCount, i64 %size, ptr %compare, ptr %spare)
  call void @lanebook.merge_sort(ptr %middle, i64 %rightCount, i64 %size, ptr %compare, ptr %spare)
  call void @llvm.memmove.p0.p0.i64(ptr %spare, ptr %base, i64 %leftBytes, i1 false)
  br label %merge
merge:
  %left = phi ptr [%spare, %split], [%nextLeft, %take]
  %right = phi ptr [%middle, %split], [%nextRight, %take]
  %to = phi ptr [%base, %split], [%nextTo, %take]
  %hasRight = icmp ne ptr %right, %rightEnd
  br i1 %hasRight, label %choose, label %take
choose:
  %order = call i32 %compare(ptr %left, ptr %right)
  %isGreater = icmp sgt i32 %order, 0
  br label %take
take:
  %takesRight = phi i1 [false, %merge], [%isGreater, %choose]
  %from = select i1 %takesRight, ptr %right, ptr %left
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  %after = getelementptr i8, ptr %from, i64 %size
  %nextLeft = select i1 %takesRight, ptr %left, ptr %after
  %nextRight = select i1 %takesRight, ptr %after, ptr %right
  %nextTo = getelementptr i8, ptr %to, i64 %size
  %hasLeft = icmp ne ptr %nextLeft, %leftEnd
  br i1 %hasLeft, label %merge, label %done
done:
  ret void
}

define void @qsort(ptr %base, i64 %count, i64 %size, ptr %compare) {
  %bytes = mul i64 %count, %size
  %spare = call ptr @malloc(i64 %bytes)
  call void @lanebook.merge_sort(ptr %base, i64 %count, i64 %size, ptr %compare, ptr %spare)
  call void @free(ptr %spare)
  ret void
}

define ptr @bsearch(ptr %key, ptr %base, i64 %count, i64 %size, ptr %compare) {
entry:
  br label %next
next:
  %low = phi i64 [0, %entry], [%nextLow, %look]
  %high = phi i64 [%count, %entry], [%nextHigh, %look]
  %isEmpty = icmp uge i64 %low, %high
  br i1 %isEmpty, label %done, label %look
look:
  %sum = add i64 %low, %high
  %middle = lshr i64 %sum, 1
  %offset = mul i64 %middle, %size
  %place = getelementptr i8, ptr %base, i64 %offset
  %order = call i32 %compare(ptr %key, ptr %place)
  %isLess = icmp slt i32 %order, 0
  %above = add i64 %middle, 1
  %nextLow = select i1 %isLess, i64 %low, i64 %above
  %nextHigh = select i1 %isLess, i64 %middle, i64 %high
  %isFound = icmp eq i32 %order, 0
  br i1 %isFound, label %done, label %next
done:
  %result = phi ptr [null, %next], [%place, %look]
  ret ptr %result
}

declare ptr @aligned_alloc(i64, i64)

define i32 @posix_memalign(ptr %result, i64 %alignment, i64 %size) {
  %block = call ptr @aligned_alloc(i64 %alignment, i64 %size)
  store ptr %block, ptr %result
  %hasFailed = icmp eq ptr %block, null
  %status = select i1 %hasFailed, i32 12, i32 0
  ret i32 %status
}`;
