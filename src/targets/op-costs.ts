/** The cost and the latency of one lanewise operation, by its class. */
import { isInteger, type Type } from "../ir/types.js";
import type { CostClass, CostTable, Cpu } from "./target.js";

export interface Costed {
  readonly costClass?: CostClass;
  /** Of the values that it works on: for a comparison its operands, and for a conversion its integer side. */
  readonly type: Type | undefined;
  readonly hasConstantDivisor: boolean;
}

/** What an op takes that has no single instruction. */
const SEVERAL = 5;

export function bitsOf(type: Type | undefined): number {
  return type && (isInteger(type) || type.kind === "float") ? type.width : 64;
}

export function scalarCost({ costClass = "plain", type, hasConstantDivisor }: Costed, costs: CostTable): number {
  if (costClass === "free" || costClass === "addressing") return 0;
  if (costClass === "load" || costClass === "store" || costClass === "call") return costs[costClass];
  if (costClass === "floatDivision" || costClass === "polynomial")
    return costs[costClass] * (bitsOf(type) > 32 ? 1.5 : 1);
  if (costClass === "integerDivision") return hasConstantDivisor ? costs.constantDivision : costs.integerDivision;
  return costs.scalarOp;
}

/** For one register; undefined where no instruction exists, so that it runs lane by lane. */
export function vectorCost(op: Costed, costs: CostTable): number | undefined {
  const { costClass = "plain", type } = op;
  const bits = bitsOf(type);
  if (type?.kind === "float" ? bits !== 32 && bits !== 64 : bits > 64) return undefined;
  switch (costClass) {
    case "free":
    case "floatDivision":
    case "polynomial":
      return scalarCost(op, costs);
    case "integerDivision":
      return op.hasConstantDivisor && bits <= 32 ? costs.constantDivision : undefined;
    case "conversion":
      return bits < 64 ? costs.vectorOp : undefined;
    case "select":
      return costs.select;
    case "several":
      return SEVERAL * costs.vectorOp;
    case "plainUpTo32":
    case "multiply":
      return (bits === 64 || (bits === 8 && costClass === "multiply") ? SEVERAL : 1) * costs.vectorOp;
    case "plain":
    case "addressing":
    case "floatArithmetic":
      return costs.vectorOp;
    case "call":
    case "load":
    case "store":
      return undefined;
  }
}

export function latencyOf(costClass: CostClass | undefined, { latencies }: Cpu): number {
  return latencies[costClass ?? "plain"] ?? 1;
}
