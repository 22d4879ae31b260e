/**
 * Flattens n-D and 0-D vectors to 1-D, and turns the vector ops on values into the few of the core.
 *
 * Each op is first rewritten between `vector.shape_cast`s. Then lanewise ops, control flow and signatures change to the
 * flat types, and the casts have nothing left to do. Scalable vectors stay as they are.
 */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Replacement, Rewrite } from "../../../dialects/facts.js";
import { type ByOp, type OpName, rowsOf } from "../../../ir/names.js";
import { type Operation, Value } from "../../../ir/operation.js";
import { defineModulePass } from "../../pass.js";
import { dropIdentity, retype } from "../retype.js";
import { rewriteOps } from "../rewrite.js";
import { flatType, flatten, hasListableLanes, reshape } from "./lanes.js";
import { movements } from "./movement.js";
import { type MaskedRewrite, reductions } from "./reductions.js";

const isFlat = ({ type }: Value): boolean => flatType(type) === type;
const isScalar = ({ type }: Value): boolean => type.kind !== "vector";

/** When an op on 1-D vectors is part of the core already. */
const coreForms: ByOp<(op: Operation) => boolean> = {
  "vector.broadcast": (op) => isScalar(op.operands[0]),
  "vector.extract": (op) => isScalar(op.result) && !op.integers("static_position").includes(-1n),
  "vector.insert": (op) => isScalar(op.operands[0]) && !op.integers("static_position").includes(-1n),
  "vector.shuffle": (op) => op.operands[0].type === op.operands[1].type,
  "vector.from_elements": () => true,
  "vector.reduction": () => true,
  "vector.bitcast": () => true,
};

export function isCoreVectorOp(op: Operation): boolean {
  return op.operandsAndResults.every(isFlat) && (coreForms[op.name]?.(op) ?? false);
}

function lowerWith(rewrite: MaskedRewrite, op: Operation, builder: CoreBuilder, mask?: Value): Value[] | undefined {
  if (!hasListableLanes(op)) return undefined;
  const lowered = rewrite(op, builder, mask);
  const flat = lowered instanceof Value ? [lowered] : lowered;
  return flat.map((value, at) => reshape(builder, value, op.results[at].type));
}

/** An inactive lane must not divide by zero. */
const maskedLanewise: MaskedRewrite = (op, builder, mask) => {
  const isDivision = op.definition?.cost === "integerDivision";
  const copy = builder.clone(op);
  if (isDivision && mask) {
    const divisor = op.operands[1];
    copy.setOperand(1, builder.select(mask, divisor, builder.constant(1, divisor.type)));
    builder.insert(copy);
  }
  return copy.results;
};

function lowerMask(op: Operation, builder: CoreBuilder): Replacement {
  const [mask, passthru] = op.operands;
  const [inner, terminator] = op.body.ops();
  let results: readonly Value[] | undefined = inner.operands;
  if (terminator) {
    const rewrite = reductions[inner.name] ?? (inner.has("lanewise") ? maskedLanewise : undefined);
    results = rewrite && lowerWith(rewrite, inner, builder, mask);
  }
  return results && passthru ? builder.select(mask, results[0], passthru) : results;
}

function valueRewrite(rewrite: MaskedRewrite | undefined): Rewrite {
  return (op, builder) => (!rewrite || isCoreVectorOp(op) ? undefined : lowerWith(rewrite, op, builder));
}

const fma: MaskedRewrite = (op, builder) => {
  const operands = op.operands.map((operand) => flatten(builder, operand));
  return builder.apply("math.fma", operands);
};

const valueRewrites = rowsOf<OpName, MaskedRewrite>({ ...movements, ...reductions, "vector.fma": fma }).map(
  ([name, rewrite]): [string, Rewrite] => [name, valueRewrite(rewrite)],
);

const shapeless = new Set<OpName>(["vector.shape_cast", "vector.bitcast", "ub.poison"]);

function adapts(op: Operation): boolean {
  if (op.name === "arith.constant") return op.attributes.get("value")?.kind !== "opaque";
  return op.has("lanewise") || shapeless.has(op.name);
}

export const lowerVector = defineModulePass(
  "lower-vector",
  "Flattens n-D vectors, and turns vector ops on values into shuffles, arithmetic and reductions.",
  (module) => {
    rewriteOps(module, { ...Object.fromEntries(valueRewrites), "vector.mask": lowerMask });
    retype(module, { convert: flatType, adapts, cast: reshape });
    rewriteOps(module, { "vector.shape_cast": dropIdentity });
  },
);
