/** The analyses by name, with their facts spelled for a picture. */

import { spellAttribute } from "../../dialects/declaration/index.js";
import type { RegionEdge } from "../../ir/definition.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { type Range, rangeOfBits } from "../../ir/ranges.js";
import { i1, isInteger } from "../../ir/types.js";
import { memoryAccess } from "../alias.js";
import { analyzeConstants } from "./constants.js";
import { analyzeLastWriters } from "./last-writers.js";
import { analyzeLiveness } from "./liveness.js";
import { analyzeRanges } from "./ranges.js";
import type { Solver } from "./solver.js";

export interface PrintableFacts {
  isReachable(block: Block): boolean;
  /** Whether control can take this edge out of the terminator `from`, or out of the start of `op`. */
  takes(op: Operation, from: Operation | undefined, edge: RegionEdge): boolean;
  ofValue?(value: Value): string | undefined;
  ofOp?(op: Operation): string | undefined;
}

function controlOf(solver: Solver): PrintableFacts {
  return { isReachable: (block) => solver.isReached(block), takes: (op, from, edge) => solver.takes(op, from, edge) };
}

function spellRange({ low, high }: Range, { type }: Value): string | undefined {
  if (!isInteger(type)) return undefined;
  if (low === high) return `= ${type === i1 ? low !== 0n : low}`;
  const full = rangeOfBits(type.width);
  if (low === full.low && high === full.high) return "unknown";
  return `[${low === full.low ? "min" : low}, ${high === full.high ? "max" : high}]`;
}

function spellWriters(writers: readonly Operation[]): string {
  const lines = [...new Set(writers.map((writer) => writer.location.line))];
  if (lines.length === 0) return "not written in this function";
  return `written at ${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`;
}

export const dataflowAnalyses: Readonly<Record<string, (fn: Operation) => PrintableFacts>> = {
  reachability: (fn) => controlOf(analyzeConstants(fn).solver),
  sccp(fn) {
    const constants = analyzeConstants(fn);
    const ofValue = (value: Value): string | undefined => {
      const fact = constants.of(value);
      return fact === "varies" ? "unknown" : fact && `= ${spellAttribute(fact).replace(/ : .*/, "")}`;
    };
    return { ...controlOf(constants.solver), ofValue };
  },
  ranges(fn) {
    const ranges = analyzeRanges(fn);
    const ofValue = (value: Value): string | undefined => {
      const range = ranges.of(value);
      return range && spellRange(range, value);
    };
    return { ...controlOf(ranges.solver), ofValue };
  },
  liveness(fn) {
    const { solver, isLive } = analyzeLiveness(fn);
    return { ...controlOf(solver), ofValue: (value) => (isLive(value) ? "live" : "dead") };
  },
  "last-writers"(fn) {
    const { solver, writersOf } = analyzeLastWriters(fn);
    const isLoad = (op: Operation): boolean => solver.isReached(op) && memoryAccess(op)?.writes === false;
    return { ...controlOf(solver), ofOp: (op) => (isLoad(op) ? spellWriters(writersOf(op)) : undefined) };
  },
};
