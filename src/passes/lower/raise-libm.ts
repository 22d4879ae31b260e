/**
 * Turns calls of the C library's math functions into `math` and `arith` ops, so that loops around them vectorize.
 *
 * Only a call of the library's own function, with its signature, counts. `errno` is not set.
 */
import { libraryFunctionOf } from "../../analysis/library-calls.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, symbolTable } from "../../ir/symbols.js";
import { f32, f64, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { type Replacement, rewriteOps } from "./rewrite.js";

interface Meaning {
  readonly op: string;
  readonly arity: number;
  readonly type: Type;
}

// biome-ignore format: a list of short names
const namesakes = [
  "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
  "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "sqrt", "cbrt", "floor", "ceil", "trunc", "round", "roundeven",
];

const functions: readonly (readonly [name: string, op: string, arity: number])[] = [
  ...namesakes.map((name) => [name, `math.${name}`, 1] as const),
  ["fabs", "math.absf", 1],
  ["rint", "math.roundeven", 1],
  ["nearbyint", "math.roundeven", 1],
  ["pow", "math.powf", 2],
  ["atan2", "math.atan2", 2],
  ["copysign", "math.copysign", 2],
  ["fmin", "arith.minnumf", 2],
  ["fmax", "arith.maxnumf", 2],
  ["fmod", "arith.remf", 2],
  ["fma", "math.fma", 3],
];

const meanings = new Map<string, Meaning>(
  functions.flatMap(([name, op, arity]) => [
    [name, { op, arity, type: f64 }],
    [`${name}f`, { op, arity, type: f32 }],
  ]),
);

export const raiseLibm = defineModulePass("raise-libm", "Turns calls of libm functions into math ops.", (module) => {
  const symbols = symbolTable(module);
  const raise = (call: Operation, builder: CoreBuilder): Replacement => {
    const meaning = meanings.get(libraryFunctionOf(call, symbols.get(calleeName(call) ?? "")) ?? "");
    if (!meaning || call.operands.length !== meaning.arity || call.results.length !== 1) return undefined;
    if ([...call.operands, call.result].some(({ type }) => type !== meaning.type)) return undefined;
    return builder.apply(meaning.op, call.operands);
  };
  if ([...symbols.keys()].some((name) => meanings.has(name)))
    rewriteOps(module, { "func.call": raise, "llvm.call": raise });
});
