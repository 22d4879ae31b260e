/** Finds the rule that runs an op. */

import { instructionName } from "../../../dialects/llvm/kept.js";
import type { OpName } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import type { Rule } from "../scope.js";
import { Unsupported } from "../values.js";
import { affineRules } from "./affine.js";
import { controlRules } from "./control.js";
import { arithmeticRule, constantRules } from "./lanes.js";
import { llvmMemoryRules } from "./llvm-memory.js";
import { llvmValueRules } from "./llvm-values.js";
import { memrefRules } from "./memref.js";
import { memrefViewRules } from "./memref-views.js";
import { scfRules } from "./scf.js";
import { tensorRules } from "./tensor.js";
import { vectorRules } from "./vector.js";

const rules = new Map<string, Rule>(
  Object.entries({
    ...constantRules,
    ...controlRules,
    ...scfRules,
    ...affineRules,
    ...memrefRules,
    ...memrefViewRules,
    ...tensorRules,
    ...vectorRules,
    ...llvmValueRules,
    ...llvmMemoryRules,
  }),
);

const yields = new Set<OpName>([
  "func.return",
  "llvm.return",
  "scf.yield",
  "scf.condition",
  "scf.reduce",
  "scf.reduce.return",
  "scf.forall.in_parallel",
  "affine.yield",
  "memref.alloca_scope.return",
  "memref.atomic_yield",
]);

/** Whether the op only ends a region, and hands its operands to the op that owns it. */
export function isYield(op: Operation): boolean {
  return yields.has(op.name);
}

export function ruleFor(op: Operation): Rule {
  if (op.results.some(({ type }) => type.kind === "vector" && type.scalable.includes(true))) {
    throw new Unsupported("scalable vectors");
  }
  const rule = rules.get(op.name) ?? (op.definition?.evaluate && arithmeticRule);
  if (!rule) throw new Unsupported(`'${instructionName(op)}'`);
  return rule;
}
