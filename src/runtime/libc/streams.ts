/** From <stdio.h> and <unistd.h>, as LLVM IR. There are no files, so a `FILE *` is the number of its descriptor. */
import { STDERR, STDOUT } from "../printing.js";

/** These are the runtime's own, since LLVM IR could not pass their arguments on. */
export const variadicStreams: ReadonlyMap<string, string> = new Map([
  ["fprintf", "lanebook.fprintf"],
  ["dprintf", "lanebook.dprintf"],
]);

/** As glibc and as macOS name them. */
const handles = Object.entries({ stdout: STDOUT, __stdoutp: STDOUT, stderr: STDERR, __stderrp: STDERR }).map(
  ([name, descriptor]) => `@${name} = global ptr inttoptr (i32 ${descriptor} to ptr)`,
);

const putCharacter = (name: string, size: string): string => `
define i32 @${name}(i32 %c, ptr %stream) {
  %place = alloca i8
  %byte = trunc i32 %c to i8
  store i8 %byte, ptr %place
  call ${size} @fwrite(ptr %place, ${size} 1, ${size} 1, ptr %stream)
  %result = zext i8 %byte to i32
  ret i32 %result
}`;

export const streams = (size: string): string => `
${handles.join("\n")}

declare ${size} @lanebook.write(i32, ptr, ${size})

define ${size} @write(i32 %descriptor, ptr %bytes, ${size} %count) {
  %result = call ${size} @lanebook.write(i32 %descriptor, ptr %bytes, ${size} %count)
  ret ${size} %result
}

define i32 @fileno(ptr %stream) {
  %descriptor = ptrtoint ptr %stream to i32
  ret i32 %descriptor
}

define ${size} @fwrite(ptr %bytes, ${size} %each, ${size} %count, ptr %stream) {
  %descriptor = ptrtoint ptr %stream to i32
  %total = mul ${size} %each, %count
  %written = call ${size} @lanebook.write(i32 %descriptor, ptr %bytes, ${size} %total)
  %isWritten = icmp sgt ${size} %written, 0
  %result = select i1 %isWritten, ${size} %count, ${size} 0
  ret ${size} %result
}

define i32 @fputs(ptr %text, ptr %stream) {
  %length = call ${size} @strlen(ptr %text)
  call ${size} @fwrite(ptr %text, ${size} 1, ${size} %length, ptr %stream)
  ret i32 1
}
${putCharacter("fputc", size)}
${putCharacter("putc", size)}

define i32 @fflush(ptr %stream) {
  ret i32 0
}

define i32 @setvbuf(ptr %stream, ptr %buffer, i32 %mode, ${size} %size) {
  ret i32 0
}

define void @setbuf(ptr %stream, ptr %buffer) {
  ret void
}`;
