/**
 * Turns `index` ops into `arith` ops, the `index` type into `i64`, and signed and unsigned integers into signless ones.
 *
 * Where MLIR demands an `index`, as for the lane of a `vector.extract` or the subscript of a tensor, it gets a cast.
 */

import { coreVectorOps } from "../../dialects/core.js";
import { allDefinitions, type OpDefinition } from "../../ir/definition.js";
import type { Signedness } from "../../ir/ranges.js";
import "../../dialects/arith/integers.js";
import type { IntegerPredicate } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { Operation, Use, Value } from "../../ir/operation.js";
import { i64, index, integerType, laneCount, laneType, type Type, withLaneType } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { dropIdentity, retype, unrealizedCast } from "./retype.js";
import { type Rewrites, rewriteOps } from "./rewrite.js";

export function signlessType(type: Type): Type {
  const lane = type.kind === "vector" ? type.element : type;
  if (lane.kind === "index") return withLaneType(type, i64);
  return lane.kind === "integer" && lane.signedness !== "signless" ? withLaneType(type, integerType(lane.width)) : type;
}

/** Between a type and its `signlessType`, in either direction. */
export function castSignless(builder: CoreBuilder, value: Value, type: Type): Value {
  const isIndex = laneType(type) === index || laneType(value.type) === index;
  return isIndex ? builder.resize(value, laneType(type), "signed") : unrealizedCast(builder, value, type);
}

function indexCast(extension: Signedness): Rewrite {
  return ({ operands: [source], result }, builder) => {
    const from = castSignless(builder, source, signlessType(source.type));
    const resized = builder.resize(from, laneType(signlessType(result.type)), extension);
    return castSignless(builder, resized, result.type);
  };
}

const constant: Rewrite = (op, builder) =>
  builder.constantFrom(required(op.attributes.get("value"), "value"), op.result.type);

const fromIndexTwin = ({ name, onIndex }: OpDefinition): [string, Rewrite][] =>
  onIndex ? [[`index.${onIndex}`, (op, builder) => builder.apply(name, op.operands)]] : [];

const toArith: Rewrites = {
  ...Object.fromEntries(allDefinitions().flatMap(fromIndexTwin)),
  "index.constant": constant,
  "index.bool.constant": constant,
  "index.sizeof": (_, builder) => builder.constant(index.width, index),
  "index.cmp": (op, builder) => builder.cmpi(op.cases("pred")[0] as IntegerPredicate, op.operands[0], op.operands[1]),
  "index.casts": indexCast("signed"),
  "index.castu": indexCast("unsigned"),
  "vector.step": ({ result: { type } }, builder) =>
    type.kind === "vector" && !type.scalable[0] ? builder.constantVector(range(laneCount(type)), index) : undefined,
};

const isTensor = ({ type }: Value): boolean => type.kind === "tensor" || type.kind === "unrankedTensor";

function adapts(op: Operation): boolean {
  if (op.name === "arith.constant") return op.attributes.get("value")?.kind !== "opaque";
  if (op.name === "builtin.unrealized_conversion_cast") return isSignChange(op);
  if (op.name === "ub.poison" || coreVectorOps.has(op.name)) return true;
  return /^(arith|math)\./.test(op.name) && op.definition !== undefined;
}

function isSignChange({ operands, results }: Operation): boolean {
  const isSingle = operands.length === 1 && results.length === 1;
  return isSingle && signlessType(operands[0].type) === signlessType(results[0].type);
}

function isPinned({ op, index: position }: Use): boolean {
  if (op.name === "vector.extract") return position > 0;
  return op.name === "vector.insert" ? position > 1 : op.name === "scf.index_switch";
}

/** A cast whose two sides are both plain integers by now. */
function resize(extension: Signedness): Rewrite {
  return ({ operands: [source], result }, builder) => {
    const hasIndex = [source, result].some((value) => laneType(value.type) === index);
    if (hasIndex || isTensor(source) || source.type.kind === "memref") return undefined;
    return builder.resize(source, laneType(result.type), extension);
  };
}

export const lowerIndex = defineModulePass(
  "lower-index",
  "Turns index ops into arith ops, and the index type into i64.",
  (module) => {
    rewriteOps(module, toArith);
    retype(module, { convert: signlessType, adapts, isPinned, cast: castSignless });
    rewriteOps(module, {
      "arith.index_cast": resize("signed"),
      "arith.index_castui": resize("unsigned"),
      "vector.bitcast": dropIdentity,
      "builtin.unrealized_conversion_cast": dropIdentity,
    });
  },
);
