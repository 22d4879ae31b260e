/**
 * Makes scalable code the code of one machine, by choosing its `vscale`. Every backend that runs here takes it so.
 *
 *   %n = vscale * 4;  load <vscale x 4 x float>   =>   %n = 8;  load <8 x float>,  at a vscale of 2
 *
 * LLVM's intrinsics for scalable vectors become the lane ops and masked accesses that they are at that length.
 */

import { constantInteger } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement, Rewrite } from "../../dialects/facts.js";
import { reducingOps } from "../../dialects/llvm/equivalents.js";
import { instructionName, isKept } from "../../dialects/llvm/kept.js";
import { withoutOverloads } from "../../dialects/llvm/overloads.js";
import { multiplyIterationsPerTrip, SCALABLE, vscaleOf } from "../../dialects/loop-attributes.js";
import { pickFromBoth, slice } from "../../dialects/vector/shuffles.js";
import { integerAttr, typeAttr } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import { opNamed } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, hasBody, symbolName } from "../../ir/symbols.js";
import {
  arrayType,
  i1,
  i32,
  i64,
  index,
  isScalable,
  laneCount,
  laneType,
  structType,
  type Type,
  vectorType,
} from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { retype } from "./retype.js";
import { applyRewrite, censusOf, rewriteOps } from "./rewrite.js";

function atVscale(type: Type, vscale: number): Type {
  const convert = (inner: Type): Type => atVscale(inner, vscale);
  if (type.kind === "vector" && isScalable(type))
    return vectorType(
      type.shape.map((size, axis) => (type.scalable[axis] ? size * vscale : size)),
      type.element,
    );
  if (type.kind === "array" && isScalable(type.element)) return arrayType(type.count, convert(type.element));
  return type.kind === "struct" && type.fields.some(isScalable) ? structType(type.fields.map(convert)) : type;
}

type Intrinsic = (builder: CoreBuilder, args: readonly Value[], call: Operation) => Replacement;

const wide = (builder: CoreBuilder, value: Value): Value => builder.resize(value, i64, "unsigned");

/** `mask`, in the lanes below `length`. */
function below(builder: CoreBuilder, mask: Value, length: Value): Value {
  const prefix = builder.value("lanes.active", [builder.constant(0, i64), wide(builder, length)], mask.type);
  return builder.select(prefix, mask, 0);
}

function withLength(name: string): Intrinsic {
  return (builder, args, call) => {
    const [mask, length] = args.slice(-2);
    const others = call.results.map(({ type }) => builder.poison(type));
    return builder.create(opNamed(`llvm.intr.masked.${name}`), {
      operands: [...args.slice(0, -2), below(builder, mask, length), ...others],
      resultTypes: call.results.map(({ type }) => type),
      attributes: { alignment: integerAttr(1, i32) },
    }).results;
  };
}

/** The lanes of `a` followed by those of `b`, from `first` on. A negative one counts from the end of `a`. */
function spliced(builder: CoreBuilder, a: Value, b: Value, first: bigint | undefined): Replacement {
  if (first === undefined) return undefined;
  const start = Number(first) + (first < 0n ? laneCount(a.type) : 0);
  return builder.permute(a, b, (lane) => start + lane);
}

/** Lane by lane, since the length is known only at run time. */
function picked(builder: CoreBuilder, type: Type, laneAt: (lane: number) => Value): Value {
  return builder.fromElements(range(laneCount(type)).map(laneAt));
}

function laneOf(builder: CoreBuilder, vector: Value, position: Value): Value {
  const within = builder.apply("arith.minui", [position, laneCount(vector.type) - 1]);
  return builder.extractLane(vector, builder.resize(within, index, "unsigned"));
}

/** The lanes that are off are skipped, which keeps the order of the others. */
function reductionWithLength(name: string): Intrinsic | undefined {
  const kind = reducingOps.get(name)?.reduction?.kind;
  if (!kind) return undefined;
  return (builder, [start, vector, mask, length]) => {
    const isOn = below(builder, mask, length);
    const add = (total: Value, lane: number): Value => {
      const next = builder.reduce(kind, slice(builder, vector, lane, 1), { start: total });
      return builder.select(builder.extractLane(isOn, lane), next, total);
    };
    return range(laneCount(vector.type)).reduce(add, start);
  };
}

function inserted(builder: CoreBuilder, whole: Value, part: Value, first: number): Value {
  const count = laneCount(whole.type);
  const from = (lane: number): number =>
    lane >= first && lane < first + laneCount(part.type) ? count + lane - first : lane;
  return pickFromBoth(builder, whole, part, range(count).map(from));
}

/** By name, without `llvm.`, `experimental.` and the types. */
function intrinsicsAt(vscale: number): Record<string, Intrinsic | undefined> {
  // A position counts in scalable lanes where the part is scalable, and the name still says whether it was.
  const positionOf = (call: Operation, partOverload: number): number => {
    const overload = calleeName(call)?.split(".").slice(-2)[partOverload] ?? "";
    return Number(constantInteger(call.operands[call.operands.length - 1])) * (overload.startsWith("nx") ? vscale : 1);
  };
  return {
    vscale: (builder, _, { result }) => builder.constant(vscale, result.type),
    stepvector: (builder, _, { result }) => builder.value("lanes.step", [], result.type),
    "get.active.lane.mask": (builder, [first, end], { result }) => {
      const left = builder.apply("llvm.intr.usub.sat", [wide(builder, end), wide(builder, first)]);
      const count = builder.apply("arith.minui", [left, laneCount(result.type)]);
      return builder.value("lanes.active", [builder.constant(0, i64), count], result.type);
    },
    "get.vector.length": (builder, [left, lanes, scales]) => {
      const most = Number(constantInteger(lanes)) * (constantInteger(scales) ? vscale : 1);
      return builder.resize(builder.apply("arith.minui", [wide(builder, left), most]), i32, "unsigned");
    },
    "vector.reverse": (builder, [vector]) => builder.value("lanes.reverse", [vector], vector.type),
    "vector.splice": (builder, [a, b, first]) => spliced(builder, a, b, constantInteger(first)),
    "vector.splice.left": (builder, [a, b, first]) => spliced(builder, a, b, constantInteger(first)),
    "vector.splice.right": (builder, [a, b, count]) => {
      const taken = constantInteger(count);
      return taken === undefined ? undefined : spliced(builder, a, b, BigInt(laneCount(a.type)) - taken);
    },
    "vector.interleave": (builder, args, { result }) => builder.value("lanes.interleave", args, result.type),
    "vector.deinterleave": (builder, args, { result: { type } }) => {
      const field = (fieldType: Type, position: number): Value =>
        builder.value("lanes.field", args, fieldType, { position: integerAttr(position) });
      return type.kind === "struct" ? builder.aggregate(type, type.fields.map(field)) : undefined;
    },
    "vector.extract": (builder, [whole], call) =>
      slice(builder, whole, positionOf(call, 0), laneCount(call.result.type)),
    "vector.insert": (builder, [whole, part], call) => inserted(builder, whole, part, positionOf(call, 1)),
    "cttz.elts": (builder, [mask], { result }) => {
      const numbers = builder.value("lanes.step", [], vectorType([laneCount(mask.type)], i64));
      const first = builder.reduce("minui", builder.select(mask, numbers, laneCount(mask.type)));
      return laneType(mask.type) === i1 ? builder.resize(first, result.type, "unsigned") : undefined;
    },
    "vp.load": withLength("load"),
    "vp.store": withLength("store"),
    "vp.gather": withLength("gather"),
    "vp.scatter": withLength("scatter"),
    "vp.merge": (builder, [mask, on, off, length]) => builder.select(below(builder, mask, length), on, off),
    "vp.reverse": (builder, [vector, , length]) =>
      picked(builder, vector.type, (lane) => laneOf(builder, vector, builder.sub(length, lane + 1))),
    "vp.splice": (builder, [a, b, first, , length]) => {
      const count = -Number(constantInteger(first));
      const laneAt = (lane: number): Value =>
        lane < count ? laneOf(builder, a, builder.sub(length, count - lane)) : builder.extractLane(b, lane - count);
      return count > 0 ? picked(builder, a.type, laneAt) : undefined;
    },
  };
}

/** A shuffle of scalable vectors can only repeat lane 0. No other instruction that the reader keeps as text can be given a length. */
const splatOfFirstLane: Rewrite = (op, builder) => {
  if (instructionName(op) !== "scalable shufflevector")
    fail(op.location, "this instruction on scalable vectors can be compiled only for its own machine");
  return builder.value("vector.broadcast", [builder.extractLane(op.operands[0], 0)], op.result.type);
};

const USES_VSCALE = /^llvm\.(?:vscale|experimental\.get\.vector\.length)\./;

export function isScalableCode(module: Operation): boolean {
  const { names, types } = censusOf(module);
  const asksForIt = module.body.ops().some((op) => USES_VSCALE.test(op.text("sym_name") ?? ""));
  return asksForIt || types.some(isScalable) || names.includes("lanes.vscale") || names.includes("vector.vscale");
}

export const fixVscale = defineModulePass(
  "fix-vscale",
  "Gives scalable vectors the length of one machine.",
  (module) => {
    if (!isScalableCode(module)) return;
    const vscale = vscaleOf(module);
    for (const op of module.nested().filter(isKept)) {
      if (op.operandsAndResults.some(({ type }) => isScalable(type))) applyRewrite(op, splatOfFirstLane);
    }
    const convert = (type: Type): Type => atVscale(type, vscale);
    retype(module, { convert, adapts: () => true, cast: (_, value) => value });
    for (const op of module.nested()) {
      const element = op.attribute("elem_type", "type")?.type;
      if (element) op.attributes.set("elem_type", typeAttr(convert(element)));
      if (op.attributes.has(SCALABLE)) multiplyIterationsPerTrip(op, vscale);
      op.attributes.delete(SCALABLE);
    }

    const intrinsics = intrinsicsAt(vscale);
    const intrinsicNamed = (symbol = ""): Intrinsic | undefined => {
      if (!symbol.startsWith("llvm.")) return undefined;
      const name = withoutOverloads(symbol).replace(/^llvm\.(?:experimental\.)?|(?<=interleave)\d$/g, "");
      return name.startsWith("vp.reduce.") ? reductionWithLength(name.slice("vp.reduce.".length)) : intrinsics[name];
    };
    const constant: Rewrite = ({ result }, builder) => builder.constant(vscale, result.type);
    rewriteOps(module, {
      "lanes.vscale": constant,
      "vector.vscale": constant,
      "llvm.call": (call, builder) => intrinsicNamed(calleeName(call))?.(builder, call.operands, call),
    });
    const called = new Set(module.nested().map(calleeName));
    const declarations = module.body.ops().filter((op) => op.has("function") && !hasBody(op));
    for (const fn of declarations) if (intrinsicNamed(symbolName(fn)) && !called.has(symbolName(fn))) fn.erase();
  },
);
