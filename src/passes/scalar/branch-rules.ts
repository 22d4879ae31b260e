/** `scf.if`, `scf.index_switch` and `scf.execute_region`. */
import { isPoison, negated } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { IVDEP } from "../../dialects/loop-attributes.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { laneType } from "../../ir/types.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";
import { isSpeculatable } from "./safety.js";

const MOST_SPECULATED_OPS = 8;
const MOST_SPECULATED_ARMS = 8;

/** Moves the ops of the block in front of `op`, and gives what the block yields. */
export function hoistBody(block: Block, op: Operation): readonly Value[] {
  for (const inner of block.ops().slice(0, -1)) inner.moveBefore(op);
  return [...block.terminator.operands];
}

const armsOf = (op: Operation): Block[] => op.regions.flatMap((region) => region.blocks);

const constantCondition: Rule = (op) => {
  const value = constantInteger(op.operands[0]);
  if (value === undefined) return undefined;
  const arm = op.name === "scf.if" ? Number(value === 0n) : op.integers("cases").indexOf(value) + 1;
  const [block] = op.regions[arm].blocks;
  return block ? hoistBody(block, op) : [];
};

/** Hoists the body of an `scf.execute_region`, if it is one block that yields. */
export function dissolveRegion(op: Operation): readonly Value[] | undefined {
  const isStraight = op.regions[0].blocks.length === 1 && op.body.terminator.name === "scf.yield";
  return isStraight ? hoistBody(op.body, op) : undefined;
}

const inlineRegion: Rule = (op) =>
  op.attributes.has(IVDEP) || op.attributes.has("no_inline") ? undefined : dissolveRegion(op);

const positiveCondition: Rule = (op) => {
  const opposite = negated(op.operands[0]);
  const otherwise = op.regions[1].blocks[0];
  if (otherwise && op.results.length === 0 && otherwise.first === otherwise.last) {
    op.regions[1].eraseBlocks(new Set([otherwise]));
    return CHANGED;
  }
  if (!opposite || !otherwise) return undefined;
  op.setOperand(0, opposite);
  op.regions = op.regions.toReversed();
  return CHANGED;
};

const isSelectable = ({ type }: Value): boolean =>
  type.kind !== "tensor" && ["integer", "index", "float", "pointer"].includes(laneType(type).kind);

/** A result that no arm computes needs no branch. The result that is left unused goes with the dead code. */
const bypassResults: Rule = (op, builder) => {
  const arms = armsOf(op);
  let changed = false;
  for (const result of op.results.filter((value) => value.isUsed)) {
    const yielded = arms.map((arm) => arm.terminator.operands[result.index]);
    if (yielded.some((value, arm) => value.block === arms[arm])) continue;
    const choices = new Set(yielded.filter((value) => !isPoison(value)));
    if (choices.size > 1 && (op.name !== "scf.if" || !isSelectable(result))) continue;
    const [only = yielded[0]] = choices;
    const value = choices.size > 1 ? builder.select(op.operands[0], yielded[0], yielded[1]) : only;
    if (!value.op?.has("constant")) value.name ??= result.name;
    result.replaceUses(value);
    changed = true;
  }
  return changed ? CHANGED : undefined;
};

function isCheap(arm: Block): boolean {
  let count = 0;
  for (let op = arm.first; op && op !== arm.last; op = op.next) {
    if (++count > MOST_SPECULATED_OPS || !isSpeculatable(op) || op.definition?.isInexact) return false;
  }
  return true;
}

/** An arm may make poison, but the select that takes its place does not pass on the value it does not choose. */
const speculateArms: Rule = (op, builder) => {
  const arms = armsOf(op);
  if (arms.length > MOST_SPECULATED_ARMS || !arms.every(isCheap) || !op.results.every(isSelectable)) return undefined;
  const [tested] = op.operands;
  const yields = arms.map((arm) => hoistBody(arm, op));
  if (op.name === "scf.if")
    return op.results.map(({ index }) => builder.select(tested, yields[0][index], yields[1][index]));
  const matches = op.integers("cases").map((value) => builder.cmpi("eq", tested, builder.constant(value, tested.type)));
  return op.results.map(({ index }) =>
    matches.reduce(
      (otherwise, match, arm) => builder.select(match, yields[arm + 1][index], otherwise),
      yields[0][index],
    ),
  );
};

export const branchRules: RuleTable = [
  [["scf.if", "scf.index_switch"], constantCondition],
  [["scf.execute_region"], inlineRegion],
  [["scf.if", "scf.index_switch"], speculateArms],
  [["scf.if"], positiveCondition],
  [["scf.if", "scf.index_switch"], bypassResults],
];
