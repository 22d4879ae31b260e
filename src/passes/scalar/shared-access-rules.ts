/** An access that every arm of a branch makes moves out of the branch, where it needs no mask. */

import { memoryAccess } from "../../analysis/alias.js";
import { shareAccess } from "../../dialects/llvm/promises.js";
import { sameAttribute } from "../../ir/attributes.js";
import type { AttributeName } from "../../ir/names.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";
import { isSpeculatable } from "./safety.js";

const MOST_ADDRESS_DEPTH = 6;
const MOST_OPS_SEARCHED = 24;

/** Whether the two values are computed alike by speculatable ops. Lists those ops of `a` that `branch` holds. */
function computedAlike(a: Value, b: Value, branch: Operation, ops: Set<Operation>, depth = 0): boolean {
  if (a === b) return true;
  if (!a.op || !b.op || a.op.name !== b.op.name || a.type !== b.type || a.index !== b.index) return false;
  const [first, second] = [a.op, b.op];
  const isAlike =
    depth < MOST_ADDRESS_DEPTH &&
    isSpeculatable(first) &&
    first.operands.length === second.operands.length &&
    first.attributes.size === second.attributes.size &&
    [...first.attributes].every(([name, value]) => sameAttribute(value, second.attributes.get(name))) &&
    first.operands.every((operand, index) => computedAlike(operand, second.operands[index], branch, ops, depth + 1));
  if (isAlike && branch.contains(first)) ops.add(first);
  return isAlike;
}

/** The ops that must move for `first` to stand outside the branch for all of `others`, if it can. */
function addressOps(first: Operation, others: readonly Operation[], branch: Operation): Set<Operation> | undefined {
  const ops = new Set<Operation>();
  const ours = memoryAccess(first);
  const isTwin = (other: Operation): boolean => {
    const theirs = other.name === first.name ? memoryAccess(other) : undefined;
    const agrees = (name: AttributeName): boolean =>
      sameAttribute(first.attributes.get(name), other.attributes.get(name));
    if (!ours || theirs?.type !== ours.type || !agrees("map") || !agrees("alignment")) return false;
    const place = [theirs.address, ...theirs.subscripts];
    return [ours.address, ...ours.subscripts].every((value, at) => computedAlike(value, place[at], branch, ops));
  };
  return others.every(isTwin) ? ops : undefined;
}

/** Empty for an `scf.if` without an else. */
const allArms = ({ blocks }: Operation): Block[] => (blocks.length > 1 ? blocks : []);

/** The loads that an arm makes before it does anything else. */
function leadingLoads(arm: Block): Operation[] {
  const loads: Operation[] = [];
  for (let op = arm.first, count = 0; op && count < MOST_OPS_SEARCHED; op = op.next, count++) {
    if (memoryAccess(op)?.writes === false) loads.push(op);
    else if (!isSpeculatable(op)) break;
  }
  return loads;
}

function finalStore(arm: Block): Operation | undefined {
  let op = arm.terminator.previous;
  while (op && isSpeculatable(op)) op = op.previous;
  return op && memoryAccess(op)?.writes ? op : undefined;
}

const hoistSharedLoad: Rule = (branch) => {
  const [candidates = [], ...otherArms] = allArms(branch).map(leadingLoads);
  for (const load of candidates) {
    const twins = otherArms.map((loads) => loads.find((other) => addressOps(load, [other], branch)));
    if (!twins.every((twin) => twin !== undefined)) continue;
    for (const op of [...(addressOps(load, twins, branch) ?? []), load]) op.moveBefore(branch);
    for (const twin of twins) {
      shareAccess(load, twin);
      twin.replaceWith(load.results);
    }
    return CHANGED;
  }
  return undefined;
};

/** The arms yield the value, and one store follows. */
const sinkSharedStore: Rule = (branch) => {
  const stores = allArms(branch).map(finalStore);
  if (stores.length === 0 || !stores.every((store) => store !== undefined)) return undefined;
  const [kept, ...others] = stores;
  const needed = addressOps(kept, others, branch);
  if (!needed) return undefined;
  for (const op of needed) op.moveBefore(branch);
  for (const { block, operands } of stores) block.terminator.setOperands([...block.terminator.operands, operands[0]]);
  for (const other of others) shareAccess(kept, other);
  kept.setOperand(0, branch.addResult(kept.operands[0].type));
  kept.moveAfter(branch);
  for (const other of others) other.erase();
  return CHANGED;
};

export const sharedAccessRules: RuleTable = [
  [["scf.if", "scf.index_switch"], hoistSharedLoad],
  [["scf.if", "scf.index_switch"], sinkSharedStore],
];
