/** Spells the lane ops on scalable vectors as LLVM's intrinsics. `fix-vscale.ts` reads these too. */

import { constantInteger } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { mangle } from "../../dialects/llvm/overloads.js";
import { arrayAttr, dictionaryAttr, integerAttr, integersAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i8, i32, i64, isScalable, laneCount, laneType, structType, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { type Rewrites, rewriteOps } from "./rewrite.js";
import { Runtime } from "./runtime.js";

/** `overloads` are the types that LLVM puts into the name. */
type Call = (builder: CoreBuilder, name: string, overloads: Type[], args: readonly Value[], result?: Type) => Operation;

function callerIn(module: Operation): Call {
  const runtime = new Runtime(module);
  return (builder, name, overloads, args, result) =>
    runtime.callOp(builder, ["llvm", name, ...overloads.map(mangle)].join("."), args, result ? [result] : []);
}

function onlyScalable(rewrites: Rewrites): Rewrites {
  const guarded = Object.entries(rewrites).map(([name, rewrite]): [string, Rewrite] => [
    name,
    (op, builder) => (op.operandsAndResults.some(({ type }) => isScalable(type)) ? rewrite(op, builder) : undefined),
  ]);
  return Object.fromEntries(guarded);
}

function laneIntrinsics(call: Call): Rewrites {
  const overloaded =
    (name: string): Rewrite =>
    ({ operands, result: { type } }, builder) =>
      call(builder, name, [type], operands, type).results;
  return onlyScalable({
    "lanes.step": overloaded("stepvector"),
    "lanes.reverse": overloaded("vector.reverse"),
    "lanes.interleave": (op, builder) => overloaded(`vector.interleave${op.operands.length}`)(op, builder),
    "lanes.splice": (op, builder) => {
      const fromEnd = builder.constant(-required(op.integer("count"), "count"), i32);
      const lane = laneType(op.result.type);
      // For SVE, LLVM 22 splices a mask of over one register by the wrong number of lanes.
      const [a, b] = op.operands.map((vector) => (lane === i1 ? builder.resize(vector, i8, "unsigned") : vector));
      const { result } = call(builder, "vector.splice", [a.type], [a, b, fromEnd], a.type);
      return lane === i1 ? builder.cmpi("ne", result, 0) : result;
    },
    "lanes.active": ({ operands, result: { type } }, builder) =>
      call(builder, "get.active.lane.mask", [type, i64], operands, type).results,
    "lanes.field": (op, builder) => {
      const [whole, { type }] = [op.operands[0], op.result];
      const factor = laneCount(whole.type) / laneCount(type);
      const fields = structType(Array(factor).fill(type));
      const all = call(builder, `vector.deinterleave${factor}`, [whole.type], [whole], fields).result;
      const position = integersAttr([required(op.integer("position"), "position")]);
      return builder.value("llvm.extractvalue", [all], type, { position });
    },
  });
}

/** For a mask that is off from some lane on: how many lanes come before, and what it asks of those. */
function splitMask(builder: CoreBuilder, mask: Value): [rest: Value, length: Value] | undefined {
  const isJunction = mask.op?.name === "arith.select" && constantInteger(mask.op.operands[2]) === 0n;
  const [prefix, rest] = isJunction && mask.op ? mask.op.operands : [mask];
  if (prefix.op?.name !== "lanes.active" || constantInteger(prefix.op.operands[0]) !== 0n) return undefined;
  const lanes = builder.laneTotal({ lanes: laneCount(mask.type), isScalable: true });
  const length = builder.apply("arith.minui", [prefix.op.operands[1], lanes]);
  return [rest ?? builder.constant(-1, mask.type), builder.resize(length, i32, "unsigned")];
}

/** Masked accesses take the number of their lanes, from which LLVM sets the machine's vector length. */
function lengthIntrinsics(call: Call): Rewrites {
  const access =
    (name: string, writes: boolean): Rewrite =>
    (op, builder) => {
      const taken = op.operands.slice(0, writes ? 2 : 1);
      const keepsOthers = !writes && op.operands[2] && op.operands[2].op?.name !== "ub.poison";
      const split = keepsOthers ? undefined : splitMask(builder, op.operands[taken.length]);
      if (!split) return undefined;
      const [data, address] = [writes ? taken[0] : op.result, taken[taken.length - 1]];
      const made = call(builder, `vp.${name}`, [data.type, address.type], [...taken, ...split], op.result?.type);
      const aligned = new Map([["llvm.align", integerAttr(op.integer("alignment") ?? 1)]]);
      const attributes = made.operands.map((_, at) => dictionaryAttr(at === taken.length - 1 ? aligned : new Map()));
      made.attributes.set("arg_attrs", arrayAttr(attributes));
      return made.results;
    };
  return onlyScalable({
    "llvm.intr.masked.load": access("load", false),
    "llvm.intr.masked.gather": access("gather", false),
    "llvm.intr.masked.store": access("store", true),
    "llvm.intr.masked.scatter": access("scatter", true),
  });
}

export const useScalableIntrinsics = defineModulePass(
  "use-scalable-intrinsics",
  "Spells the lane ops on scalable vectors as LLVM's intrinsics.",
  (module, { options: { target } }) => {
    const call = callerIn(module);
    if (target.scalable?.tail === "length") rewriteOps(module, lengthIntrinsics(call));
    rewriteOps(module, {
      ...laneIntrinsics(call),
      "lanes.vscale": (_, builder) => call(builder, "vscale", [i64], [], i64).results,
    });
  },
);
