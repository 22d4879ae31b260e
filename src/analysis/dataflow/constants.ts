/** Sparse conditional constant propagation: a value is one constant until some edge that is taken says otherwise. */
import { type Attribute, sameAttribute } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { foldConstants } from "../constant-folding.js";
import { type Domain, solveValues, type ValueFacts } from "./value-facts.js";

export type Constant = Attribute | "varies";

const attributeOf = (fact: Constant): Attribute | undefined => (fact === "varies" ? undefined : fact);

const constants: Domain<Constant> = {
  unknown: () => "varies",
  join: (known, added) => (known === "varies" || sameAttribute(known, attributeOf(added)) ? known : "varies"),
  integerOf: (fact) => (fact !== "varies" && fact.kind === "integer" ? fact.value : undefined),
  evaluate(op, operands) {
    const written = op.has("constant") ? op.attributes.get("value") : undefined;
    if (written) return ["integer", "float", "dense"].includes(written.kind) ? [written] : undefined;
    const condition = op.name === "arith.select" ? constants.integerOf(operands[0]) : undefined;
    if (condition !== undefined) return [operands[condition === 0n ? 2 : 1]];
    return operands.includes("varies") ? undefined : foldConstants(op, operands.map(attributeOf));
  },
};

export function analyzeConstants(fn: Operation): ValueFacts<Constant> {
  return solveValues(fn, constants);
}
