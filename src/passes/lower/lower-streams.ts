/**
 * Sends what a program writes to C's standard streams through the runtime's printing.
 *
 *   putc(c, stdout)   =>   putchar(c)
 *
 * Only a call that names its stream counts, so one that may write to a file is left alone. A program that is run has
 * streams of its own, from Lanebook's C library, so this serves built modules and `check`.
 */
import { definedBy } from "../../analysis/patterns.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { createCall } from "../../dialects/llvm/calls.js";
import { isDefinition } from "../../dialects/llvm/linking.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, hasBody } from "../../ir/symbols.js";
import { i8, i32, i64, llvmFunctionType, ptr, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";
import { Runtime } from "./runtime.js";

interface StreamFunction {
  /** The types of the fixed arguments, of which number `stream` is the stream. */
  readonly inputs: readonly Type[];
  readonly stream: number;
  readonly result: Type;
  /** `args` leaves out the stream. */
  build(builder: CoreBuilder, args: readonly Value[], runtime: Runtime): Value;
}

const putc: StreamFunction = {
  inputs: [i32, ptr],
  stream: 1,
  result: i32,
  build: (builder, args, runtime) => runtime.call(builder, "putchar", args, [i32])[0],
};

const fputs: StreamFunction = {
  inputs: [ptr, ptr],
  stream: 1,
  result: i32,
  build(builder, args, runtime) {
    runtime.call(builder, "printString", args);
    return builder.constant(1, i32);
  },
};

const fwrite: StreamFunction = {
  inputs: [ptr, i64, i64, ptr],
  stream: 3,
  result: i64,
  build(builder, [bytes, size, count], runtime) {
    builder.forLoop(0, builder.mul(size, count), 1, [], (inside, [offset]) => {
      const byte = inside.load(i8, inside.offsetBytes(bytes, offset));
      runtime.call(inside, "putchar", [inside.resize(byte, i32, "unsigned")], [i32]);
    });
    return builder.select(builder.cmpi("eq", size, 0), 0, count);
  },
};

const fprintf: StreamFunction = {
  inputs: [ptr, ptr],
  stream: 0,
  result: i32,
  build(builder, args, runtime) {
    const type = llvmFunctionType([ptr], [i32], true);
    return createCall(builder, runtime.libraryFunction(builder, "printf", type), args).result;
  },
};

const fflush: StreamFunction = { inputs: [ptr], stream: 0, result: i32, build: (builder) => builder.constant(0, i32) };

function lowerStreams(module: Operation, streams: readonly string[], known: Record<string, StreamFunction>): void {
  const runtime = new Runtime(module);
  const declared = streams.filter((name) => {
    const symbol = runtime.symbols.get(name);
    return symbol && !isDefinition(symbol);
  });
  if (declared.length === 0) return;
  const functions = new Map(Object.entries(known));
  const loads = new Set<Operation>();
  rewriteOps(module, {
    "llvm.call"(call, builder) {
      const name = calleeName(call) ?? "";
      const [meaning, callee] = [functions.get(name), runtime.symbols.get(name)];
      if (!meaning || !callee?.has("function") || hasBody(callee)) return undefined;
      const fits = meaning.inputs.every((type, at) => call.operands[at]?.type === type);
      if (!fits || call.results[0]?.type !== meaning.result) return undefined;
      const load = definedBy(call.operands[meaning.stream], "llvm.load");
      const global = load?.operands[0].op?.symbol("global_name");
      if (!load || !declared.includes(global ?? "")) return undefined;
      loads.add(load);
      return meaning.build(builder, call.operands.toSpliced(meaning.stream, 1), runtime);
    },
  });
  for (const load of loads) {
    if (load.result.isUsed) continue;
    const [address] = load.operands;
    load.erase();
    if (!address.isUsed) address.op?.erase();
  }
}

const printers = { putc, fputc: putc, fputs, fwrite, fprintf };
/** As glibc and as macOS name them. */
const stdout = ["stdout", "__stdoutp"];
const stderr = ["stderr", "__stderrp"];

export const lowerStdout = defineModulePass("lower-stdout", "Turns writes to stdout into printing.", (module) =>
  lowerStreams(module, stdout, printers),
);

export const mergeStreams = defineModulePass(
  "merge-streams",
  "Turns writes to stdout and stderr into printing, where there is no C library.",
  (module) => lowerStreams(module, [...stdout, ...stderr], { ...printers, fflush }),
);
