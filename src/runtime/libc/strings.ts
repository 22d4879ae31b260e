/** From <string.h> and <ctype.h>, in the C locale, as LLVM IR. */

/** A test for characters that lie in any of the ranges, each given as its first and last character. */
function characterClass(name: string, ...ranges: string[]): string {
  const tests = ranges.map(
    (range, at) => `
  %offset${at} = sub i32 %c, ${range.charCodeAt(0)}
  %within${at} = icmp ule i32 %offset${at}, ${range.charCodeAt(1) - range.charCodeAt(0)}
  %any${at} = or i1 %within${at}, ${at === 0 ? "false" : `%any${at - 1}`}`,
  );
  return `
define i32 @${name}(i32 %c) {${tests.join("")}
  %result = zext i1 %any${ranges.length - 1} to i32
  ret i32 %result
}`;
}

const caseChange = (name: string, from: string, step: number): string => `
define i32 @${name}(i32 %c) {
  %offset = sub i32 %c, ${from.charCodeAt(0)}
  %changes = icmp ult i32 %offset, 26
  %changed = add i32 %c, ${step}
  %result = select i1 %changes, i32 %changed, i32 %c
  ret i32 %result
}`;

export const strings = (size: string): string => `
declare ${size} @strlen(ptr)

define ptr @stpcpy(ptr %to, ptr %from) {
  %length = call ${size} @strlen(ptr %from)
  %size = add ${size} %length, 1
  call void @llvm.memmove.p0.p0.${size}(ptr %to, ptr %from, ${size} %size, i1 false)
  %end = getelementptr i8, ptr %to, ${size} %length
  ret ptr %end
}

define ptr @strcpy(ptr %to, ptr %from) {
  call ptr @stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
  %length = call ${size} @strlen(ptr %to)
  %end = getelementptr i8, ptr %to, ${size} %length
  call ptr @stpcpy(ptr %end, ptr %from)
  ret ptr %to
}

define ${size} @strnlen(ptr %text, ${size} %most) {
  %end = call ptr @memchr(ptr %text, i32 0, ${size} %most)
  %isLonger = icmp eq ptr %end, null
  %from = ptrtoint ptr %text to ${size}
  %to = ptrtoint ptr %end to ${size}
  %length = sub ${size} %to, %from
  %result = select i1 %isLonger, ${size} %most, ${size} %length
  ret ${size} %result
}

define ptr @strncpy(ptr %to, ptr %from, ${size} %size) {
  %length = call ${size} @strnlen(ptr %from, ${size} %size)
  call void @llvm.memset.p0.${size}(ptr %to, i8 0, ${size} %size, i1 false)
  call void @llvm.memmove.p0.p0.${size}(ptr %to, ptr %from, ${size} %length, i1 false)
  ret ptr %to
}

define ptr @memchr(ptr %bytes, i32 %c, ${size} %size) {
entry:
  %wanted = trunc i32 %c to i8
  br label %next
next:
  %i = phi ${size} [0, %entry], [%after, %look]
  %isEnd = icmp eq ${size} %i, %size
  br i1 %isEnd, label %done, label %look
look:
  %place = getelementptr i8, ptr %bytes, ${size} %i
  %byte = load i8, ptr %place
  %after = add ${size} %i, 1
  %isFound = icmp eq i8 %byte, %wanted
  br i1 %isFound, label %done, label %next
done:
  %result = phi ptr [null, %next], [%place, %look]
  ret ptr %result
}

define ptr @strchr(ptr %text, i32 %c) {
  %length = call ${size} @strlen(ptr %text)
  %size = add ${size} %length, 1
  %result = call ptr @memchr(ptr %text, i32 %c, ${size} %size)
  ret ptr %result
}

define i32 @strncmp(ptr %a, ptr %b, ${size} %most) {
entry:
  br label %next
next:
  %i = phi ${size} [0, %entry], [%after, %look]
  %isEnd = icmp eq ${size} %i, %most
  br i1 %isEnd, label %done, label %look
look:
  %inA = getelementptr i8, ptr %a, ${size} %i
  %inB = getelementptr i8, ptr %b, ${size} %i
  %byteA = load i8, ptr %inA
  %byteB = load i8, ptr %inB
  %wideA = zext i8 %byteA to i32
  %wideB = zext i8 %byteB to i32
  %difference = sub i32 %wideA, %wideB
  %after = add ${size} %i, 1
  %differs = icmp ne i32 %difference, 0
  %ends = icmp eq i8 %byteA, 0
  %stops = or i1 %differs, %ends
  br i1 %stops, label %done, label %next
done:
  %result = phi i32 [0, %next], [%difference, %look]
  ret i32 %result
}

define i32 @strcmp(ptr %a, ptr %b) {
  %result = call i32 @strncmp(ptr %a, ptr %b, ${size} -1)
  ret i32 %result
}

define ptr @strstr(ptr %text, ptr %part) {
entry:
  %length = call ${size} @strlen(ptr %part)
  br label %look
look:
  %place = phi ptr [%text, %entry], [%after, %next]
  %order = call i32 @strncmp(ptr %place, ptr %part, ${size} %length)
  %isFound = icmp eq i32 %order, 0
  br i1 %isFound, label %done, label %next
next:
  %byte = load i8, ptr %place
  %after = getelementptr i8, ptr %place, ${size} 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %look
done:
  %result = phi ptr [%place, %look], [null, %next]
  ret ptr %result
}
${[
  characterClass("isdigit", "09"),
  characterClass("isxdigit", "09", "af", "AF"),
  characterClass("islower", "az"),
  characterClass("isupper", "AZ"),
  characterClass("isalpha", "az", "AZ"),
  characterClass("isalnum", "az", "AZ", "09"),
  characterClass("isspace", "\t\r", "  "),
  characterClass("isprint", " ~"),
  characterClass("ispunct", "!/", ":@", "[`", "{~"),
  caseChange("toupper", "a", -32),
  caseChange("tolower", "A", 32),
].join("\n")}`;
