/** Gives integers of over 64 bits, and vectors of odd integers, to a backend that has only 64-bit words. */

import { forParts } from "../../../dialects/accessors.js";
import type { Rewrite } from "../../../dialects/facts.js";
import { copyLoopAttributes } from "../../../dialects/loop-attributes.js";
import { inlineBlock } from "../../../edits/blocks.js";
import type { Operation } from "../../../ir/operation.js";
import type { Type } from "../../../ir/types.js";
import { defineModulePass } from "../../pass.js";
import { dropIdentity, retype, unrealizedCast } from "../retype.js";
import { applyRewrite, type Rewrites, rewriteOps } from "../rewrite.js";
import { refuseTypes } from "../support.js";
import { longConstant, longOps } from "./long-words.js";
import { laneMoves } from "./odd-vectors.js";
import { scalarizeLanewise, scalarizeMasked, scalarizeReduction } from "./scalarize.js";
import { derivedOps } from "./wide-derived.js";
import { wordOps } from "./wide-words.js";
import { heldAs, isLong, isOddVector, isWide } from "./words.js";

const scalarize: Rewrite = (op, builder) => {
  if (op.name === "vector.reduction") return scalarizeReduction(op, builder);
  if (op.name.startsWith("llvm.intr.masked.")) return scalarizeMasked(op, builder);
  return op.has("lanewise") && op.name !== "llvm.bitcast" ? scalarizeLanewise(op, builder) : undefined;
};

/** A loop that counts in a wide integer does its own comparing and adding. */
const countByHand: Rewrite = (op, builder) => {
  const { lower, upper, step, isUnsigned, body, inits } = forParts(op);
  if (!isWide(lower.type)) return undefined;
  const loop = builder.whileLoop(
    [lower, ...inits],
    (test, args) => [test.cmpi(isUnsigned ? "ult" : "slt", args[0], upper), ...args],
    (inner, args) => [inner.add(args[0], step), ...inlineBlock(inner, body, args)],
  );
  copyLoopAttributes(op, loop);
  return loop.results.slice(1);
};

const byName =
  (rewrites: Rewrites): Rewrite =>
  (op, builder) =>
    rewrites[op.name]?.(op, builder);

const isHeld = (type: Type): boolean => heldAs(type) !== type;

/** Each step may build ops for the later ones. */
const steps: readonly (readonly [concerns: (type: Type) => boolean, Rewrite])[] = [
  [isOddVector, scalarize],
  [isHeld, byName(laneMoves)],
  [isLong, byName(longOps)],
  [isLong, byName(longConstant)],
  [isWide, byName({ ...derivedOps, "scf.for": countByHand })],
  [isWide, byName(wordOps)],
];

const passesWordsOn = /^(arith\.select|llvm\.(freeze|call|return|mlir\.(undef|zero|poison))|ub\.poison|builtin\..*)$/;

export const expandIntegers = defineModulePass(
  "expand-integers",
  "Turns integers of up to 128 bits, longer runs of bit-fields, and vectors of odd integers, into 64-bit words.",
  (module) => {
    const opsWith = (concerns: (type: Type) => boolean): Operation[] =>
      module.nested().filter((op) => op.operandsAndResults.some(({ type }) => concerns(type)));
    if (opsWith(isHeld).length === 0) return;
    for (const [concerns, rewrite] of steps) {
      for (const op of opsWith(concerns)) applyRewrite(op, rewrite);
    }
    retype(module, { convert: heldAs, adapts: (op) => passesWordsOn.test(op.name), cast: unrealizedCast });
    rewriteOps(module, { "builtin.unrealized_conversion_cast": dropIdentity });
    refuseTypes(module.nested(), isHeld);
  },
);
