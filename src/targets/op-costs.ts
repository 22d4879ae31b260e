/** The cost and the latency of one lanewise operation, by its class. */
import { getOrAdd, sum } from "../ir/lists.js";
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
  const isFloat = type?.kind === "float";
  const forWidth = bitsOf(type) > 32 ? 1.5 : 1;
  switch (costClass) {
    case "free":
    case "addressing":
      return 0;
    case "load":
      return costs.scalarLoad ?? costs.load;
    case "store":
      return (isFloat ? costs.scalarFloatStore : costs.scalarStore) ?? costs.store;
    case "call":
      return costs.call;
    case "floatDivision":
      return (costs.scalarDivision ?? costs.floatDivision) * forWidth;
    case "polynomial":
      return (costs.scalarPolynomial ?? costs.polynomial) * forWidth;
    case "integerDivision":
      return hasConstantDivisor ? costs.constantDivision : costs.integerDivision;
    case "select":
    case "plainUpTo32":
      return costs.scalarChoice ?? costs.scalarOp;
    case "multiply":
      return costs.scalarMultiply ?? costs.scalarOp;
    default:
      return (isFloat || costClass === "conversion" ? costs.scalarFloatOp : undefined) ?? costs.scalarOp;
  }
}

/** For one register; undefined where no instruction exists, so that it runs lane by lane. */
export function vectorCost(op: Costed, costs: CostTable): number | undefined {
  const { costClass = "plain", type } = op;
  const bits = bitsOf(type);
  if (type?.kind === "float" ? bits !== 32 && bits !== 64 : bits > 64) return undefined;
  switch (costClass) {
    case "free":
      return 0;
    case "floatDivision":
    case "polynomial":
      return costs[costClass] * (bits > 32 ? 1.5 : 1);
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

/** The time for work that runs side by side: the sum at an exponent of 1, and ever nearer to the longest as it grows. */
export function overlapping(cycles: readonly number[], exponent: number): number {
  return sum(cycles.map((each) => each ** exponent)) ** (1 / exponent);
}

// biome-ignore format: a table
const UNIT_OF: Record<keyof CostTable, "load" | "store" | "integer" | "vector" | "divider"> = {
  load: "load", maskedLoad: "load", gather: "load", scalarLoad: "load",
  store: "store", maskedStore: "store", scalarStore: "store", scalarFloatStore: "store", spill: "store",
  scalarOp: "integer", branch: "integer", loop: "integer", emulatedMask: "integer", constantDivision: "integer", call: "integer",
  vectorOp: "vector", select: "vector", shuffle: "vector", wideShuffle: "vector", extract: "vector", insert: "vector",
  compress: "vector", compressRegister: "vector", expandRegister: "vector", narrowShuffle: "vector",
  scalarChoice: "integer", scalarMultiply: "integer",
  polynomial: "vector", scalarFloatOp: "vector", scalarPolynomial: "vector",
  floatDivision: "divider", scalarDivision: "divider", integerDivision: "divider",
};

const tablesByUnit = new WeakMap<CostTable, CostTable[]>();

/** For each kind of unit that works beside the others, a table in which only its own work costs anything. */
export function unitTables({ costs, overlap }: Cpu): CostTable[] {
  if (overlap === undefined) return [costs];
  const names = Object.keys(costs) as (keyof CostTable)[];
  const only = (unit: string): CostTable => ({
    ...costs,
    ...Object.fromEntries(names.filter((name) => UNIT_OF[name] !== unit).map((name) => [name, 0])),
  });
  return getOrAdd(tablesByUnit, costs, () => [...new Set(Object.values(UNIT_OF))].map(only));
}
