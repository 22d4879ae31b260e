/** Fuzzes the LLVM IR reader: `node --import tsx test/fuzz/llvm.ts [count] [first seed]`. */
import { fileURLToPath } from "node:url";
import { globalImage } from "../../src/dialects/llvm/globals.js";
import { effectsOf } from "../../src/ir/effects.js";
import { printLlvm } from "../../src/syntax/llvm/index.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import { opsNamed, readLlvm, sourceAt } from "../support/llvm.js";
import { fuzz, fuzzFromCommandLine } from "./mutate.js";

const withMetadata = `define void @f(ptr %p, i1 %again) !dbg !8 {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !{!6})
  %x = load i32, ptr %p, !tbaa !{!4, !3, i64 4}, !alias.scope !{!6}, !llvm.access.group !2, !dbg !9
  #dbg_value(i32 %x, !8, !DIExpression(), !9)
  %sum = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %x)
  %real = call i1 @llvm.is.fpclass.f32(float 1.0, i32 3)
  %whole = call i8 @llvm.fptosi.sat.i8.f32(float 1.0)
  %order = call i8 @llvm.scmp.i8.i32(i32 %x, i32 0)
  br i1 %again, label %loop, label %exit, !llvm.loop !0, !prof !{!"branch_weights", i32 9, i32 1}
exit:
  ret void
}
!0 = distinct !{!0, !9, !"julia.ivdep", !1, !{!"llvm.loop.parallel_accesses", !2}}
!1 = !{!"llvm.loop.unroll.followup_all", !{!"llvm.loop.unroll.count", i32 2}}
!2 = distinct !{}
!3 = !{!"int", !{!"root"}, i64 0}
!4 = !{!"pair", !3, i64 0, !3, i64 4}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !DIFile(filename: "f.c", directory: ".")
!8 = distinct !DISubprogram(name: "f", file: !7, line: 1)
!9 = !DILocation(line: 2, column: 3, scope: !8)`;

/** What is accepted must be safe to analyze and to print. */
function readAndUse(text) {
  const module = readLlvm(text);
  effectsOf(module);
  printMlir(module);
  printLlvm(module);
  for (const global of opsNamed(module, "llvm.mlir.global")) {
    if (global.text("sym_name") !== "distance") globalImage(global);
  }
}

export function fuzzLlvm(options) {
  const files = ["syntax/every-construct.ll", "cases/sgep-addresses.ll"].map((path) => sourceAt(path).text);
  return fuzz([...files, withMetadata], readAndUse, options);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fuzzFromCommandLine(fuzzLlvm);
