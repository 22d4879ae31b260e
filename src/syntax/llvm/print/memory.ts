/** The ops that allocate, address, read and write memory. */

import { constantInteger, gepFlags, gepParts } from "../../../dialects/accessors.js";
import { memberType } from "../../../dialects/llvm/aggregates.js";
import { SCOPE_DECLARATION } from "../../../dialects/llvm/alias-tags.js";
import { mangle } from "../../../dialects/llvm/overloads.js";
import { STRUCTURED_GEP, structuredPath } from "../../../dialects/llvm/structured-gep.js";
import type { ByOp, Suffix } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { quote } from "../../../ir/text.js";
import { i1, i32, i64, laneType, opaqueType, type Type } from "../../../ir/types.js";
import { dataLayoutOf } from "../../../targets/data-layout.js";
import { orderings } from "../vocabulary.js";
import { spellParameterAttributes } from "./attributes.js";
import { type Emitter, type Operand, type OpPrinter, poison } from "./emitter.js";
import { spaced } from "./spelling.js";

function withAttributes(out: Emitter, value: Value, attributes: string): Operand {
  return { type: value.type, text: out.name(value), attributes };
}

function alignmentOf(op: Operation, type: Type): number | undefined {
  const layout = dataLayoutOf(op);
  return op.integer("alignment") || (layout.isSized(type) ? layout.alignmentOf(type) : undefined);
}

function alignmentSuffix(op: Operation, type: Type): string {
  const alignment = alignmentOf(op, type);
  return alignment ? `, align ${alignment}` : "";
}

function access(op: Operation, opcode: string, operands: string, type: Type): string {
  const ordering = orderings[op.integer("ordering") ?? 0];
  const scope = op.text("syncscope");
  const head = spaced(opcode, ordering && "atomic", op.attributes.has("volatile_") && "volatile", operands);
  return spaced(head, scope && `syncscope(${quote(scope)})`, ordering) + alignmentSuffix(op, type);
}

const printAlloca: OpPrinter = (op, out) => {
  const { type } = op.required("elem_type", "type");
  const [count] = op.operands;
  const space = op.result.type.kind === "pointer" ? op.result.type.addressSpace : 0;
  const counted = constantInteger(count) === 1n ? "" : `, ${out.typed(count)}`;
  return `alloca ${out.type(type)}${counted}${alignmentSuffix(op, type)}${space ? `, addrspace(${space})` : ""}`;
};

const printGep: OpPrinter = (op, out) => {
  const { base, element, indices, inbounds } = gepParts(op);
  const mayPromise = out.printer.has("gepWrapFlags") && !out.printer.options.forNative;
  const bits = mayPromise ? (op.integer("noWrapFlags") ?? 0) : 0;
  const has = (flag: "nusw" | "nuw") => Boolean(bits & gepFlags[flag]) && flag;
  const flags = spaced(inbounds ? "inbounds" : has("nusw"), has("nuw"));
  let type: Type | undefined;
  const operands = indices.map((index): Operand => {
    const indexType = type?.kind === "struct" ? i32 : i64;
    type = type ? memberType(type, typeof index === "number" ? index : 0) : element;
    return typeof index === "number" ? out.constant(index, indexType) : index;
  });
  return spaced("getelementptr", flags, `${out.type(element)},`, out.list([base, ...operands]));
};

const printStructuredGep: OpPrinter = (op, out) => {
  const { base, baseType, steps } = structuredPath(op);
  const pointer = out.type(base.type);
  const name = `llvm.structured.gep.${mangle(base.type)}`;
  const callee = out.printer.provide(name, `declare ${pointer} @${name}(${pointer}, ...)`);
  const args = [withAttributes(out, base, `elementtype(${out.type(baseType)})`), ...steps.map(({ index }) => index)];
  return `call ${pointer} (${pointer}, ...) ${callee}(${out.list(args)})`;
};

const blockAccess =
  (name: string): OpPrinter =>
  (op, out) => {
    const args = op.operands.map((operand, position) =>
      withAttributes(out, operand, spellParameterAttributes(out.printer, op, "arg_attrs", position)),
    );
    const overloads = (name === "memset" ? args.toSpliced(1, 1) : args).map(({ type }) => type);
    return out.intrinsic(name, overloads, [...args, out.constant(op.integer("isVolatile") ?? 0, i1)]);
  };

/** The native backend, which replaces some of these calls, always gets the older form. Every LLVM reads that. */
const maskedAccess =
  (name: string): OpPrinter =>
  (op, out) => {
    const result = op.results.at(0)?.type;
    const position = result ? 0 : 1;
    const address = op.operands[position];
    const data = result ?? op.operands[0].type;
    const args: Operand[] = result && op.operands.length === 2 ? [...op.operands, poison(result)] : [...op.operands];
    if (name === "expandload" || name === "compressstore") return out.intrinsic(`masked.${name}`, [data], args, result);
    const alignment = alignmentOf(op, laneType(data)) ?? 1;
    const isOlder = out.printer.options.forNative || !out.printer.has("maskedAlignmentAttributes");
    if (isOlder) args.splice(position + 1, 0, out.constant(alignment, i32));
    else args[position] = withAttributes(out, address, `align ${alignment}`);
    return out.intrinsic(`masked.${name}`, [data, address.type], args, result);
  };

/** LLVM 22 takes these only on an `alloca` itself, and earlier versions only with a size, where -1 is all of it. */
const lifetime =
  (name: string): OpPrinter =>
  ({ operands: [slot] }, out) => {
    if (slot.op?.name !== "llvm.alloca" || out.printer.options.forNative) return [];
    const size = out.printer.has("sizelessLifetimes") ? [] : [out.constant(-1, i64)];
    return out.intrinsic(`lifetime.${name}`, [slot.type], [...size, slot]);
  };

const printScopeDeclaration: OpPrinter = (op, out) => {
  const scope = op.text("scope") ?? "";
  if (!out.metadata.holds(scope)) return [];
  const list = { type: opaqueType("!llvm.metadata"), text: out.metadata.scopeList([scope]) };
  return out.intrinsic("experimental.noalias.scope.decl", [], [list]);
};

function family(names: Suffix<"llvm.intr.">[], print: (name: string) => OpPrinter): ByOp<OpPrinter> {
  return Object.fromEntries(names.map((name) => [`llvm.intr.${name}`, print(name.replace(/.*\./, ""))]));
}

export const memoryPrinters: ByOp<OpPrinter> = {
  "llvm.alloca": printAlloca,
  "llvm.load": (op, out) => access(op, "load", `${out.type(op.result.type)}, ${out.list(op.operands)}`, op.result.type),
  "llvm.store": (op, out) => access(op, "store", out.list(op.operands), op.operands[0].type),
  "llvm.getelementptr": printGep,
  [STRUCTURED_GEP]: printStructuredGep,
  [SCOPE_DECLARATION]: printScopeDeclaration,
  ...family(["memcpy", "memmove", "memset"], blockAccess),
  ...family(["masked.load", "masked.store", "masked.gather", "masked.scatter"], maskedAccess),
  ...family(["masked.expandload", "masked.compressstore"], maskedAccess),
  ...family(["lifetime.start", "lifetime.end"], lifetime),
  ...family(["trap", "assume"], (name) => (op, out) => out.intrinsic(name, [], op.operands)),
};
