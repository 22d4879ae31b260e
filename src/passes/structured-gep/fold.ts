/**
 * The folds that hold under every layout.
 *
 *   sgep [8 x f32] (sgep %Pair p, 1), i   =>   sgep %Pair p, 1, i     when field 1 of %Pair is [8 x f32]
 *   sgep [6 x i32] p, 6                   =>   poison                 there is no end pointer
 *   load (sgep [6 x i32] p, i); i <u 6    =>   true                   the access would be undefined otherwise
 *
 * Indices are never added and different base types never equated, since both assume a layout. Equal and unused
 * addresses are left to `cse` and `dce`.
 */
import { definedBy, isPoison, swappedPredicates } from "../../analysis/patterns.js";
import { constantInteger, type IntegerPredicate, integerPredicate } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { type PathStep, STRUCTURED_GEP, structuredPath, unsignedConstant } from "../../dialects/llvm/structured-gep.js";
import { typeAttr } from "../../ir/attributes.js";
import { Dominance } from "../../ir/dominance.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, laneWidth } from "../../ir/types.js";
import { definePass } from "../pass.js";

function isOutOfRange(step: PathStep): boolean {
  const length = step.kind === "element" ? step.length : undefined;
  return length !== undefined && (unsignedConstant(step.index) ?? 0n) >= length;
}

function joinWithBase(op: Operation): boolean {
  const { base, baseType } = structuredPath(op);
  const outer = definedBy(base, STRUCTURED_GEP);
  const path = outer && structuredPath(outer);
  if (!outer || path?.resultType !== baseType) return false;
  op.setOperands([...outer.operands, ...op.operands.slice(1)]);
  op.attributes.set("elem_type", typeAttr(path.baseType));
  if (!base.isUsed) outer.erase();
  return true;
}

function foldAddress(op: Operation): void {
  if (op.operands.length > 1) while (joinWithBase(op));
  const { base, steps } = structuredPath(op);
  if (steps.length === 0) op.replaceWith([base]);
  else if (op.operands.some(isPoison) || steps.some(isOutOfRange)) {
    op.replaceWith([CoreBuilder.before(op).poison(base.type)]);
  }
}

/** What `x predicate bound` gives for every x in [0, length), if that is one value. */
function decide(predicate: IntegerPredicate, bound: Value, length: number): boolean | undefined {
  const isSigned = predicate.startsWith("s");
  const limit = isSigned ? constantInteger(bound) : unsignedConstant(bound);
  const last = BigInt(length - 1);
  if (limit === undefined || (isSigned && last >> BigInt(laneWidth(bound.type) - 1) > 0n)) return undefined;
  if (predicate === "eq" || predicate === "ne") return limit > last ? predicate === "ne" : undefined;
  const holds = (x: bigint): boolean => (x === limit ? predicate.endsWith("e") : x < limit === (predicate[1] === "l"));
  return holds(0n) === holds(last) ? holds(0n) : undefined;
}

function dominates(dominance: Dominance, first: Operation, second: Operation): boolean {
  const region = first.block.parent;
  const peer = second.within(region);
  if (!peer || !region) return false;
  return peer.block === first.block
    ? first.isBefore(peer)
    : dominance.treeOf(region).dominates(first.block, peer.block);
}

function accessesOf(address: Value): Operation[] {
  const isAddress = (op: Operation, index: number): boolean => op.name === (index === 0 ? "llvm.load" : "llvm.store");
  return [...address.uses].filter(({ op, index }) => isAddress(op, index)).map(({ op }) => op);
}

/** An address that is only computed may be poison, so it proves nothing; one that was accessed was in range. */
function foldRangeTests(op: Operation, dominance: Dominance): void {
  const accesses = accessesOf(op.result);
  for (const step of structuredPath(op).steps) {
    if (step.kind !== "element" || step.length === undefined || step.index.op?.has("constant")) continue;
    const narrow = definedBy(step.index, "arith.extui")?.operands ?? [];
    for (const { op: test, index } of [step.index, ...narrow].flatMap((value) => [...value.uses])) {
      if (test.name !== "arith.cmpi" || !test.parent) continue;
      const predicate = index === 0 ? integerPredicate(test) : swappedPredicates[integerPredicate(test)];
      const outcome = decide(predicate, test.operands[1 - index], step.length);
      if (outcome === undefined || !accesses.some((access) => dominates(dominance, access, test))) continue;
      test.replaceWith([CoreBuilder.before(test).constant(Number(outcome), i1)]);
    }
  }
}

export const foldStructuredGep = definePass(
  "fold-structured-gep",
  "Joins chains of structured GEPs, and folds what their index ranges decide.",
  (fn) => {
    const dominance = new Dominance();
    // In unreachable code, a chain may be a cycle.
    const isReachable = ({ block }: Operation): boolean =>
      !!block.parent && dominance.treeOf(block.parent).isReachable(block);
    const addresses = fn.nested().filter((op) => op.name === STRUCTURED_GEP && isReachable(op));
    for (const op of addresses) if (op.parent) foldAddress(op);
    for (const op of addresses) if (op.parent) foldRangeTests(op, dominance);
  },
);
