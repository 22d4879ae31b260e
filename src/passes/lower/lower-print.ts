/** Turns `vector.print` into calls of the runtime, with the output of `mlir-runner`, and `cf.assert` into a trap. */
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement } from "../../dialects/facts.js";
import type { Operation, Value } from "../../ir/operation.js";
import { f32, f64, i64, isInteger, laneType, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { type Extent, ExtentMath } from "./extents.js";
import { castSignless, signlessType } from "./lower-index.js";
import { modulesIn, rewriteOps } from "./rewrite.js";
import { Runtime, trap } from "./runtime.js";
import { flatten, isFixed, laneAt } from "./vector/lanes.js";

const punctuation: Readonly<Record<string, string | undefined>> = {
  newline: "printNewline",
  comma: "printComma",
  open: "printOpen",
  close: "printClose",
};

export function isPrintable(lane: Type): boolean {
  return isInteger(lane) ? lane.width <= 64 : lane.kind === "float" && /^(b?f16|f32|f64)$/.test(lane.name);
}

/** `declared` is the number's type in the source, which says whether it has a sign. */
export function printNumber(runtime: Runtime, builder: CoreBuilder, number: Value, declared: Type): void {
  if (declared.kind === "float") {
    const wide = declared.width < 32 ? builder.cast("arith.extf", number, f32) : number;
    runtime.call(builder, declared === f64 ? "printF64" : "printF32", [wide]);
    return;
  }
  const isUnsigned = declared.kind !== "integer" || declared.signedness === "unsigned" || declared.width === 1;
  const wide = builder.resize(number, i64, isUnsigned ? "unsigned" : "signed");
  runtime.call(builder, isUnsigned ? "printU64" : "printI64", [wide]);
}

function printValue(runtime: Runtime, builder: CoreBuilder, value: Value): void {
  const { type } = value;
  if (type.kind !== "vector") {
    printNumber(runtime, builder, castSignless(builder, value, signlessType(type)), type);
    return;
  }
  const flat = flatten(builder, value);
  const lanes = castSignless(builder, flat, signlessType(flat.type));
  const printRow = (math: ExtentMath, [size, ...inner]: readonly number[], row: Extent): void => {
    runtime.call(math.builder, "printOpen");
    math.repeat(BigInt(size), (body, counter) => {
      body.when(body.compare("ne", counter, 0n), (later) => runtime.call(later.builder, "printComma"));
      const position = body.add(body.mul(row, BigInt(size)), counter);
      if (inner.length > 0) printRow(body, inner, position);
      else printNumber(runtime, body.builder, laneAt(body.builder, lanes, position), type.element);
    });
    runtime.call(math.builder, "printClose");
  };
  printRow(new ExtentMath(builder), type.shape.length > 0 ? type.shape : [1], 0n);
}

function lowerVectorPrint(runtime: Runtime, op: Operation, builder: CoreBuilder): Replacement {
  if (!op.operands.every(({ type }) => isFixed(type) && isPrintable(laneType(type)))) return undefined;
  for (const value of op.operands) printValue(runtime, builder, value);
  const text = op.attribute("stringLiteral", "string");
  const ending = punctuation[op.cases("punctuation")[0] ?? "newline"];
  if (text) runtime.printText(builder, text.bytes);
  else if (ending) runtime.call(builder, ending);
  return [];
}

function lowerAssert(op: Operation, builder: CoreBuilder): Replacement {
  return builder.ifThen(builder.not(op.operands[0]), (failed) => trap(failed, op.text("msg") ?? "")).results;
}

export const lowerPrint = defineModulePass(
  "lower-print",
  "Turns vector.print into calls of the runtime, and cf.assert into a trap.",
  (root) => {
    for (const module of modulesIn(root)) {
      const runtime = new Runtime(module);
      rewriteOps(module, {
        "vector.print": (op, builder) => lowerVectorPrint(runtime, op, builder),
        "cf.assert": lowerAssert,
      });
    }
  },
);
