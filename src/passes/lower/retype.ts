/**
 * Gives the values of a module new types, one for one.
 *
 * Ops that work on the new types as they did on the old ones change in place. Every other op keeps its types, and
 * gets casts around it, so the module stays valid whatever it holds.
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { retypedConstant, typeAttr } from "../../ir/attributes.js";
import type { OpName } from "../../ir/names.js";
import { definedValues, type Operation, type Use, type Value } from "../../ir/operation.js";
import { signatureOf } from "../../ir/symbols.js";
import { functionType, llvmFunctionType, type Type } from "../../ir/types.js";
import { censusOf } from "./rewrite.js";

interface Retyping {
  convert(type: Type): Type;
  /** Whether an op changes in place. Those that only pass values on always do. */
  adapts(op: Operation): boolean;
  /** An operand of such an op that must keep its type all the same. */
  isPinned?(use: Use): boolean;
  /** Between an old type and its new one, in either direction. */
  cast(builder: CoreBuilder, value: Value, type: Type): Value;
}

/** The ops that pass values on without looking at them. */
export const forwardingOps: ReadonlySet<OpName> = new Set([
  "func.func",
  "llvm.func",
  "func.call",
  "func.return",
  "func.constant",
  "func.call_indirect",
  "cf.br",
  "cf.cond_br",
  "cf.switch",
  "scf.for",
  "scf.if",
  "scf.while",
  "scf.index_switch",
  "scf.execute_region",
  "scf.condition",
  "scf.yield",
  "memref.alloca_scope",
  "memref.alloca_scope.return",
]);

/** These admit no cast in their regions. */
const isClosed = (op: Operation | undefined): boolean =>
  op?.name === "vector.mask" || op?.name === "scf.forall.in_parallel";

export function unrealizedCast(builder: CoreBuilder, value: Value, type: Type): Value {
  return value.type === type ? value : builder.value("builtin.unrealized_conversion_cast", [value], type);
}

/** Erases a cast whose two sides have come to have one type. */
export const dropIdentity: Rewrite = ({ operands, results }) =>
  operands.length === 1 && results.length === 1 && operands[0].type === results[0].type ? operands : undefined;

/** The first change of a signature leaves a record of it, by which the host still passes arguments. */
export function setSignature(fn: Operation, inputs: readonly Type[], results: readonly Type[]): void {
  const before = signatureOf(fn);
  const after =
    before.kind === "function" ? functionType(inputs, results) : llvmFunctionType(inputs, results, before.variadic);
  if (after === before) return;
  if (!fn.attributes.has("lanebook.signature")) fn.attributes.set("lanebook.signature", typeAttr(before));
  fn.attributes.set("function_type", typeAttr(after));
}

class Retyper {
  private readonly oldTypes = new Map<Value, Type>();

  constructor(private readonly retyping: Retyping) {}

  private readonly convert = (type: Type): Type => {
    const converted = this.retyping.convert(type);
    if (converted.kind !== "function") return converted;
    return functionType(converted.inputs.map(this.convert), converted.results.map(this.convert));
  };

  private readonly changes = ({ type }: Value): boolean => this.convert(type) !== type;

  concerns(op: Operation): boolean {
    if (op.regions.length > 0 || op.successors.length > 0) return true;
    return op.results.some(this.changes) || op.operands.some(this.changes);
  }

  adapts(op: Operation): boolean {
    return !isClosed(op.parentOp) && (forwardingOps.has(op.name) || this.retyping.adapts(op));
  }

  changeDefinitions(op: Operation): void {
    for (const value of definedValues(op).filter(this.changes)) {
      this.oldTypes.set(value, value.type);
      value.setType(this.convert(value.type));
    }
    if (op.has("function")) {
      const { inputs, results } = signatureOf(op);
      setSignature(op, inputs.map(this.convert), results.map(this.convert));
    } else if (op.name === "arith.constant") {
      const constant = retypedConstant(op.attributes.get("value"), op.result.type);
      if (constant) op.attributes.set("value", constant);
    }
  }

  castUses(op: Operation, isAdapted: boolean): void {
    for (const use of op.uses.slice(0, op.operands.length)) {
      const oldType = this.oldTypes.get(use.value) ?? use.value.type;
      this.provide(use, isAdapted && !this.retyping.isPinned?.(use) ? this.convert(oldType) : oldType);
    }
    for (const { uses, block } of op.successors) {
      for (const use of uses) this.provide(use, block.args[use.index]?.type ?? use.value.type);
    }
  }

  private provide(use: Use, type: Type): void {
    if (type === use.value.type) return;
    const { parentOp } = use.op;
    const anchor = parentOp && isClosed(parentOp) ? parentOp : use.op;
    use.set(this.retyping.cast(CoreBuilder.before(anchor), use.value, type));
  }
}

export function retype(module: Operation, retyping: Retyping): void {
  if (!module.parent && censusOf(module).types.every((type) => retyping.convert(type) === type)) return;
  const retyper = new Retyper(retyping);
  const ops = module.nested().filter((op) => retyper.concerns(op));
  const adapted = new Set(ops.filter((op) => retyper.adapts(op)));
  for (const op of adapted) retyper.changeDefinitions(op);
  for (const op of ops) retyper.castUses(op, adapted.has(op));
}
