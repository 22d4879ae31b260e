/** Replaces the masked stores that LLVM compiles poorly for AVX2. */
import type { BodyBuilder, CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement } from "../../dialects/facts.js";
import { pick, slice } from "../../dialects/vector/shuffles.js";
import { range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { packBytes } from "../../ir/text.js";
import { arrayType, i8, i32, i64, integerType, laneCount, laneType, laneWidth, vectorType } from "../../ir/types.js";
import { hasLastRun, packingTable, runLengths } from "../../targets/packing.js";
import { defineModulePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";
import { Runtime } from "./runtime.js";
import { isFixed } from "./vector/lanes.js";

const MOST_GUARDED_LANES = 32;

const maskBits = (builder: CoreBuilder, mask: Value): Value =>
  builder.value("llvm.bitcast", [mask], integerType(laneCount(mask.type)));

/** Skips the store when no lane is on, and makes a plain one when all are. */
function guard(op: Operation, builder: CoreBuilder): Value[] {
  const [data, address, mask] = op.operands;
  const bits = maskBits(builder, mask);
  const differs = (constant: number): Value => builder.cmpi("ne", bits, constant);
  const isPartial = differs(-1);
  const storeAll: BodyBuilder = (all) => all.store(data, address, 1).results;
  const store: BodyBuilder = (some) => some.ifThen(isPartial, (partial) => partial.clone(op).results, storeAll).results;
  return builder.ifThen(differs(0), store).results;
}

/** Wide lanes are permuted as the words of a 32-byte register, and narrow ones as the bytes of a 16-byte one. */
function permuterFor(size: number) {
  return size >= 4
    ? { group: 32 / size, units: size / 4, row: 8, unit: i32, intrinsic: "llvm.x86.avx2.permd" }
    : { group: 8, units: size, row: 16, unit: i8, intrinsic: "llvm.x86.ssse3.pshuf.b.128" };
}

/** By the method of `targets/packing.ts`, where LLVM would branch on every lane. */
function compress(op: Operation, builder: CoreBuilder, runtime: Runtime): Replacement {
  const [data, address, mask] = op.operands;
  const lane = laneType(data.type);
  const { group, units, row, unit, intrinsic } = permuterFor(laneWidth(lane) / 8);
  if (laneCount(data.type) % group !== 0) return undefined;
  const table = runtime.constant(builder, "lanebook.packing", packBytes(packingTable(group, units, row)), 64);
  const all = builder.value("vector.bitcast", [data], vectorType([laneCount(data.type) * units], unit));
  let cursor = address;
  for (let first = 0; first < laneCount(data.type); first += group) {
    const bits = builder.resize(maskBits(builder, slice(builder, mask, first, group)), i64, "unsigned");
    const control = builder.load(vectorType([row], i8), builder.gep(table, arrayType(row, i8), [bits]), 1);
    const picks = range(row).map((at) => first * units + (at % (group * units)));
    const operands = [pick(builder, all, picks), builder.resize(control, unit, "unsigned")];
    const [packed] = runtime.call(builder, intrinsic, operands, [operands[0].type]);
    const count = builder.apply("math.ctpop", [bits]);
    const [begin, end] = [cursor, builder.gep(cursor, lane, [count])];
    const storeRuns = (outer: CoreBuilder, [run, ...shorter]: readonly number[]): Value[] => {
      const store = (inner: CoreBuilder): void => {
        const runFrom = (start: number): Value => slice(inner, packed, start * units, run * units);
        inner.store(runFrom(0), begin, 1);
        if (hasLastRun(run, group)) inner.store(runFrom(group / 2), inner.gep(end, lane, [-run]), 1);
      };
      const fewer = shorter.length > 0 ? (inner: CoreBuilder) => storeRuns(inner, shorter) : undefined;
      return outer.ifThen(outer.cmpi("uge", count, run), store, fewer).results;
    };
    storeRuns(builder, runLengths(group));
    cursor = end;
  }
  return [];
}

export const tuneMaskedStores = defineModulePass(
  "tune-masked-stores",
  "Branches around slow masked stores, and packs lanes with a shuffle from a table.",
  (module, { options: { target } }) => {
    const runtime = new Runtime(module);
    const laneBits = ({ operands: [{ type }] }: Operation): number => {
      const isPlain = isFixed(type) && laneType(type).kind !== "pointer" && [8, 16, 32, 64].includes(laneWidth(type));
      return isPlain ? laneWidth(type) : 0;
    };
    const isSlow = (op: Operation): boolean =>
      target.maskedLaneBits !== undefined &&
      laneBits(op) > 0 &&
      laneCount(op.operands[0].type) <= MOST_GUARDED_LANES &&
      (laneBits(op) < target.maskedLaneBits || target.cpu.avoidsMaskedStores === true);
    rewriteOps(module, {
      "llvm.intr.masked.store": (op, builder) => (isSlow(op) ? guard(op, builder) : undefined),
      "llvm.intr.masked.compressstore": (op, builder) =>
        target.compress === "table for whole registers" && laneBits(op) > 0
          ? compress(op, builder, runtime)
          : undefined,
    });
  },
);
