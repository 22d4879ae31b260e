/** Intrinsics that become ops. A call that fits no entry here stays a call. */

import { constantInteger } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { intrinsicOps, reducingOps } from "../../../dialects/llvm/equivalents.js";
import { withoutOverloads } from "../../../dialects/llvm/overloads.js";
import { STRUCTURED_GEP } from "../../../dialects/llvm/structured-gep.js";
import type { NamedAttributes } from "../../../ir/attribute-map.js";
import { boolAttr, enumAttr, integerAttr, integersAttr } from "../../../ir/attributes.js";
import { type OpName, opNamed } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i32, type Type } from "../../../ir/types.js";
import { voidType } from "../vocabulary.js";
import { type ParameterAttributes, parameterList } from "./attributes.js";
import { expandIntrinsic } from "./expansions.js";
import { flagAttributes } from "./operations.js";
import { resultTypes } from "./types.js";

export interface Call {
  readonly args: Value[];
  readonly argumentAttributes: readonly ParameterAttributes[];
  readonly flags: readonly string[];
  /** Of the result. */
  readonly type: Type;
}

type Built = Value | Operation | undefined;
type IntrinsicBuilder = (builder: CoreBuilder, call: Call, name: string) => Built;

function lanewise(builder: CoreBuilder, opName: OpName, { type, flags }: Call, args: readonly Value[]): Built {
  const fits = args.length > 0 && args.every((arg) => arg.type === type) && type.kind !== "opaque";
  return fits ? builder.value(opName, args, type, flagAttributes(opName, flags)) : undefined;
}

function create(
  builder: CoreBuilder,
  name: string,
  call: Call,
  operands: Value[],
  attributes?: NamedAttributes,
): Built {
  return builder.create(opNamed(`llvm.intr.${name}`), { operands, resultTypes: resultTypes(call.type), attributes });
}

const buildBlockAccess: IntrinsicBuilder = (builder, call, name) => {
  const isVolatile = call.args.length === 4 ? constantInteger(call.args[3]) : undefined;
  if (isVolatile === undefined) return undefined;
  return create(builder, name.replace(".inline", ""), call, call.args.slice(0, 3), {
    isVolatile: boolAttr(isVolatile !== 0n),
    arg_attrs: parameterList(call.argumentAttributes.slice(0, 3)),
  });
};

/** Up to LLVM 21 the alignment is an operand after the address; later it is an attribute of the address. */
const buildMaskedAccess: IntrinsicBuilder = (builder, call, name) => {
  const address = call.type === voidType ? 1 : 0;
  const isOld = call.args.length === 4;
  const written = call.argumentAttributes[address]?.get("llvm.align");
  const bytes = isOld ? constantInteger(call.args[address + 1]) : written?.kind === "integer" ? written.value : 1n;
  const operands = isOld ? call.args.toSpliced(address + 1, 1) : call.args;
  return create(builder, name, call, operands, { alignment: integerAttr(bytes || 1n, i32) });
};

const buildPlain: IntrinsicBuilder = (builder, call, name) => create(builder, name, call, call.args);

/** Up to LLVM 21 a size comes first. */
const buildLifetime: IntrinsicBuilder = (builder, call, name) => create(builder, name, call, call.args.slice(-1));

const buildReduction: IntrinsicBuilder = (builder, { args, type, flags }, name) => {
  const kind = enumAttr("vector.kind", [reducingOps.get(name.slice("vector.reduce.".length))?.reduction?.kind ?? ""]);
  const attributes = { kind, ...flagAttributes("vector.reduction", flags) };
  return builder.value("vector.reduction", args.toReversed(), type, attributes);
};

const buildPowi: IntrinsicBuilder = (builder, { args, type, flags }) => {
  if (args.length !== 2 || type.kind !== "float") return undefined;
  return builder.value("math.fpowi", args, type, flagAttributes("math.fpowi", flags));
};

const buildStructuredGep: IntrinsicBuilder = (builder, { args, argumentAttributes, type }) => {
  const attributes = { elem_type: argumentAttributes.at(0)?.get("llvm.elementtype") };
  return builder.create(STRUCTURED_GEP, { operands: args, resultTypes: resultTypes(type), attributes });
};

function named(prefix: string, names: Iterable<string>, build: IntrinsicBuilder): [string, IntrinsicBuilder][] {
  return Array.from(names, (name) => [prefix + name, build]);
}

const noBundles = { op_bundle_sizes: integersAttr([], i32) };
const builders = new Map<string, IntrinsicBuilder>([
  ...named("mem", ["cpy", "move", "set", "cpy.inline", "set.inline"], buildBlockAccess),
  ...named("masked.", ["load", "store", "gather", "scatter"], buildMaskedAccess),
  ...named("", ["masked.expandload", "masked.compressstore", "trap"], buildPlain),
  ["assume", (builder, call, name) => create(builder, name, call, call.args, noBundles)],
  ...named("lifetime.", ["start", "end"], buildLifetime),
  ...named("vector.reduce.", reducingOps.keys(), buildReduction),
  ["powi", buildPowi],
  ["structured.gep", buildStructuredGep],
]);

export function buildIntrinsic(builder: CoreBuilder, symbol: string, call: Call): Built {
  if (!symbol.startsWith("llvm.")) return undefined;
  const name = withoutOverloads(symbol.slice("llvm.".length));
  const op = intrinsicOps.get(name);
  if (op) return lanewise(builder, op.name, call, op.hasPoisonOperand ? call.args.slice(0, 1) : call.args);
  return builders.get(name)?.(builder, call, name) ?? expandIntrinsic(builder, name, call.args, call.type);
}
