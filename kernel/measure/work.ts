/**
 * Counts the operations and the bytes of one call, in the optimized IR as it runs. A vector counts for each of its lanes.
 *
 * An operation is arithmetic on data: on floats, or on integers that stem from a load. So counters and addresses are
 * none, nor are casts, selects and shuffles. A fused multiply-add is two, and a math function one.
 */

import { greatest } from "d3";
import { parentLoop } from "../../src/analysis/loops.js";
import { load } from "../../src/api/emit.js";
import { requireFixedWidths } from "../../src/api/machines.js";
import { type OptimizeOptions, passOptions } from "../../src/api/optimize.js";
import { mayFuse } from "../../src/dialects/accessors.js";
import { CoreBuilder } from "../../src/dialects/core-builder.js";
import { spellType } from "../../src/dialects/declaration/index.js";
import { reachable } from "../../src/ir/lists.js";
import type { ByOp } from "../../src/ir/names.js";
import type { Operation, Value } from "../../src/ir/operation.js";
import { i64, laneCount, laneType } from "../../src/ir/types.js";
import { lowerToCore } from "../../src/passes/backend-pipeline.js";
import { runPasses } from "../../src/passes/driver.js";
import { fixVscale } from "../../src/passes/lower/fix-vscale.js";
import { hostLayout } from "../../src/runtime/arrays.js";
import type { BackendName } from "../../src/runtime/program.js";
import type { Call } from "../workspace/subject.js";
import { defineCounter, increment } from "./counters.js";
import { withProgram } from "./execute.js";
import { Footprint, GET_FOOTPRINT, START_FOOTPRINT } from "./footprint.js";
import type { Arithmetic } from "./machine-limits.js";

export interface Work extends Arithmetic {
  /** On `type`, which is the float that has the most, or else the integer. */
  readonly operations: number;
  readonly bytes: number;
  /** The bytes of the cache lines that it touches. */
  readonly footprint: number;
  /** The operations on other types. */
  readonly others: ReadonlyMap<string, number>;
}

const BYTES = "bytes";
/** The types that a peak can be measured for. */
const COUNTED_TYPES = ["f32", "f64", "i8", "i16", "i32", "i64"];

/** For each lane of the first operand, where that is not one. */
const OPERATIONS: ByOp<number> = {
  "math.fma": 2,
  "llvm.intr.fmuladd": 2,
  "lanes.dot": 2,
  "lanes.byte_sum": 2,
  "lanes.scan": 1,
  "vector.reduction": 1,
};
/** How often each byte of the length is moved. */
const COPIES: ByOp<number> = { "llvm.intr.memcpy": 2, "llvm.intr.memmove": 2, "llvm.intr.memset": 1 };

function movedBy(op: Operation): Value | undefined {
  if (op.is("llvm.load", "llvm.intr.masked.load", "llvm.intr.masked.gather", "llvm.intr.masked.expandload"))
    return op.result;
  const stores = op.is(
    "llvm.store",
    "llvm.intr.masked.store",
    "llvm.intr.masked.scatter",
    "llvm.intr.masked.compressstore",
  );
  return stores ? op.operands[0] : undefined;
}

/** A load in front of all loops is of a bound or a base, and what is computed from it is no data. */
function dataIn(ops: readonly Operation[]): Set<Value> {
  const loaded = ops.filter((op) => op.results.length > 0 && movedBy(op) && parentLoop(op)).map(({ result }) => result);
  return reachable(loaded, (value) => value.users().flatMap((user) => (user.regions.length > 0 ? [] : user.results)));
}

function operationsOf(op: Operation, data: ReadonlySet<Value>): number {
  const isArithmetic = op.has("lanewise") && !op.has("cast") && !op.is("arith.select", "llvm.freeze");
  const [first] = op.operands;
  if (!first || (laneType(first.type).kind !== "float" && !op.operands.some((operand) => data.has(operand)))) return 0;
  return laneCount(first.type) * (OPERATIONS[op.name] ?? (isArithmetic ? 1 : 0));
}

/** Each block adds what it does to the counters, and this gives their names. */
function addWorkCounters(module: Operation): string[] {
  const ops = module.nested();
  const data = dataIn(ops);
  const blocks = ops.flatMap((op) => op.blocks).filter(({ last }) => last?.has("terminator"));
  const names = new Set([BYTES]);
  const footprint = new Footprint(module);
  for (const block of blocks) {
    const amounts = new Map<string, number>();
    const add = (name: string, amount: number): void => void amounts.set(name, (amounts.get(name) ?? 0) + amount);
    for (const op of block.ops()) {
      const [moved, operations, copies] = [movedBy(op), operationsOf(op, data), COPIES[op.name]];
      const type = operations > 0 ? spellType(laneType(op.operands[0].type)) : "";
      if (moved) add(BYTES, hostLayout.storeSizeOf(moved.type));
      if (moved) footprint.watchAccess(op, moved);
      if (COUNTED_TYPES.includes(type)) add(type, operations);
      if (!copies) continue;
      footprint.watchCopy(op);
      const builder = CoreBuilder.before(op);
      increment(builder, counterName(BYTES), builder.mul(builder.resize(op.operands[2], i64, "unsigned"), copies));
    }
    for (const [name, amount] of amounts) {
      names.add(name);
      increment(CoreBuilder.before(block.terminator), counterName(name), amount);
    }
  }
  for (const name of names) defineCounter(module, counterName(name), `${counterName(name)}.get`);
  return [...names];
}

const counterName = (name: string): string => `lanebook.work.${name}`;

export async function workOfCall(call: Call, backend: BackendName, tuning: OptimizeOptions): Promise<Work> {
  const { subject } = call;
  requireFixedWidths(tuning, "counting work");
  const { module } = subject.optimize(tuning);
  runPasses(module, [fixVscale], passOptions(tuning, module));
  lowerToCore(module, passOptions(tuning, module));
  const fuses = (op: Operation): boolean => op.name === "math.fma" || mayFuse(op);
  const isFused = backend === "native" && module.nested().some(fuses);
  const names = addWorkCounters(module);
  const getters = names.map((name) => `${counterName(name)}.get`);
  const entries = [subject.name, START_FOOTPRINT, GET_FOOTPRINT, ...getters];
  const { counts, footprint } = await withProgram(load(module, backend, { entries, write: () => {} }), (program) => {
    const read = (): number[] => getters.map((getter) => Number(program.call(getter, [])[0]));
    const before = read();
    program.call(START_FOOTPRINT, []);
    program.call(subject.name, call.inputs().args);
    return {
      counts: new Map(read().map((count, at) => [names[at], count - before[at]])),
      footprint: Number(program.call(GET_FOOTPRINT, [])[0]),
    };
  });
  const done = [...counts].filter(([name, count]) => name !== BYTES && count > 0);
  const onFloats = done.filter(([name]) => name.startsWith("f"));
  const [type, operations] = greatest(onFloats.length > 0 ? onFloats : done, ([, count]) => count) ?? ["i32", 0];
  const others = new Map(done.filter(([name]) => name !== type));
  return {
    type,
    isFused: isFused && type.startsWith("f"),
    operations,
    bytes: counts.get(BYTES) ?? 0,
    footprint,
    others,
  };
}
