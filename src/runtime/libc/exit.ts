/** `atexit` and its kin, as LLVM IR. The handlers wait in a list on the heap, the latest first. */
import { EXIT_HANDLERS } from "../../dialects/llvm/startup.js";

/** A node is the next node, the function, its argument, and whether it takes that: wasm cannot pass one too many. */
const NODE = "{ ptr, ptr, ptr, i1 }";
const NODE_SIZE = 32;

export const EXIT_LIST = "lanebook.exit_list";

const registerWithArgument = (name: string): string => `
define i32 @${name}(ptr %handler, ptr %argument, ptr %library) {
  %result = call i32 @lanebook.at_exit(ptr %handler, ptr %argument, i1 true)
  ret i32 %result
}`;

/** It declares the allocator for the other parts too. */
export const exit = (size: string): string => `
@${EXIT_LIST} = global ptr null
@__dso_handle = global i8 0

declare ptr @malloc(${size})
declare void @free(ptr)

define i32 @lanebook.at_exit(ptr %handler, ptr %argument, i1 %takesArgument) {
  %node = call ptr @malloc(${size} ${NODE_SIZE})
  %hasFailed = icmp eq ptr %node, null
  br i1 %hasFailed, label %fail, label %add
add:
  %next = load ptr, ptr @${EXIT_LIST}
  %atHandler = getelementptr ${NODE}, ptr %node, i32 0, i32 1
  %atArgument = getelementptr ${NODE}, ptr %node, i32 0, i32 2
  %atFlag = getelementptr ${NODE}, ptr %node, i32 0, i32 3
  store ptr %next, ptr %node
  store ptr %handler, ptr %atHandler
  store ptr %argument, ptr %atArgument
  store i1 %takesArgument, ptr %atFlag
  store ptr %node, ptr @${EXIT_LIST}
  ret i32 0
fail:
  ret i32 -1
}

define i32 @atexit(ptr %handler) {
  %result = call i32 @lanebook.at_exit(ptr %handler, ptr null, i1 false)
  ret i32 %result
}
${registerWithArgument("__cxa_atexit")}
${registerWithArgument("__cxa_thread_atexit")}

define void @${EXIT_HANDLERS}() {
entry:
  br label %look
look:
  %node = load ptr, ptr @${EXIT_LIST}
  %isEmpty = icmp eq ptr %node, null
  br i1 %isEmpty, label %done, label %take
take:
  %atHandler = getelementptr ${NODE}, ptr %node, i32 0, i32 1
  %atArgument = getelementptr ${NODE}, ptr %node, i32 0, i32 2
  %atFlag = getelementptr ${NODE}, ptr %node, i32 0, i32 3
  %next = load ptr, ptr %node
  %handler = load ptr, ptr %atHandler
  %argument = load ptr, ptr %atArgument
  %takesArgument = load i1, ptr %atFlag
  store ptr %next, ptr @${EXIT_LIST}
  call void @free(ptr %node)
  br i1 %takesArgument, label %with, label %without
with:
  call void %handler(ptr %argument)
  br label %look
without:
  call void %handler()
  br label %look
done:
  ret void
}`;
