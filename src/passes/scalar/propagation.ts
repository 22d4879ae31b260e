/** Replaces the values that a dataflow analysis proves constant. `canonicalize` then removes the branches they decide. */

import { analyzeConstants } from "../../analysis/dataflow/constants.js";
import { analyzeRanges } from "../../analysis/dataflow/ranges.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { type Attribute, integerAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { ByOp, OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { isInteger } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { isPure } from "./safety.js";

function replaceConstants(fn: Operation, constantFor: (value: Value) => Attribute | undefined): void {
  const replace = (value: Value, builder: () => CoreBuilder): void => {
    const constant = value.isUsed ? constantFor(value) : undefined;
    if (constant) value.replaceUses(builder().constantFrom(constant, value.type));
  };
  for (const op of [fn, ...fn.nested()]) {
    if (op.has("constant")) continue;
    for (const block of op.blocks) {
      for (const argument of block.args) replace(argument, () => CoreBuilder.atStart(block, op));
    }
    for (const result of op.results) replace(result, () => CoreBuilder.before(op));
  }
}

function eraseUnusedPureOps(fn: Operation): void {
  for (const op of fn.nested().reverse()) {
    if (!op.results.some((result) => result.isUsed) && isPure(op)) op.erase();
  }
}

export const sccp = definePass("sccp", "Propagates constants along the edges that control can take.", (fn) => {
  const constants = analyzeConstants(fn);
  replaceConstants(fn, (value) => {
    const fact = constants.of(value);
    return fact === "varies" ? undefined : fact;
  });
  eraseUnusedPureOps(fn);
});

const unsignedForms: ByOp<OpName> = { "arith.divsi": "arith.divui", "arith.remsi": "arith.remui" };

export const intRangeOptimizations = definePass(
  "int-range-optimizations",
  "Folds what the ranges of integers decide, and divides without signs where none can occur.",
  (fn) => {
    const ranges = analyzeRanges(fn);
    const isNatural = (value: Value): boolean => isInteger(value.type) && (ranges.of(value)?.low ?? -1n) >= 0n;
    const divisions = fn.nested().filter((op) => op.name in unsignedForms && op.operands.every(isNatural));
    replaceConstants(fn, (value) => {
      const range = ranges.of(value);
      const isConstant = range && range.low === range.high;
      return isConstant && isInteger(value.type) ? integerAttr(range.low, value.type) : undefined;
    });
    for (const op of divisions) {
      const name = required(unsignedForms[op.name], "unsigned form");
      op.replaceWith([CoreBuilder.before(op).apply(name, op.operands, op.attributes)]);
    }
    eraseUnusedPureOps(fn);
  },
);
