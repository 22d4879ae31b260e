/** From <stdlib.h>, as LLVM IR. `qsort` merges, so equal elements keep their order, as they do with glibc. */
export const sorting = (size: string): string => `
define void @lanebook.merge_sort(ptr %base, ${size} %count, ${size} %size, ptr %compare, ptr %spare) {
entry:
  %isSorted = icmp ult ${size} %count, 2
  br i1 %isSorted, label %done, label %split
split:
  %leftCount = lshr ${size} %count, 1
  %rightCount = sub ${size} %count, %leftCount
  %leftBytes = mul ${size} %leftCount, %size
  %bytes = mul ${size} %count, %size
  %middle = getelementptr i8, ptr %base, ${size} %leftBytes
  %rightEnd = getelementptr i8, ptr %base, ${size} %bytes
  %leftEnd = getelementptr i8, ptr %spare, ${size} %leftBytes
  call void @lanebook.merge_sort(ptr %base, ${size} %leftCount, ${size} %size, ptr %compare, ptr %spare)
  call void @lanebook.merge_sort(ptr %middle, ${size} %rightCount, ${size} %size, ptr %compare, ptr %spare)
  call void @llvm.memmove.p0.p0.${size}(ptr %spare, ptr %base, ${size} %leftBytes, i1 false)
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
  call void @llvm.memmove.p0.p0.${size}(ptr %to, ptr %from, ${size} %size, i1 false)
  %after = getelementptr i8, ptr %from, ${size} %size
  %nextLeft = select i1 %takesRight, ptr %left, ptr %after
  %nextRight = select i1 %takesRight, ptr %after, ptr %right
  %nextTo = getelementptr i8, ptr %to, ${size} %size
  %hasLeft = icmp ne ptr %nextLeft, %leftEnd
  br i1 %hasLeft, label %merge, label %done
done:
  ret void
}

define void @qsort(ptr %base, ${size} %count, ${size} %size, ptr %compare) {
  %bytes = mul ${size} %count, %size
  %spare = call ptr @malloc(${size} %bytes)
  call void @lanebook.merge_sort(ptr %base, ${size} %count, ${size} %size, ptr %compare, ptr %spare)
  call void @free(ptr %spare)
  ret void
}

define ptr @bsearch(ptr %key, ptr %base, ${size} %count, ${size} %size, ptr %compare) {
entry:
  br label %next
next:
  %low = phi ${size} [0, %entry], [%nextLow, %look]
  %high = phi ${size} [%count, %entry], [%nextHigh, %look]
  %isEmpty = icmp uge ${size} %low, %high
  br i1 %isEmpty, label %done, label %look
look:
  %sum = add ${size} %low, %high
  %middle = lshr ${size} %sum, 1
  %offset = mul ${size} %middle, %size
  %place = getelementptr i8, ptr %base, ${size} %offset
  %order = call i32 %compare(ptr %key, ptr %place)
  %isLess = icmp slt i32 %order, 0
  %above = add ${size} %middle, 1
  %nextLow = select i1 %isLess, ${size} %low, ${size} %above
  %nextHigh = select i1 %isLess, ${size} %middle, ${size} %high
  %isFound = icmp eq i32 %order, 0
  br i1 %isFound, label %done, label %next
done:
  %result = phi ptr [null, %next], [%place, %look]
  ret ptr %result
}

declare ptr @aligned_alloc(${size}, ${size})

define i32 @posix_memalign(ptr %result, ${size} %alignment, ${size} %size) {
  %block = call ptr @aligned_alloc(${size} %alignment, ${size} %size)
  store ptr %block, ptr %result
  %hasFailed = icmp eq ptr %block, null
  %status = select i1 %hasFailed, i32 12, i32 0
  ret i32 %status
}`;
